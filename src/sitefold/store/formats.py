"""The state's format: create the present one, and open those of earlier releases.

Format 1 is that of release 0.1.0, and format 3 that of 0.2.0. The tables, columns and indexes that a state lacks are
found by comparing it with schema.sql: a writer adds them, and a reader sees them through temporary views. So only a
change to the data needs a statement here.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from sitefold.model.blobs import DamagedError, unpack
from sitefold.model.errors import CrawlError
from sitefold.policy.content_types import PDF_TYPE
from sitefold.store.history import History

FORMAT = 4
_MIN_SQLITE = (3, 35)

# Format 1 added a billion to a depth for each step of `source`.
_URLS_OF_FORMAT_1 = {"source": "depth / 1000000000", "depth": "depth % 1000000000"}
_INDEXES_OF_FORMAT_1 = ("queue", "under_way", "holds", "suspects")
# It had no history. A finished folder's pages count as its first run.
_IS_FINISHED = "EXISTS (SELECT 1 FROM meta WHERE name = 'finished' AND value != 'null')"
_FIRST_RUN = (
    f"""INSERT INTO history (url, run, digest, file, fetched) SELECT url, 1, digest, file, fetched
        FROM urls JOIN replies USING (id) WHERE kind = 'page' AND file NOTNULL AND digest NOTNULL AND {_IS_FINISHED}""",
    f"INSERT INTO history_range (first, last) SELECT 0, 1 WHERE {_IS_FINISHED}",
)
# Format 3 recorded neither removals nor runs. Both follow from the versions.
_REMOVAL_OF_FORMAT_3 = """iif(until IS NULL OR EXISTS
    (SELECT 1 FROM main.history AS next WHERE next.url = history.url AND next.run = history.until), NULL, 'site')"""
_RUNS = """
    WITH RECURSIVE numbers (run) AS (
        SELECT max(first, 1) FROM history_range UNION ALL SELECT run + 1 FROM numbers, history_range WHERE run < last),
    begun AS (SELECT run, count(*) AS pages, max(iif(until IS NULL, fetched, NULL)) AS at FROM history GROUP BY run),
    gone AS (SELECT until AS run, count(*) AS pages, count(removal) AS removed, max(fetched) AS at
        FROM history GROUP BY 1)
    INSERT INTO runs (run, ended, added, changed, removed) SELECT run,
        coalesce((SELECT value + 0 FROM meta, history_range WHERE name = 'finished' AND value != 'null' AND run = last),
            gone.at, begun.at),
        ifnull(begun.pages, 0) - ifnull(gone.pages - removed, 0), ifnull(gone.pages - removed, 0), ifnull(removed, 0)
    FROM numbers LEFT JOIN begun USING (run) LEFT JOIN gone USING (run)"""
# It left it to the final pass to give a redirect's target the redirect's best referrer.
_PASS_ON_REFERRERS = """
    UPDATE urls SET referrer = hop.referrer FROM urls AS hop WHERE hop.outcome = 'moved' AND urls.url = hop.same_as
        AND (hop.source, hop.depth) = (urls.source, urls.depth) AND hop.referrer < urls.referrer
"""


def _upgrade_from_1(connection: sqlite3.Connection) -> None:
    connection.execute(f"UPDATE urls SET (source, depth) = ({', '.join(_URLS_OF_FORMAT_1.values())})")
    for statement in _FIRST_RUN:
        connection.execute(statement)
    while connection.execute(_PASS_ON_REFERRERS).rowcount:
        pass


def _upgrade_from_3(connection: sqlite3.Connection) -> None:
    """Its state has all of schema.sql by now. What 0.1.0 stored wrongly may have come through 0.2.0 as it was."""
    tables = _statements(connection, "table")
    connection.create_function("is_pdf", 1, _is_pdf)
    for table in tables.keys() & {"replies", "earlier_replies"}:  # 0.1.0 believed a server that called a PDF text
        connection.execute(
            f"UPDATE {table} SET mime_type = ? WHERE mime_type = 'text/plain' AND is_pdf(body)", [PDF_TYPE]
        )
    for prefix in ("earlier_", "") if "earlier_meta" in tables else ("",):
        # 0.1.0 skipped a link whose words said that it logs out, but did not record them.
        connection.execute(f"UPDATE {prefix}urls SET action = reason WHERE reason = 'log-out' AND action IS NULL")
        # No file's bytes were recorded. output/unrecorded.py compares these files with the stored pages.
        connection.execute(
            f"""INSERT OR IGNORE INTO file_digests (file, digest, content)
                SELECT file, x'', iif(written OR digest = baseline, digest, NULL) FROM {prefix}urls WHERE file NOTNULL
                UNION ALL SELECT file, x'', NULL FROM {prefix}litter"""
        )
        # Each file is compared with what it should hold: 0.1.0 left the markup in a Source line as it was.
        connection.execute(f"UPDATE {prefix}urls SET written = 0")
    connection.execute(f"UPDATE history SET removal = {_REMOVAL_OF_FORMAT_3}")
    connection.execute(_RUNS)
    History(connection).store_present_texts(with_earlier="earlier_pages" in tables)


def _is_pdf(packed: bytes) -> bool:
    with suppress(DamagedError):
        return unpack(packed).startswith(b"%PDF-")
    return False


def format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """0 for an empty file. Every way of opening a state asks this first, so SQLite's version is checked here too."""
    if sqlite3.sqlite_version_info < _MIN_SQLITE:
        needed = ".".join(map(str, _MIN_SQLITE))
        raise CrawlError(f"this Python has SQLite {sqlite3.sqlite_version}; use one with SQLite {needed} or later")
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise CrawlError(f"{folder} has format {found}, and this release reads up to {FORMAT}: upgrade sitefold")
    if found == 2:
        raise CrawlError(f"{folder} has format 2, which no release wrote: crawl the site into another --output")
    return found


