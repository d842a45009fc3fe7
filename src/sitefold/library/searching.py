"""Search one folder or many, by words or also by meaning."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sitefold.model.errors import CrawlError, NoCrawlError, UsageError
from sitefold.searching.crawls import SearchedCrawl
from sitefold.searching.finding import find
from sitefold.searching.meaning import embed_folder
from sitefold.searching.models import EmbeddingModel, choose_model, has_setting, require_extra
from sitefold.searching.query import is_question
from sitefold.store.search_file import Notify, NotWritableError

if TYPE_CHECKING:
    from sitefold.searching.hits import Hit

Progress = Callable[[Path, int, int], None]  # a folder, how many of its passages are embedded, and of how many

_PATIENCE = 4  # seconds; enough for what a refresh has changed
_BY_WORDS = "This search went by words alone"


class SearchResult(NamedTuple):
    hits: list[Hit]
    notes: list[str]  # why there may be better ones


class Searcher:
    """How to search. `meaning` and `model` come from the folders unless they are given, and the folders keep them."""

    def __init__(
        self,
        *,
        meaning: bool | None = None,
        model: str | os.PathLike[str] | None = None,
        notify: Notify = lambda _: None,
        progress: Progress = lambda *_: None,
    ) -> None:
        """`notify` hears of a wait."""
        if model and meaning is False:
            raise UsageError("--model is for a search by meaning, which --no-meaning turns off")
        if meaning or model:
            require_extra()
        self._meaning = True if model else meaning
        self._model = os.fspath(model) if model else None
        self._notify = notify
        self._progress = progress

    def find(self, folders: Sequence[Path], query: str, limit: int) -> SearchResult:
        """One ranking. Among several folders, one that cannot be read is passed over, with a note."""
        if limit < 1:
            raise UsageError(f"limit: expected a whole number of 1 or more, not {limit!r}")
        notes: list[str] = []
        model = self._ready_model(folders, notes)
        with ExitStack() as stack:
            crawls = []
            for folder in sorted(folders):  # all searches take their locks in one order
                try:
                    crawl = stack.enter_context(closing(SearchedCrawl(folder, self._notify)))
                    crawl.update()
                    crawls.append(crawl)
                except NoCrawlError:  # it is about to begin
                    pass
                except CrawlError as error:
                    if len(folders) == 1:
                        raise
                    notes.append(f"{folder.name} was not searched: {error}")
            return SearchResult(find(crawls, query, limit, model), notes)

    def could_do_better(self, folders: Sequence[Path], query: str) -> bool:
        """Is it a question, from someone who has yet to try a search by meaning?"""
        return self._meaning is None and is_question(query) and not any(map(has_setting, folders))

    def _ready_model(self, folders: Sequence[Path], notes: list[str]) -> EmbeddingModel | None:
        try:
            return self._prepare(folders, self._progress)
        except CrawlError as error:
            if self._meaning:
                raise
            notes.append(f"{_BY_WORDS}: {error}")  # as in a folder that came from another machine
            return None

    def _prepare(self, folders: Sequence[Path], progress: Progress) -> EmbeddingModel | None:
        if model := choose_model(folders, self._meaning, self._model, self._notify):
            for folder in folders:
                try:
                    embed_folder(folder, model, self._notify, lambda *counts: progress(folder, *counts))  # noqa: B023
                except (NotWritableError, UsageError):
                    raise
                except CrawlError:  # the folder cannot be read, which the search will say
                    pass
        return model


class BackgroundSearcher(Searcher):
    """For a server. It downloads and embeds on threads of its own, and meanwhile answers by words, and says so."""

    def __init__(self, *, meaning: bool | None = None, model: str | os.PathLike[str] | None = None) -> None:
        super().__init__(meaning=meaning, model=model)
        self._lock = threading.Lock()
        self._jobs: list[_Preparation] = []
        self._is_closed = threading.Event()

    def prepare(self, folders: Sequence[Path]) -> None:
        """Begin now what their next search would need."""
        if not self._is_closed.is_set() and (self._meaning or any(map(has_setting, folders))):
            self._job_for(folders)

    def close(self) -> None:
        self._is_closed.set()
        for job in self._jobs:
            job.join(_PATIENCE)  # a download cannot be stopped, and ends with the process

    def _ready_model(self, folders: Sequence[Path], notes: list[str]) -> EmbeddingModel | None:
        while self._meaning or any(map(has_setting, folders)):
            job = self._job_for(folders)
            job.join(job.began + _PATIENCE - time.monotonic())
            if job.is_alive():
                notes.append(f"{_BY_WORDS}, since {job.state}. A later one may find better passages.")
                break
            if set(job.folders) == set(folders):
                notes += [f"{_BY_WORDS}: {job.error}"] if job.error else []
                return job.model
        return None

    def _job_for(self, folders: Sequence[Path]) -> _Preparation:
        """One that is at work on any of them, or else a new one."""
        with self._lock:
            self._jobs = [job for job in self._jobs if job.is_alive()]
            if not (job := next((job for job in self._jobs if {*job.folders} & {*folders}), None)):
                self._jobs.append(job := _Preparation(folders, self._prepare, self._is_closed))
                job.start()
            return job


class _StoppedError(Exception):
    pass


class _Preparation(threading.Thread):
    def __init__(
        self,
        folders: Sequence[Path],
        work: Callable[[Sequence[Path], Progress], EmbeddingModel | None],
        stop: threading.Event,
    ) -> None:
        super().__init__(name="sitefold-embedding", daemon=True)
        self.folders = folders
        self.began = time.monotonic()
        self.state = "the search by meaning is being set up"
        self.model: EmbeddingModel | None = None
        self.error = ""
        self._work = work
        self._must_stop = stop

    def run(self) -> None:
        with suppress(_StoppedError):
            try:
                self.model = self._work(self.folders, self._note)
            except CrawlError as error:
                self.error = str(error)

    def _note(self, folder: Path, done: int, total: int) -> None:
        if self._must_stop.is_set():
            raise _StoppedError
        self.state = f"{folder.name} is being embedded for search by meaning ({done:,} of {total:,} passages)"
