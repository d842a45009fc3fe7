"""A folder of crawls, and those of them that run in the background. No caller's text ever becomes a path as it is."""

import re
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from operator import itemgetter
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from sitefold.events import Event
from sitefold.library.addresses import check_address, folder_name, web_url
from sitefold.library.deleting import delete_crawl
from sitefold.library.folder import Folder, Notify, folders_in
from sitefold.library.one_page import OnePage, get_page
from sitefold.library.reading import PageText
from sitefold.library.results import CrawlResult
from sitefold.library.running import BackgroundCrawl, CrawlOrder, RunningCrawls, read_order, write_order
from sitefold.library.searching import BackgroundSearcher, SearchResult
from sitefold.library.shared import SharedThread
from sitefold.library.viewing import SavedFile, files_for
from sitefold.local.folder_settings import require_log_in
from sitefold.local.sharing import Sharing
from sitefold.model.errors import ConflictError, CrawlError, NoCrawlError, UsageError
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import FILE_SETTINGS, Choices, read_choices
from sitefold.settings.choices import Values
from sitefold.settings.headers import is_credential
from sitefold.settings.kept import CrawlRequest
from sitefold.store import STATE_FOLDER, Store, open_to_read
from sitefold.store.pages import StoredPage
from sitefold.urls.scope import folder_of, site_of

_NAME = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,62}[A-Za-z0-9_])?"


