"""The rules that a URL must pass before it is requested. The first rule that applies names the reason."""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from sitefold.events import Reason
from sitefold.model.records import Look
from sitefold.policy.actions import may_change_site
from sitefold.policy.content_types import wanted_types
from sitefold.settings import Settings
from sitefold.urls.actions import url_logs_out
from sitefold.urls.extensions import extension_of, may_end_a_name, unwanted_extensions
from sitefold.urls.parts import path_of, target_of
from sitefold.urls.scope import Scope

_MAX_URL_LENGTH = 16_384  # servers refuse far shorter ones
_MAX_CYCLE = 16  # path segments
_MAX_EQUAL_NUMBERS = 5  # in a row, as the levels of a law or the parts of a date may be
_FEW_STARTS = 10  # more are a list of pages, and not the entrances to a site
_TOKEN = re.compile(r"[^\W_]+")


class Rules:
    """The facts that one crawl's rules go by."""

    def __init__(
        self,
        settings: Settings,
        *,
        start_urls: int = 1,
        logged_in: bool = False,
        processed_types: Collection[str] = (),
        url_filter: Callable[[str], object] | None = None,
    ) -> None:
        self.settings = settings
        self.scope = Scope(settings.scope)  # it grows as the start URLs answer
        self.logged_in = logged_in
        self.has_few_starts = start_urls <= _FEW_STARTS
        self.url_filter = url_filter
        self.wanted_types = wanted_types(settings, processed_types)
        self.unwanted_extensions = unwanted_extensions(self.wanted_types)
        self.skip_words = [tokens for word in settings.skip_words if (tokens := _tokens(word)).strip()]
        self.include = [re.compile(text) for text in settings.include]
        self.exclude = [re.compile(text) for text in settings.exclude]
        self._save = [re.compile(text) for text in settings.save]

    def saves(self, url: str) -> bool:
        """Of a page. One that is not saved is still read for its links."""
        return not self._save or any(pattern.search(url) for pattern in self._save)

    def may_be_page(self, url: str) -> bool:
        """Any other URL is requested only as a picture."""
        return not any(rule.applies(url, 0, self) for rule in RULES if not rule.for_pictures)

    def skip_reason(self, url: str, depth: int, *, is_start: bool = False, embedded: bool = False) -> Reason | None:
        """Only some rules apply to the target of a start URL's redirect, and to a picture that is to be saved."""
        for rule in _rules_for(is_start, embedded and self.settings.images):
            if rule.applies(url, depth, self):
                return rule.reason
        return None


class Rule(NamedTuple):
    reason: Reason
    applies: Callable[[str, int, Rules], bool]  # given a URL and its depth
    explanation: str  # for `crawler explain`
    for_start_redirects: bool = True  # a start URL itself passes every rule
    for_pictures: bool = True  # a page's pictures are part of it, wherever they are kept


def is_out_of_scope(url: str, depth: int, rules: Rules) -> bool:
    return url not in rules.scope


def has_unwanted_extension(url: str, depth: int, rules: Rules) -> bool:
    extension = extension_of(url)
    return extension in rules.unwanted_extensions and not may_end_a_name(url, extension)


def repeats_segments(url: str, depth: int, rules: Rules) -> bool:
    """A cycle of segments three times in a row: /x/x/x/ and /a/b/a/b/a/b, but not /x/x/ or /law/1/1/1."""
    segments = path_of(url).split("/")[1:]
    if len(segments) - len(set(segments)) < 2:
        return False
    for period in range(1, min(len(segments) // 3, _MAX_CYCLE) + 1):
        run = 0
        for earlier, later in zip(segments, segments[period:], strict=False):
            run = run + 1 if earlier == later else 0
            if run >= (_MAX_EQUAL_NUMBERS if period == 1 and _is_number(later) else 2 * period):
                return True
    return False


def is_too_long(url: str, depth: int, rules: Rules) -> bool:
    """A trailing slash does not count."""
    return len(url.removesuffix("/")) > (rules.settings.max_url_length or _MAX_URL_LENGTH)


def has_skip_word(url: str, depth: int, rules: Rules) -> bool:
    """Match whole tokens: "en" stops /en/ but not /engineering/, and "en-gb" stops those two in a row."""
    return bool(rules.skip_words) and any(map(_tokens(unquote(target_of(url))).__contains__, rules.skip_words))


def is_excluded(url: str, depth: int, rules: Rules) -> bool:
    return any(pattern.search(url) for pattern in rules.exclude)


def is_not_included(url: str, depth: int, rules: Rules) -> bool:
    return bool(rules.include) and not any(pattern.search(url) for pattern in rules.include)


def logs_out(url: str, depth: int, rules: Rules) -> bool:
    return rules.logged_in and url_logs_out(url)


def changes_site(url: str, depth: int, rules: Rules) -> bool:
    """Whatever the link to it looks like. Admission also skips the URLs that are only in doubt."""
    return rules.logged_in and may_change_site(url, Look.PAGE, rules.include)


def is_too_deep(url: str, depth: int, rules: Rules) -> bool:
    return rules.settings.max_depth is not None and depth > rules.settings.max_depth


def is_filtered_out(url: str, depth: int, rules: Rules) -> bool:
    return rules.url_filter is not None and not rules.url_filter(url)


RULES = (
    Rule(
        Reason.OUT_OF_SCOPE, is_out_of_scope, "it lies outside --scope", for_start_redirects=False, for_pictures=False
    ),
    Rule(Reason.EXTENSION, has_unwanted_extension, "its extension promises no page; see --documents and --images"),
    Rule(Reason.REPEATED_SEGMENTS, repeats_segments, "its path repeats itself three times in a row"),
    Rule(Reason.TOO_LONG, is_too_long, "it is longer than --max-url-length"),
    Rule(Reason.SKIP_WORD, has_skip_word, "it holds one of --skip-words"),
    Rule(Reason.EXCLUDED, is_excluded, "it matches --exclude"),
    Rule(
        Reason.NOT_INCLUDED, is_not_included, "it matches no --include", for_start_redirects=False, for_pictures=False
    ),
    Rule(Reason.LOG_OUT, logs_out, "it would end the session"),
    Rule(
        Reason.CHANGES_SITE,
        changes_site,
        "behind a log-in, it looks like a control; if it is a page, give it as a start URL or name it in --include",
        for_start_redirects=False,
    ),
    Rule(Reason.TOO_DEEP, is_too_deep, "it lies deeper than --max-depth", for_start_redirects=False),
    # Last, since a program's filter is promised only the URLs that all other rules let through.
    Rule(Reason.URL_FILTER, is_filtered_out, "the program's url_filter refused it", for_start_redirects=False),
)
RULE_REASONS = frozenset(rule.reason for rule in RULES)


@cache
def _rules_for(is_start: bool, is_picture: bool) -> list[Rule]:
    return [
        each for each in RULES if (each.for_start_redirects or not is_start) and (each.for_pictures or not is_picture)
    ]


def _is_number(segment: str) -> bool:
    return segment.isdigit() or segment in ("i", "I")


def _tokens(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(text.casefold()))} "
