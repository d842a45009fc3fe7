"""Views that only repeat what is saved, in whatever markup: another query of a table, a timeline, a file's blame.

Such a page has a relative that it is plainly a view of. Its text is looked for there, and in the pages it links to.
Without a relative, a page is real whatever it repeats: a blog's front page may show each post in full.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from urllib.parse import unquote

from sitefold.events import Reason
from sitefold.model.pages import Outline
from sitefold.model.records import UrlRecord, Verdict
from sitefold.policy.junk import REAL, bases_of_page, has_title_of, is_own_page_of_commit, is_probe, may_repeat, tab_of
from sitefold.urls.parts import path_of
from sitefold.urls.series import MONTHS
from sitefold.urls.shapes import adds_filter, carries_on, names_action, names_file
from sitefold.urls.tabs import around_commit, tabs_of

MAX_LINKED = 40  # pages that are read for one verdict
IS_EMPTY = "it has no entries, unlike"

_PHRASE = 4  # words
_MAX_TEXT = 300_000  # characters
# Characters that a view may have of its own.
_NOTICE = 30  # "No tickets found"
_CAPTIONS = 60  # "0 files changed, limited to"
_SENTENCE = 80  # in any one text
_SHARE_OF_LINKED = 0.25  # for labels such as "closed by", of the text that is found in linked pages
_MIN_ENTRIES = 3
_MOST = 0.8
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS.split())
_TIME = rf"""(?x) \b(?: \d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}} | t?\d\d?:\d\d(?::\d\d)?(?:\s?[ap]m|z|\s\+\d{{4}})?
    | (?:\d\d?\s)?(?:{_MONTH})\.?\s(?:\d\d?,?\s)?\d+ | \d+\s(?:sec|min|hour|day|week|month|year)\w* )\b"""


class Relation(Enum):
    QUERY = auto()  # the same address with fewer parameters
    TAB = auto()  # another view of the same record
    SOURCE = auto()  # the list that links to it, and that it may show again, as a query in SQL does
    WHOLE = auto()  # the same view of all records, as /log/ is for /log/a.c


class Text:
    """A page's outline, with its phrases."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    @cached_property
    def phrases(self) -> set[int]:
        words = _words(self.outline.all_text[:_MAX_TEXT])
        starts = range(len(words))
        return {hash(tuple(words[start : start + n])) for n in range(1, _PHRASE + 1) for start in starts}


def may_hold_text_of(other: UrlRecord, record: UrlRecord) -> bool:
    """Of two pages that repeat each other, the referrer or else the one with the plainer URL is kept."""
    if not may_repeat(other) or other.url == record.found.referrer:
        return True
    return other.found.referrer != record.url and _rank(other) < _rank(record)


def _rank(record: UrlRecord) -> tuple[object, ...]:
    segments = path_of(record.url).rstrip("/").count("/")
    return names_action(record.shape or ""), segments, record.url.count("="), record.found.position


def relatives(record: UrlRecord, page: Outline) -> dict[str, Relation]:
    url = record.url
    if len(page.all_text) > _MAX_TEXT:
        return {}
    found: dict[str, Relation] = {}
    if is_probe(record):
        queries = [base for base in bases_of_page(record) if path_of(base) == path_of(url) and adds_filter(url, base)]
        found |= dict.fromkeys(reversed(queries), Relation.QUERY)
        tabs = tabs_of(url, page.links)
        if query := url.partition("?")[2]:
            found |= {f"{folder}?{query}": Relation.WHOLE for folder in tabs.values()}
        if carries_on(url, record.found.referrer):
            found[record.found.referrer] = Relation.TAB
        found |= dict.fromkeys(tabs, Relation.TAB)
        found.setdefault(record.found.referrer, Relation.SOURCE)
    if tab := tab_of(record):
        found |= dict.fromkeys([tab, tab[:-1]], Relation.WHOLE)
    return found


