"""The formats `jsonl` and `chunks`."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from sitefold.model.blobs import digest
from sitefold.model.escapes import json_line
from sitefold.output.anchors import stored_anchors
from sitefold.output.exports.chunks import chunks_of, joined
from sitefold.store import Store


def page_lines(store: Store) -> Iterator[bytes]:
    for url, _ in store.pages.exported():
        page = store.pages.page(url)
        yield json_line({"url": page.url, "title": page.title, **page.metadata, "markdown": page.markdown})


class ChunkLines:
    """Sizes are in the unit of `measure`."""

    def __init__(self, size: int, least: int, measure: Callable[[str], int]) -> None:
        self.too_long = 0  # chunks so far
        self._size = size
        self._least = least
        self._measure = measure

    def of(self, store: Store) -> Iterator[bytes]:
        """An id comes from the content and not from the place, so it survives changes to the rest of the page."""
        for url, row in store.pages.exported():
            page = store.pages.page(url)
            seen = Counter[bytes]()
            chunks = chunks_of(page.markdown, self._size, self._measure, partial(stored_anchors, store, row))
            for chunk in joined(chunks, self._least, self._size, self._measure) if self._least else chunks:
                self.too_long += self._measure(chunk.markdown) > self._size
                fields = {"url": page.url, "title": page.title, "headings": chunk.headings, "markdown": chunk.markdown}
                content = digest(json_line(fields))
                seen[content] += 1
                chunk_id = digest(b"%s%d" % (content, seen[content])).hex()
                yield json_line({"id": chunk_id, **fields, "anchor": chunk.anchor})
