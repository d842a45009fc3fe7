"""The state's format: create the present one, and open those of earlier releases."""

import sqlite3
from pathlib import Path

from sitefold.model.errors import CrawlError

FORMAT = 3
_MIN_SQLITE = (3, 35)

# Format 1 added a billion to a depth for each step of `source`.
_FROM_FORMAT_1 = """
    ALTER TABLE urls ADD COLUMN source INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE urls ADD COLUMN via TEXT NOT NULL DEFAULT '';
    DROP INDEX queue; DROP INDEX under_way; DROP INDEX holds; DROP INDEX suspects;
    UPDATE urls SET source = depth / 1000000000, depth = depth % 1000000000 WHERE depth >= 1000000000;
    CREATE INDEX queue ON urls (host, source, depth, rank) WHERE state = 'queued';
    CREATE INDEX under_way ON urls (host, source, depth, rank) WHERE state = 'active';
    CREATE INDEX holds ON urls (host, suspect, source, depth, rank) WHERE state = 'held';
"""
# It also left it to the final pass to give a redirect's target the redirect's best referrer.
_PASS_ON_REFERRERS = """
    UPDATE urls SET referrer = hop.referrer FROM urls AS hop WHERE hop.outcome = 'moved' AND urls.url = hop.same_as
        AND (hop.source, hop.depth) = (urls.source, urls.depth) AND hop.referrer < urls.referrer
"""
_COLUMNS_OF_FORMAT_2 = ("parent_suspect", "parent_words", "continues_run")
_NEW_COLUMNS = (
    *(f"{name} INTEGER NOT NULL DEFAULT 0" for name in ("indirect", "nofollow", "vouched", "doubtful")),
    *(f"{name} TEXT" for name in ("action", "entry", "shape", "signs", "verdict", "evidence")),
)
_VIEWS_OF_FORMAT_2 = [
    f"CREATE TEMP VIEW {table} AS SELECT *, NULL AS entry FROM main.{table}" for table in ("urls", "earlier_urls")
]
_VIEW_OF_FORMAT_1 = """
    CREATE TEMP VIEW urls AS SELECT id, url, host, depth / 1000000000 AS source, depth % 1000000000 AS depth, rank,
        referrer, state, outcome, reason, detail, status, same_as, passing, wall, kind, file, digest, baseline,
        NULL AS entry
    FROM main.urls
"""
# Before format 3 there was no history. A finished folder's pages count as its first run.
_IS_FINISHED = "EXISTS (SELECT 1 FROM meta WHERE name = 'finished' AND value != 'null')"
_FIRST_RUN = {
    "history": f"""SELECT url, 1 AS run, NULL AS until, digest, file, fetched FROM urls JOIN replies USING (id)
                   WHERE kind = 'page' AND file NOTNULL AND digest NOTNULL AND {_IS_FINISHED}""",
    "history_range": f"SELECT 0 AS first, 1 AS last WHERE {_IS_FINISHED}",
}
_TO_FORMAT_3 = f"""
    CREATE INDEX echoes ON urls (host, words) WHERE echo;
    CREATE INDEX doubts ON urls (id) WHERE doubtful;
    CREATE INDEX probes ON urls (host) WHERE shape NOTNULL AND NOT vouched;
    CREATE INDEX finds ON urls (id) WHERE indirect;
    CREATE TABLE history (url TEXT NOT NULL, run INTEGER NOT NULL, until INTEGER, digest BLOB NOT NULL,
        file TEXT NOT NULL, fetched REAL NOT NULL, PRIMARY KEY (url, run)) WITHOUT ROWID;
    CREATE TABLE history_range (first INTEGER NOT NULL, last INTEGER NOT NULL);
    INSERT INTO history {_FIRST_RUN["history"]};
    INSERT INTO history_range {_FIRST_RUN["history_range"]};
    PRAGMA user_version = 3;
"""


def format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """0 for an empty file. Every way of opening a state asks this first, so SQLite's version is checked here too."""
    if sqlite3.sqlite_version_info < _MIN_SQLITE:
        needed = ".".join(map(str, _MIN_SQLITE))
        raise CrawlError(f"this Python has SQLite {sqlite3.sqlite_version}; use one with SQLite {needed} or later")
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise CrawlError(f"{folder} has format {found}, and this release reads up to {FORMAT}: upgrade sitefold")
    return found


def prepare_to_write(connection: sqlite3.Connection, found: int) -> None:
    """In one transaction, so that a kill leaves either format whole."""
    if found == 0:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
        connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {FORMAT}; COMMIT")
    elif found == 1:
        connection.executescript(f"BEGIN; {_FROM_FORMAT_1} {_additions('urls')} {_TO_FORMAT_3}")
        while connection.execute(_PASS_ON_REFERRERS).rowcount:
            pass
        connection.execute("COMMIT")
    elif found == 2:
        is_moved_aside = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'earlier_meta'").fetchone()
        script = "BEGIN; DROP INDEX runs;"
        for table in ("urls", "earlier_urls") if is_moved_aside else ("urls",):
            script += "".join(f"ALTER TABLE {table} DROP COLUMN {name};" for name in _COLUMNS_OF_FORMAT_2)
            script += _additions(table)
        connection.executescript(f"{script} {_TO_FORMAT_3} COMMIT")


def prepare_to_read(connection: sqlite3.Connection, found: int) -> None:
    """A reader changes nothing: the folder may be an archive, or an earlier release may be writing to it."""
    if found < 3:
        for view in [_VIEW_OF_FORMAT_1] if found == 1 else _VIEWS_OF_FORMAT_2:
            connection.execute(view)
        for table, query in _FIRST_RUN.items():
            connection.execute(f"CREATE TEMP VIEW {table} AS {query}")


def _additions(table: str) -> str:
    return "".join(f"ALTER TABLE {table} ADD COLUMN {column};" for column in _NEW_COLUMNS)
