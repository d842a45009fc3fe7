"""Keep a crawl's vectors up to date, and score sections by how near they are to a query."""

from collections.abc import Callable
from contextlib import closing
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from sitefold.model.blobs import digest
from sitefold.searching.crawls import Match, Scores, SearchedCrawl
from sitefold.searching.models import EmbeddingModel
from sitefold.store.search import Chunk, SearchIndex
from sitefold.store.search_file import Notify, SearchFile
from sitefold.store.vectors import VECTORS_FILE, Vectors

if TYPE_CHECKING:
    from sitefold.searching.embedding import Embedder

Progress = Callable[[int, int], None]  # how many texts are embedded, and of how many

_BATCH = 256  # texts; a kill loses at most these
_AROUND_WORDS = 160  # characters
_FORMAT = "1"  # of searching/summaries.py


def embedder_for(model: EmbeddingModel) -> "Embedder":
    """The first call begins to load it."""
    from sitefold.searching.embedding import shared_embedder

    return shared_embedder(model)


def embed_folder(folder: Path, model: EmbeddingModel, notify: Notify, progress: Progress) -> None:
    """Only the texts that have no vector yet. Raises NotWritableError."""
    with closing(_vectors_of(folder, model, notify)) as file:
        with closing(SearchedCrawl(folder, notify)) as crawl:
            file.use(lambda vectors: _follow(crawl, vectors))
        if not (total := file.use(Vectors.count_waiting)):
            return
        progress(0, total)
        while texts := file.use(lambda vectors: vectors.take_waiting(_BATCH)):
            made = dict(zip(texts, embedder_for(model).vectors_of(texts.values()), strict=True))
            file.use(lambda vectors: vectors.put(made))  # noqa: B023
            progress(max(total - file.use(Vectors.count_waiting), 0), total)


def similarities(crawl: SearchedCrawl, model: EmbeddingModel, query: str, limit: int) -> Scores:
    """Of the sections that are nearest to the query. `embed_folder` comes first."""

    def nearest(vectors: Vectors) -> dict[bytes, float]:
        vector = embedder_for(model).query_vector(query)
        found = embedder_for(model).nearest(vector, vectors.blocks(len(vector)), limit)
        worst_first = sorted(found, key=found.__getitem__)
        return {section: found[text] for text in worst_first for section in vectors.sections_with(text)}

    with closing(_vectors_of(crawl.folder, model, crawl.notify)) as file:
        sections = file.use(nearest)
    places = crawl.ask(lambda index: [index.place_of(section) for section in sections])
    return {Match(crawl, place): sections[place.id] for place in places if place and sections[place.id] > 0}


def by_chance(sections: int, *, is_short: bool) -> float:
    """The similarity that the nearest of so many sections may have to a query that none of them is about."""
    return 0.15 + 0.02 * log(max(sections, 1)) + 0.1 * is_short


def similarity_around_words(model: EmbeddingModel, query: str, chunk: Chunk) -> float:
    """For a section that has the query's words, perhaps further down than its summaries reach."""
    from sitefold.searching.passage import passage_of

    passage = "".join(text for text, _ in passage_of(chunk.markdown, query, _AROUND_WORDS))
    return embedder_for(model).similarity(query, f"{chunk.title}. {passage}")


def _vectors_of(folder: Path, model: EmbeddingModel, notify: Notify) -> SearchFile[Vectors]:
    return SearchFile(folder, VECTORS_FILE.format(model=model.digest), Vectors, Vectors.create, notify)


def _follow(crawl: SearchedCrawl, vectors: Vectors) -> None:
    """Give each section of the word index its texts. Those without a vector then wait for one."""
    vectors.end()  # the word index may take long, and is always locked first
    edition = crawl.ask(SearchIndex.edition)
    vectors.begin()
    if vectors.follows(_FORMAT, edition):
        return
    from sitefold.searching.summaries import summaries_of

    vectors.begin_update(_FORMAT)
    gone, embedded = vectors.sections(), vectors.hashes()
    for section in crawl.ask(SearchIndex.section_ids):
        if section in gone:
            gone.remove(section)
        else:
            texts = summaries_of(crawl.ask(lambda index: index.chunk(section)))  # noqa: B023
            vectors.add_section(section, {_hash(text): text for text in texts}, embedded)
    vectors.end_update(gone, edition)


def _hash(text: str) -> int:
    return int.from_bytes(digest(text.encode())[:8], signed=True)
