"""What the parts of the store share: ways to run a query, and the conditions that several of them need."""

import sqlite3
from collections.abc import Iterator
from typing import Any

IS_START = "source = 0 AND depth = 0 AND referrer = ''"  # a start URL, or where its own redirects lead
IS_FAILED_START = f"{IS_START} AND outcome IN ('failed', 'skipped') AND reason NOT IN ('sitemap', 'not-saved')"
HAS_PAGE = "outcome IN ('saved', 'duplicate')"
IS_JUNK = "ifnull(verdict, 'real') NOT IN ('real', 'same-content')"
QUEUE_ORDER = "source, depth, rank"
_BATCH = 500


class Queries:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany
        self._overwrites: dict[str, str] = {}

    def _value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self._execute(query, values).fetchone()
        return row[0] if row else None

    def _row(self, query: str, *values: object) -> Any:
        return self._execute(query, values).fetchone()

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._execute(query, values)]

    def _batches(self, query: str, *values: object) -> Iterator[list[Any]]:
        """Rows in the order of their first column, `id`, safe from changes between batches. `query` has a WHERE."""
        last = 0
        while rows := self._execute(f"{query} AND id > ? ORDER BY id LIMIT {_BATCH}", (*values, last)).fetchall():
            yield rows
            last = rows[-1][0]

    def _put(self, table: str, *row: object) -> None:
        """Add a row, or overwrite the one with its key. The upsert alone would journal each page that it touches.

        REPLACE would move the row to the table's end, and the holes that it leaves would make the file grow.
        """
        into = f"INTO {table} VALUES (?{', ?' * (len(row) - 1)})"
        if not self._execute(f"INSERT OR IGNORE {into}", row).rowcount:
            if table not in self._overwrites:
                columns = self._column("SELECT name FROM pragma_table_info(?)", table)
                self._overwrites[table] = ", ".join(f"{column} = excluded.{column}" for column in columns)
            self._execute(f"INSERT {into} ON CONFLICT DO UPDATE SET {self._overwrites[table]}", row)
