"""The state of `crawler serve`: schedules, unsent posts, tracked pages and jobs, in one file of its library."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sitefold.model.blobs import pack, unpack
from sitefold.model.errors import CrawlError
from sitefold.store.jobs import JobTables
from sitefold.store.queries import Queries

SERVICE_FOLDER = ".service"
_FORMAT = 1
_PRAGMAS = """PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 8000000; BEGIN EXCLUSIVE; COMMIT"""


class ScheduleRow(NamedTuple):
    crawl: str
    every: str | None
    webhook: bytes | None
    attempted: float
    reported: int


class PostRow(NamedTuple):
    id: int
    webhook: bytes
    made: float
    tries: int
    body: bytes


class ScheduleTable(Queries):
    def all(self) -> list[ScheduleRow]:
        return [ScheduleRow(*row) for row in self._execute("SELECT * FROM schedules")]

    def of(self, crawl: str) -> ScheduleRow | None:
        found = self._row("SELECT * FROM schedules WHERE crawl = ?", crawl)
        return ScheduleRow(*found) if found else None

    def put(self, row: ScheduleRow) -> None:
        self._put("schedules", *row)

    def delete(self, crawl: str) -> None:
        self._execute("DELETE FROM schedules WHERE crawl = ?", (crawl,))


class PostTable(Queries):
    def add(self, queue: str, webhook: bytes, body: bytes, now: float) -> None:
        self._execute("INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, 0, ?)", (queue, webhook, now, now, pack(body)))

    def due_queues(self, now: float) -> list[str]:
        query = (
            "SELECT queue FROM posts WHERE id IN (SELECT min(id) FROM posts GROUP BY queue) AND due <= ? ORDER BY due"
        )
        return self._column(query, now)

    def first(self, queue: str) -> PostRow | None:
        found = self._row("SELECT id, webhook, made, tries, body FROM posts WHERE queue = ? ORDER BY id", queue)
        return PostRow(*found)._replace(body=unpack(found[-1])) if found else None

    def put_off(self, post: int, due: float) -> None:
        self._execute("UPDATE posts SET due = ?, tries = tries + 1 WHERE id = ?", (due, post))

    def delete(self, post: int) -> None:
        self._execute("DELETE FROM posts WHERE id = ?", (post,))


class TrackedTable(Queries):
    def last(self, key: bytes) -> tuple[float, str] | None:
        """When the page was last scraped, and its Markdown."""
        found = self._row("SELECT scraped, markdown FROM tracked WHERE key = ?", key)
        return (found[0], unpack(found[1]).decode()) if found else None

    def put(self, key: bytes, now: float, markdown: str) -> None:
        self._put("tracked", key, now, pack(markdown.encode()))


class ServiceTables(NamedTuple):
    schedules: ScheduleTable
    posts: PostTable
    tracked: TrackedTable
    jobs: JobTables


class ServiceState:
    """Any thread may use it. No second process can open it, and only its owner can read it."""

    def __init__(self, library: Path) -> None:
        self.folder = library / SERVICE_FOLDER
        self._lock = threading.Lock()
        with self._explained():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            file = self.folder / "service.sqlite"
            self._connection = connection = sqlite3.connect(file, 2, isolation_level=None, check_same_thread=False)
            connection.executescript(_PRAGMAS)
            if (found := connection.execute("PRAGMA user_version").fetchone()[0]) > _FORMAT:
                raise CrawlError(f"{file} is of a later release; upgrade Sitefold")
            if not found:
                schema = Path(__file__).with_suffix(".sql").read_text("utf-8")
                secret = f"INSERT INTO secret VALUES (x'{os.urandom(32).hex()}')"
                connection.executescript(f"BEGIN; {schema}; {secret}; PRAGMA user_version = {_FORMAT}; COMMIT")
            self.secret: bytes = connection.execute("SELECT value FROM secret").fetchone()[0]
        self._tables = ServiceTables(
            ScheduleTable(connection), PostTable(connection), TrackedTable(connection), JobTables(connection)
        )

    @contextmanager
    def transaction(self) -> Iterator[ServiceTables]:
        """All of it is stored, or none. It holds a lock, so it must not wait for anything."""
        with self._lock, self._explained(), self._connection:
            self._connection.execute("BEGIN")
            yield self._tables

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CrawlError(f"cannot write to {self.folder}: {str(error.strerror).lower()}") from None
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise CrawlError(f"another `crawler serve` has the library {self.folder.parent}") from None
            raise CrawlError(f"cannot use {self.folder}: {error}") from None
