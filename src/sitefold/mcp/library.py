"""A folder of crawls, and those of them that run in the background. No caller's text ever becomes a path as it is."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from sitefold.api.background import Background
from sitefold.local.lasting_options import with_lasting_options
from sitefold.local.runtime import open_crawl
from sitefold.mcp.addresses import check_address, web_url
from sitefold.model.blobs import url_hash
from sitefold.model.errors import CrawlError, UsageError
from sitefold.pipeline.crawl import Hooks
from sitefold.policy.sitemaps import is_llms_txt
from sitefold.settings import Settings
from sitefold.store import STATE_FOLDER, Store, is_being_written, open_to_read
from sitefold.store.pages import StoredPage
from sitefold.urls.parts import path_of
from sitefold.urls.scope import folder_of, site_of

Answer = TypeVar("Answer")
CrawlScope = Literal["path", "host"]
DEFAULT_MAX_PAGES = 500
_MAX_RUNNING = 4
_ORDER_FILE = f"{STATE_FOLDER}/order.json"


class CrawlOrder(msgspec.Struct):
    """What the `crawl` tool was asked for. It is kept in the crawl's folder, to resume from."""

    urls: list[str]
    scope: CrawlScope
    max_pages: int


class Library:
    """Start crawls from one thread only. Each runs on a thread of its own."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self._settings = settings
        self._runs: dict[str, Background] = {}  # the latest of each crawl
        self.errors: dict[str, str] = {}  # why a crawl's latest run could not go on

    def crawls(self) -> list[Path]:
        """Also those that a person made with `crawler URL --output LIBRARY/NAME`."""
        return sorted(state.parent for state in self.folder.glob(f"*/{STATE_FOLDER}"))

    def crawls_of_site(self, text: str) -> list[Path]:
        """Those that began at this URL, or else on its site."""
        try:
            url = web_url(text)
        except UsageError:
            return []
        starts = {
            crawl: _ask(crawl, lambda store: store.reports.start_urls_and_targets()) or [] for crawl in self.crawls()
        }
        began_there = [crawl for crawl, urls in starts.items() if url in urls]
        return began_there or [crawl for crawl, urls in starts.items() if site_of(url) in map(site_of, urls)]

    def saved_page(self, url: str) -> StoredPage | None:
        def load(store: Store) -> StoredPage | None:
            return store.pages.page(found) if (found := store.served.page_at(url)) else None

        return next(filter(None, (_ask(crawl, load) for crawl in self.crawls())), None)

    def is_running(self, crawl: Path) -> bool:
        run = self._runs.get(crawl.name)
        return bool(run and run.is_at_work) or is_being_written(crawl)

    def folder_for(self, url: str, scope: CrawlScope) -> Path:
        """Start URLs with one scope have one crawl. /docs may prove to be a folder, and then has nothing of /blog."""
        path = path_of(url)
        shared = self._folder_named(site_of(url) + (folder_of(url) if scope == "path" else "/"))
        own = self._folder_named(f"{site_of(url)}{path.removesuffix('/')}/")
        may_be_folder = scope == "path" and not re.search(r"\.[A-Za-z]\w*$", path)
        return own if is_llms_txt(url) or (may_be_folder and (own.exists() or not shared.exists())) else shared

    def start(self, url: str, scope: CrawlScope, max_pages: int | None) -> Background:
        """Or resume, or refresh. The crawl must not be running."""
        crawl = self.folder_for(url, scope)
        if sum(run.is_at_work for run in self._runs.values()) >= _MAX_RUNNING:
            raise CrawlError(f"{_MAX_RUNNING} crawls are running already; ask again when `status` shows fewer")
        earlier = _read_order(crawl)
        urls = list(dict.fromkeys([*(_ask(crawl, _first_start_url) or []), url]))
        order = CrawlOrder(urls, scope, max_pages or (earlier.max_pages if earlier else DEFAULT_MAX_PAGES))
        try:
            (crawl / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
            (crawl / _ORDER_FILE).write_bytes(msgspec.json.encode(order))
        except OSError as error:
            raise CrawlError(f"cannot write to {crawl}: {str(error.strerror).lower()}") from None
        return self._run(crawl, order)

    def resume_all(self) -> None:
        """The crawls that an earlier server began. One that ended with no page, as after a wrong URL, is dropped."""
        for crawl in self.crawls():
            if self.is_running(crawl) or not (order := _read_order(crawl)):
                continue
            if not _ask(crawl, lambda store: store.run.get("finished")):
                if len(self._runs) < _MAX_RUNNING:
                    self._run(crawl, order)
            elif _ask(crawl, lambda store: store.replies.is_empty()):
                _remove_empty(crawl)

    def close(self) -> None:
        for run in self._runs.values():
            run.cancel()
        for run in self._runs.values():
            run.stop()

    def _folder_named(self, root: str) -> Path:
        return self.folder / f"{re.sub(r'[^A-Za-z0-9.]+', '-', root)[:60].strip('.-')}-{url_hash(root)[:6]}"

    def _run(self, crawl: Path, order: CrawlOrder) -> Background:
        if earlier := self._runs.get(crawl.name):
            earlier.stop()
        self.errors.pop(crawl.name, None)
        self._runs[crawl.name] = run = Background(partial(self._crawl, crawl, order))
        run.start()
        return run

    async def _crawl(self, crawl: Path, order: CrawlOrder) -> None:
        settings = replace(self._settings, scope=order.scope, max_pages=order.max_pages)
        try:
            # Without a network, or without --allow-private, a resumed crawl must wait, and not end in failures.
            await check_address(order.urls[0], settings)
            settings = with_lasting_options(crawl, settings, frozenset())
            async with open_crawl(order.urls, settings, crawl, Hooks(), trusts_start=False) as runtime:
                await runtime.run()
        except Exception as error:  # nobody waits for this thread, so `status` has to tell
            self.errors[crawl.name] = str(error) if isinstance(error, CrawlError) else repr(error)


def _read_order(crawl: Path) -> CrawlOrder | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((crawl / _ORDER_FILE).read_bytes(), type=CrawlOrder)
    return None


def _remove_empty(crawl: Path) -> None:
    """Any file of the user's stays."""
    with suppress(OSError):
        shutil.rmtree(crawl / STATE_FOLDER)
        (crawl / "index.jsonl").unlink()
        crawl.rmdir()


def _first_start_url(store: Store) -> list[str]:
    """A crawl goes on only with one of its start URLs. One that gave no page is better forgotten."""
    return [] if store.replies.is_empty() else list(store.run.get("start_urls")[:1])


def _ask(crawl: Path, question: Callable[[Store], Answer]) -> Answer | None:
    """A crawl that cannot be read must not hide the others. `status` says what is wrong with it."""
    with suppress(CrawlError), open_to_read(crawl, served=True) as store:
        return question(store)
    return None
