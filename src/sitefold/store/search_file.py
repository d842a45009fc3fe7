"""The files that search keeps beside the state. Each is made from it again if it is deleted or damaged."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from sitefold.model.blobs import DamagedError
from sitefold.model.errors import CrawlError
from sitefold.store.queries import Queries
from sitefold.store.store import STATE_FOLDER

Answer = TypeVar("Answer")
Tables = TypeVar("Tables", bound="SearchTables")
Notify = Callable[[str], None]

_WAIT_SECONDS = 0.2  # at a time, since Ctrl-C cannot break into SQLite's own wait
_QUIET_WAITS = 10
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_NOT_WRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_FULL")


class NotWritableError(CrawlError):
    """A file is out of date, and its folder is read-only or its disk full."""


class SearchTables(Queries):
    def __init__(self, connection: sqlite3.Connection, notify: Notify) -> None:
        super().__init__(connection)
        self._connection = connection
        self._notify = notify

    def begin(self, *, to_write: bool = False) -> None:
        """End the last transaction, and wait as long as another search is at work on the file."""
        self.end()
        waits = 0
        while True:
            try:
                self._execute("BEGIN EXCLUSIVE" if to_write else "BEGIN")
                self._value("SELECT count(*) FROM sqlite_master")  # a reader takes its lock only now
                return
            except sqlite3.OperationalError as error:
                if not _is_one_of(error, ("SQLITE_BUSY",)):
                    raise
            self._connection.rollback()
            if (waits := waits + 1) == _QUIET_WAITS:
                self._notify("Waiting for another search to finish the index.")

    def end(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def _has_table(self, name: str) -> bool:
        return bool(self._value("SELECT 1 FROM sqlite_master WHERE name = ?", name))


class SearchFile(Generic[Tables]):
    """It is opened when it is first used. `prepare` then brings it up to date."""

    def __init__(
        self, folder: Path, name: str, tables: type[Tables], prepare: Callable[[Tables], None], notify: Notify
    ) -> None:
        self._folder = folder
        self._file: Path | None = folder / STATE_FOLDER / name
        self._make_tables = tables
        self._prepare = prepare
        self._notify = notify
        self._tables: Tables | None = None

    def use(self, work: Callable[[Tables], Answer]) -> Answer:
        """Raises NotWritableError. If `work` meets damage, it is called once more, with a new file."""
        try:
            try:
                return work(self._tables or self._open())
            except (sqlite3.DatabaseError, DamagedError) as error:
                if not (self._file and (_is_one_of(error, _DAMAGED) or isinstance(error, DamagedError))):
                    raise
                self.close()
                self._file.unlink(missing_ok=True)
                return work(self._open())
        except (sqlite3.OperationalError, OSError) as error:
            self.close()
            if isinstance(error, OSError) or _is_one_of(error, _NOT_WRITABLE):
                raise NotWritableError(f"cannot write to {self._folder / STATE_FOLDER}") from None
            raise CrawlError(f"cannot search {self._folder}: {error}; {self._file} may be deleted") from None

    def move_to_temporary_file(self) -> None:
        self._file = None

    def close(self) -> None:
        if self._tables:
            self._tables.close()
        self._tables = None

    def _open(self) -> Tables:
        if self._file:
            make_as_private_as_the_state(self._file)
        connection = sqlite3.connect(
            self._file or "", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=16
        )
        self._tables = tables = self._make_tables(connection, self._notify)
        tables.begin()
        self._prepare(tables)
        return tables


def make_as_private_as_the_state(file: Path) -> None:
    """Create it if need be. SQLite gives a journal the same mode. A folder that is read-only shows itself later."""
    with suppress(OSError):
        allowed = file.with_name("state.sqlite").stat().st_mode & 0o666 | 0o600
        if not file.exists():
            file.touch(allowed)
        elif file.is_file() and (mode := file.stat().st_mode & 0o777) & ~allowed:
            file.chmod(mode & allowed)


def _is_one_of(error: Exception, names: tuple[str, ...]) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(names)
