"""What the last run had, until this one has been judged.

A refresh copies only the replies that it overwrites. A run that replaces the crawl moves every table aside. The tables
`earlier_*` exist only while such a run is unfinished.
"""

from collections.abc import Collection
from typing import NamedTuple

import msgspec

from sitefold.events import Reason
from sitefold.model.blobs import DamagedError, digest, unpack
from sitefold.model.pages import PAGE_TYPE, PageScan, ParsePage
from sitefold.model.records import Source
from sitefold.pipeline.job import ReadResult
from sitefold.policy.error_pages import PageSummary, summarize
from sitefold.policy.outage import HostFacts
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.store.queries import HAS_PAGE, IS_START, Queries
from sitefold.store.replies import styles_in
from sitefold.store.runs import RunValue, Value

_TABLES = ("meta", "urls", "replies", "pages", "templates", "robots", "anchors", "litter")
_BUT_THE_TIMES = "WHERE name NOT IN ('ended', 'succeeded')"
_PAIRS = "urls JOIN earlier_urls AS earlier USING (url)"
_HAS_OTHER_BODY = """EXISTS (SELECT 1 FROM earlier_replies AS old, replies AS new WHERE old.id = earlier.id
    AND new.id = urls.id AND (old.body_digest != new.body_digest OR old.rendering IS NOT new.rendering))"""
# These keep their file however long they last, so they are news only once.
_IS_OLD_NEWS = """earlier.reason IS urls.reason
    AND urls.reason IN ('forbidden', 'http-error', 'temporary-redirect', 'not-a-page')"""
_WAS_REFUSED = "(urls.outcome IN ('failed', 'moved') OR urls.reason = 'not-a-page')"
_HAS_FAILED = "urls.outcome = 'failed' AND urls.reason != 'gone'"
_IS_NEW = "url NOT IN (SELECT url FROM earlier_urls WHERE kind NOTNULL)"
_HELD_BACK = "SELECT url FROM earlier_urls WHERE reason = 'outage'"
_IS_LINKED = f"urls.source < {Source.EARLIER_RUN}"


class Difference(NamedTuple):
    url: str
    is_linked: bool
    earlier_kind: str | None
    earlier_reason: str | None


