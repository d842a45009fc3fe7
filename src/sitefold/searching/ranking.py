"""The best sections for a query, from one folder or several."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote

from sitefold.searching.query import terms_of
from sitefold.store import open_to_read
from sitefold.store.search import Columns, Match, SearchIndex
from sitefold.store.search_file import use_index

_WEIGHTS = Columns(title=8, parents=1, heading=3, text=1, links=0.1, defined=1.5)
_CANDIDATES = 500  # sections, beyond those that are asked for
_COVERAGE = 0.3  # a section's score is multiplied by its share of the keywords, to this power
_SUPPORT = 0.2  # what a page's second and third sections add to each of its sections
_REPEAT = 0.5  # each further section of a page counts this much less, so that other pages get a place


@dataclass(frozen=True, slots=True)
class Hit:
    """A section of a page, or a part of a long one."""

    url: str  # of the page
    title: str
    headings: list[str]  # outermost first, as plain text
    anchor: str | None  # the page's own id for the section
    markdown: str = field(repr=False)

    @property
    def link(self) -> str:
        """The URL that opens at this section, or else at the top of the page."""
        if not self.anchor or "#" in self.url:  # a hash route has used up the fragment
            return self.url
        return f"{self.url}#{quote(self.anchor, safe='/?:@!$&*+,;=')}"


def breadcrumb(hit: Hit) -> str:
    return " > ".join([hit.title, *hit.headings])


def scored_hits(
    folder: Path, query: str, limit: int, notify: Callable[[str], None] = lambda _: None
) -> list[tuple[float, Hit]]:
    """The best first. `notify` hears of a wait, and of what is amiss."""
    terms = terms_of(query)
    keywords = max(sum(term.is_keyword for term in terms), 1)

    def update(index: SearchIndex) -> None:
        from sitefold.searching.indexing import update_index  # most searches need none of its parsers

        update_index(index, store, notify)

    def ask(index: SearchIndex) -> list[tuple[float, Hit]]:
        matches = index.matches(terms, _WEIGHTS, min(limit, 2**31) + _CANDIDATES)
        best = sorted(_scores(matches, keywords), key=itemgetter(0), reverse=True)[:limit]
        return [(score, Hit(*index.section(match))) for score, match in best]

    with open_to_read(folder, served=True) as store:
        return use_index(folder, store.served.version(), update, ask, notify)


def _scores(matches: list[Match], keywords: int) -> Iterator[tuple[float, Match]]:
    by_page = defaultdict(list)
    for match in matches:
        by_page[match.url].append((match.score * (max(match.keywords, 1) / keywords) ** _COVERAGE, match))
    for _, sections in sorted(by_page.items()):  # so that equal scores come in one order, however the index grew
        sections.sort(key=itemgetter(0), reverse=True)
        support = _SUPPORT * sum(score for score, _ in sections[1:3])
        yield from (((score + support) * _REPEAT**place, match) for place, (score, match) in enumerate(sections))
