"""One open state file: its parts, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sitefold.store.earlier import EarlierTables
from sitefold.store.files import FileTable
from sitefold.store.history import History
from sitefold.store.pages import PageTable
from sitefold.store.replies import ReplyTable
from sitefold.store.reports import Reports
from sitefold.store.runs import RunTable
from sitefold.store.served import ServedPages
from sitefold.store.templates import TemplateTable
from sitefold.store.urls import UrlTable
from sitefold.store.waiting import WaitingTable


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
        self.earlier = EarlierTables(connection)
        self.history = History(connection)
        self.served = ServedPages(connection)
        self.reports = Reports(connection)
        self._connection = connection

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
