"""The URLs that wait until the crawl is idle, and the facts that they are decided by."""

from collections.abc import Iterator

from sitefold.model.records import UrlRecord
from sitefold.policy.junk import PageKind
from sitefold.policy.traps import FetchedPage
from sitefold.store.queries import HAS_PAGE, IS_START, QUEUE_ORDER
from sitefold.store.url_rows import RECORD, records_of
from sitefold.store.urls import RecordQueries

_NOINDEX = "ifnull(json_extract(signs, '$.noindex'), 0)"


class WaitingTable(RecordQueries):
    def has_dormant(self) -> bool:
        return bool(self._value("SELECT 1 FROM urls WHERE state = 'dormant'"))

    def dormant(self) -> Iterator[list[UrlRecord]]:
        return self._in_batches("state = 'dormant'")

    def out_of_scope(self) -> Iterator[list[UrlRecord]]:
        return self._in_batches("reason = 'out-of-scope'")

    # Junk

    def has_doubtful(self) -> bool:
        return bool(self._value(f"SELECT 1 FROM urls WHERE doubtful AND {HAS_PAGE}"))

    def doubtful(self) -> Iterator[list[UrlRecord]]:
        return self._in_batches(f"doubtful AND {HAS_PAGE}")

    def page_kinds(self, host: str) -> dict[PageKind, int]:
        query = f"""SELECT count(*), {_NOINDEX}, {IS_START}, shape NOTNULL
                    FROM urls WHERE host = ? AND words NOTNULL GROUP BY 2, 3, 4"""
        return {PageKind(*map(bool, kind)): count for count, *kind in self._execute(query, (host,))}

    def probes(self, host: str) -> list[UrlRecord]:
        shaped = "SELECT id FROM urls WHERE shape NOTNULL AND NOT vouched AND host = ?1"
        tabs = "SELECT id FROM urls WHERE signs NOTNULL AND host = ?1 AND json_extract(signs, '$.tab') NOTNULL"
        query = f"""SELECT {RECORD} FROM urls WHERE id IN ({shaped} UNION {tabs})
                    AND state NOT IN ('held', 'dormant') AND reason IS NOT 'junk-pattern' ORDER BY {QUEUE_ORDER}"""
        return records_of(self._execute(query, (host,)))

    def productive(self) -> set[str]:
        query = f"SELECT referrer FROM urls WHERE indirect AND {HAS_PAGE} AND ifnull(verdict, 'real') = 'real'"
        return set(self._column(query))

    # Held URLs

    def held_hosts(self) -> list[str]:
        return self._column("SELECT DISTINCT host FROM urls WHERE state = 'held'")

    def held(self, host: str, *, suspects: bool) -> list[UrlRecord]:
        query = f"SELECT {RECORD} FROM urls WHERE state = 'held' AND host = ? AND suspect = ? ORDER BY {QUEUE_ORDER}"
        return records_of(self._execute(query, (host, suspects)))

    def pages(self, host: str) -> list[FetchedPage]:
        return self._pages(host, "words NOTNULL")

    def near_duplicates(self, host: str) -> list[FetchedPage]:
        return self._pages(host, "words IN (SELECT words FROM urls WHERE echo AND host = ?1)")

    def group_members(self, group: str) -> list[UrlRecord]:
        return records_of(self._execute(f"SELECT {RECORD} FROM urls WHERE family = ?", (group,)))

    def _pages(self, host: str, condition: str) -> list[FetchedPage]:
        query = f"""SELECT url, referrer, words, {_NOINDEX}, {QUEUE_ORDER} FROM urls
                    WHERE host = ?1 AND reason IS NOT 'trap' AND {condition}"""
        return [FetchedPage(row[4:], *row[:4]) for row in self._execute(query, (host,))]
