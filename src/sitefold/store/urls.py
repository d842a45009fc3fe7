"""Each URL's record, and the queues that their states make."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import msgspec

from sitefold.events import Reason
from sitefold.model.records import Ending, Source, State, UrlRecord
from sitefold.policy.junk import is_doubtful
from sitefold.store import url_rows
from sitefold.store.queries import HAS_PAGE, IS_FAILED_START, IS_JUNK, IS_START, QUEUE_ORDER, Queries
from sitefold.store.url_rows import ENDING, FOUND, NEW_ROW, PAGE, RECORD, placeholders, record_of, records_of
from sitefold.urls.parts import host_of

_PENDING = "outcome = 'pending', reason = NULL, detail = NULL, same_as = NULL, passing = 0"
_UNJUDGED = "signs = NULL, verdict = NULL, evidence = NULL, doubtful = 0"
_NEEDS_ROOM = "file IS NULL AND NOT embedded"
_INSERT = f"INSERT INTO urls ({NEW_ROW}) VALUES {placeholders(NEW_ROW)}"
_SET_DISCOVERY = f"UPDATE urls SET ({FOUND}) = {placeholders(FOUND)}, doubtful = ? WHERE url = ?"
_MARK_SAVED = f"""UPDATE urls SET state = 'done', outcome = iif(outcome = 'duplicate', outcome, 'saved'),
    status = ifnull(?, status), ({PAGE}) = {placeholders(PAGE)}, doubtful = ? WHERE url = ?"""


class Taken(NamedTuple):
    row: int
    needs_room: bool  # under the page limit
    record: UrlRecord  # as it was in the queue


class RecordQueries(Queries):
    def _in_batches(self, condition: str) -> Iterator[list[UrlRecord]]:
        for rows in self._batches(f"SELECT id, {RECORD} FROM urls WHERE {condition}"):
            yield records_of(row[1:] for row in rows)


class UrlTable(RecordQueries):
    def record(self, url: str) -> UrlRecord | None:
        row = self._row(f"SELECT {RECORD} FROM urls WHERE url = ?", url)
        return record_of(*row) if row else None

    def records(self, urls: Collection[str]) -> dict[str, UrlRecord]:
        query = f"SELECT {RECORD} FROM urls WHERE url IN (SELECT value FROM json_each(?))"
        return {row[0]: record_of(*row) for row in self._execute(query, (msgspec.json.encode(urls).decode(),))}

    def row_of(self, url: str) -> int:
        """The number by which the other tables know it."""
        return int(self._value("SELECT id FROM urls WHERE url = ?", url))

    def size(self) -> int:
        """About how many URLs are known, without counting."""
        return int(self._value("SELECT max(id) FROM urls") or 0)

    def insert(self, records: Iterable[UrlRecord]) -> None:
        """One that is done and has no ending needs `set_state` as well."""
        self._execute_many(_INSERT, map(url_rows.new_row, records))

    def set_discovery(self, record: UrlRecord) -> None:
        self._execute(_SET_DISCOVERY, (*url_rows.found_values(record.found), is_doubtful(record), record.url))

    def set_referrer(self, record: UrlRecord) -> None:
        """Where that is all that has changed. It spares the indexes."""
        self._execute("UPDATE urls SET referrer = ? WHERE url = ?", (record.found.referrer, record.url))

    def set_state(self, record: UrlRecord) -> None:
        """A file, and the reply behind it, stay until the final pass, however the URL has ended."""
        if record.ending:
            self.end(record.ending)
        elif record.state is State.DONE:
            status = record.reply and record.reply.status
            self._execute(_MARK_SAVED, (status, *url_rows.page_values(record), record.url))
        else:
            query = f"UPDATE urls SET state = ?, family = ?, shape = ?, {_PENDING} WHERE url = ?"
            self._execute(query, (record.state, record.session_group, record.shape, record.url))

    def end(self, ending: Ending) -> None:
        query = f"UPDATE urls SET state = 'done', ({ENDING}) = (?, ?, ?, ?, ?, ?) WHERE url = ?"
        self._execute(query, (*url_rows.ending_values(ending), ending.url))

    def forget(self, row: int) -> None:
        """With its reply, as if it had never been found."""
        for table in ("pages", "replies", "urls"):
            self._execute(f"DELETE FROM {table} WHERE id = ?", (row,))

    def has_same_words(self, url: str, words: bytes) -> bool:
        return bool(
            self._value("SELECT 1 FROM urls WHERE host = ? AND words = ? AND url != ?", host_of(url), words, url)
        )

    # The queue of each host

    def take_next(self, host: str, last_source: Source, limit: int) -> list[Taken]:
        """Mark the first queued URLs as under way. They are of one depth, so their links all come after them."""
        query = f"SELECT id, {_NEEDS_ROOM}, {RECORD} FROM urls WHERE state = 'queued' AND host = ? AND source <= ?"
        rows = self._execute(f"{query} ORDER BY {QUEUE_ORDER} LIMIT ?", (host, int(last_source), limit)).fetchall()
        first = [Taken(row[0], bool(row[1]), record_of(*row[2:])) for row in rows]
        taken = [each for each in first if each.record.found.distance == first[0].record.found.distance]
        self._execute_many("UPDATE urls SET state = 'active' WHERE id = ?", [(each.row,) for each in taken])
        return taken

    def queued_hosts(self) -> list[str]:
        return self._column("SELECT DISTINCT host FROM urls WHERE state = 'queued'")

    def first_unfinished(self, host: str) -> tuple[int, ...] | None:
        """The lowest position of a URL that is queued or under way."""
        query = f"SELECT {QUEUE_ORDER} FROM urls WHERE state = '{{}}' AND host = ? ORDER BY {QUEUE_ORDER} LIMIT 1"
        return min(filter(None, [self._row(query.format(state), host) for state in ("queued", "active")]), default=None)

    def park_host(self, host: str) -> None:
        """Set aside all its queued URLs that would need room."""
        self._execute(
            f"UPDATE urls SET state = 'parked' WHERE state = 'queued' AND host = ? AND {_NEEDS_ROOM}", (host,)
        )

    def requeue_parked(self) -> None:
        self._execute(f"UPDATE urls SET state = 'queued', {_PENDING} WHERE state = 'parked'")

    def requeue_unfinished(self) -> None:
        """Those that were under way or parked when a run stopped, and those whose failure was temporary."""
        self._execute(f"UPDATE urls SET state = 'queued', {_PENDING} WHERE state IN ('active', 'parked') OR passing")

    def requeue_with_reasons(self, reasons: Collection[Reason]) -> None:
        query = f"UPDATE urls SET state = 'queued', {_PENDING} WHERE reason IN (SELECT value FROM json_each(?))"
        self._execute(query, (msgspec.json.encode(reasons).decode(),))

    def make_all_dormant(self) -> None:
        """For a new run. URLs without a stored reply are forgotten, and the others lose the way to them."""
        self._execute("DELETE FROM urls WHERE kind IS NULL")
        self._execute(
            f"""UPDATE urls SET state = 'dormant', {_PENDING}, source = {Source.EARLIER_RUN}, referrer = '', via = '',
                indirect = 0, nofollow = 0, vouched = 0, examined = 0, in_prose = 0, action = NULL, look = 0,
                shape = NULL, echo = 0, exact = NULL, words = NULL, {_UNJUDGED}"""
        )

    def not_dormant(self) -> Iterator[list[UrlRecord]]:
        return self._in_batches("state != 'dormant'")

    def forget_doubts(self) -> None:
        """For a crawl that goes on with all pages."""
        self._execute(f"UPDATE urls SET shape = NULL, {_UNJUDGED} WHERE shape NOTNULL OR signs NOTNULL")

    # For the final pass

    def has_failed_start(self) -> bool:
        return bool(self._value(f"SELECT 1 FROM urls WHERE {IS_FAILED_START} OR {IS_START} AND outcome = 'pending'"))

    def redirects(self) -> Iterator[list[UrlRecord]]:
        return self._in_batches("outcome = 'moved'")

    def real_pages(self) -> Iterator[list[UrlRecord]]:
        """Those of this run that have Markdown, and are no junk."""
        return self._in_batches(f"{HAS_PAGE} AND NOT {IS_JUNK} AND EXISTS (SELECT 1 FROM pages WHERE id = urls.id)")

    def junk(self) -> Iterator[list[UrlRecord]]:
        """The pages that were judged so, and still count as saved."""
        return self._in_batches(f"{IS_JUNK} AND {HAS_PAGE}")
