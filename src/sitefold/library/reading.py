"""A page as one text, for a reader who may begin at an anchor."""

from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import unquote

from sitefold.model.blobs import DamagedError
from sitefold.model.pages import ParsePage
from sitefold.output.page_text import page_text
from sitefold.store import Store
from sitefold.store.pages import StoredPage


class PageText(NamedTuple):
    page: StoredPage
    body: ParsePage | None  # it has the anchors

    @classmethod
    def of(cls, store: Store, page: StoredPage) -> Self:
        with suppress(DamagedError):
            return cls(page, store.replies.parse_task(store.urls.row_of(page.url), None))
        return cls(page, None)

    @property
    def text(self) -> str:
        return page_text(self.page.heading, self.page.url, self.page.unpacked()).decode()

    def offset_of(self, url: str) -> int:
        """Where in `text` the anchor of `url` leads. 0 without one, or if the page lacks it."""
        from sitefold.searching.locating import offset_of

        if not (anchor := unquote(url.strip().partition("#")[2])):
            return 0
        markdown = self.page.markdown
        offset = offset_of(anchor, markdown, self.body)
        return self.text.rindex(markdown) + offset if offset else 0
