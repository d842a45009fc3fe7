"""What a crawl has stored, read from its folder each time that it is asked for."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from sitefold.documents.base import Document, Page, make_page
from sitefold.model.errors import CrawlError, NoCrawlError
from sitefold.store import Store, open_to_read
from sitefold.urls.normalize import normalize

Value = TypeVar("Value")

_BATCH = 500


class Contents:
    """The folder is `output`, or else a temporary one that is made for the first crawl and lives as long as this."""

    def __init__(self, output: Path | None) -> None:
        self._folder = output.absolute() if output else None
        self._remove: Callable[[], object] | None = None
        self._is_removed = False

    def folder(self) -> Path:
        self._check_open()
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="sitefold-"))
            self._remove = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        return self._folder

    def close(self) -> None:
        if self._remove:
            self._remove()
            self._is_removed = True

    def ask(self, question: Callable[[Store], Value], *, served: bool = False) -> Value | None:
        """As of the last commit. There is no answer before the first crawl."""
        self._check_open()
        if self._folder is None:
            return None
        try:
            with open_to_read(self._folder, served=served) as store:
                return question(store)
        except NoCrawlError:
            return None

    def pages(self, *, served: bool = False) -> Mapping[str, Page]:
        """With `served`, a refresh that has yet to be judged for an outage does not show."""
        return _ByUrl(
            partial(self.ask, served=served),
            load_page,
            key=lambda store, url: url if store.pages.has_file(url) else store.served.page_at(url),
            count=lambda store: store.pages.count_with_files(),
            urls_after=lambda store, url: store.pages.urls_with_files(url, _BATCH),
        )

    def raw_html(self) -> Mapping[str, str]:
        return _ByUrl(
            self.ask,
            _load_html,
            key=lambda store, url: url if store.replies.has_html(url) else None,
            count=lambda store: store.replies.count_html(),
            urls_after=lambda store, url: store.replies.html_urls(url, _BATCH),
        )

    def requested_urls(self) -> list[str]:
        return self.ask(lambda store: store.reports.requested_urls()) or []

    def external_links(self) -> list[str]:
        return self.ask(lambda store: store.reports.external_links()) or []

    def errors(self) -> dict[str, str]:
        return self.ask(lambda store: store.reports.errors()) or {}

    def _check_open(self) -> None:
        if self._is_removed:
            raise CrawlError("this Crawler is closed, and its temporary folder gone; output= keeps the results")


@dataclass(repr=False, eq=False)
class _ByUrl(Mapping[str, Value]):
    """Values by URL and in its order, each read when it is asked for."""

    ask: Callable[[Callable[[Store], Any]], Any]
    load: Callable[[Store, str], Value]
    key: Callable[[Store, str], str | None]  # the URL whose value this one finds
    count: Callable[[Store], int]
    urls_after: Callable[[Store, str], list[str]]

    def __getitem__(self, url: str) -> Value:
        value: Value | None = self.ask(lambda store: self.load(store, key) if (key := self._key(store, url)) else None)
        if value is None:
            raise KeyError(url)
        return value

    def __contains__(self, url: object) -> bool:
        return bool(self.ask(lambda store: self._key(store, url)))

    def __iter__(self) -> Iterator[str]:
        urls = [""]
        while urls := self.ask(lambda store: self.urls_after(store, urls[-1])) or []:
            yield from urls

    def __len__(self) -> int:
        return self.ask(self.count) or 0

    def __repr__(self) -> str:
        return f"<mapping of {len(self)} URLs, read from disk>"

    def _key(self, store: Store, url: object) -> str | None:
        """`https://example.com` finds `https://example.com/`. As given comes first, for it may be a hash route."""
        spellings = [url, normalize(url)] if isinstance(url, str) and url.isprintable() else []
        return next(filter(None, (self.key(store, each) for each in spellings if each)), None)


def _load_html(store: Store, url: str) -> str:
    reply = store.replies.reply(url)
    return Document(url, reply.mime_type, BytesIO(reply.body), reply.charset).text


def load_page(store: Store, url: str) -> Page:
    page = store.pages.page(url)
    return make_page(url, page.title, page.markdown, store.replies.scan(url).links, page.metadata, page.fields)