class Library:
    """Its callers are not trusted: their URLs must pass the address guard. Any thread may call."""

    def __init__(
        self,
        path: Path,
        choices: Choices | None = None,
        warn: Notify = lambda _: None,
        searcher: BackgroundSearcher | None = None,
        *,
        hides_log_ins: bool = False,
    ) -> None:
        """`choices` hold for every crawl and fetch. `hides_log_ins` leaves out what was crawled with credentials."""
        self.path = path
        self._choices = choices or Choices()
        self.settings = self._choices.settings()
        self.hides_log_ins = hides_log_ins
        self.on_run_end: Callable[[BackgroundCrawl], None] = lambda _: None
        self._warn = warn
        self._searcher = searcher or BackgroundSearcher()
        self._running = RunningCrawls(self._note_end)
        self.latest_run, self.is_running = self._running.latest, self._running.is_running
        self.count_running, self.stop = self._running.count, self._running.stop
        self._shared: SharedThread | None = None
        self._starting = threading.Lock()

    def close(self) -> None:
        """Its crawls stop, and the next process resumes them."""
        self._running.close()
        self._searcher.close()
        if self._shared:
            self._shared.close()

    # Reading

    def folders(self) -> list[Folder]:
        return list(filter(self._is_shown, folders_in(self.path, self._warn)))

    def folder(self, name: str) -> Folder:
        for folder in folders_in(self.path, self._warn):
            if folder.name == name and self._is_shown(folder):
                return folder
        raise NoCrawlError(f"the library has no crawl called {name!r:.100}")

    def has_folder(self, name: str) -> bool:
        """Shown or not."""
        return (self.path / name / STATE_FOLDER).is_dir()

    def folders_called(self, text: str) -> list[Folder]:
        """The one of that name; or else those that began at this URL, or on its site."""
        folders = self.folders()
        if named := [folder for folder in folders if folder.name == text]:
            return named
        with suppress(UsageError):
            url = web_url(text)
            starts = {each: each.ask(lambda store: store.reports.start_urls_and_targets()) or [] for each in folders}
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

    def locate(self, links: Collection[str], first: Folder) -> dict[str, SavedFile]:
        """The links that lead to a page or a picture of `first`, or else of another crawl."""
        found = first.ask(partial(files_for, links=links)) or {}
        for folder in self.folders() if len(found) < len(links) else ():
            if folder.name != first.name and (others := [link for link in links if link not in found]):
                found |= folder.ask(partial(files_for, links=others)) or {}
        return found

    def search(self, query: str, folders: list[Folder], limit: int) -> SearchResult:
        """It does not wait for a model or an embedding."""
        running = filter(self.is_running, folders)
        notes = [f"{folder.name} is still being crawled, so a later search may find more." for folder in running]
        found = self._searcher.find([folder.path for folder in folders], query, limit)
        return SearchResult(found.hits, notes + found.notes)

    def _is_shown(self, folder: Folder) -> bool:
        return not (self.hides_log_ins and folder.has_log_in)

    # Fetching

    @property
    def sharing(self) -> Sharing:
        return self._shared_thread().sharing

    def warm_up(self) -> None:
        self._shared_thread().warm_up()

    def choices_with(self, settings: Mapping[str, object]) -> Choices:
        """The library's, and these, by their keywords."""
        return self._choices.giving(**read_choices(settings, {}).given)

    async def fetch(self, url: str, settings: Mapping[str, object] = {}) -> OnePage:
        """It saves nothing."""
        choices, shared = self.choices_with(settings), self._shared_thread()
        return await shared.run(get_page(web_url(url), choices, sharing=shared.sharing))

    def _shared_thread(self) -> SharedThread:
        with self._starting:
            self._shared = self._shared or SharedThread(self.settings)
            return self._shared

    # Crawling

    def new_folder(self, url: str, name: str | None) -> Folder:
        """Without a name, it is called after the URL."""
        if name and (not re.fullmatch(_NAME, name) or PureWindowsPath(name).is_reserved()):
            raise UsageError("name: expected up to 64 letters, digits, dots, hyphens and underscores, such as my-site")
        stem = folder_name(site_of(url) + folder_of(url), 56)
        for each in [name] if name else (f"{stem}-{number}" if number > 1 else stem for number in count(1)):
            try:
                (self.path / each).mkdir(parents=True)
                (self.path / each / STATE_FOLDER).mkdir()
            except FileExistsError:
                continue
            except OSError as error:
                raise CrawlError(f"cannot write to {self.path}: {str(error.strerror).lower()}") from None
            return Folder(self.path / each, self._warn)
        raise ConflictError(f"name: the library already has {name}")

    def start(
        self, folder: Folder, order: CrawlOrder, on_event: Callable[[Event], None] = lambda _: None
    ) -> BackgroundCrawl:
        """Or resume, or refresh. `on_event` is called on its thread. Raises ConflictError if it is running."""
        choices = self.choices_with(order.all_settings)

        async def crawl() -> CrawlResult:
            # Without a network, or without --allow-private, a resumed crawl must wait, and not end in failures.
            await check_address(order.urls[0], choices.settings(folder.kept().settings))
            request = CrawlRequest(order.urls, choices, is_trusted=False, is_repeat=order.is_repeat)
            async with folder.crawl(request, Hooks(on_event=on_event), sharing=self.sharing) as run:
                if (stored := read_order(folder)) and stored.state == "asked":  # the folder has its settings by now
                    write_order(folder, replace(stored, settings={}, is_repeat=True, state="begun"))
                return await run.finish()

        return self._running.start(folder, crawl, replace(order, state="asked"))

    def refresh(self, folder: Folder, settings: Values, more_urls: Sequence[str] = ()) -> BackgroundCrawl:
        """Its last crawl again, or the rest of that."""
        earlier = read_order(folder)
        if earlier and not folder.ask(lambda store: store.run.start_urls):  # its first run never began
            return self.start(folder, replace(earlier, settings=earlier.settings | settings))
        if earlier and not folder.kept().has_all_rules:  # in a folder of an earlier release, only the order has them
            settings = replace(earlier, settings=settings).all_settings
        choices = self.choices_with(settings)
        urls = folder.last_crawl(choices, is_trusted=False).urls
        has_credentials = any(map(is_credential, choices.settings().header))
        require_log_in(folder.path, folder.kept(choices), has_credentials=has_credentials)
        return self.start(folder, CrawlOrder([*dict.fromkeys([*urls, *more_urls])], settings=settings, is_repeat=True))

    def change_settings(self, folder: Folder, settings: Values) -> None:
        """Those that shape the files are applied by a rebuild in the background, and the others by the next run."""
        with self._running.lock:
            self._running.require_idle(folder)
            order, urls = read_order(folder), folder.ask(lambda store: store.run.start_urls)
            if order and not urls:
                write_order(folder, replace(order, settings=order.settings | settings))
                return
            before = folder.kept().settings
            if order and not folder.kept().has_all_rules:
                settings = replace(order, settings=settings).all_settings
            folder.keep_settings(read_choices(settings, {}))
            if order and urls:
                write_order(
                    folder, CrawlOrder(urls, is_repeat=True, state="stopped" if order.state == "stopped" else "begun")
                )
            if any(before.get(name) != folder.kept().settings.get(name) for name in FILE_SETTINGS):

                async def rebuild() -> CrawlResult:
                    return (await folder.rebuild(Choices())).result

                self._running.start(folder, rebuild)

    def delete(self, folder: Folder) -> None:
        with self._running.lock:
            self.stop(folder)
            delete_crawl(folder.path)
            self._running.forget(folder)

    def resume_all(self) -> None:
        """The crawls that an earlier process began. An assistant's that ended with no page is dropped."""
        for folder in self.folders():
            if self.is_running(folder) or not (order := read_order(folder)) or order.state == "stopped":
                continue
            with suppress(CrawlError):
                if order.state == "asked" or not folder.ask(lambda store: store.run.finished):
                    self.start(folder, order)
                elif order.scope is not None and folder.ask(_has_never_had_a_page):
                    delete_crawl(folder.path)
        self._searcher.prepare([folder.path for folder in self.folders()])

    def _note_end(self, run: BackgroundCrawl) -> None:
        self._searcher.prepare([run.folder.path] if run.result else [])
        self.on_run_end(run)


def _has_never_had_a_page(store: Store) -> bool:
    return store.replies.is_empty() and not any(run.added for run in store.history.run_rows())