def folders_between(url: str, whole: str) -> list[str]:
    """If one of these links to the page, it is an entry there, as a short file is in its folder."""
    ends = [found.start() for found in re.finditer("/(?=.)", url) if found.start() >= len(whole.rstrip("/"))]
    return [url[: end + slash] for end in ends for slash in (0, 1)]


def allowance(record: UrlRecord, page: Outline, relation: Relation, relative: Outline) -> int | None:
    """How many characters of its own leave it a view. None if it is no view of this page in any case."""
    if relation is Relation.TAB:
        return _CAPTIONS if names_action(record.shape or "") else 0
    if relation is Relation.SOURCE:
        shared = _length(set(page.lines).intersection(relative.lines))
        return _NOTICE if relative.is_list and shared >= _MOST * _length(relative.lines) > _SENTENCE else None
    if not has_title_of(page, relative):
        return None
    if relation is Relation.WHOLE:
        return _CAPTIONS
    if _entries(record, page, relative):
        return _NOTICE
    if relative.is_list:
        return 0 if record.url in relative.links and not page.is_list else _NOTICE
    return 0 if len(_entries(record, relative, page)) >= _MIN_ENTRIES else None


def verdict_as_repeat(record: UrlRecord, page: Outline, url: str, texts: Sequence[Text], allowed: int) -> Verdict:
    """`texts` has the relative, whose address is `url`, and then any pages that `page` links to."""
    own_name = set(_words(unquote(record.url)))
    lines = [words for line in page.lines if (words := _words(line)) and not own_name.issuperset(words)]
    beside_relative, own = (_lengths_not_in(lines, each) for each in (texts[:1], texts))
    has_own_text = sum(own) > allowed + (sum(beside_relative) - sum(own)) * _SHARE_OF_LINKED
    if (
        has_own_text
        or max(own, default=0) > _SENTENCE
        or page.pictures.difference(*(t.outline.pictures for t in texts))
    ):
        return REAL
    relative = texts[0].outline
    is_empty = not _entries(record, page, relative) and len(_entries(record, relative, page)) >= _MIN_ENTRIES
    if is_empty and path_of(url) == path_of(record.url) and not page.is_list:
        return Verdict(Reason.VIEW, f"{IS_EMPTY} {url}")
    return Verdict(Reason.VIEW, f"it only repeats {url}{' and the pages that it links to' * (len(texts) > 1)}")


def verdict_as_old_version(record: UrlRecord, page: Outline, url: str, latest: Outline) -> Verdict:
    """`url` is its address without the hash."""
    ours, theirs = set(_words(page.all_text)), set(_words(latest.all_text))
    is_alike = 3 * len(ours & theirs) >= min(len(ours), len(theirs))
    if parts := around_commit(record.url):  # with nothing after the hash, it is the top folder or the commit itself
        is_same_page = bool(parts[1].strip("/")) or (latest.is_list and not is_own_page_of_commit(record))
    else:
        is_same_page = page.title == latest.title and not is_own_page_of_commit(record)
    if names_file(record.url) or (is_alike and is_same_page):
        return Verdict(Reason.VIEW, f"it shows {url} as it was at a commit")
    return REAL


def _entries(record: UrlRecord, page: Outline, other: Outline) -> set[str]:
    """The links that `other` lacks, but for those to further views of the list."""
    path = path_of(record.url)
    own = set(page.links).difference(other.links)
    return {url for url in own if path_of(url) != path}


def _length(lines: Iterable[str]) -> int:
    return sum(map(len, lines))


def _words(text: str) -> list[str]:
    """A list dates its entries in its own way."""
    return re.findall(r"\w+", re.sub(_TIME, " ", text.lower()))


def _lengths_not_in(lines: Sequence[list[str]], texts: Sequence[Text]) -> list[int]:
    def is_known(phrase: list[str]) -> bool:
        key = hash(tuple(phrase))
        return any(key in text.phrases for text in texts)

    phrases = ([line[start : start + _PHRASE] for start in range(0, len(line), _PHRASE)] for line in lines)
    return [sum(len(" ".join(phrase)) for phrase in each if not is_known(phrase)) for each in phrases]
