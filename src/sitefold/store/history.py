"""The finished runs, and which version of each page the folder had at the end of each. They outlast `--fresh`."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sitefold.model.blobs import digest
from sitefold.model.errors import CrawlError
from sitefold.store.pages import PageTable, StoredPage
from sitefold.store.queries import Queries
from sitefold.store.version_texts import ABOUT, VersionText, VersionTexts

Cause = Literal["site", "conversion"]
ChangeKind = Literal["added", "changed", "removed"]

_HAS_FILE = "kind = 'page' AND urls.file NOTNULL AND urls.digest NOTNULL"
_PAGES = "urls CROSS JOIN pages USING (id) CROSS JOIN replies USING (id)"  # in this order, which batches need
# What a page's Markdown was made from. NULL if the stored body is newer, and could not be converted.
_BODY = "iif(stamp IS NULL, NULL, iif(rendering IS NULL, body_digest, with_digest(body_digest, rendering)))"
_IS_LAST = "history.url = urls.url AND run = (SELECT max(run) FROM history WHERE url = urls.url)"
_SEEN = "ifnull(seen, history.digest)"
_VERSION = "history.url, run, until, history.digest, history.file, history.fetched, cause, removal, text"


def _was_there(run: str) -> str:
    return f"run <= {run} AND (until IS NULL OR until > {run})"


class RunRow(NamedTuple):
    run: int
    ended: float | None  # None if an earlier release did not record it
    added: int
    changed: int
    removed: int


class VersionRow(NamedTuple):
    url: str
    run: int  # the first that had it
    until: int | None  # the first that did not
    digest: bytes
    file: str
    fetched: float
    cause: Cause
    removal: Cause | None  # why the page had no version in run `until`
    text: int | None


class Candidate(NamedTuple):
    """A page with a file, beside the last of its versions."""

    row: int
    host: str
    digest: bytes
    file: str
    fetched: float
    body: bytes | None
    cache_key: bytes | None
    fields: str | None  # as JSON
    last_digest: bytes  # these four as the last run saw them
    last_body: bytes | None
    last_cache_key: bytes | None
    last_fields: str | None
    version: VersionRow


class Departure(NamedTuple):
    """A page that has a present version, and no file."""

    version: VersionRow
    reason: str | None
    has_same_body: bool


class History(Queries):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self.texts = VersionTexts(connection)
        connection.create_function("with_digest", 2, lambda first, data: first + digest(data), deterministic=True)

    # Reading

    def runs(self) -> range:
        """Those that changes can be told from, up to the last that finished. Run 0 is the empty folder."""
        first, last = self._row("SELECT first, last FROM history_range") or (0, 0)
        return range(first, last + 1)

    def run_rows(self) -> list[RunRow]:
        return list(map(RunRow._make, self._execute("SELECT run, ended, added, changed, removed FROM runs")))

    def ended(self, run: int) -> float | None:
        ended: float | None = self._value("SELECT ended FROM runs WHERE run = ?", run)
        return ended

    def last_run_by(self, moment: float) -> int:
        return int(self._value("SELECT max(run) FROM runs WHERE ended <= ?", moment) or 0)

    def versions(self, url: str, since: int = 0) -> list[VersionRow]:
        """Those that run `since` or a later one had, the oldest first."""
        query = f"SELECT {_VERSION} FROM history WHERE url = ? AND (until IS NULL OR until > ?) ORDER BY run"
        return list(map(VersionRow._make, self._execute(query, (url, since))))

    def version_at(self, url: str, run: int) -> VersionRow | None:
        row = self._row(f"SELECT {_VERSION} FROM history WHERE url = ?1 AND {_was_there('?2')}", url, run)
        return VersionRow._make(row) if row else None

    def versions_at(self, run: int) -> Iterator[VersionRow]:
        """By URL, sorted."""
        rows = self._execute(f"SELECT {_VERSION} FROM history WHERE {_was_there('?1')} ORDER BY url", (run,))
        return map(VersionRow._make, rows)

    def urls_touched(self, since: int, until: int) -> Iterator[str]:
        """Those with a version that began or ended after `since`, up to `until`. Sorted."""
        query = "SELECT DISTINCT url FROM history WHERE run BETWEEN ?1 AND ?2 OR until BETWEEN ?1 AND ?2 ORDER BY url"
        return (url for (url,) in self._execute(query, (since + 1, until)))

    def count_removed_with_text(self, run: int) -> int:
        if not self._value("SELECT removed FROM runs WHERE run = ?", run):
            return 0
        return int(self._value("SELECT count(text) FROM history WHERE until = ? AND removal NOTNULL", run))

    def text_of(self, version: VersionRow) -> VersionText | None:
        """The state of an earlier release has no texts, but the page may still be as it was."""
        return self.texts.get(version.text, version.digest) or self.texts.of_page(
            self.row_of(version.url), version.digest
        )

    def has_text(self, version: VersionRow) -> bool:
        return version.text is not None or self.text_of(version) is not None

    def row_of(self, url: str) -> int:
        """0 if it has no page now."""
        return int(self._value("SELECT id FROM urls JOIN pages USING (id) WHERE url = ?", url) or 0)

    # Finishing a run

    def with_other_content(self) -> Iterator[Candidate]:
        """Before the files are written: the pages whose Markdown or fields are not what the last run saw."""
        differs = f"pages.digest != {_SEEN} OR fields IS NOT seen_fields"
        return self._candidates("pages.digest", f"kind = 'page' AND until IS NULL AND ({differs})")

    def with_any_difference(self) -> Iterator[Candidate]:
        """Once the files are written: the pages of which anything is not as the last run saw it."""
        differs = f"""until NOTNULL OR text IS NULL OR urls.digest != {_SEEN} OR urls.file != history.file
                      OR stamp IS NOT cache_key OR {_BODY} IS NOT history.body"""
        return self._candidates("urls.digest", f"{_HAS_FILE} AND ({differs})")

    def departures(self) -> list[Departure]:
        query = f"""SELECT {_VERSION}, reason, (SELECT {_BODY} FROM pages JOIN replies USING (id) WHERE id = urls.id)
                        = history.body
                    FROM history LEFT JOIN urls USING (url) WHERE until IS NULL AND NOT ifnull({_HAS_FILE}, 0)"""
        return [Departure(VersionRow._make(row[:-2]), row[-2], bool(row[-1])) for row in self._execute(query)]

    def note_seen(self, page: Candidate, text: int | None) -> None:
        """The present version still stands for the page, so the index calls it unchanged."""
        self._execute(
            """UPDATE history SET file = ?, seen = nullif(?, digest), body = ifnull(?, body), cache_key = ?, text = ?,
               seen_fields = ? WHERE url = ? AND run = ?""",
            (page.file, page.digest, page.body, page.cache_key, text, page.fields, page.version.url, page.version.run),
        )
        if page.digest != page.last_digest:
            self._execute("UPDATE urls SET baseline = digest WHERE id = ? AND baseline NOTNULL", (page.row,))

    def note_same_body(self, page: Candidate) -> None:
        """Its new body gives what the last one would."""
        query = "UPDATE history SET body = ? WHERE url = ? AND run = ?"
        self._execute(query, (page.body, page.version.url, page.version.run))

    def end_version(self, version: VersionRow, run: int, removal: Cause | None = None) -> None:
        query = """UPDATE history SET until = ?, removal = ?, seen = NULL, body = NULL, cache_key = NULL,
                   seen_fields = NULL WHERE url = ? AND run = ?"""
        self._execute(query, (run, removal, version.url, version.run))

    def add_version(self, page: Candidate, run: int, cause: Cause, text: int | None) -> None:
        self._execute(
            """INSERT INTO history (url, run, digest, file, fetched, cause, text, body, cache_key, seen_fields)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (
                page.version.url,
                run,
                page.digest,
                page.file,
                page.fetched,
                cause,
                text,
                page.body,
                page.cache_key,
                page.fields,
            ),
        )
        # If only a field has changed, the index has to say so all the same.
        self._execute("UPDATE urls SET baseline = x'' WHERE id = ? AND baseline = digest", (page.row,))

    def add_first_versions(self, run: int) -> int:
        """Of the pages that never had one. Their texts are copied as they are packed. Return how many."""
        offset = self._value("SELECT ifnull(max(id), 0) FROM version_texts")
        is_new = f"{_HAS_FILE} AND NOT EXISTS (SELECT 1 FROM history WHERE url = urls.url)"
        self._execute(
            f"""INSERT INTO version_texts (id, about, markdown) SELECT ? + id, {ABOUT}, markdown
                FROM urls JOIN pages USING (id) WHERE {is_new} AND pages.digest = urls.digest""",
            (offset,),
        )
        return self._execute(
            f"""INSERT INTO history (url, run, digest, file, fetched, text, body, cache_key, seen_fields)
                SELECT url, ?, urls.digest, file, fetched, iif(pages.digest = urls.digest, ? + id, NULL), {_BODY},
                    stamp, fields
                FROM {_PAGES} WHERE {is_new} ORDER BY url""",
            (run, offset),
        ).rowcount

    def store_present_texts(self, *, with_earlier: bool) -> None:
        """For a state whose versions have none. An unfinished run has copied the pages that it overwrote."""
        for prefix in ("earlier_", "") if with_earlier else ("",):
            offset = self._value("SELECT ifnull(max(id), 0) FROM version_texts")
            pages = f"""{prefix}urls AS urls JOIN {prefix}pages AS pages USING (id)
                        JOIN {prefix}replies AS replies USING (id)"""
            found = f"(SELECT id, url, pages.digest, stamp, {_BODY} AS body FROM {pages}) AS found"
            self._execute(
                f"""UPDATE history SET text = ? + id, body = found.body, cache_key = stamp FROM {found}
                    WHERE (history.url, history.digest) = (found.url, found.digest)
                        AND until IS NULL AND text IS NULL""",
                (offset,),
            )
            self._execute(
                f"""INSERT INTO version_texts (id, about, markdown) SELECT ?1 + id, {ABOUT}, markdown
                    FROM {prefix}pages WHERE id IN (SELECT text - ?1 FROM history WHERE text > ?1)""",
                (offset,),
            )

    def additions(self, run: int) -> list[tuple[str, str, float]]:
        """The URL, referrer and time of each page that this run has added, nearest to the start first."""
        query = """SELECT url, referrer, fetched FROM history AS new JOIN urls USING (url) WHERE run = ?1
                   AND NOT EXISTS (SELECT 1 FROM history WHERE url = new.url AND until = ?1) ORDER BY source, depth"""
        return self._execute(query, (run,)).fetchall()

    def set_cause(self, url: str, run: int, cause: Cause) -> None:
        self._execute("UPDATE history SET cause = ? WHERE url = ? AND run = ?", (cause, url, run))

    def choice_of(self, run: int) -> bytes | None:
        choice: bytes | None = self._value("SELECT choice FROM runs WHERE run = ?", run)
        return choice

    def add_run(self, row: RunRow, choice: bytes) -> None:
        self._execute(
            "INSERT INTO runs (run, ended, added, changed, removed, choice) VALUES (?,?,?,?,?,?)", (*row, choice)
        )
        self._set_range(self.runs().start, row.run)

    # Forgetting

    def removed_pages(self) -> list[tuple[str, str | None]]:
        """Each URL that has old texts and no present version, with the reason that the crawl has for it."""
        query = """SELECT url, (SELECT reason FROM urls WHERE url = history.url) FROM history
                   GROUP BY url HAVING count(until) = count(*) AND count(text)"""
        return self._execute(query).fetchall()

    def forget_texts_of(self, urls: Iterable[str]) -> None:
        """Their rows stay, since a reader of the changes must learn that they were removed."""
        texts = []
        for url in urls:
            texts += self._column("SELECT text FROM history WHERE url = ? AND text NOTNULL", url)
            self._execute("UPDATE history SET text = NULL WHERE url = ?", (url,))
        self.texts.delete(texts)

    def forget_before(self, run: int) -> None:
        """The versions that were gone by this run. What the last run changed can still be listed."""
        self.texts.delete(self._column("SELECT text FROM history WHERE until <= ? AND text NOTNULL", run))
        self._execute("UPDATE history SET text = NULL WHERE until <= ? AND text NOTNULL", (run,))
        runs = self.runs()
        first = max(min(run, runs[-1] - 1), runs.start)
        self._execute("DELETE FROM history WHERE until <= ?", (first,))
        self._execute("DELETE FROM runs WHERE run < ?", (first,))
        self._set_range(first, runs[-1])

    def _candidates(self, content: str, condition: str) -> Iterator[Candidate]:
        query = f"""SELECT id, host, {content}, urls.file, replies.fetched, {_BODY}, stamp, fields,
                        {_SEEN}, history.body, cache_key, seen_fields, {_VERSION}
                    FROM {_PAGES} CROSS JOIN history ON {_IS_LAST} WHERE {condition}"""
        for batch in self._batches(query):
            yield from (Candidate._make((*row[:12], VersionRow._make(row[12:]))) for row in batch)

    def _set_range(self, first: int, last: int) -> None:
        self._execute("DELETE FROM history_range")
        self._execute("INSERT INTO history_range VALUES (?, ?)", (first, last))


class PagesAt(PageTable):
    """For a reader, in the place of `Store.pages`: the pages as a run left them, as far as their texts are kept."""

    def __init__(self, connection: sqlite3.Connection, history: History, run: int) -> None:
        super().__init__(connection)
        self._history = history
        self._run = run

    def exported(self) -> Iterator[tuple[str, int]]:
        versions = filter(self._history.has_text, self._history.versions_at(self._run))
        return ((version.url, self._history.row_of(version.url)) for version in versions)

    def page(self, url: str) -> StoredPage:
        version = self._history.version_at(url, self._run)
        if not (text := version and self._history.text_of(version)):
            raise CrawlError(f"the version of {url} in run {self._run} is damaged")
        return text.as_page(url)
