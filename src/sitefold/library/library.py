"""A folder of crawls, and those of them that run in the background. No caller's text ever becomes a path as it is."""

import asyncio
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from sitefold.events import Event
from sitefold.library.addresses import check_address, web_url
from sitefold.library.background import Background
from sitefold.library.covering import folder_that_covers
from sitefold.library.folder import Folder, Notify, folders_in
from sitefold.library.one_page import OnePage, get_page
from sitefold.library.reading import PageText
from sitefold.library.results import CrawlResult
from sitefold.library.searching import BackgroundSearcher, SearchResult
from sitefold.local.folder_settings import read_kept
from sitefold.local.shared_robots import SharedRobots
from sitefold.model.blobs import url_hash
from sitefold.model.errors import CrawlError, UsageError
from sitefold.pipeline.crawl import Hooks
from sitefold.policy.sitemaps import is_llms_txt
from sitefold.settings import Choices
from sitefold.settings.kept import CrawlRequest
from sitefold.store import STATE_FOLDER, Store, open_to_read
from sitefold.store.pages import StoredPage
from sitefold.urls.parts import path_of
from sitefold.urls.scope import folder_of, site_of

Answer = TypeVar("Answer")
CrawlScope = Literal["path", "host"]
DEFAULT_MAX_PAGES = 500
_MAX_RUNNING = 4
_ORDER_FILE = f"{STATE_FOLDER}/order.json"


class CrawlOrder(msgspec.Struct):
    """What a caller asked for. It is kept in the crawl's folder, so that the next process can resume it."""

    urls: list[str]
    scope: CrawlScope
    max_pages: int


class BackgroundCrawl:
    """A run on a thread of its own. Once it has ended, it has a `result` or an `error`, unless it was stopped."""

    def __init__(self, folder: Folder, request: CrawlRequest, on_event: Callable[[Event], None]) -> None:
        self.folder = folder
        self.result: CrawlResult | None = None
        self.error = ""  # why it could not go on
        self.thread = Background(lambda: self._crawl(request, on_event))

    async def _crawl(self, request: CrawlRequest, on_event: Callable[[Event], None]) -> None:
        try:
            # Without a network, or without --allow-private, a resumed crawl must wait, and not end in failures.
            await check_address(request.urls[0], request.choices.settings())
            async with self.folder.crawl(request, Hooks(on_event=on_event)) as run:
                self.result = await run.finish()
        except Exception as error:  # nobody may be waiting for this thread
            self.error = str(error) if isinstance(error, CrawlError) else repr(error)


