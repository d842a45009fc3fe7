"""The pages that a search, an export and an assistant are given: none that has yet to be judged for an outage."""

from collections.abc import Iterator

from sitefold.store.queries import Queries

_SERVED = "urls JOIN pages USING (id) JOIN replies USING (id) WHERE file NOTNULL AND outcome != 'duplicate'"
# Not `id IN (...)`, with which SQLite would walk that whole list to find one page.
_IS_UNCHANGED = """EXISTS (SELECT 1 FROM earlier_urls WHERE id = latest.id)
    AND NOT EXISTS (SELECT 1 FROM earlier_replies WHERE id = latest.id)"""


class ServedPages(Queries):
    def hide_unfinished_run(self, *, is_replacing: bool) -> None:
        """For a reader of a state that has earlier tables. These views take the place of the tables in every query."""
        for table in ("urls", "replies", "pages") if is_replacing else ("replies", "pages"):
            # formats.py may have made such a view of an earlier format.
            upgraded = self._value("SELECT name FROM sqlite_temp_master WHERE name = ?", f"upgraded_{table}")
            latest = upgraded or f"main.{table}"
            unchanged = "" if is_replacing else f"UNION ALL SELECT * FROM {latest} AS latest WHERE {_IS_UNCHANGED}"
            self._execute(f"DROP VIEW IF EXISTS temp.{table}")
            self._execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM earlier_{table} {unchanged}")

    def version(self) -> str | None:
        """It stays the same as long as the pages do. None while a run is unfinished."""
        version: str | None = self._value("SELECT nullif(value, 'null') FROM meta WHERE name = 'finished'")
        return version

    def versions(self) -> Iterator[tuple[str, int, str]]:
        """The URL and row of each page, and a key that changes with its Markdown or its reply."""
        return self._execute(f"SELECT url, id, hex(pages.digest) || fetched FROM {_SERVED}")

    def page_at(self, url: str) -> str | None:
        """The URL of the page that `url` is, repeats or redirects to."""
        query = f"""WITH RECURSIVE hops (hop) AS (VALUES (?) UNION SELECT same_as FROM hops JOIN urls ON url = hop)
                    SELECT hop FROM hops WHERE EXISTS (SELECT 1 FROM {_SERVED} AND url = hop)"""
        found: str | None = self._value(query, url)
        return found
