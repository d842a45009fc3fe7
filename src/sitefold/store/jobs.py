"""The service's jobs, with their documents and failures."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sitefold.model.blobs import pack, unpack
from sitefold.store.queries import Queries

JobStatus = Literal["scraping", "completed", "failed", "cancelled"]


class JobRow(NamedTuple):
    status: JobStatus
    error: str
    total: int
    ended: float | None


class JobFailure(NamedTuple):
    url: str
    reason: str
    message: str
    noted: float


class JobTables(Queries):
    def add(self, job: str, order: bytes, total: int, idempotency_key: str | None) -> bool:
        """False if the key has been used."""
        query = "INSERT OR IGNORE INTO jobs VALUES (?, 'scraping', '', ?, NULL, ?, ?)"
        return bool(self._execute(query, (job, total, idempotency_key, order)).rowcount)

    def row(self, job: str) -> JobRow | None:
        found = self._row("SELECT status, error, total, ended FROM jobs WHERE id = ?", job)
        return JobRow(*found) if found else None

    def order(self, job: str) -> bytes:
        order: bytes = self._value("SELECT job_order FROM jobs WHERE id = ?", job)
        return order

    def set_order(self, job: str, order: bytes) -> None:
        self._execute("UPDATE jobs SET job_order = ? WHERE id = ?", (order, job))

    def set_total(self, job: str, total: int) -> None:
        self._execute("UPDATE jobs SET total = ? WHERE id = ?", (total, job))

    def end(self, job: str, status: JobStatus, error: str, now: float) -> bool:
        """False if it has ended already."""
        query = "UPDATE jobs SET status = ?, error = ?, ended = ? WHERE id = ? AND ended IS NULL"
        return bool(self._execute(query, (status, error, now, job)).rowcount)

    def unfinished(self) -> list[str]:
        """The oldest first."""
        return self._column("SELECT id FROM jobs WHERE ended IS NULL ORDER BY rowid")

    def delete_one_ended_before(self, time: float) -> bool:
        query = "DELETE FROM jobs WHERE id = (SELECT id FROM jobs WHERE ended < ?)"
        return bool(self._execute(query, (time,)).rowcount)

    def put_document(self, job: str, url: str, version: str, document: bytes) -> None:
        """A new version keeps the place of the old."""
        query = """INSERT INTO documents (job, url, version, document) VALUES (?, ?, ?, ?)
                   ON CONFLICT (job, url) DO UPDATE SET version = excluded.version, document = excluded.document"""
        self._execute(query, (job, url, version, pack(document)))

    def delete_documents(self, job: str, urls: Iterable[str]) -> None:
        self._execute_many("DELETE FROM documents WHERE job = ? AND url = ?", ((job, url) for url in urls))

    def versions(self, job: str) -> dict[str, str]:
        return dict(self._execute("SELECT url, version FROM documents WHERE job = ?", (job,)))

    def count_documents(self, job: str) -> int:
        count: int = self._value("SELECT count(*) FROM documents WHERE job = ?", job)
        return count

    def documents(self, job: str, skip: int, limit: int) -> Iterator[bytes]:
        for row in self._column(
            "SELECT id FROM documents WHERE job = ? ORDER BY id LIMIT ? OFFSET ?", job, limit, skip
        ):
            yield unpack(self._value("SELECT document FROM documents WHERE id = ?", row))

    def add_failures(self, job: str, failures: Iterable[JobFailure]) -> None:
        self._execute_many("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?)", ((job, *each) for each in failures))

    def delete_failures(self, job: str) -> None:
        self._execute("DELETE FROM failures WHERE job = ?", (job,))

    def failures(self, job: str) -> list[JobFailure]:
        query = "SELECT url, reason, message, noted FROM failures WHERE job = ? ORDER BY url"
        return [JobFailure(*row) for row in self._execute(query, (job,))]
