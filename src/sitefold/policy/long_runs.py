"""Whether a long run of pages still shows anything new.

Its last pages are compared with pages that are known to have no content: those that the site makes up for URLs far
ahead. Whatever varies among these, such as a date, a saying or a counter, is not content.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import sub
from typing import NamedTuple

from sitefold.model.pages import Converted
from sitefold.policy import traps
from sitefold.policy.traps import FetchedPage
from sitefold.urls.series import series_of

LOOK_AHEAD = (traps.MAX_DEPTH, 5000)  # links; the second, for a server that fails at the first
BEYOND_ANY_RECORD = 1000 * traps.MAX_DEPTH
SAMPLES = 3

_MIN_STEPS = 4
_MAX_ENDS = 8
_PAGES_A_RARE_LINE = 50
_CLOCKS = 3  # lines that may be the same on pages which were made in the same second
_PICTURE = r"!\[[^\[\]]*\]\(([^()\s]+)"
_LINK_TARGET = r"\]\([^()]*\)"
_NUMBER = r"\d{1,18}"


class LongRun(NamedTuple):
    tail: list[FetchedPage]  # its last pages
    paths: list[list[str]]  # to some of its ends: the URLs of its series on the way there
    is_long: bool


class Content(NamedTuple):
    lines: dict[str, str]  # each line and picture, with its wording: what is left without numbers and dates
    pictures: frozenset[str]

    @property
    def wordings(self) -> set[str]:
        return set(self.lines.values())

    @property
    def words_and_pictures(self) -> frozenset[str]:
        return self.pictures.union(wording for line, wording in self.lines.items() if line not in self.pictures)


class HostRuns:
    """A host's pages by their series. A page also counts towards the series that it was found in."""

    def __init__(self, pages: Iterable[FetchedPage]) -> None:
        self._pages = {page.url: page for page in sorted(pages)}
        self._series = {url: series_of(url) for url in self._pages}
        self._members = defaultdict[str | None, list[FetchedPage]](list)
        for page in self._pages.values():
            for series in {self._series[page.url], self._series.get(page.referrer)}:
                self._members[series].append(page)

    def ending_in(self, ends: Sequence[str]) -> LongRun:
        """`ends` are pages of one series."""
        series = series_of(ends[0])
        members = self._members[series]
        latter_half = members[len(members) // 2 :][-traps.TRAP_BUDGET :]
        ways = [self._way_to(end) for end in ends[:_MAX_ENDS]]
        paths = [[page.url for page in way if self._series[page.url] == series] for way in ways]
        tail = {page for page in latter_half if self._series[page.url] == series}
        tail.update(ways[0][-_MIN_STEPS:] if len(tail) < _MIN_STEPS else [])
        is_long = len(members) >= traps.TRAP_BUDGET and any(len(path) >= _MIN_STEPS for path in paths)
        return LongRun(sorted(tail), paths, is_long)

    def _way_to(self, url: str) -> list[FetchedPage]:
        way: list[FetchedPage] = []
        while (page := self._pages.get(url)) and len(way) < traps.TRAP_BUDGET // 2 + _MIN_STEPS:
            way.append(page)
            url = page.referrer
        return way[::-1]


def spread(urls: Sequence[str]) -> list[str]:
    """A few, from the last one back, so that they do not share a month or a weekday."""
    return list(urls[:: -(len(urls) // SAMPLES or 1)][:SAMPLES])


def content_of(page: Converted) -> Content:
    markdown = page.markdown.decode()
    pictures = frozenset(re.findall(_PICTURE, markdown))
    lines = [page.title, *re.sub(_LINK_TARGET, "]", markdown).splitlines(), *pictures]
    return Content({line: traps.wording_of(line) for line in lines if line.strip()}, pictures)


def are_like_samples(pages: Sequence[Content], samples: Sequence[Content]) -> bool:
    """Has none of the pages more to show than the samples from far ahead?"""
    known = {wording for sample in samples for wording in sample.wordings}
    counts = Counter(wording for page in pages for wording in page.wordings - known)
    if any(2 * count > len(pages) for count in counts.values()):  # such as a reading, where those have none
        return False
    rare = _rare([page.lines for page in (*pages, *samples)])
    most_lines = most_wordings = 0
    for sample in samples:
        others = [each for each in samples if each is not sample]
        own = rare.intersection(sample.lines).difference(*(each.lines for each in others))
        wordings = {sample.lines[line] for line in own}.difference(*(each.wordings for each in others))
        most_lines, most_wordings = max(most_lines, len(own)), max(most_wordings, len(wordings))
    for page in pages:
        own = rare.intersection(page.lines)
        if len({page.lines[line] for line in own} - known) > most_wordings or len(own) > 2 * most_lines + _CLOCKS:
            return False
    return True


def may_be_records(samples: Sequence[Content]) -> bool:
    """Each has words or a picture of its own. A large site may really have a record with a far higher number."""
    return len({sample.words_and_pictures for sample in samples}) == len(samples)


class Novelty:
    """What the pages of a run do not share, for a run that cannot be looked ahead in."""

    def __init__(self, tail: Sequence[FetchedPage], contents: Mapping[str, Content]) -> None:
        self._contents = contents
        self._rare = _rare([content.words_and_pictures for content in contents.values()])
        self._readings = _readings(
            (contents[page.referrer], contents[page.url])
            for page in tail
            if {page.url, page.referrer} <= contents.keys()
        )

    def richest(self) -> list[str]:
        """The URLs to ask for again: those whose pages have the most of their own."""
        sizes = {url: len(self._own(content)) for url, content in self._contents.items()}
        return sorted(filter(sizes.get, sizes), key=lambda url: (sizes[url], url), reverse=True)[:SAMPLES]

    def lasts(self, url: str, again: Content) -> bool:
        """What differs between two requests for one URL is not content."""
        return not self._own(self._contents[url]).isdisjoint(again.words_and_pictures.union(again.lines))

    def _own(self, content: Content) -> set[str]:
        readings = {line for line, wording in content.lines.items() if wording in self._readings}
        return readings | self._rare.intersection(content.words_and_pictures)


def _readings(neighbours: Iterable[tuple[Content, Content]]) -> set[str]:
    """The wordings whose numbers change unevenly from page to page. A date or a page number mostly takes one step."""
    changes = defaultdict[str, Counter[tuple[int, ...]]](Counter)
    for pair in neighbours:
        before, after = (
            {wording: [*map(int, re.findall(_NUMBER, line))] for line, wording in each.lines.items()} for each in pair
        )
        for wording in before.keys() & after.keys():
            changes[wording][tuple(map(abs, map(sub, before[wording], after[wording])))] += 1
    return {wording for wording, steps in changes.items() if 2 * max(steps.values()) < steps.total()}


def _rare(pages: Sequence[Iterable[str]]) -> set[str]:
    """What recurs, such as a weekly event or one of a dozen sayings, can go on for ever."""
    limit = max(len(pages) // _PAGES_A_RARE_LINE, 1)
    return {line for line, count in Counter(line for page in pages for line in page).items() if count <= limit}
