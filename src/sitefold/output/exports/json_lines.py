"""The format `jsonl`."""

from collections.abc import Iterator

from sitefold.model.escapes import json_line
from sitefold.store import Store


def page_line(
    url: str, title: str, metadata: dict[str, str], fields: dict[str, str], markdown: str
) -> dict[str, object]:
    return {"url": url, "title": title, **metadata, **({"fields": fields} if fields else {}), "markdown": markdown}


def page_lines(store: Store) -> Iterator[bytes]:
    for url, _ in store.pages.exported():
        page = store.pages.page(url)
        yield json_line(page_line(page.url, page.title, page.metadata, page.fields, page.markdown))
