"""Score sections by a query's words, with BM25, as if the crawls had one index."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, partial
from heapq import nlargest
from math import log

from sitefold.searching.crawls import Match, Names, Scores, SearchedCrawl
from sitefold.searching.query import Term
from sitefold.store.search import Columns, SearchIndex, rarity_in_bm25

_WEIGHTS = Columns(title=8, parents=1, heading=3, text=1, links=0.1, defined=1.5)
_COVERAGE = 0.3  # a section's score is multiplied by its share of the keywords, to this power
_OWN_NAME = 0.25  # the weight of a word in the crawl that it names, where it says little about a section
# These bound the time of a search in a large folder, and change nothing in one of a few thousand pages.
_MAX_READ = 650_000  # entries of the index; the commonest terms beyond that are left out
_MAX_SCORED = 70_000  # matches; the commoner terms beyond that only put the best sections so far in order
_BEST_SO_FAR = 2000


class _Counts:
    """How many sections have a phrase, in one crawl and in all."""

    def __init__(self, crawls: Collection[SearchedCrawl]) -> None:
        self._sizes = {crawl: crawl.ask(SearchIndex.size) for crawl in crawls}
        self._in = cache(lambda crawl, phrase: crawl.ask(lambda index: index.count(phrase)))

    def of(self, phrase: str) -> int:
        return sum(self._in(crawl, phrase) for crawl in self._sizes)

    def correction(self, crawl: SearchedCrawl, term: Term) -> float:
        """What turns a score from one index, which knows how rare a word is only there, into a score among all."""
        size = sum(self._sizes.values())
        in_all = sum(log(1 + (size - count + 0.5) / (count + 0.5)) for count in map(self.of, term.phrases))
        return in_all / sum(rarity_in_bm25(self._in(crawl, phrase), self._sizes[crawl]) for phrase in term.phrases)


def word_scores(crawls: Names, terms: list[Term], limit: int) -> Scores:
    """The best `limit` sections of each crawl."""
    counts = _Counts(crawls)
    keywords = max(sum(term.is_keyword for term in terms), 1)
    rare, common = _affordable(terms, counts)
    scores: Scores = {}
    for crawl, names in crawls.items():
        weighted = partial(_weighted, crawl, names, counts)
        scores |= crawl.ask(partial(_scores_in, crawl, weighted(rare), weighted(common), len(names), keywords, limit))
    return scores


def _weighted(crawl: SearchedCrawl, names: set[str], counts: _Counts, terms: list[Term]) -> list[Term]:
    """The crawl's own name is no keyword in it: every section counts as having it."""
    own = [term for term in terms if names.isdisjoint(" ".join(term.phrases).split())]
    own += (Term(term.phrases, _OWN_NAME) for term in terms if term.is_keyword and term.phrases[0] in names)
    return [term._replace(weight=term.weight * counts.correction(crawl, term)) for term in own]


def _affordable(terms: list[Term], counts: _Counts) -> tuple[list[Term], list[Term]]:
    """The terms to look for in every section, and those to look for only in the best."""

    def entries(term: Term) -> int:
        return sum(counts.of(word) for phrase in term.phrases for word in phrase.split())

    def matches(term: Term) -> int:
        return min(map(counts.of, term.phrases))

    kept: list[Term] = []
    read = 0
    for term in sorted(terms, key=lambda term: (not term.is_keyword, entries(term))):
        if (read := read + entries(term)) > _MAX_READ and kept:
            break
        if matches(term):
            kept.append(term)
    kept.sort(key=lambda term: (not term.is_keyword, matches(term)))
    scored = 0
    for place, term in enumerate(kept):
        if (scored := scored + matches(term)) > _MAX_SCORED and place:
            return kept[:place], kept[place:]
    return kept, []


def _scores_in(
    crawl: SearchedCrawl,
    rare: list[Term],
    common: list[Term],
    names: int,
    keywords: int,
    limit: int,
    index: SearchIndex,
) -> Scores:
    sums: dict[int, float] = defaultdict(float)
    found = Counter[int]()  # keywords

    def add(terms: list[Term], among: list[int] | None) -> None:
        for phrases, weight, is_keyword in terms:
            rows = index.bm25(phrases, _WEIGHTS, among)
            for row, score in rows:
                sums[row] += score * weight
            found.update(row for row, _ in rows if is_keyword)

    add(rare, None)
    if common:
        add(common, nlargest(max(limit, _BEST_SO_FAR), sums, key=sums.__getitem__))
    return {
        Match(crawl, index.place_at(row)): sums[row] * (max(found[row] + names, 1) / keywords) ** _COVERAGE
        for row in nlargest(limit, sums, key=sums.__getitem__)
    }
