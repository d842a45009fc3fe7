"""One search, of one crawl or of many."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from heapq import nlargest

from sitefold.searching.crawls import Match, Names, Scores, SearchedCrawl
from sitefold.searching.hits import Hit
from sitefold.searching.meaning import by_chance, embedder_for, similarities, similarity_around_words
from sitefold.searching.models import EmbeddingModel
from sitefold.searching.query import gist_of, keywords_of, terms_of, whole_phrase
from sitefold.searching.ranking import (
    blended,
    current_first,
    for_named_crawls,
    from_similarities,
    in_order,
    with_support,
)
from sitefold.searching.word_scores import word_scores
from sitefold.store.search import Chunk, SearchIndex

_CANDIDATES = 500  # sections, beyond those that are asked for
_SURE = 0.15  # above the similarity by chance; short of it, the summaries may have missed the answer
_CHECKED = 5  # of the best sections by words, whose very passages are then put to the model
_OFF_TOPIC = 0.7  # of the similarity by chance; below it, sections only happen to share a word with the query


def find(crawls: Sequence[SearchedCrawl], query: str, limit: int, model: EmbeddingModel | None = None) -> list[Hit]:
    """The best first. With a `model`, the crawls must have been embedded."""
    candidates = min(limit, 2**30) + _CANDIDATES
    model = model if model and not _words_suffice(crawls, query) else None
    if model:
        embedder_for(model)
    names = {crawl: crawl.named_by(keywords_of(query)) if crawls[1:] else set() for crawl in crawls}
    scores = with_support(_newest(word_scores(names, terms_of(query), candidates), crawls, candidates))
    scores = for_named_crawls(scores, names)
    if model:
        scores = _with_meaning(scores, names, query, model, candidates)
    return [_hit(match) for match in in_order(current_first(scores, query))[:limit]]


def _words_suffice(crawls: Iterable[SearchedCrawl], query: str) -> bool:
    """For a sentence that a page has as it stands, and for a few words that a section has, meaning would only harm."""
    phrase = whole_phrase(query)
    wanted = [phrase] if phrase else [term.phrases[0] for term in terms_of(query) if term.is_keyword]
    return not wanted or any(crawl.ask(lambda index: index.has_section_with(wanted)) for crawl in crawls)


def _with_meaning(by_words: Scores, names: Names, query: str, model: EmbeddingModel, limit: int) -> Scores:
    near: Scores = {}
    for crawl, own in names.items():
        near |= similarities(crawl, model, gist_of(query, own), limit)
    near = _newest(near, names, limit)
    is_short = not whole_phrase(query)
    chance = by_chance(sum(crawl.ask(SearchIndex.size) for crawl in names), is_short=is_short)
    if not is_short and max(near.values(), default=0) < chance + _SURE:
        for match in in_order(by_words)[:_CHECKED]:
            around = similarity_around_words(model, gist_of(query, names[match.crawl]), _chunk(match))
            near[match] = max(near.get(match, 0), around)
    if (best := max(near.values(), default=0)) < chance:
        return by_words if is_short or best >= _OFF_TOPIC * chance else {}
    return blended(by_words, for_named_crawls(from_similarities(near), names))


def _newest(scores: Scores, crawls: Collection[SearchedCrawl], limit: int) -> Scores:
    """Of a page that several crawls hold, only the newest version counts, even if an older one matches better."""
    if len(crawls) == 1:
        return scores
    urls = {match.place.url for match in nlargest(2 * limit, scores, key=scores.__getitem__)}
    holders = defaultdict(list)
    for crawl in crawls:
        for url in crawl.ask(partial(SearchIndex.urls_among, urls=urls)):
            holders[url].append(crawl)
    shared = [url for url in holders if holders[url][1:]]
    seen = {crawl: crawl.last_seen(shared) for crawl in {crawl for url in shared for crawl in holders[url]}}
    newest = {url: max(held, key=lambda crawl: seen.get(crawl, {}).get(url, 0)) for url, held in holders.items()}
    # The same section may have scored better in an older crawl, which the query names.
    best: dict[bytes, float] = defaultdict(float)
    for match, score in scores.items():
        best[match.place.id] = max(best[match.place.id], score)
    return {match: best[match.place.id] for match in scores if newest.get(match.place.url) is match.crawl}


def _chunk(match: Match) -> Chunk:
    return match.crawl.ask(lambda index: index.chunk(match.place.id))


def _hit(match: Match) -> Hit:
    return Hit(**_chunk(match)._asdict(), crawl=match.crawl.folder.absolute().name)