class EarlierTables(Queries):
    def exist(self) -> bool:
        return self._has_table("earlier_urls")

    def hold_whole_crawl(self) -> bool:
        return self._has_table("earlier_meta")

    def begin_refresh(self) -> None:
        self._execute(
            "CREATE TABLE earlier_urls AS SELECT id, url, host, kind, file, digest, reason FROM urls WHERE kind NOTNULL"
        )
        for table in ("replies", "pages"):
            self._execute(f"CREATE TABLE earlier_{table} AS SELECT * FROM {table} WHERE 0")
        self._keep_aliases()
        self._index()

    def move_crawl_aside(self) -> None:
        """It leaves an empty state. Of an unfinished replacement nothing is kept, since it has written no file."""
        if not self.hold_whole_crawl():
            if self.exist():
                for url in self._column(f"SELECT url FROM {_PAIRS} WHERE {_HAS_OTHER_BODY}"):
                    self.restore_reply(url)
            self.drop()
            if self._value("SELECT 1 FROM urls WHERE file NOTNULL UNION ALL SELECT 1 FROM litter"):
                for table in _TABLES:
                    self._execute(f"CREATE TABLE earlier_{table} AS SELECT * FROM {table}")
                self._keep_aliases()
                self._index()
        for table in _TABLES:
            self._execute(f"DELETE FROM {table} {_BUT_THE_TIMES if table == 'meta' else ''}")

    def restore_crawl(self) -> None:
        for table in _TABLES:
            self._execute(f"DELETE FROM {table}")
            self._execute(f"INSERT INTO {table} SELECT * FROM earlier_{table}")
        self.drop()

    def discard_crawl(self) -> None:
        """Its files become orphans."""
        self._execute("INSERT OR IGNORE INTO litter SELECT file FROM earlier_urls WHERE file NOTNULL")
        self._execute("INSERT OR IGNORE INTO litter SELECT file FROM earlier_litter")
        self.drop()

    def drop(self) -> None:
        for table in (*_TABLES, "aliases"):
            self._execute(f"DROP TABLE IF EXISTS earlier_{table}")

    def run_value(self, value: RunValue[Value]) -> Value:
        """One that is written when a run ends, or that a crawl which was moved aside had."""
        table = "earlier_meta" if self.hold_whole_crawl() else "meta"
        return value.decode(self._value(f"SELECT value FROM {table} WHERE name = ?", value.key))

    # One URL

    def keep_reply(self, row: int, result: ReadResult) -> bool:
        """Call in a refresh before the reply is overwritten. Return whether an earlier one is now being kept."""
        assert result.reply is not None
        copied = self._execute(
            """INSERT OR IGNORE INTO earlier_replies SELECT * FROM replies WHERE id = ?1
               AND (body_digest != ?2 OR rendering IS NOT ?3) AND EXISTS (SELECT 1 FROM earlier_urls WHERE id = ?1)""",
            (row, digest(result.reply.body), result.packed_rendering),
        )
        if copied.rowcount:
            self._execute("INSERT OR IGNORE INTO earlier_pages SELECT * FROM pages WHERE id = ?", (row,))
        return bool(self._value("SELECT 1 FROM earlier_replies WHERE id = ?", row))

    def restore_reply(self, url: str) -> bool:
        """With its validators, which the next run sends, and its file. Return whether the URL had an earlier reply."""
        query = f"SELECT urls.id, earlier.id, earlier.kind, earlier.file, earlier.digest FROM {_PAIRS} WHERE url = ?"
        if not (found := self._row(f"{query} AND earlier.kind NOTNULL", url)):
            return False
        row, earlier_row, *facts = found
        if self._value("SELECT 1 FROM earlier_replies WHERE id = ?", earlier_row):
            for table in ("replies", "pages"):
                self._execute(f"DELETE FROM {table} WHERE id = ?", (row,))
                if values := self._row(f"SELECT * FROM earlier_{table} WHERE id = ?", earlier_row):
                    self._put(table, row, *values[1:])
        self._execute(
            "UPDATE urls SET (kind, file, digest) = (?, ?, ?), baseline = ?3, written = 0 WHERE id = ?", (*facts, row)
        )
        return True

    def has_url(self, url: str) -> bool:
        return bool(self._value("SELECT 1 FROM earlier_urls WHERE url = ? AND kind NOTNULL", url))

    def summary(self, url: str) -> PageSummary | None:
        """Of the page as the last run had it."""
        return self._summary("earlier_", url) or (self._summary("", url) if self.has_url(url) else None)

    def latest_summary(self, url: str) -> PageSummary | None:
        return self._summary("", url, f"AND stamp NOTNULL AND kind = 'page' AND ({HAS_PAGE} OR reason = 'not-saved')")

    def parse_task(self, url: str) -> ParsePage | None:
        """To convert the body that this run has overwritten."""
        columns = "mime_type, charset, coalesce(rendering, body), rendering NOTNULL, survey"
        found = self._row(f"SELECT {columns} FROM earlier_urls JOIN earlier_replies USING (id) WHERE url = ?", url)
        if not found:
            return None
        mime_type, charset, body, rendered, scan = found
        mime_type = PAGE_TYPE if rendered else mime_type
        return ParsePage(url, mime_type, charset, body, None, None, bool(rendered), styles=styles_in(scan))

    def page_at(self, url: str) -> str:
        """Where `url` led in the last run: to itself, unless it was a redirect or a duplicate."""
        for _ in range(MAX_REDIRECTS if self._has_table("earlier_aliases") else 0):  # 0.2.0 made no such table
            if not (target := self._value("SELECT same_as FROM earlier_aliases WHERE url = ?", url)):
                break
            url = target
        return url

    def start_page(self, start_url: str) -> str:
        """A replacement that was refused has written its failure over the start URL's redirect."""
        if self.hold_whole_crawl() and self._value(f"{_HELD_BACK} AND url = ?", start_url):
            return self._value(f"SELECT url FROM earlier_urls WHERE {IS_START} AND kind NOTNULL") or start_url
        return self.page_at(start_url)

    # What was linked

    def behind_failed_aliases(self) -> set[str]:
        """The pages that are linked by an address which led to them in the last run, and fails now."""
        if not self._has_table("earlier_aliases"):
            return set()
        query = f"SELECT url FROM earlier_aliases JOIN urls USING (url) WHERE {_IS_LINKED} AND {_HAS_FAILED}"
        return set(map(self.page_at, self._column(query)))

    def pages_below(self, urls: Collection[str]) -> set[str]:
        """The pages that the last run reached by way of these, and that nothing links to now."""
        query = f"""SELECT url FROM earlier_urls AS earlier LEFT JOIN urls USING (url)
                    WHERE earlier.file NOTNULL AND NOT ifnull({_IS_LINKED}, 0)"""
        unlinked = set(self._column(query)) if urls else set()
        below: set[str] = set()
        seen: set[str] = set()
        referred = self._referred_by() if unlinked else {}
        queue = list(urls)
        while queue and len(below) < len(unlinked):
            url = queue.pop()
            links = {*self._links(url), *referred.get(url, ())} - seen
            seen |= links
            found = (set(map(self.page_at, links)) & unlinked) - below - {url}
            below |= found
            queue += found
        return below

    # All that differs

    def differences(self) -> dict[str, list[Difference]]:
        """By host: the URLs that gave another body or no page, and the new pages that a start URL now leads to."""
        aliases = "UNION SELECT url FROM earlier_aliases" * self._has_table("earlier_aliases")
        query = f"""
            SELECT urls.host, url, {_IS_LINKED}, earlier.kind, earlier.reason FROM {_PAIRS}
            WHERE earlier.kind NOTNULL AND iif(urls.{HAS_PAGE}, {_HAS_OTHER_BODY},
                {_WAS_REFUSED} AND earlier.file NOTNULL AND NOT ({_IS_OLD_NEWS}))
            UNION ALL SELECT host, url, 1, NULL, NULL FROM urls
            WHERE {IS_START} AND {HAS_PAGE} AND {_IS_NEW} AND (via != '' OR url IN ({_HELD_BACK} {aliases}))"""
        by_host: dict[str, list[Difference]] = {}
        for host, *values in self._execute(query):
            by_host.setdefault(host, []).append(Difference(*values))
        return by_host

    def counts(self) -> dict[str, HostFacts]:
        query = f"""
            SELECT urls.host, count(*) FILTER (WHERE earlier.kind = 'page' AND earlier.file NOTNULL AND {_IS_LINKED}
                    AND (urls.{HAS_PAGE} OR {_WAS_REFUSED}) AND NOT ifnull({_IS_OLD_NEWS}, 0)),
                count(*) FILTER (WHERE urls.kind = 'page' AND (urls.{HAS_PAGE} OR urls.outcome = 'pending'))
            FROM urls LEFT JOIN earlier_urls AS earlier USING (url) GROUP BY urls.host"""
        return {host: HostFacts(linked, pages) for host, linked, pages in self._execute(query)}

    def new_urls(self, host: str) -> list[str]:
        """Those with a page or a picture, on this host or on one that is new, such as a sign-on host."""
        query = f"""SELECT url FROM urls WHERE {HAS_PAGE} AND {_IS_NEW}
                    AND (host = ? OR host NOT IN (SELECT host FROM earlier_urls WHERE kind NOTNULL))"""
        return self._column(query, host)

    def unanswered_urls(self) -> list[str]:
        """Those that had a file, and have failed for now or have yet to be asked."""
        is_unanswered = "(urls.passing OR urls.state IN ('queued', 'held'))"
        return self._column(f"SELECT url FROM {_PAIRS} WHERE earlier.file NOTNULL AND {is_unanswered}")

    def refused_urls(self, *, with_old_news: bool) -> dict[str, Reason]:
        """Those that had a file, and now give no page without saying that this is for good."""
        query = f"""SELECT url, urls.reason FROM {_PAIRS} WHERE earlier.file NOTNULL AND {_WAS_REFUSED}
                    AND urls.reason NOT IN ('gone', 'permanent-redirect') AND (? OR NOT ({_IS_OLD_NEWS}))"""
        return {url: Reason(reason) for url, reason in self._execute(query, (with_old_news,))}

    def count_files(self) -> int:
        return int(self._value("SELECT count(*) FROM earlier_urls WHERE file NOTNULL"))

    def count_orphans(self) -> int:
        return int(self._value("SELECT count(*) FROM earlier_litter"))

    def unseen_urls(self) -> list[str]:
        """Those that had a file, and that this run has not come upon."""
        return self._column("SELECT url FROM earlier_urls WHERE file NOTNULL AND url NOT IN (SELECT url FROM urls)")

    def _links(self, url: str) -> list[str]:
        """Of the page as the last run had it."""
        query = "SELECT survey FROM {0}urls JOIN {0}replies USING (id) WHERE url = ?"
        scan = self._value(query.format("earlier_"), url) or self._value(query.format(""), url)
        try:
            return msgspec.msgpack.decode(unpack(scan), type=PageScan).links if scan else []
        except (DamagedError, ValueError):
            return []

    def _referred_by(self) -> dict[str, list[str]]:
        """By referrer. An export of 0.2.0 from the fleet has these, and no links."""
        referred: dict[str, list[str]] = {}
        if self.hold_whole_crawl():
            for referrer, url in self._execute("SELECT referrer, url FROM earlier_urls"):
                referred.setdefault(referrer, []).append(url)
        return referred

    def _keep_aliases(self) -> None:
        self._execute("CREATE TABLE earlier_aliases (url TEXT PRIMARY KEY, same_as TEXT NOT NULL)")
        self._execute("INSERT INTO earlier_aliases SELECT url, same_as FROM urls WHERE same_as NOTNULL")

    def _summary(self, prefix: str, url: str, condition: str = "") -> PageSummary | None:
        tables = f"{prefix}urls JOIN {prefix}pages USING (id) JOIN {prefix}replies USING (id)"
        query = f"SELECT title, markdown, fingerprint, survey FROM {tables} WHERE url = ? {condition}"
        if not (found := self._row(query, url)):
            return None
        title, markdown, fingerprint, packed_scan = found
        logged_in = self._value("SELECT value FROM meta WHERE name = 'logged in'") == "true"
        try:
            scan = msgspec.msgpack.decode(unpack(packed_scan), type=PageScan)
            return summarize(url, title, unpack(markdown).decode(), fingerprint, scan, logged_in=logged_in)
        except (DamagedError, ValueError):
            return None

    def _has_table(self, name: str) -> bool:
        return bool(self._value("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _index(self) -> None:
        for table, column in (("urls", "id"), ("urls", "url"), ("replies", "id"), ("pages", "id")):
            self._execute(f"CREATE UNIQUE INDEX earlier_{table}_{column} ON earlier_{table} ({column})")