def prepare_to_write(connection: sqlite3.Connection, found: int) -> None:
    """In one transaction, so that a kill leaves either format whole."""
    if found == 0:
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
        connection.executescript(f"BEGIN; {_schema()}; PRAGMA user_version = {FORMAT}; COMMIT")
    elif found < FORMAT:
        connection.execute("BEGIN")
        for index in _INDEXES_OF_FORMAT_1 if found == 1 else ():
            connection.execute(f"DROP INDEX {index}")
        for table, columns in _missing_columns(connection):
            for column in columns:
                connection.execute(f"ALTER TABLE {table} ADD COLUMN {column.definition}")
        for statement in _missing(connection, "table") + _missing(connection, "index"):
            connection.execute(statement)
        if found == 1:
            _upgrade_from_1(connection)
        _upgrade_from_3(connection)
        connection.execute(f"PRAGMA user_version = {FORMAT}")
        connection.execute("COMMIT")


def prepare_to_read(connection: sqlite3.Connection, found: int) -> None:
    """A reader changes nothing: the folder may be an archive, or an earlier release may be writing to it."""
    if found == FORMAT:
        return
    for table, missing in _missing_columns(connection):
        values = {column.name: column.name for column in _columns(connection, table)}
        values |= {column.name: column.default or "NULL" for column in missing}
        values |= _URLS_OF_FORMAT_1 if (found, table) == (1, "urls") else {}
        values |= {"removal": _REMOVAL_OF_FORMAT_3} if table == "history" else {}
        selected = ", ".join(f"{value} AS {name}" for name, value in values.items())
        connection.execute(f"CREATE TEMP VIEW upgraded_{table} AS SELECT {selected} FROM main.{table}")
        connection.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM upgraded_{table}")  # served.py may replace it
    for statement in _missing(connection, "table"):
        connection.execute(statement.replace("CREATE", "CREATE TEMP", 1))
    for statement in (*(_FIRST_RUN if found == 1 else ()), _RUNS):
        connection.execute(statement)


# Comparing a state with schema.sql


class _Column(NamedTuple):
    name: str
    type: str
    is_required: bool
    default: str | None  # as SQL

    @property
    def definition(self) -> str:
        default = "" if self.default is None else f" DEFAULT {self.default}"
        return f"{self.name} {self.type}{' NOT NULL' * self.is_required}{default}"


def _schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")


def _new_state() -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(":memory:")
    connection.executescript(_schema())
    return closing(connection)


def _statements(connection: sqlite3.Connection, kind: str) -> dict[str, str]:
    """What created each table, or each index, by name."""
    return dict(connection.execute("SELECT name, sql FROM main.sqlite_master WHERE type = ? AND sql NOTNULL", (kind,)))


def _columns(connection: sqlite3.Connection, table: str) -> list[_Column]:
    return [_Column(*row[1:5]) for row in connection.execute(f"PRAGMA main.table_info({table})")]


def _missing(connection: sqlite3.Connection, kind: str) -> list[str]:
    present = _statements(connection, kind)
    with _new_state() as new:
        return [statement for name, statement in _statements(new, kind).items() if name not in present]


def _missing_columns(connection: sqlite3.Connection) -> Iterator[tuple[str, list[_Column]]]:
    """By table. The copy that an unfinished run has made of a table gets the same ones."""
    present = _statements(connection, "table")
    with _new_state() as new:
        for table in sorted(_statements(new, "table").keys() & present.keys()):
            names = {column.name for column in _columns(connection, table)}
            if missing := [column for column in _columns(new, table) if column.name not in names]:
                yield from ((name, missing) for name in (table, f"earlier_{table}") if name in present)
