"""From the scores of sections to the order of hits. No I/O."""

from collections import defaultdict
from heapq import nlargest

from sitefold.searching.crawls import Match, Names, Scores
from sitefold.searching.versions import current_copies

_SUPPORT = 0.2  # what a page's next best sections add to each of its sections
_SUPPORTERS = 2
_REPEAT = 0.5  # each further section of a page counts this much less, so that other pages get a place
_BARE = 0.5  # a section that is only its heading
_OLD_COPY = 0.4  # of a page in another version of the manual
_NAMED = 3  # how much more a section counts in a crawl that the query names
_MEANING = 0.6  # its share in a page's score, beside the words
_SHARPNESS = 4  # similarities lie closer together than the scores of words; to this power, they do not
_SUPPORTERS_IN_MEANING = 5
_NEAR_ENOUGH = 0.6  # of the best similarity


def with_support(scores: Scores, supporters: int = _SUPPORTERS) -> Scores:
    """Several good sections lift their page."""
    scores = {match: score * (_BARE if match.place.is_bare else 1) for match, score in scores.items()}
    lifted: Scores = {}
    for sections in _by_page(scores).values():
        lift = _SUPPORT * sum(nlargest(1 + supporters, sections.values())[1:])
        lifted |= {match: score + lift for match, score in sections.items()}
    return lifted


def from_similarities(similarities: Scores) -> Scores:
    least = _NEAR_ENOUGH * max(similarities.values(), default=0)
    scores = {match: each**_SHARPNESS for match, each in similarities.items() if each >= least}
    return with_support(scores, _SUPPORTERS_IN_MEANING)


def for_named_crawls(scores: Scores, names: Names) -> Scores:
    return {match: score * (_NAMED if names[match.crawl] else 1) for match, score in scores.items()}


def blended(by_words: Scores, by_meaning: Scores) -> Scores:
    """Page by page, since words and meaning often find different sections of the right one."""
    sections: Scores = defaultdict(float)
    pages: dict[str, float] = defaultdict(float)
    for scores, share in ((by_words, 1 - _MEANING), (by_meaning, _MEANING)):
        weight = share / max(scores.values(), default=1)
        for match, score in scores.items():
            sections[match] += weight * score
        for url, best in _best_of_pages(scores).items():
            pages[url] += weight * best
    return _scaled(sections, pages)


def current_first(scores: Scores, query: str) -> Scores:
    """A manual's current page takes the score of its best copy, and the copies fall behind."""
    best = _best_of_pages(scores)
    current = current_copies({match.place.url: (match.place, best[match.place.url]) for match in scores}, query)
    wanted = dict(best)
    for copy, page in current.items():
        wanted[page] = max(wanted[page], best[copy])
    return _scaled(scores, wanted | {copy: best[copy] * _OLD_COPY for copy in current})


def in_order(scores: Scores) -> list[Match]:
    """The best first. Equal scores come in one order, however the indexes grew."""
    spread: Scores = {}
    for sections in _by_page(scores).values():
        spread |= {match: sections[match] * _REPEAT**place for place, match in enumerate(_best_first(sections))}
    matches = _best_first(spread)
    if first := next((place for place, match in enumerate(matches) if not match.place.is_bare), 0):
        matches.insert(0, matches.pop(first))
    return matches


def _scaled(scores: Scores, pages: dict[str, float]) -> Scores:
    """So that the best section of each page has that page's score."""
    best = _best_of_pages(scores)
    return {match: score * pages[match.place.url] / best[match.place.url] for match, score in scores.items()}


def _best_of_pages(scores: Scores) -> dict[str, float]:
    return {url: max(sections.values()) for url, sections in _by_page(scores).items()}


def _best_first(scores: Scores) -> list[Match]:
    return sorted(scores, key=lambda match: (-scores[match], match.place.url, match.place.number))


def _by_page(scores: Scores) -> dict[str, Scores]:
    pages: dict[str, Scores] = defaultdict(dict)
    for match, score in scores.items():
        pages[match.place.url][match] = score
    return pages
