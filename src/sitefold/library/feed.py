"""Hand pages from the crawl's thread to whoever iterates, and hold the crawl back while they are unread."""

import asyncio
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future

from sitefold.documents.base import Page
from sitefold.events import Event, SavePage, Unchanged
from sitefold.library.background import Background, new_signal
from sitefold.library.contents import Contents, load_page
from sitefold.library.results import CrawlResult
from sitefold.local.folder_settings import read_kept
from sitefold.output.final_pass import file_settings
from sitefold.settings import Choices, Settings
from sitefold.store import Store

MAX_UNREAD = 32


class _Notifier:
    """One thread notifies. A waiter takes `upcoming` before it tests its condition, and so cannot miss one."""

    def __init__(self) -> None:
        self.upcoming = new_signal()

    def notify(self, *_: object) -> None:
        current, self.upcoming = self.upcoming, new_signal()
        current.set_result(None)


class Feed:
    """Only URLs wait here. A page is read from the state when its turn comes."""

    def __init__(self, contents: Contents, choices: Choices) -> None:
        self._contents = contents
        self._unread: deque[str] = deque()
        self._given: set[int] = set()  # rows
        self._news = _Notifier()
        self._room = _Notifier()
        settings = choices.settings(read_kept(contents.folder(), choices).settings)
        # Otherwise an unchanged body may still give other Markdown, which only the final pass makes.
        is_stable = not settings.fresh and contents.ask(lambda store: _keeps_markdown(store, settings))
        self._page_events = (SavePage, Unchanged) if is_stable else (SavePage,)

    def hear(self, event: Event) -> None:
        if isinstance(event, self._page_events):
            self._unread.append(event.url)
            self._news.notify()

    async def ready(self) -> None:
        while (room := self._room.upcoming) and len(self._unread) >= MAX_UNREAD:
            await asyncio.wrap_future(room)

    def follow(self, crawl: Background[CrawlResult]) -> Iterator[Page | Future[None]]:
        """Each page once, and between them what to wait for, by blocking or by awaiting, before asking for more."""
        crawl.ended.add_done_callback(self._news.notify)
        while True:
            news = self._news.upcoming
            has_ended = crawl.ended.done()
            if self._unread:
                url = self._unread.popleft()
                self._room.notify()
                yield from self._once(url)
            elif has_ended:
                break
            else:
                yield news
        crawl.result()
        for url in self._contents.pages():  # those of earlier runs
            yield from self._once(url)

    def _once(self, url: str) -> Iterator[Page]:
        """The final pass may move a page's file to another URL that has the same content: it is still that page."""

        def load_if_new(store: Store) -> Page | None:
            if not store.pages.has_file(url) or not self._given.isdisjoint(store.pages.rows_with_same_content(url)):
                return None
            self._given.add(store.urls.row_of(url))
            return load_page(store, url)

        if page := self._contents.ask(load_if_new):
            yield page


def _keeps_markdown(store: Store, settings: Settings) -> bool:
    """Did the folder's last crawl finish, and under these content settings?"""
    return bool(store.run.finished) and store.run.look == file_settings(settings)
