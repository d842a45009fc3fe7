"""What `sitefold.open` returns."""

import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Unpack

from sitefold.api.arguments import read_keywords
from sitefold.api.keywords import Options, Texts
from sitefold.api.processing import Processing
from sitefold.api.run import ProgramHooks, check_hook, run_crawl
from sitefold.documents.base import Page
from sitefold.events import Event
from sitefold.library.answers import Change, Hit
from sitefold.library.background import result_of
from sitefold.library.contents import Contents
from sitefold.library.explaining import Explanation
from sitefold.library.folder import DEFAULT_HITS, REBUILD_SETTINGS, Folder, search_folders
from sitefold.library.history import FinishedRun
from sitefold.library.moments import Moment
from sitefold.library.results import CrawlResult
from sitefold.library.showing import SavedPage
from sitefold.library.status import Status
from sitefold.model.pages import RemovedText
from sitefold.settings import BY_NAME


class SavedCrawl:
    """The crawl in a folder. Each method does what the command of its name does, and reads the folder anew."""

    __slots__ = ("_folder",)

    def __init__(self, output: str | os.PathLike[str]) -> None:
        self._folder = Folder(Path(output).expanduser().absolute())
        self._folder.require_crawl()

    def __repr__(self) -> str:
        return f"<SavedCrawl in {self.path}>"

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def pages(self) -> Mapping[str, Page]:
        """The saved pages by URL, each read from disk on demand. A duplicate or a redirect finds its page."""
        return Contents(self.path).pages(served=True)

    def status(self) -> Status:
        return self._folder.status()

    def explain(self, url: str) -> Explanation:
        """How a URL was found, and how it ended. It may be a path on the site, such as /docs/x."""
        return self._folder.explain(url)

    def removed(self, url: str) -> list[RemovedText]:
        """Each piece of a page's text that its Markdown lacks, with the pass that left it out."""
        return self._folder.removed(url)

    def search(
        self,
        query: str,
        *,
        limit: int = DEFAULT_HITS,
        meaning: bool | None = None,
        model: str | os.PathLike[str] | None = None,
    ) -> list[Hit]:
        """The sections that best match any text, the best first. The folder keeps `meaning` and `model`."""
        self._folder.require_crawl()
        return search_in([self._folder], query, limit, meaning, model)

    def show(self, url: str, *, at: Moment | None = None) -> SavedPage:
        """A page, or the section that the URL's anchor names. `at` is a run, a date, or an age such as "7d"."""
        return self._folder.show(url, at)

    def runs(self) -> list[FinishedRun]:
        """The oldest first."""
        return self._folder.runs()

    def changes(
        self,
        *urls: str,
        since: Moment | None = None,
        until: Moment | None = None,
        diff: bool = False,
        field: Texts = (),
    ) -> list[Change]:
        """The net change of each page, or of those at `urls`. By default, in the last run; since 0 lists every page."""
        fields = [field] if isinstance(field, str) else list(field)
        with self._folder.changes(since, until, urls=urls, diff=diff, fields=fields) as feed:
            return list(feed.changes)

    def export(
        self,
        format: str,
        to: str | os.PathLike[str],
        *,
        at: Moment | None = None,
        chunk_size: int | None = None,
        chunk_min: int | None = None,
        tokenizer: str | os.PathLike[str] | None = None,
    ) -> int:
        """Write the crawl as one file, and return the number of its pages."""
        from sitefold.library.exporting import Export

        export = Export(format, at=at, chunk_size=chunk_size, chunk_min=chunk_min, tokenizer=tokenizer)
        return Folder(self.path, warnings.warn).export(export, Path(to).expanduser())

    def rebuild(self, **settings: Unpack[Options]) -> CrawlResult:
        """Convert every stored page again, with no network. The folder keeps the settings."""
        choices = read_keywords(settings, REBUILD_SETTINGS, "a rebuild")
        return result_of(lambda: self._folder.rebuild(choices)).result

    def refresh(self, *, on_event: Callable[[Event], object] | None = None, **settings: Unpack[Options]) -> CrawlResult:
        """The last crawl again, with its start URLs and settings. Credentials are never stored, so give those again."""
        check_hook("on_event", on_event)
        request = self._folder.last_crawl(read_keywords(settings, BY_NAME.keys() - {"output"}, "a refresh"))
        return result_of(lambda: run_crawl(self._folder, request, ProgramHooks(Processing({}), None, on_event), None))


def search_in(
    folders: list[Folder], query: str, limit: int, meaning: bool | None, model: str | os.PathLike[str] | None
) -> list[Hit]:
    from sitefold.library.searching import Searcher

    if not isinstance(query, str):
        raise TypeError(f"expected a query as str, not {type(query).__name__}")
    hits, notes = search_folders(folders, query, limit, Searcher(meaning=meaning, model=model))
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return hits
