"""Open a folder's state: take its lock, check its format, and turn SQLite's errors into one line."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from sitefold.model.errors import CrawlError, NoCrawlError
from sitefold.store.formats import format_of, prepare_to_read, prepare_to_write
from sitefold.store.store import STATE_FOLDER, Store

_LOCK_SECONDS = 0.5  # a reader holds the lock for an instant


@contextmanager
def open_to_read(folder: Path, *, served: bool = False) -> Iterator[Store]:
    """One consistent view, also while a crawl runs. With `served`, its pages are those of store/served.py."""
    with _explained(folder, "read"):
        _require_crawl(folder)
        with closing(_connect_to_read(_uri_of(_state_file(folder)))) as connection:
            connection.execute("BEGIN")
            if not (found := format_of(connection, folder)):
                raise NoCrawlError(f"{folder} holds no crawl")
            prepare_to_read(connection, found)
            store = Store(folder, connection)
            if served and store.earlier.exist():
                store.served.hide_unfinished_run(is_replacing=store.earlier.hold_whole_crawl())
            yield store


@contextmanager
def open_to_write(folder: Path, *, discard_damaged: bool = False, create: bool = True) -> Iterator[Store]:
    with _explained(folder, "write to"), ExitStack() as stack:
        if not create:
            _require_crawl(folder)
        (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        if not stack.enter_context(_lock(folder)):
            raise CrawlError(f"another crawl is writing to {folder}; wait for it, or choose another --output")
        if discard_damaged and _is_damaged(folder):
            _set_state_aside(folder)
        connection = stack.enter_context(closing(sqlite3.connect(_state_file(folder), isolation_level=None)))
        prepare_to_write(connection, format_of(connection, folder))
        # Rare checkpoints copy a busy page of an index once, and not after each commit.
        connection.executescript("PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000")
        connection.executescript("PRAGMA synchronous = NORMAL; BEGIN")
        yield Store(folder, connection)


def is_being_written(folder: Path) -> bool:
    """It tries a reader's lock, so that two who ask at once do not take each other for a writer."""
    try:
        with closing(sqlite3.connect(f"{_uri_of(folder / STATE_FOLDER / 'lock')}?mode=ro", 0, uri=True)) as lock:
            lock.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    return False


def _state_file(folder: Path) -> Path:
    return folder / STATE_FOLDER / "state.sqlite"


def _require_crawl(folder: Path) -> None:
    if not _state_file(folder).is_file():
        raise NoCrawlError(f"{folder} holds no crawl; name the folder of one with --output")


def _uri_of(file: Path) -> str:
    """SQLite refuses a URI with a host, so the server of a Windows share goes into the path."""
    uri = file.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("//", "////", 1)


def _connect_to_read(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{uri}?mode=rw", uri=True, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        connection.close()
        if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise
        # A write-ahead log needs a writable folder, which an archive may not be.
        return sqlite3.connect(f"{uri}?immutable=1", uri=True, isolation_level=None, check_same_thread=False)
    return connection


@contextmanager
def _lock(folder: Path) -> Iterator[bool]:
    """SQLite's own lock works on every system, between threads too, and dies with its process."""
    with closing(sqlite3.connect(folder / STATE_FOLDER / "lock", timeout=_LOCK_SECONDS, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            yield False
        else:
            yield True


def _set_state_aside(folder: Path) -> None:
    """It has the only copy of the earlier versions, most of which SQLite's own tools can still recover."""
    names = (folder / STATE_FOLDER / f"damaged-{number}.sqlite" for number in count(1))
    aside = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{_state_file(folder)}{suffix}").replace(f"{aside}{suffix}")


def _is_damaged(folder: Path) -> bool:
    with closing(sqlite3.connect(_state_file(folder))) as connection:
        try:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            return True


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


@contextmanager
def _explained(folder: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else (error.strerror or str(error)).lower()
        raise CrawlError(f"cannot {verb} {folder}: {cause}") from None
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            raise CrawlError(f"the state in {folder / STATE_FOLDER} is damaged; --fresh starts over") from None
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cause = "no space left on device" if name == "SQLITE_FULL" else "the disk is full or failing"
            raise CrawlError(f"cannot {verb} {folder}: {cause}; once there is room, the same command goes on") from None
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")):
            raise CrawlError(f"cannot {verb} {folder}: {error}") from None
        raise
