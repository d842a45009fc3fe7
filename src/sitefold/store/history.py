"""Which version of each page the folder had at the end of each run. It outlasts `--fresh`."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from sitefold.store.queries import Queries

# The old versions that are kept: so many for each page, but at least the second number.
_OLD_VERSIONS = 20, 100_000
_HAS_FILE = "kind = 'page' AND urls.file NOTNULL AND urls.digest NOTNULL"
_WAS_THERE = "run <= :since AND (until IS NULL OR until > :since)"
_CHANGES = f"""
    SELECT url, iif(old.url IS NULL, 'added', 'changed'), new.file, new.digest, new.fetched
    FROM history AS new LEFT JOIN (SELECT url, digest FROM history WHERE {_WAS_THERE}) AS old USING (url)
    WHERE new.until IS NULL AND new.run > :since AND new.digest IS NOT old.digest
    UNION ALL SELECT url, 'removed', file, NULL, (SELECT max(fetched) FROM history WHERE url = old.url)
    FROM history AS old WHERE until NOTNULL AND {_WAS_THERE}
        AND NOT EXISTS (SELECT 1 FROM history WHERE url = old.url AND until IS NULL)
    ORDER BY 1"""


class NetChange(NamedTuple):
    url: str
    change: Literal["added", "changed", "removed"]
    file: str
    digest: bytes | None
    fetched: float


class History(Queries):
    def runs(self) -> range:
        """Those that changes can be told from, up to the last that finished. Run 0 is the empty folder."""
        first, last = self._row("SELECT first, last FROM history_range") or (0, 0)
        return range(first, last + 1)

    def changes_since(self, run: int) -> Iterator[NetChange]:
        """By URL, sorted."""
        return map(NetChange._make, self._execute(_CHANGES, {"since": run}))

    def add_run(self, now: float) -> None:
        """Call in the transaction that finishes a run."""
        runs = self.runs()
        self._execute(
            f"""UPDATE history SET until = ?, fetched = ? WHERE until IS NULL AND NOT EXISTS
                (SELECT 1 FROM urls WHERE urls.url = history.url AND {_HAS_FILE} AND urls.digest = history.digest)""",
            (runs.stop, now),
        )
        self._execute(
            """UPDATE history SET file = urls.file FROM urls
               WHERE until IS NULL AND urls.url = history.url AND urls.file != history.file"""
        )
        self._execute(
            f"""INSERT INTO history SELECT url, ?, NULL, digest, file, fetched FROM urls JOIN replies USING (id)
                WHERE {_HAS_FILE} AND NOT EXISTS (SELECT 1 FROM history WHERE url = urls.url AND until IS NULL)""",
            (runs.stop,),
        )
        self._execute("DELETE FROM history_range")
        self._execute("INSERT INTO history_range VALUES (?, ?)", (self._forget_oldest() or runs.start, runs.stop))

    def _forget_oldest(self) -> int | None:
        """Return the first run that is still known in full, if any was forgotten."""
        for_each_page, at_least = _OLD_VERSIONS
        kept = max(for_each_page * self._value("SELECT count(*) FROM history WHERE until IS NULL"), at_least)
        query = "SELECT until FROM history WHERE until NOTNULL ORDER BY until DESC LIMIT 1 OFFSET ?"
        run: int | None = self._value(query, kept)
        self._execute("DELETE FROM history WHERE until <= ?", (run,))
        return run
