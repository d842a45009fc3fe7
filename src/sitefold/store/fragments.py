"""Where the ids of each page lie in its Markdown. Only a tree needs that, and it takes a parse to find out."""

from collections.abc import Iterator

from sitefold.store.queries import Queries
from sitefold.version import VERSION

_SOURCE = f"'{VERSION}' || hex(pages.digest) || hex(body_digest)"
_PAGES = "urls CROSS JOIN pages USING (id) CROSS JOIN replies USING (id)"


class FragmentTable(Queries):
    def outdated(self) -> Iterator[list[tuple[int, str, str]]]:
        """In batches: the row and URL of each page with a file, and what its fragments are to be made from."""
        self._execute("DELETE FROM fragments WHERE url NOT IN (SELECT url FROM urls WHERE file NOTNULL)")
        return self._batches(
            f"""SELECT id, url, {_SOURCE} FROM {_PAGES} LEFT JOIN fragments USING (url)
                WHERE file NOTNULL AND made_from IS NOT {_SOURCE}"""
        )

    def put(self, url: str, source: str, fragments: bytes) -> None:
        self._put("fragments", url, source, fragments)

    def get(self, url: str) -> bytes | None:
        fragments: bytes | None = self._value("SELECT fragments FROM fragments WHERE url = ?", url)
        return fragments

    def all(self) -> Iterator[tuple[str, bytes]]:
        """By URL, sorted."""
        return self._execute("SELECT url, fragments FROM fragments ORDER BY url")
