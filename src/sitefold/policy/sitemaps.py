"""Which sitemaps a start URL leads to, and when it is one itself."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from sitefold.events import Reason, Skipped
from sitefold.model.records import Ending, SitemapJob, UrlRecord
from sitefold.policy.rules import Rules
from sitefold.settings import Settings
from sitefold.urls.parts import origin_of, path_of

_XML_TYPE = r"(?:application|text)/(?:(?:(?:x-)?(?:rss|atom|rdf)\+|x-)?xml)"
_LIST_NAME = r"(?i)/(?:llms|[^/]*(?:sitemap|urllist)[^/]*)\.txt$|\.(?:xml|rss|rdf|atom)(?:\.gz)?$"


def is_llms_txt(url: str) -> bool:
    return path_of(url).lower().endswith("/llms.txt")


def with_listed_files(settings: Settings, start_urls: Iterable[str]) -> Settings:
    """Most llms.txt list Markdown files, and whoever starts at one wants those."""
    return replace(settings, documents=True) if any(map(is_llms_txt, start_urls)) else settings


def as_sitemap(record: UrlRecord, ending: Ending) -> Ending:
    """A start URL that is no page may be a sitemap, a feed or an llms.txt."""
    if not (record.found.is_start and isinstance(ending, Skipped) and ending.reason == Reason.NOT_A_PAGE):
        return ending
    is_list = re.fullmatch(_XML_TYPE, ending.detail) or _is_named_as_list(record.url)
    return Skipped(record.url, Reason.SITEMAP) if is_list else ending


def _is_named_as_list(url: str) -> bool:
    return bool(re.search(_LIST_NAME, path_of(url)))


def _is_sitemap(start: UrlRecord) -> bool:
    """Under --documents, a list in plain text is saved as well."""
    return start.ending == Skipped(start.url, Reason.SITEMAP) or (bool(start.page) and _is_named_as_list(start.url))


def sitemap_jobs(start: UrlRecord, root: str, rules: Rules) -> list[SitemapJob]:
    """For a start URL that has ended, and the root of its scope."""
    if _is_sitemap(start):
        return [SitemapJob(start.url, root, is_itself=True)]
    if not (start.page and rules.settings.follows_sitemaps):
        return []
    return [SitemapJob(subject, root) for subject in (origin_of(root), start.url)[: 1 + rules.has_few_starts]]


def guesses_for(scope_root: str) -> list[str]:
    """A manual in a folder keeps its sitemap there: in the start URL's own, or in the topmost."""
    folders = path_of(scope_root).split("/")[1:-1]
    paths = dict.fromkeys("/".join(each) for each in (folders[:1], folders) if each)
    return [f"{origin_of(scope_root)}/{path}/sitemap.xml" for path in paths]
