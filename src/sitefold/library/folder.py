"""One output folder, and all that can be done with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sitefold.events import Event
from sitefold.local.folder_settings import read_kept, write_kept
from sitefold.model.errors import CrawlError, NoCrawlError, NoPageError, UsageError
from sitefold.settings import RULE_SETTINGS, Choices, load_settings
from sitefold.settings.kept import CrawlRequest, Kept, kept_with
from sitefold.store import STATE_FOLDER, Store, is_being_written, open_to_read, open_to_write
from sitefold.urls.start_urls import start_url

if TYPE_CHECKING:
    from sitefold.library.browsing import Listing, Overview
    from sitefold.library.explaining import Explanation
    from sitefold.library.exporting import Export
    from sitefold.library.history import Change, FinishedRun
    from sitefold.library.moments import Moment
    from sitefold.library.runs import Rebuilt, Run
    from sitefold.library.searching import Searcher, SearchResult
    from sitefold.library.showing import SavedPage
    from sitefold.library.status import Status
    from sitefold.library.trying import Trial
    from sitefold.library.viewing import KnownUrl, PagePart
    from sitefold.local.sharing import Sharing
    from sitefold.model.pages import RemovedText
    from sitefold.pipeline.crawl import Hooks
    from sitefold.store.pages import StoredPage
    from sitefold.store.reports import Entry, UrlChoice
    from sitefold.workers.process import Process

Answer = TypeVar("Answer")
Notify = Callable[[str], None]
DEFAULT_HITS = 10
REBUILD_SETTINGS = (
    "content",
    "select",
    "remove",
    "field",
    "layout",
    "front_matter",
    "keep_history",
    "defaults",
    "workers",
    "debug",
)
_QUICK_INDEX = 50_000  # URLs


class ChangeFeed(NamedTuple):
    since: int
    run: int  # the last that finished, or that of `until`
    changes: Iterator[Change]


class Folder:
    """It holds nothing open, so each answer is as of the last commit. `warn` hears what a reader should know."""

    def __init__(self, path: Path, warn: Notify = lambda _: None) -> None:
        self.path = path
        self._warn = warn

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_being_written(self) -> bool:
        return is_being_written(self.path)

    @property
    def has_log_in(self) -> bool:
        """Was it crawled with credentials? In doubt, it was."""
        with suppress(CrawlError):
            return self.kept().logged_in
        return True

    def kept(self, choices: Choices | None = None) -> Kept:
        return read_kept(self.path, choices or Choices())

    def ask(self, question: Callable[[Store], Answer]) -> Answer | None:
        """None if it cannot be read, so that one crawl does not hide a library's others. Its status says why."""
        with suppress(CrawlError), open_to_read(self.path, served=True) as store:
            return question(store)
        return None

    def require_crawl(self) -> None:
        with open_to_read(self.path):
            pass

    # Reading

    def status(self, *, with_lists: bool = True) -> Status:
        from sitefold.library.status import status_of

        with open_to_read(self.path) as store:
            return status_of(store, self.kept(), with_lists=with_lists)

    def entries(self, outcome: str | None, after: str, limit: int) -> list[Entry]:
        """Lines of the index, from the URL that follows `after`. With no `outcome`, those of pages that have a file."""
        with open_to_read(self.path, served=True) as store:
            return store.reports.part_of_index(outcome, after, limit)

    def overview(self) -> Overview:
        from sitefold.library.browsing import overview_of

        with open_to_read(self.path) as store:
            return overview_of(store)

    def browse(self, wanted: UrlChoice, offset: int, limit: int) -> Listing:
        """Before its first run has begun, it has no URLs."""
        from sitefold.library.browsing import NO_URLS, listing_of

        with suppress(NoCrawlError), open_to_read(self.path) as store:
            return listing_of(store, wanted, offset, limit)
        return NO_URLS

    def explain(self, url: str) -> Explanation:
        """`url` may be a path on the crawled site."""
        from sitefold.library.explaining import explain

        if not url.startswith("/"):
            start_url(url)  # bad usage, whatever the folder holds
        with open_to_read(self.path) as store:
            return explain(store, url)

    def removed(self, url: str) -> list[RemovedText]:
        """The text that a page's Markdown lacks, in the page's order."""
        from sitefold.library.explaining import removed_from

        with open_to_read(self.path) as store:
            return removed_from(store, url)

    def try_settings(self, url: str, settings: Mapping[str, object]) -> Trial:
        """What a page would be with another `content`, `select` or `remove`."""
        from sitefold.library.trying import try_settings

        with open_to_read(self.path, served=True) as store:
            return try_settings(store, url, load_settings(settings, {}))

    def page(self, url: str) -> tuple[StoredPage, float] | None:
        """The page that `url` is, repeats or redirects to, and when the site was last seen to have that version."""
        from sitefold.library.explaining import spellings_of, with_other_slash

        with open_to_read(self.path, served=True) as store:
            spellings = spellings_of(store, url)
            found = next(filter(None, map(store.served.page_at, [*spellings, *map(with_other_slash, spellings)])), None)
            return (store.pages.page(found), store.reports.last_seen(found)) if found else None

    def search(self, query: str, limit: int = DEFAULT_HITS, searcher: Searcher | None = None) -> SearchResult:
        from sitefold.library.searching import Searcher

        self.require_crawl()
        return search_folders([self], query, limit, searcher or Searcher())

    def show(self, url: str, at: Moment | None = None) -> SavedPage:
        """A page, or the section that the URL's anchor names, now or as a run left it. Raises CrawlError if none."""
        from sitefold.library.moments import run_at
        from sitefold.library.showing import saved_page

        with open_to_read(self.path, served=True) as store:
            return saved_page(store, url, None if at is None else run_at(store, at))

    def look_up(self, url: str, run: int | None = None) -> KnownUrl:
        """Raises NoPageError if the crawl has never known it."""
        from sitefold.library.viewing import look_up

        with open_to_read(self.path, served=True) as store:
            return look_up(store, url, run)

    def reading(self, page: SavedPage, anchor: str = "", part: int = 1) -> PagePart:
        """That part of it, or else the one that holds the anchor."""
        from sitefold.library.viewing import saved_reading

        with open_to_read(self.path, served=True) as store:
            return saved_reading(store, page, anchor, part)

    def picture(self, url: str) -> tuple[str, bytes]:
        """Its MIME type, and its bytes."""
        from sitefold.library.viewing import saved_picture

        with open_to_read(self.path, served=True) as store:
            return saved_picture(store, url)

    def has_had(self, url: str) -> bool:
        """A page at this URL or path, in any run."""
        from sitefold.library.showing import url_with_history

        with open_to_read(self.path) as store, suppress(NoPageError):
            return bool(url_with_history(store, url))
        return False

    def field_names(self) -> list[str]:
        """Those that its pages may have."""
        from sitefold.library.history import field_names

        with open_to_read(self.path) as store:
            return field_names(store)

    def runs(self) -> list[FinishedRun]:
        """The oldest first."""
        from sitefold.library.history import finished_runs

        with open_to_read(self.path) as store:
            return finished_runs(store)

    def last_change(self) -> FinishedRun | None:
        """The last run that changed anything, other than the first."""
        from sitefold.library.history import finished_runs

        runs = reversed(self.ask(finished_runs) or [])
        return next((run for run in runs if run.run > 1 and run.added + run.changed + run.removed), None)

    @contextmanager
    def changes(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        urls: Sequence[str] = (),
        diff: bool = False,
        fields: Sequence[str] = (),
        after: str = "",
    ) -> Iterator[ChangeFeed]:
        """The net change of each page, or of those at `urls`, from one run to another.

        `until` is by default the last run, and `since` the one before it. Since run 0, every page is added.
        With `fields`, only the pages where one of those has changed.
        """
        from sitefold.library.history import changes_between, field_names
        from sitefold.library.moments import run_at, run_since
        from sitefold.library.showing import url_with_history

        with open_to_read(self.path) as store:
            last = store.history.runs()[-1] if until is None else run_at(store, until, "--until")
            if (first := run_since(store, since, last)) > last:
                raise UsageError(f"--since names run {first}, which comes after run {last} of --until")
            known = field_names(store)
            for name in (name for name in fields if name not in known):
                raise UsageError(f"--field: {self.path} has no field {name!r}; it has {', '.join(known)}")
            pages = [url_with_history(store, url) for url in urls] or None
            self._warn_if_unfinished(store, "the changes of this run are not listed yet")
            changes = changes_between(store, first, last, pages, with_diffs=diff, after=after)
            yield ChangeFeed(first, last, (each for each in changes if not fields or each.fields.keys() & fields))

    def export(self, export: Export, to: Path | None) -> int:
        """To a file, whole or not at all, or else to stdout. Return the number of pages."""
        from sitefold.output.exports.destination import write_whole

        if to:
            self.check_not_overwritten(to, "--to")
        with open_to_read(self.path, served=True) as store:
            if export.at is None:
                self._warn_if_unfinished(store)
            pages = export.select_pages(store)
            write_whole(to, export.parts(store, compress=bool(to and to.suffix.lower() == ".gz")), store.file_mode)
        for warning in export.warnings():
            self._warn(warning)
        return pages

    def zipped(self) -> Iterator[bytes]:
        """Its files and its index, in pieces. Not the state, nor a file that the user added."""
        from sitefold.library.archive import zipped

        with open_to_read(self.path, served=True) as store:
            files = sorted(entry.file for batch in store.files.entries() for entry in batch)
        return zipped(self.path, ["index.jsonl", *files])

    def check_not_overwritten(self, file: Path, flag: str) -> None:
        """For a file that the user names for other output. It may be no part of this crawl, nor of any other."""
        real = file.resolve()
        own = self.path.resolve()
        is_ours = any(
            _has_file(folder, real.relative_to(folder))
            for folder in real.parents
            if folder == own or (folder / STATE_FOLDER).is_dir()
        )
        if is_ours:
            raise UsageError(f"{flag}: {file} belongs to the crawl; choose another name")

    # Writing

    def crawl(
        self, request: CrawlRequest, hooks: Hooks, forked: Sequence[Process] = (), sharing: Sharing | None = None
    ) -> AbstractAsyncContextManager[Run]:
        """A new crawl, the rest of one that stopped, or a refresh of one that finished."""
        from sitefold.library.runs import open_run

        return open_run(self.path, request, hooks, forked, sharing)

    def last_crawl(self, choices: Choices, *, is_trusted: bool = True) -> CrawlRequest:
        """The request that repeats it."""
        with open_to_read(self.path) as store:
            if not (urls := store.run.start_urls):
                raise CrawlError(f"{self.path} holds no crawl; name the folder of one with --output")
            has_rules = self.kept(choices).has_all_rules or not choices.given.keys().isdisjoint(RULE_SETTINGS)
            if not has_rules and (url := store.reports.any_url_kept_out()):
                raise UsageError(
                    f"{self.path} does not hold the rule that kept {url} out, since a program or an earlier release "
                    "set it; run the whole command once more, or give --defaults to go on without"
                )
        return CrawlRequest(urls, choices, is_trusted=is_trusted, is_repeat=True)

    def keep_settings(self, choices: Choices) -> None:
        """For its next run."""
        with open_to_write(self.path, create=False) as store:
            write_kept(store, kept_with(self.kept(), choices))

    async def rebuild(self, choices: Choices, on_event: Callable[[Event], None] = lambda _: None) -> Rebuilt:
        """Learn the templates again and convert every stored page, with no network."""
        from sitefold.library.runs import run_rebuild

        return await run_rebuild(self.path, choices, on_event)

    def note_interruption(self) -> None:
        """Update the index, unless that would keep the user waiting: the old one also says that it is unfinished."""
        from sitefold.output.index import write_index

        with suppress(CrawlError), open_to_write(self.path, create=False) as store:
            if store.urls.size() <= _QUICK_INDEX:
                write_index(store)

    def _warn_if_unfinished(self, store: Store, effect: str = "pages may be missing or may yet change") -> None:
        if not store.run.finished:
            state = "is still running" if self.is_being_written else "is unfinished"
            self._warn(f"the crawl in {self.path} {state}, so {effect}.")


def folders_in(library: Path, warn: Notify) -> list[Folder]:
    """Also those that a person made with `crawler URL --output LIBRARY/NAME`."""
    return [Folder(state.parent, warn) for state in sorted(library.glob(f"*/{STATE_FOLDER}"))]


def require_folders_in(library: Path, warn: Notify = lambda _: None) -> list[Folder]:
    if not (folders := folders_in(library, warn)):
        raise CrawlError(f"{library} holds no folder with a crawl; for the crawl in one folder, use --output")
    return folders


def search_folders(folders: Sequence[Folder], query: str, limit: int, searcher: Searcher) -> SearchResult:
    """One ranking over all that can be read."""
    for folder in folders:
        with suppress(CrawlError), open_to_read(folder.path) as store:
            folder._warn_if_unfinished(store)
    return searcher.find([folder.path for folder in folders], query, limit)


def _has_file(folder: Path, name: Path) -> bool:
    """In any letter case, since many disks ignore it."""
    if name.parts[0].lower() in (STATE_FOLDER, "index.jsonl"):
        return True
    with suppress(CrawlError), open_to_read(folder) as store:
        return store.files.is_ours(name.as_posix())
    return False
