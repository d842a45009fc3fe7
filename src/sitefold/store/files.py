"""Which file each URL has, what it should hold, and the orphans: files of ours that no URL has any more."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitefold.events import Reason
from sitefold.store.queries import Queries

# Unlike a join, these read the large row only if the value is used.
_PAGE_DIGEST = "(SELECT digest FROM pages WHERE pages.id = urls.id)"
_BODY_DIGEST = "(SELECT body_digest FROM replies WHERE replies.id = urls.id)"
_METADATA = "(SELECT metadata FROM pages WHERE pages.id = urls.id)"
_MIME_TYPE = "(SELECT mime_type FROM replies WHERE replies.id = urls.id)"


class FileEntry(NamedTuple):
    row: int
    url: str
    file: str
    kind: str
    digest: bytes | None  # of the content that was last meant for the file
    written: int  # in which form the file holds that; 0 if that is not known
    latest: bytes | None  # the digest of the stored content
    metadata: str | None  # a page's, as JSON, if it was asked for


class FileDigests(Queries):
    """The bytes that we wrote under each name, and the content from which they were made. It outlasts `--fresh`."""

    def of_file(self, file: str) -> dict[bytes, bytes | None]:
        return dict(self._execute("SELECT digest, content FROM file_digests WHERE file = ?", (file,)))

    def add(self, file: str, digest: bytes, content: bytes | None) -> None:
        self._put("file_digests", file, digest, content)

    def record(self, file: str, digest: bytes, content: bytes | None) -> None:
        """As the only one."""
        self.forget(file)
        self.add(file, digest, content)

    def forget(self, file: str) -> None:
        self._execute("DELETE FROM file_digests WHERE file = ?", (file,))

    def all(self) -> list[bytes]:
        return self._column("SELECT digest FROM file_digests")

    def unrecorded(self) -> list[tuple[str, bytes | None]]:
        """Each file of ours whose bytes are not known, and its content if that is."""
        return self._execute("SELECT file, content FROM file_digests WHERE digest = x''").fetchall()

    def contents_of(self, url: str) -> list[bytes]:
        """Of the versions of a page that have had a file."""
        query = """SELECT digest FROM urls WHERE url = ?1 UNION SELECT baseline FROM urls WHERE url = ?1
                   UNION SELECT digest FROM history WHERE url = ?1"""
        return self._column(query, url)

    def of_pictures(self) -> set[bytes]:
        query = f"""SELECT {_BODY_DIGEST} FROM urls WHERE kind = 'picture'
                    UNION SELECT content FROM file_digests WHERE digest = x''
                    UNION SELECT baseline FROM urls WHERE kind IS NOT 'page'"""
        return set(self._column(query))


class FileTable(Queries):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self.digests = FileDigests(connection)

    def name_and_digest(self, row: int) -> tuple[str | None, bytes | None]:
        file, digest = self._row("SELECT file, digest FROM urls WHERE id = ?", row)
        return file, digest

    def assign(self, row: int, file: str, digest: bytes, written: int = 0) -> None:
        self._execute("UPDATE urls SET file = ?, digest = ?, written = ? WHERE id = ?", (file, digest, written, row))

    def mark_written(self, forms_and_rows: Iterable[tuple[int, int]]) -> None:
        self._execute_many("UPDATE urls SET written = ? WHERE id = ?", forms_and_rows)

    def entries(self, *, with_metadata: bool = False) -> Iterator[list[FileEntry]]:
        """In batches."""
        query = f"""SELECT id, url, file, kind, digest, written, iif(kind = 'page', {_PAGE_DIGEST}, {_BODY_DIGEST}),
                    {_METADATA if with_metadata else "NULL"} FROM urls WHERE file NOTNULL"""
        return (list(map(FileEntry._make, batch)) for batch in self._batches(query))

    def with_reasons(self) -> Iterator[tuple[int, Reason, bool]]:
        """For each URL that has a file and yet is not saved: its row, its reason, and whether the file is older."""
        query = "SELECT id, reason, baseline NOTNULL FROM urls WHERE file NOTNULL AND reason NOTNULL"
        return ((row, Reason(reason), bool(older)) for batch in self._batches(query) for row, reason, older in batch)

    def newly_parked(self) -> list[int]:
        return self._column("SELECT id FROM urls WHERE file NOTNULL AND state = 'parked' AND baseline IS NULL")

    def make_orphans(self, rows: Iterable[int]) -> None:
        for row in rows:
            self._execute("INSERT OR IGNORE INTO litter SELECT file FROM urls WHERE id = ? AND file NOTNULL", (row,))
            self._execute("UPDATE urls SET file = NULL, digest = NULL, written = 0 WHERE id = ?", (row,))

    def orphans(self) -> list[str]:
        """A name that a URL has taken again is overwritten instead."""
        return self._column("SELECT file FROM litter WHERE file NOT IN (SELECT file FROM urls WHERE file NOTNULL)")

    def add_orphans(self, files: Iterable[str]) -> None:
        """Those of a state that is lost."""
        for file in files:
            self._execute("INSERT OR IGNORE INTO litter VALUES (?)", (file,))
            if not self.digests.of_file(file):
                self.digests.add(file, b"", None)

    def forget_orphans(self, *, but: Iterable[str]) -> None:
        self._execute("DELETE FROM litter")
        self._execute_many("INSERT INTO litter VALUES (?)", zip(but))

    def names(self) -> Iterator[str]:
        return (file for (file,) in self._execute("SELECT file FROM urls WHERE file NOTNULL"))

    def take_baseline(self) -> None:
        """Changes are measured from here."""
        self._execute("UPDATE urls SET baseline = digest WHERE baseline IS NOT digest")

    # Names

    def index_names(self) -> None:
        """For `is_ours`, which only a tree needs."""
        self._execute("CREATE INDEX IF NOT EXISTS files ON urls (file COLLATE NOCASE) WHERE file NOTNULL")

    def is_ours(self, file: str) -> bool:
        query = "SELECT 1 FROM urls WHERE file = ?1 COLLATE NOCASE UNION ALL SELECT 1 FROM litter WHERE file = ?1"
        return bool(self._value(query, file))

    def to_be_named(self, *, shortest_first: bool) -> Iterator[tuple[int, str, str, str | None, str]]:
        """The row, URL, kind, present name and, for a picture, MIME type of each URL that should have a file."""
        query = f"""SELECT id, url, kind, file, iif(kind = 'page', '', {_MIME_TYPE}) FROM urls
                    WHERE kind NOTNULL AND (outcome = 'saved' OR file NOTNULL)"""
        return self._execute(query + " ORDER BY length(url), url" * shortest_first)

    def rename(self, names_and_rows: list[tuple[str, int]]) -> None:
        """The old names become orphans."""
        orphan = "INSERT OR IGNORE INTO litter SELECT file FROM urls WHERE id = ?2 AND file != ?1"
        self._execute_many(orphan, names_and_rows)
        self._execute_many("UPDATE urls SET file = ?, written = 0 WHERE id = ?", names_and_rows)

    # Links between files

    def link_targets(self) -> Iterator[tuple[str, str | None, str | None]]:
        """Each URL that has a file or leads to another URL, with these two, sorted."""
        return self._execute("SELECT url, file, same_as FROM urls WHERE file NOTNULL OR same_as NOTNULL ORDER BY url")

    def link_target(self, url: str | None) -> tuple[str | None, str | None, str | None]:
        """Its file, the file's kind, and the URL that it leads to."""
        return self._row("SELECT file, kind, same_as FROM urls WHERE url = ?", url) or (None, None, None)
