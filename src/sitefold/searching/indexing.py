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
_SECTIONS_A_BATCH = 1000
_MANY_PAGES = 1000
# Code or bold words that begin a line, an item or a row: reference pages define their terms so.
_DEFINED = re.compile(r"\n[ >]*+(?:[-|] ++)?(?:\*\w++\* )?[*\[]*+(?:(`[^`(\n]++`?)|(?<=\*\*)([^*\n]++)\*\*)")
_ONLY_HEADINGS = re.compile(r"(?:\s*+(?:#{1,6}(?: .*+)?|-{3,}+)(?!.))*+\s*+")


def update_index(index: SearchIndex, store: Store, notify: Callable[[str], None]) -> None:
    """It commits as it goes, so the next search goes on where one was stopped."""
    count = index.remove_outdated(store.served.versions(), words_of)
    if count >= _MANY_PAGES:
        notify(f"Indexing {count:,} pages of {store.folder}; later searches need not.")
    with ThreadPoolExecutor(1) as writer:  # SQLite takes in one batch while the next is made
        while missing := index.missing_pages(_PAGES_A_COMMIT):
            writing = writer.submit(index.add_pages, [])
            for batch in _batches(store, missing, notify):
                writing.result()
                writing = writer.submit(index.add_pages, batch)
            writing.result()
            index.begin(to_write=True)
    index.end_update(store.served.version())


def _batches(
    store: Store, missing: list[tuple[str, int, str]], notify: Callable[[str], None]
) -> Iterator[list[IndexedPage]]:
    batch = []
    size = 0
    for url, row, key in missing:
        try:
            page = store.pages.page(url)
            batch.append(IndexedPage(key, page.metadata.get("canonical"), _sections(store, row, page)))
            size += len(batch[-1].sections)
        except DamagedError as error:
            notify(f"Warning: {error}")
        if size >= _SECTIONS_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _sections(store: Store, row: int, page: StoredPage) -> list[IndexedSection]:
    nothing = Section([], "", None, is_first_part=True)  # the title alone can still be found
    chunks = list(chunks_of(store, row, page)) or [as_chunk(page, nothing, None, Counter())]
    return [IndexedSection(chunk, words_of(chunk), bool(_ONLY_HEADINGS.fullmatch(chunk.markdown))) for chunk in chunks]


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
