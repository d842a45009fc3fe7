"""What the state tells its readers: the lines of the index, counts, and lists of URLs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from sitefold.events import Outcome, Reason
from sitefold.model.records import Source
from sitefold.store.queries import IS_FAILED_START, IS_START, Queries

Entry = dict[str, Any]  # a line of the index

_USERS_RULES = (Reason.EXCLUDED, Reason.NOT_INCLUDED, Reason.SKIP_WORD, Reason.TOO_DEEP, Reason.URL_FILTER)
_IN_SCOPE = "(reason IS NOT 'out-of-scope' OR file NOTNULL OR baseline NOTNULL)"
_REASON = "iif(outcome = 'pending', iif(state = 'parked', 'page-limit', 'unfinished'), reason)"
_CHANGE = """CASE WHEN file IS NULL THEN iif(baseline NOTNULL, 'removed', NULL)
                  WHEN baseline IS NULL THEN 'added'
                  WHEN baseline != urls.digest THEN 'changed'
                  WHEN outcome != 'pending' THEN 'unchanged' END"""
_METADATA = "iif(entry NOTNULL, json_patch(entry, metadata), metadata)"  # what a page says beats what the feed does
_SAVED_PAGES = "urls JOIN pages USING (id) WHERE file NOTNULL"
_ENTRY = {
    "url": "url",
    "outcome": "outcome",
    "file": "file",
    "title": "iif(file NOTNULL OR outcome = 'duplicate', title, NULL)",
    "status": "status",
    "reason": _REASON,
    "detail": "detail",
    "same_as": "same_as",
    "depth": f"iif(source = {Source.START_URL}, depth, NULL)",
    "referrer": "nullif(referrer, '')",
    "change": _CHANGE,
}
# The values are those of a UrlChoice. A range lets the index of URLs find a path.
_IS_CHOSEN = f"""url >= ?1 AND url < ?1 || char(1114111) AND {_IN_SCOPE} AND ?2 IN ('', outcome)
                 AND (?3 = '' OR ?3 = {_REASON}) AND (?4 = '' OR instr(lower(url), lower(?4)))"""


class UrlChoice(NamedTuple):
    """An empty text chooses all."""

    path: str = ""  # how the URLs begin
    outcome: str = ""
    reason: str = ""
    text: str = ""  # anywhere in them


class Totals(msgspec.Struct):
    """The fields are named as in `crawler status --json`."""

    outcomes: dict[str, int]
    reasons: dict[str, dict[str, int]]  # by outcome, the commonest first
    changes: dict[str, int]
    files: int = 0
    passing_failures: int = 0  # those that are temporary


class Reports(Queries):
    def index(self) -> Iterator[Entry]:
        return self._entries(_IN_SCOPE)

    def part_of_index(self, outcome: str | None, after: str, limit: int) -> list[Entry]:
        """With no `outcome`, the pages that have a file."""
        condition = f"{_IN_SCOPE} AND +outcome = ?2" if outcome else "file NOTNULL AND kind = 'page' AND ?2 IS NULL"
        return list(islice(self._entries(f"url > ?1 AND {condition}", after, outcome), limit))

    def chosen(self, choice: UrlChoice, offset: int, limit: int) -> list[Entry]:
        rows = f"SELECT id FROM urls WHERE {_IS_CHOSEN} ORDER BY url LIMIT ?5 OFFSET ?6"
        return list(self._entries(f"id IN ({rows})", *choice, limit, offset))

    def count_chosen(self, choice: UrlChoice) -> Iterator[tuple[str, str | None, int]]:
        """By outcome and reason."""
        query = f"SELECT outcome, {_REASON}, count(*) FROM urls NOT INDEXED WHERE {_IS_CHOSEN} GROUP BY 1, 2"
        return self._execute(query, choice)

    def largest_folders(self, choice: UrlChoice, limit: int) -> list[tuple[str, int]]:
        """Those right within its path that hold several of the URLs. With no path, they are the sites."""
        start = len(choice.path or "https://")
        slash = f"instr(substr(url, {start + 1}), '/')"
        query = f"""SELECT substr(url, 1, {start} + {slash}) AS folder, count(*) FROM urls NOT INDEXED
                    WHERE {_IS_CHOSEN} AND {slash} GROUP BY 1
                    HAVING count(*) > {int(bool(choice.path))} AND NOT instr(folder, '?') ORDER BY 2 DESC, 1 LIMIT ?5"""
        return self._execute(query, (*choice, limit)).fetchall()

    def first_and_last_url(self) -> tuple[str, str]:
        query = f"SELECT url FROM urls WHERE {_IN_SCOPE} ORDER BY url"
        return self._value(f"{query} LIMIT 1") or "", self._value(f"{query} DESC LIMIT 1") or ""

    def kinds_of(self, urls: list[str]) -> dict[str, str | None]:
        """`page` or `picture` for those with a file, and None for those that redirect to another URL or repeat it."""
        query = """SELECT url, iif(file NOTNULL AND outcome != 'duplicate', kind, NULL) FROM urls
                   WHERE url IN (SELECT value FROM json_each(?)) AND (file NOTNULL OR same_as NOTNULL)"""
        return dict(self._execute(query, (msgspec.json.encode(urls).decode(),)))

    def entry(self, url: str) -> Entry | None:
        """Also for a URL that is out of scope, and so has no line in the index."""
        return next(self._entries("url = ?", url), None)

    def failures(self) -> list[Entry]:
        return list(self._entries("outcome = 'failed'"))

    def broken_links(self) -> list[Entry]:
        """Not a page that nothing links to any more, nor one that is only held back."""
        return list(self._entries(f"outcome = 'failed' AND source < {Source.EARLIER_RUN} AND reason != 'outage'"))

    def failed_starts(self) -> list[Entry]:
        return list(self._entries(IS_FAILED_START))

    def held_back(self) -> list[Entry]:
        return list(self._entries("reason = 'outage' AND passing"))

    def changed_pages(self) -> list[Entry]:
        return list(self._entries(f"{_CHANGE} IN ('added', 'changed', 'removed')"))

    def count_outcomes(self) -> Counter[str]:
        return Counter(dict(self._execute(f"SELECT outcome, count(*) FROM urls WHERE {_IN_SCOPE} GROUP BY outcome")))

    def totals(self) -> Totals:
        query = f"SELECT outcome, {_REASON}, {_CHANGE}, count(*), count(file), sum(passing) FROM urls"
        groups = self._execute(f"{query} WHERE {_IN_SCOPE} GROUP BY 1, 2, 3")
        totals = Totals(outcomes=dict.fromkeys(map(str, Outcome), 0), reasons={}, changes={})
        reasons: dict[str, Counter[str]] = {}
        for outcome, reason, change, urls, files, temporary_failures in groups:
            totals.outcomes[outcome] += urls
            totals.files += files
            totals.passing_failures += temporary_failures
            if reason:
                reasons.setdefault(outcome, Counter())[reason] += urls
            if change:
                totals.changes[change] = totals.changes.get(change, 0) + urls
        totals.reasons = {outcome: dict(counts.most_common()) for outcome, counts in reasons.items()}
        return totals

    def count_saved_pictures(self) -> int:
        return int(self._value("SELECT count(*) FROM urls WHERE kind = 'picture' AND outcome = 'saved'"))

    def prevailing_wall(self) -> str | None:
        """`log-in`, `challenge` or `refusal`, if that is what most requests came to."""
        asked = "page.status NOTNULL AND page.kind IS NOT 'picture'"
        query = f"""SELECT coalesce(page.wall, target.wall, iif(page.reason = 'forbidden', 'refusal', NULL)), count(*)
                    FROM urls AS page LEFT JOIN urls AS target ON target.url = page.same_as WHERE {asked}
                    AND (page.wall NOTNULL OR page.same_as NOTNULL OR page.reason = 'forbidden') GROUP BY 1"""
        walls = Counter({wall: count for wall, count in self._execute(query) if wall})
        is_most = walls and 2 * walls.total() > self._value(f"SELECT count(*) FROM urls AS page WHERE {asked}")
        return walls.most_common(1)[0][0] if is_most else None

    def any_detail(self, reason: Reason) -> str | None:
        detail: str | None = self._value("SELECT detail FROM urls WHERE reason = ?", reason)
        return detail

    def count_with(self, reason: Reason) -> int:
        return int(self._value("SELECT count(*) FROM urls WHERE reason = ?", reason))

    def urls_with(self, reason: Reason, limit: int = -1) -> list[str]:
        return self._column("SELECT url FROM urls WHERE reason = ? ORDER BY url LIMIT ?", reason, limit)

    def any_url_kept_out(self) -> str | None:
        """By a rule of the user's. On a start URL's own host, only a narrow scope keeps a URL out."""
        url: str | None = self._value(
            f"""SELECT url FROM urls WHERE reason IN {tuple(map(str, _USERS_RULES))}
                OR (reason = 'out-of-scope' AND host IN (SELECT host FROM urls WHERE {IS_START}) AND NOT embedded)"""
        )
        return url

    def last_seen(self, url: str) -> float:
        """When the site last had the stored version: a page that has not changed is not stored again."""
        started = "(SELECT CAST(value AS REAL) FROM meta WHERE name = 'started')"
        query = (
            f"SELECT max(fetched, iif(outcome = 'saved', ifnull({started}, 0), 0)) FROM urls JOIN replies USING (id)"
        )
        return float(self._value(f"{query} WHERE url = ?", url))

    def is_unmatched(self, selector: str) -> bool:
        """Are there pages, and did `select` or `remove` match on none? The first match ends the search."""
        matches = self._execute(f"SELECT {selector}_matched FROM {_SAVED_PAGES}")
        return matches.fetchone() == (0,) and (1,) not in matches

    def unmatched_fields(self, names: Iterable[str]) -> list[str]:
        """Those that no page has a value for, if there are pages."""
        if not self._value(f"SELECT 1 FROM {_SAVED_PAGES}"):
            return []
        has_value = "EXISTS (SELECT 1 FROM json_each(fields) WHERE key = ? AND value != '')"
        return [name for name in names if not self._value(f"SELECT 1 FROM {_SAVED_PAGES} AND {has_value}", name)]

    def trail_to(self, url: str) -> list[str]:
        """The referrers that lead to `url`, nearest to the start first."""
        trail = {url: None}
        while (url := self._value("SELECT referrer FROM urls WHERE url = ?", url)) and url not in trail:
            trail[url] = None
        return list(trail)[:0:-1]

    def redirects_to(self, url: str) -> list[str]:
        return self._column("SELECT url FROM urls WHERE outcome = 'moved' AND same_as = ? ORDER BY url", url)

    def start_urls_and_targets(self) -> list[str]:
        return self._column(f"SELECT url FROM urls WHERE {IS_START}")

    def requested_urls(self) -> list[str]:
        """Nearest to the start first."""
        return self._column(
            """SELECT url FROM urls WHERE outcome IN ('saved', 'duplicate', 'moved', 'failed')
               OR reason IN ('not-a-page', 'processed', 'needs-browser', 'sitemap', 'noindex', 'form', 'soft-404',
                   'view', 'not-saved') ORDER BY source, depth, url"""
        )

    def external_links(self) -> list[str]:
        """What only a sitemap names is no link."""
        query = f"SELECT url FROM urls WHERE reason = 'out-of-scope' AND (source, depth) != ({Source.SITEMAP}, 0)"
        return self._column(f"{query} ORDER BY url")

    def errors(self) -> dict[str, str]:
        """A start URL that was skipped counts too: it is why there are no pages."""
        query = f"""SELECT url, reason || ifnull(': ' || detail, '') FROM urls
                    WHERE outcome = 'failed' OR ({IS_FAILED_START} AND reason != 'processed')"""
        return dict(self._execute(f"{query} ORDER BY url"))

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        of_page = f"iif(file NOTNULL, {_METADATA}, NULL), iif(file NOTNULL, fields, NULL)"
        query = f"""SELECT {", ".join(_ENTRY.values())}, {of_page}
                    FROM urls LEFT JOIN pages USING (id) WHERE {condition} ORDER BY url"""
        for *row, metadata, fields in self._execute(query, values):
            entry = {name: value for name, value in zip(_ENTRY, row, strict=True) if value is not None}
            if metadata:
                entry |= msgspec.json.decode(metadata)
            yield entry | {"fields": msgspec.json.decode(fields)} if fields else entry
