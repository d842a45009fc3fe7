"""The format `jsonl`."""

from collections.abc import Iterator

from sitefold.model.escapes import json_line
from sitefold.store import Store


def page_lines(store: Store) -> Iterator[bytes]:
    for url, _ in store.pages.exported():
        page = store.pages.page(url)
        yield json_line({"url": page.url, "title": page.title, **page.metadata, "markdown": page.markdown})