class Library:
    """Its callers are not trusted: their URLs must pass the address guard. Start crawls from one thread only."""

    def __init__(
        self,
        path: Path,
        choices: Choices | None = None,
        warn: Notify = lambda _: None,
        searcher: BackgroundSearcher | None = None,
    ) -> None:
        """`choices` hold for every crawl and fetch."""
        self.path = path
        self._choices = choices or Choices()
        self._warn = warn
        self._robots = SharedRobots()
        self._searcher = searcher or BackgroundSearcher()
        self._runs: dict[str, BackgroundCrawl] = {}  # the latest of each crawl

    # Reading

    def folders(self) -> list[Folder]:
        return folders_in(self.path, self._warn)

    def folders_called(self, text: str) -> list[Folder]:
        """The one of that name; or else those that began at this URL, or on its site."""
        folders = self.folders()
        if named := [folder for folder in folders if folder.name == text]:
            return named
        with suppress(UsageError):
            url = web_url(text)
            starts = {each: _ask(each, lambda store: store.reports.start_urls_and_targets()) or [] for each in folders}
            began_there = [folder for folder, urls in starts.items() if url in urls]
            if found := began_there or [each for each, urls in starts.items() if site_of(url) in map(site_of, urls)]:
                return found
        raise UsageError(f"no such crawl; the library has: {', '.join(folder.name for folder in folders):.5000}")

    def page_text(self, url: str) -> PageText | None:
        """The newest version, if several crawls hold the page."""
        versions: list[tuple[Folder, StoredPage, float]] = []
        for folder in self.folders():
            with suppress(CrawlError):
                versions += [(folder, *found)] if (found := folder.page(url)) else []
        if not versions:
            return None
        folder, page, _ = max(versions, key=itemgetter(2))
        with open_to_read(folder.path, served=True) as store:
            return PageText.of(store, page)

    def search(self, query: str, folders: list[Folder], limit: int) -> SearchResult:
        """It does not wait for a model or an embedding."""
        running = filter(self.is_running, folders)
        notes = [f"{folder.name} is still being crawled, so a later search may find more." for folder in running]
        found = self._searcher.find([folder.path for folder in folders], query, limit)
        return SearchResult(found.hits, notes + found.notes)

    async def fetch(self, url: str) -> OnePage:
        """It saves nothing."""
        return await get_page(web_url(url), self._choices, is_trusted=False, robots=self._robots)

    # Crawling

    def latest_run(self, folder: Folder) -> BackgroundCrawl | None:
        """Of those that this process began."""
        return self._runs.get(folder.name)

    def is_running(self, folder: Folder) -> bool:
        run = self.latest_run(folder)
        return bool(run and run.thread.is_at_work) or folder.is_being_written

    async def folder_for(self, url: str, scope: CrawlScope) -> Folder:
        """Start URLs with one scope have one crawl. /docs may prove to be a folder, and then has nothing of /blog."""
        await check_address(url := web_url(url), self._choices.settings())
        path = path_of(url)
        shared = self._path_for(site_of(url) + (folder_of(url) if scope == "path" else "/"))
        own = self._path_for(f"{site_of(url)}{path.removesuffix('/')}/")
        may_be_folder = scope == "path" and not re.search(r"\.[A-Za-z]\w*$", path)
        return Folder(own if is_llms_txt(url) or (may_be_folder and (own.exists() or not shared.exists())) else shared)

    async def crawl(self, url: str, scope: CrawlScope, max_pages: int | None) -> tuple[Folder, BackgroundCrawl | None]:
        """Start the URL's own crawl, unless another covers it: that one is refreshed. None if it is running already."""
        folder = await self.folder_for(url, scope)
        wider = None
        if not (folder.path / STATE_FOLDER).exists():
            wider = await asyncio.to_thread(folder_that_covers, web_url(url), scope, self.folders())
        if self.is_running(wider or folder):
            return wider or folder, None
        if wider:
            return wider, self._refresh(wider, web_url(url), max_pages)
        return folder, self.start(folder, url, scope, max_pages)

    def start(
        self,
        folder: Folder,
        url: str,
        scope: CrawlScope,
        max_pages: int | None,
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> BackgroundCrawl:
        """Or resume, or refresh. The crawl must not be running. `on_event` is called on its thread."""
        self._require_room()
        earlier = _read_order(folder)
        urls = list(dict.fromkeys([*(_ask(folder, _first_start_url) or []), web_url(url)]))
        order = CrawlOrder(urls, scope, max_pages or (earlier.max_pages if earlier else DEFAULT_MAX_PAGES))
        _write_order(folder, order)
        return self._run(folder, self._request_for(order), on_event)

    def stop(self, folder: Folder) -> None:
        """And wait until it has. `start` resumes it."""
        if run := self.latest_run(folder):
            run.thread.stop()

    def resume_all(self) -> None:
        """The crawls that an earlier process began. One that ended with no page, as after a wrong URL, is dropped."""
        for folder in self.folders():
            if self.is_running(folder) or not (order := _read_order(folder)):
                continue
            if not _ask(folder, lambda store: store.run.get("finished")):
                if self._count_running() < _MAX_RUNNING:
                    self._run(folder, self._request_for(order), lambda _: None)
            elif _ask(folder, lambda store: store.replies.is_empty()):
                _remove_empty(folder.path)
        self._searcher.prepare([folder.path for folder in self.folders()])

    def close(self) -> None:
        for run in self._runs.values():
            run.thread.cancel()
        for run in self._runs.values():
            run.thread.stop()
        self._searcher.close()

    def _refresh(self, folder: Folder, url: str, max_pages: int | None) -> BackgroundCrawl:
        """With its own start URLs and settings, and with `url` if it lacks that. Its page limit may only rise."""
        self._require_room()
        missing = [] if folder.page(url) else [url]
        if order := _read_order(folder):
            order = CrawlOrder(
                [*dict.fromkeys(order.urls + missing)], order.scope, max(order.max_pages, max_pages or 0)
            )
            _write_order(folder, order)
            return self._run(folder, self._request_for(order), lambda _: None)
        limit = read_kept(folder.path, Choices()).last_crawl.get("max_pages")  # a person made it
        choices = self._choices.giving(max_pages=max(limit, max_pages)) if limit and max_pages else self._choices
        request = folder.last_crawl(choices, is_trusted=False)
        return self._run(folder, replace(request, urls=[*dict.fromkeys(request.urls + missing)]), lambda _: None)

    def _require_room(self) -> None:
        if self._count_running() >= _MAX_RUNNING:
            raise CrawlError(f"{_MAX_RUNNING} crawls are running already; ask again when `status` shows fewer")

    def _count_running(self) -> int:
        return sum(run.thread.is_at_work for run in self._runs.values())

    def _path_for(self, root: str) -> Path:
        return self.path / f"{re.sub(r'[^A-Za-z0-9.]+', '-', root)[:60].strip('.-')}-{url_hash(root)[:6]}"

    def _request_for(self, order: CrawlOrder) -> CrawlRequest:
        choices = self._choices.giving(scope=order.scope, max_pages=order.max_pages)
        return CrawlRequest(order.urls, choices, is_trusted=False)

    def _run(self, folder: Folder, request: CrawlRequest, on_event: Callable[[Event], None]) -> BackgroundCrawl:
        self.stop(folder)
        run = BackgroundCrawl(folder, request, on_event)
        self._runs[folder.name] = run
        run.thread.ended.add_done_callback(lambda _: self._searcher.prepare([folder.path] if run.result else []))
        run.thread.start()
        return run


def _read_order(folder: Folder) -> CrawlOrder | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((folder.path / _ORDER_FILE).read_bytes(), type=CrawlOrder)
    return None


def _write_order(folder: Folder, order: CrawlOrder) -> None:
    try:
        (folder.path / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        (folder.path / _ORDER_FILE).write_bytes(msgspec.json.encode(order))
    except OSError as error:
        raise CrawlError(f"cannot write to {folder.path}: {str(error.strerror).lower()}") from None


def _remove_empty(path: Path) -> None:
    """Any file of the user's stays."""
    with suppress(OSError):
        shutil.rmtree(path / STATE_FOLDER)
        (path / "index.jsonl").unlink()
        path.rmdir()


def _first_start_url(store: Store) -> list[str]:
    """A crawl goes on only with one of its start URLs. One that gave no page is better forgotten."""
    return [] if store.replies.is_empty() else list(store.run.get("start_urls")[:1])


def _ask(folder: Folder, question: Callable[[Store], Answer]) -> Answer | None:
    """A crawl that cannot be read must not hide the others. Its status says what is wrong with it."""
    with suppress(CrawlError), open_to_read(folder.path, served=True) as store:
        return question(store)
    return None
