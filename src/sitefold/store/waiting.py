"""The URLs that wait until the crawl is idle, and the facts that they are decided by."""

from collections.abc import Iterator

from sitefold.model.records import State, UrlRecord
from sitefold.policy.junk import NoindexCounts
from sitefold.policy.sessions import GroupFacts, text_in_group
from sitefold.policy.traps import NearDuplicate
from sitefold.store.queries import HAS_PAGE, IS_START, QUEUE_ORDER
from sitefold.store.url_rows import RECORD, records_of
from sitefold.store.urls import RecordQueries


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

    def noindex_counts(self, host: str) -> NoindexCounts:
        says = "ifnull(json_extract(signs, '$.noindex'), 0)"
        query = f"""SELECT total({says} AND {IS_START}), total({says} AND shape IS NULL), total(NOT {says})
                    FROM urls WHERE host = ? AND words NOTNULL"""
        return NoindexCounts(*map(int, self._row(query, host)))

    def probes(self, host: str) -> list[UrlRecord]:
        query = f"""SELECT {RECORD} FROM urls WHERE shape NOTNULL AND NOT vouched AND host = ?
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

    def near_duplicates(self, host: str) -> list[NearDuplicate]:
        query = f"""SELECT url, referrer, {QUEUE_ORDER} FROM urls WHERE host = ?1 AND reason IS NOT 'trap'
                    AND words IN (SELECT words FROM urls WHERE echo AND host = ?1)"""
        return [NearDuplicate(row[2:], *row[:2]) for row in self._execute(query, (host,))]

    def group_facts(self, group: str) -> GroupFacts:
        query = "SELECT exact, words FROM urls WHERE family = ? AND state != 'held' AND reason IS NOT 'session-id'"
        tried = self._execute(query, (group,)).fetchall()
        texts = [text_in_group(group, exact, words) for exact, words in tried if exact]
        return GroupFacts(len(tried), len(texts), len(set(texts)))

    def group_members(self, group: str, state: State) -> list[UrlRecord]:
        return records_of(self._execute(f"SELECT {RECORD} FROM urls WHERE family = ? AND state = ?", (group, state)))
