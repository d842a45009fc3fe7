"""The format `jsonl`."""

from collections.abc import Iterator

from sitefold.model.escapes import json_line
from sitefold.store import Store


def page_lines(store: Store) -> Iterator[bytes]:
    for url, _ in store.pages.exported():
        page = store.pages.page(url)
        fields = {"fields": page.fields} if page.fields else {}
        yield json_line({"url": page.url, "title": page.title, **page.metadata, **fields, "markdown": page.markdown})
