"""The dates that sitemaps give their pages, and which pages a quick refresh has left unasked for them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitefold.model.records import UrlRecord
from sitefold.store.queries import HAS_PAGE
from sitefold.store.urls import RecordQueries

_UNASKED = "SELECT url FROM sitemap_dates WHERE quick = 'unasked'"


class PageDates(NamedTuple):
    listed: str | None  # by today's sitemaps
    confirmed: str | None  # by those of the last run that asked for the page
    checked: float  # when that run began
    is_due: bool  # this run asks for it, whatever its dates


class DateTable(RecordQueries):
    def begin_run(self) -> None:
        self._execute("UPDATE sitemap_dates SET listed = NULL, quick = NULL WHERE listed NOTNULL OR quick NOTNULL")

    def add(self, urls_and_dates: Iterable[tuple[str, str]]) -> None:
        self._execute_many(
            """INSERT INTO sitemap_dates (url, listed) VALUES (?, ?)
               ON CONFLICT DO UPDATE SET listed = max(ifnull(listed, ''), excluded.listed)""",
            urls_and_dates,
        )

    def exist(self) -> bool:
        return bool(self._value("SELECT 1 FROM sitemap_dates WHERE listed NOTNULL"))

    def of(self, url: str) -> PageDates:
        query = "SELECT listed, confirmed, checked, quick IN ('sample', 'doubted') FROM sitemap_dates WHERE url = ?"
        listed, confirmed, checked, is_due = self._row(query, url) or (None, None, 0, False)
        return PageDates(listed, confirmed, checked, bool(is_due))

    def mark_unasked(self, url: str) -> None:
        query = (
            "INSERT INTO sitemap_dates (url, quick) VALUES (?, 'unasked') ON CONFLICT DO UPDATE SET quick = 'unasked'"
        )
        self._execute(query, (url,))

    def count_unasked(self) -> int:
        return int(self._value(f"SELECT count(*) FROM ({_UNASKED})"))

    def sample(self) -> list[str]:
        return self._column("SELECT url FROM sitemap_dates WHERE quick = 'sample' ORDER BY url")

    def choose_sample(self, size: int) -> None:
        """Those checked longest ago. `rank` is a hash, so of those checked together it picks some from everywhere."""
        self._execute(
            """UPDATE sitemap_dates SET quick = 'sample' WHERE url IN (
               SELECT url FROM sitemap_dates JOIN urls USING (url)
               WHERE quick = 'unasked' AND listed NOTNULL ORDER BY checked, rank LIMIT ?)""",
            (size,),
        )

    def doubt_unasked(self) -> Iterator[list[UrlRecord]]:
        """In batches."""
        is_unasked = "EXISTS (SELECT 1 FROM sitemap_dates WHERE url = urls.url AND quick = 'unasked')"
        yield from self._in_batches(is_unasked)
        self._execute("UPDATE sitemap_dates SET quick = 'doubted' WHERE quick = 'unasked'")

    def finish_run(self, started: float) -> None:
        """A URL that gave no page, or that has no date any more, is asked for next time."""
        has_page = f"SELECT 1 FROM urls WHERE url = sitemap_dates.url AND ({HAS_PAGE} OR reason = 'not-saved')"
        self._execute(f"DELETE FROM sitemap_dates WHERE listed IS NULL OR NOT EXISTS ({has_page})")
        self._execute(
            "UPDATE sitemap_dates SET confirmed = listed, checked = ? WHERE quick IS NOT 'unasked'", (started,)
        )
