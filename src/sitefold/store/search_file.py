"""The file of the search index. It is made from the state, so it may be deleted, and is made again if it is damaged."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from sitefold.model.blobs import DamagedError
from sitefold.model.errors import CrawlError
from sitefold.store.search import SearchIndex
from sitefold.store.store import STATE_FOLDER
from sitefold.version import VERSION

Answer = TypeVar("Answer")

_FORMAT = f"2 of {VERSION}"
_WAIT_SECONDS = 0.2  # at a time, since Ctrl-C cannot break into SQLite's own wait
_QUIET_WAITS = 10
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_NOT_WRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_FULL")


def use_index(
    folder: Path,
    version: str | None,
    update: Callable[[SearchIndex], None],
    ask: Callable[[SearchIndex], Answer],
    notify: Callable[[str], None],
) -> Answer:
    """`update` is called first, with the index locked, unless the index has this `version` of the pages."""
    file = folder / STATE_FOLDER / "search.sqlite"

    def attempt(path: Path | str) -> Answer:
        if path:
            _make_as_private_as_the_state(file)
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
            index = SearchIndex(connection)
            _begin(connection, "BEGIN", notify)
            if not (version and index.has_format(_FORMAT) and index.version() == version):
                connection.execute("COMMIT")
                _begin(connection, "BEGIN EXCLUSIVE", notify)
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock outlasts each commit
                if not index.has_format(_FORMAT):
                    index.start_over(_FORMAT)
                update(index)
            return ask(index)

    try:
        try:
            return attempt(file)
        except (sqlite3.DatabaseError, DamagedError) as error:
            if _is_one_of(error, _DAMAGED) or isinstance(error, DamagedError):
                with suppress(OSError):
                    file.unlink(missing_ok=True)
                    return attempt(file)
            elif not _is_one_of(error, _NOT_WRITABLE):
                raise
        notify(f"Warning: cannot write to {file.parent}, so each search makes its index anew.")
        return attempt("")  # a temporary file
    except sqlite3.OperationalError as error:
        raise CrawlError(f"cannot search {folder}: {error}; without {file}, the index is built again") from None


def _make_as_private_as_the_state(file: Path) -> None:
    """Before SQLite opens it, which gives its journal the same mode. A folder that is read-only shows itself later."""
    with suppress(OSError):
        allowed = file.with_name("state.sqlite").stat().st_mode & 0o666 | 0o600
        if not file.exists():
            file.touch(allowed)
        elif file.is_file() and (mode := file.stat().st_mode & 0o777) & ~allowed:
            file.chmod(mode & allowed)


def _begin(connection: sqlite3.Connection, statement: str, notify: Callable[[str], None]) -> None:
    """Wait as long as another search is at work on the index."""
    waits = 0
    while True:
        try:
            connection.execute(statement)
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # a reader takes its lock only now
            return
        except sqlite3.OperationalError as error:
            if not _is_one_of(error, ("SQLITE_BUSY",)):
                raise
        connection.rollback()
        if (waits := waits + 1) == _QUIET_WAITS:
            notify("Waiting for another search to finish the index.")


def _is_one_of(error: Exception, names: tuple[str, ...]) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(names)
