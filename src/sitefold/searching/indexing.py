"""Bring a folder's word index up to date with its pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from sitefold.model.blobs import DamagedError
from sitefold.searching.chunks import as_chunk, chunks_of
from sitefold.searching.sections import Section
from sitefold.searching.words import LINK_LINE, searchable, visible_text
from sitefold.store import Store
from sitefold.store.pages import StoredPage
from sitefold.store.search import Chunk, Columns, IndexedPage, IndexedSection, SearchIndex

_PAGES_A_COMMIT = 5000
_BYTES_A_BATCH = 300_000  # of compressed Markdown
_MANY_PAGES = 1000
# Code or bold words that begin a line, an item or a row: reference pages define their terms so.
_DEFINED = re.compile(r"\n[ >]*+(?:[-|] ++)?(?:\*\w++\* )?[*\[]*+(?:(`[^`(\n]++`?)|(?<=\*\*)([^*\n]++)\*\*)")
_ONLY_HEADINGS = re.compile(r"(?:\s*+(?:#{1,6}(?: .*+)?|-{3,}+)(?!.))*+\s*+")

_Batch = list[tuple[StoredPage, int, str]]  # with the row and the key of each


def update_index(index: SearchIndex, store: Store, notify: Callable[[str], None]) -> None:
    """It commits as it goes, so the next search goes on where one was stopped."""
    count = index.remove_outdated(store.served.versions(), words_of)
    if count >= _MANY_PAGES:
        notify(f"Indexing {count:,} pages of {store.folder}; later searches need not.")
    with ThreadPoolExecutor(1) as writer:  # SQLite takes in one batch while the next is made
        while missing := index.missing_pages(_PAGES_A_COMMIT):
            writing = writer.submit(index.add_pages, [])
            for batch in _batches(store, missing):
                pages = _indexed(store, batch, notify)
                writing.result()
                writing = writer.submit(index.add_pages, pages)
            writing.result()
            index.begin(to_write=True)
    index.end_update(store.served.version())


def _batches(store: Store, missing: list[tuple[str, int, str]]) -> Iterator[_Batch]:
    batch: _Batch = []
    size = 0
    for url, row, key in missing:
        batch.append((page := store.pages.page(url), row, key))
        if (size := size + len(page.packed_markdown)) >= _BYTES_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _indexed(store: Store, batch: _Batch, notify: Callable[[str], None]) -> list[IndexedPage]:
    """All pages take one step together, which keeps its code in the core's cache and saves a fifth of the time."""
    cut = []
    for page, row, key in batch:
        try:
            cut.append((key, page.metadata.get("canonical"), _chunks(store, row, page)))
        except DamagedError as error:
            notify(f"Warning: {error}")
    return [IndexedPage(key, canonical, [*map(_section, chunks)]) for key, canonical, chunks in cut]


def _chunks(store: Store, row: int, page: StoredPage) -> list[Chunk]:
    nothing = Section([], "", None, is_first_part=True)  # the title alone can still be found
    return list(chunks_of(store, row, page)) or [as_chunk(page, nothing, None, Counter())]


def _section(chunk: Chunk) -> IndexedSection:
    return IndexedSection(chunk, words_of(chunk), bool(_ONLY_HEADINGS.fullmatch(chunk.markdown)))


def words_of(chunk: Chunk) -> Columns[str]:
    """A change to what this returns needs a new `_FORMAT` in store/search.py."""
    links = LINK_LINE.findall(chunk.markdown) if "](http" in chunk.markdown else []
    text = visible_text(LINK_LINE.sub("", chunk.markdown) if links else chunk.markdown)
    return Columns(
        title=_heading_words(chunk.title, with_exact=True),
        parents=_heading_words(" ".join(chunk.headings[:-1]), with_exact=False),
        heading=_heading_words(" ".join(chunk.headings[-1:]), with_exact=True),
        text=searchable(text),
        links=searchable(visible_text("\n".join(links))),
        defined=searchable(" ".join(map("".join, _DEFINED.findall(f"\n{text}"))), with_exact=True),
    )


_heading_words = lru_cache(100)(searchable)  # a page's sections share them
