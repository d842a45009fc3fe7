"""One open state file: its parts, and its transactions."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sitefold.store.dates import DateTable
from sitefold.store.earlier import EarlierTables
from sitefold.store.files import FileTable
from sitefold.store.fragments import FragmentTable
from sitefold.store.history import History, PagesAt
from sitefold.store.holds import HoldTable
from sitefold.store.pages import PageTable
from sitefold.store.replies import ReplyTable
from sitefold.store.reports import Reports
from sitefold.store.runs import RunTable
from sitefold.store.served import ServedPages
from sitefold.store.templates import TemplateTable
from sitefold.store.urls import UrlTable
from sitefold.store.waiting import WaitingTable

STATE_FOLDER = ".crawl"


def file_mode(folder: Path) -> int:
    """For a new file with anything of the crawl in it: it is no more open than the state."""
    return os.stat(f"{folder}/{STATE_FOLDER}").st_mode & 0o666  # noqa: PTH116, a hot path


class Store:
    """A writer is always inside a transaction, and commits only between whole steps.

    Stopping, for any cause, is therefore the same as being killed: the last moments' work is done again.
    """

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.run = RunTable(connection)
        self.urls = UrlTable(connection)
        self.waiting = WaitingTable(connection)
        self.replies = ReplyTable(connection)
        self.pages = PageTable(connection)
        self.templates = TemplateTable(connection)
        self.files = FileTable(connection)
        self.fragments = FragmentTable(connection)
        self.dates = DateTable(connection)
        self.earlier = EarlierTables(connection)
        self.holds = HoldTable(connection)
        self.history = History(connection)
        self.served = ServedPages(connection)
        self.reports = Reports(connection)
        self._connection = connection

    @property
    def file_mode(self) -> int:
        return file_mode(self.folder)

    def close_to_others(self) -> None:
        """Leave the crawl to its owner, if everyone can read it. A folder that also holds other things stays open."""
        state = self.folder / STATE_FOLDER
        if os.name != "posix" or not state.stat().st_mode & stat.S_IRWXO:
            return
        files = ["index.jsonl", *(entry.file for batch in self.files.entries() for entry in batch)]
        files += (path.name for path in self.folder.glob("*.md.edited*"))  # set aside, and so copies of pages
        ours = {STATE_FOLDER, *(file.partition("/")[0] for file in files)}
        is_only_ours = all(path.name in ours for path in self.folder.iterdir())
        # The state comes last, so that a run which is killed here is followed by one that goes on.
        for path in (
            *[self.folder] * is_only_ours,
            *(self.folder / name for name in {*files, *ours} - {STATE_FOLDER}),
            *state.iterdir(),
            state,
        ):
            with suppress(OSError):  # the file is gone, or the disk has no permissions
                path.chmod(path.stat().st_mode & stat.S_IRWXU)

    def go_back_to(self, run: int) -> None:
        """For a reader: `pages` then gives those that this run left."""
        self.pages = PagesAt(self._connection, self.history, run)

    def commit(self) -> None:
        self._connection.execute("COMMIT")
        self._connection.execute("BEGIN")

    @contextmanager
    def abandoned_on_error(self) -> Iterator[None]:
        """Around each task that writes. Others may run before they are cancelled, and must not build on half a step."""
        try:
            yield
        except Exception:
            with suppress(sqlite3.Error):
                self._connection.rollback()  # on a full disk, SQLite has done so already
            self._connection.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
            raise
