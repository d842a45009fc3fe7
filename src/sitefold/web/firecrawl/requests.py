"""The bodies of Firecrawl's requests, what of them is refused or ignored, and what the rest means to the service."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from sitefold.browser.program import has_browser
from sitefold.library.addresses import web_url
from sitefold.model.errors import UsageError
from sitefold.service.choices import check_settings, top_rate
from sitefold.service.documents import FORMATS, ScrapeOptions
from sitefold.service.reach import Reach
from sitefold.service.scrapes import sitemap_settings
from sitefold.service.webhooks import Webhook
from sitefold.settings import Settings

Count = Annotated[int, Meta(ge=0, le=10**9)]
Amount = Annotated[float, Meta(ge=0, le=10**9)]
Sitemap = Literal["include", "skip", "only"]

_NO_MODEL = "it needs a language model, and Sitefold has none"
_NOT_BUILT = "Sitefold cannot do that"
# To ignore one of these would give a wrong answer, or break a promise.
_REFUSED = {
    **dict.fromkeys(("jsonOptions", "extract", "agent", "prompt", "redactPII", "checkPromptInjection"), _NO_MODEL),
    **dict.fromkeys(
        ("threatProtection", "lockdown", "zeroDataRetention", "profile", "actions", "appendToId"), _NOT_BUILT
    ),
    "ignoreRobotsTxt": "this service always obeys robots.txt",
}
_MODEL_FORMATS = ("json", "extract", "summary", "question", "query", "highlights", "branding", "product", "menu")
_HARMLESS = {
    *("origin", "integration", "auditMetadata", "blockAds", "fastMode", "removeBase64Images", "storeInCache"),
    *("maxAge", "minAge", "deduplicateSimilarURLs", "proxy", "lang", "country", "sources"),
}
_MAX_SECONDS = 300


class Body(Struct, rename="camel", kw_only=True):
    ignored: list[str] = []  # filled in by `parse`


class ScrapeFields(Body, kw_only=True):
    formats: list[str | dict[str, Any]] = []
    only_main_content: bool = True
    include_tags: list[str] = []
    exclude_tags: list[str] = []
    headers: dict[str, str] = {}
    timeout: Amount = 0  # milliseconds
    wait_for: Amount = 0
    parsers: list[Any] | None = None
    parse_pdf: bool = msgspec.field(default=True, name="parsePDF")
    change_tracking_options: dict[str, Any] = {}


class ScrapeBody(ScrapeFields, kw_only=True):
    url: str


class BatchBody(ScrapeFields, kw_only=True):
    urls: Annotated[list[str], Meta(min_length=1, max_length=100_000)]
    ignore_invalid_urls: bool | None = msgspec.field(default=None, name="ignoreInvalidURLs")
    webhook: str | Webhook | None = None
    max_concurrency: Count = 0


class SiteFields(Body, kw_only=True):
    url: str
    sitemap: Sitemap = "include"
    ignore_sitemap: bool = False
    sitemap_only: bool = False
    limit: Count = 0

    @property
    def sitemap_use(self) -> Sitemap:
        return "only" if self.sitemap_only else "skip" if self.ignore_sitemap else self.sitemap


class CrawlBody(SiteFields, kw_only=True):
    include_paths: list[str] = []
    exclude_paths: list[str] = []
    regex_on_full_url: bool = msgspec.field(default=False, name="regexOnFullURL")
    max_discovery_depth: Count | None = None
    max_depth: Count | None = None
    ignore_query_parameters: bool = False
    allow_subdomains: bool = False
    allow_external_links: bool = False
    crawl_entire_domain: bool = False
    allow_backward_links: bool = False
    delay: Amount = 0  # seconds
    max_concurrency: Count = 0
    webhook: str | Webhook | None = None
    scrape_options: dict[str, Any] = {}


class MapBody(SiteFields, kw_only=True):
    search: str = ""
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    timeout: Amount = 0


class SearchBody(Body, kw_only=True):
    query: str
    limit: Annotated[int, Meta(ge=0, le=100)] = 0
    timeout: Amount = 0
    scrape_options: dict[str, Any] = {}


Kind = TypeVar("Kind", bound=Body)


def parse(body: dict[str, Any], kind: type[Kind]) -> Kind:
    """A value is judged, and not its key: null, false, 0 and an empty one ask for nothing."""
    asked = [name for name, value in body.items() if value]
    for name in asked:
        if name in _REFUSED:
            raise UsageError(f"{name}: {_REFUSED[name]}")
    if body.get("proxy") and body["proxy"] not in ("basic", "auto"):
        raise UsageError("proxy: Sitefold has no stealth or enhanced proxy, and does not evade bot defences")
    ignored = [name[:50] for name in asked if name not in kind.__struct_encode_fields__ and name not in _HARMLESS]
    given = _without_empty(body)
    if isinstance(webhook := given.get("webhook"), dict):
        given["webhook"] = _without_empty(webhook) if webhook.get("url") else None
    try:
        return msgspec.convert(given | {"ignored": ignored[:20]}, kind)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None


def warning_for(*bodies: Body) -> str:
    names = [name for body in bodies for name in body.ignored]
    return f"Sitefold ignores {', '.join(names)}." if names else ""


def seconds_for(milliseconds: float) -> float:
    return min(milliseconds / 1000, _MAX_SECONDS) or 60


def target_url(text: str) -> str:
    """To Firecrawl, no scheme means http."""
    has_scheme = re.match(r"\s*[A-Za-z][\w+.-]*:(?!\d)", text)
    with _named("url"):
        return web_url(text if has_scheme or not text.strip() else f"http://{text.strip().removeprefix('//')}")


def scrape_options(fields: ScrapeFields, service: Settings, warning: str = "") -> ScrapeOptions:
    formats = dict(map(_format, fields.formats)) or {"markdown": {}}
    tracking = fields.change_tracking_options | formats.get("changeTracking", {})
    modes = tracking.get("modes") or []
    if not isinstance(modes, list) or any(mode != "git-diff" for mode in modes):
        raise UsageError(f"changeTracking: the only mode is git-diff; as for json, {_NO_MODEL}")
    if "changeTracking" in formats and "markdown" not in formats:
        raise UsageError("changeTracking: it needs the format markdown beside it")
    given: dict[str, tuple[str, object]] = {
        "onlyMainContent": ("content", "" if fields.only_main_content else "full"),
        "includeTags": ("select", list(filter(str.strip, fields.include_tags))),
        "excludeTags": ("remove", list(filter(str.strip, fields.exclude_tags))),
        "headers": ("header", fields.headers),
        "waitFor": ("render", "always" if fields.wait_for and has_browser(service) else ""),
    }
    settings: dict[str, Any] = {"documents": fields.parse_pdf and fields.parsers != []}
    for field, (name, value) in given.items():
        with _named(field):
            settings |= check_settings({name: value}, service) if value else {}
    return ScrapeOptions(tuple(formats), settings, str(tracking.get("tag") or ""), bool(modes), warning)


def reach_of(body: CrawlBody) -> Reach:
    patterns = {"includePaths": body.include_paths, "excludePaths": body.exclude_paths}
    for field, texts in patterns.items():
        with _named(field):
            check_settings({"include": list(filter(None, texts))}, Settings())
    include, exclude = (tuple(filter(None, texts)) for texts in patterns.values())
    return Reach(
        include,
        exclude,
        matches_whole_url=body.regex_on_full_url,
        whole_site=body.crawl_entire_domain or body.allow_backward_links,
        subdomains=body.allow_subdomains,
        other_sites=body.allow_external_links,
        ignores_queries=body.ignore_query_parameters,
        max_segments=body.max_depth,
    )


def crawl_settings(body: CrawlBody, reach: Reach, service: Settings) -> dict[str, Any]:
    """`delay` and `maxConcurrency` can only slow it."""
    settings = reach.settings()
    if body.max_discovery_depth is not None:
        settings["max_depth"] = body.max_discovery_depth
    settings |= sitemap_settings(body.sitemap_use)
    if body.delay and 1 / body.delay < top_rate(service):
        settings["rate"] = 1 / min(body.delay, 3600)
    return settings | concurrency_for(body.max_concurrency, service)


def concurrency_for(asked: int, service: Settings) -> dict[str, Any]:
    return {"concurrency": min(asked, service.concurrency)} if asked else {}


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    """An empty list of parsers does ask for something: that PDFs are left alone."""
    return {
        name: value
        for name, value in fields.items()
        if value not in (None, "", [], {}) or (name, value) == ("parsers", [])
    }


def _format(given: str | dict[str, Any]) -> tuple[str, dict[str, Any]]:
    name, details = (given, {}) if isinstance(given, str) else (str(given.get("type")), given)
    if name not in FORMATS:
        cause = _NO_MODEL if name in _MODEL_FORMATS else f"Sitefold has only {', '.join(FORMATS)}"
        raise UsageError(f"formats: {name[:50]} is refused, since {cause}")
    return name, details


@contextmanager
def _named(field: str) -> Iterator[None]:
    """Put the request's name for a setting in place of ours."""
    try:
        yield
    except UsageError as error:
        raise UsageError(re.sub(r"^(\w+: )?", f"{field}: ", str(error), count=1)) from None
