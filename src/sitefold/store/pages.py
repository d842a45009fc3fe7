"""The Markdown of each page, and which pages are duplicates."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from sitefold.model.blobs import DamagedError, checksum, pack, unpack
from sitefold.model.pages import Converted, ConvertOptions, content_digest
from sitefold.model.records import PageClaims
from sitefold.store.queries import HAS_PAGE, Queries

_PAGES = "urls JOIN pages USING (id)"
_WITH_FILE = f"{_PAGES} WHERE file NOTNULL"
_STORED = "title, heading, metadata, markdown, pages.digest, fields"
_AS_DUPLICATE = "UPDATE urls SET outcome = 'duplicate', reason = 'same-content', same_as = ? WHERE url = ?"


class StoredPage(NamedTuple):
    url: str
    title: str  # plain text
    heading: str  # the title as Markdown
    metadata: dict[str, str]
    packed_markdown: bytes
    digest: bytes
    fields: dict[str, str]

    def unpacked(self) -> bytes:
        """Raises DamagedError."""
        with suppress(DamagedError):
            if content_digest(self.heading, markdown := unpack(self.packed_markdown)) == self.digest:
                return markdown
        raise DamagedError(self.url)

    @property
    def markdown(self) -> str:
        return self.unpacked().decode().strip("\n")


_cache_key = lru_cache(64)(ConvertOptions.cache_key)


def page_checksum(heading: str, packed_markdown: bytes, content: bytes) -> int:
    return checksum(packed_markdown, content + heading.encode())


def _stored(
    url: str, title: str, heading: str, metadata: str, markdown: bytes, content: bytes, fields: str | None
) -> StoredPage:
    decode = msgspec.json.decode
    return StoredPage(url, title, heading, decode(metadata), markdown, content, decode(fields) if fields else {})


class PageTable(Queries):
    def put(self, row: int, page: Converted, options: ConvertOptions) -> bytes:
        """Return the digest of its content."""
        content, packed = content_digest(page.heading, page.markdown), pack(page.markdown)
        self._put(
            "pages",
            *(row, _cache_key(options, page.fit), page.fit, page.fingerprint, content),
            *(page.select_matched, page.remove_matched, page.title, page.heading),
            *(msgspec.json.encode(page.metadata).decode(), packed),
            msgspec.json.encode(page.fields).decode() if page.fields else None,
            page_checksum(page.heading, packed, content),
        )
        return content

    def page(self, url: str) -> StoredPage:
        return _stored(url, *self._row(f"SELECT {_STORED} FROM {_PAGES} WHERE url = ?", url))

    def present_and_earlier(self, url: str) -> Iterator[StoredPage]:
        """Its page, if it has one, and the one that an unfinished run is about to replace."""
        has_earlier = self._value("SELECT 1 FROM sqlite_master WHERE name = 'earlier_urls'")
        for prefix in ("", "earlier_") if has_earlier else ("",):
            tables = f"{prefix}urls JOIN {prefix}pages AS pages USING (id)"
            if row := self._row(f"SELECT {_STORED} FROM {tables} WHERE url = ?", url):
                yield _stored(url, *row)

    def has_file(self, url: str) -> bool:
        return bool(self._value(f"SELECT 1 FROM {_WITH_FILE} AND url = ?", url))

    def count_with_files(self) -> int:
        return int(self._value(f"SELECT count(*) FROM {_WITH_FILE}"))

    def urls_with_files(self, after: str, limit: int) -> list[str]:
        return self._column(f"SELECT url FROM {_WITH_FILE} AND url > ? ORDER BY url LIMIT ?", after, limit)

    def exported(self) -> Iterator[tuple[str, int]]:
        """The URL and row of each page that an export holds, sorted."""
        return self._execute(f"SELECT url, id FROM {_WITH_FILE} AND outcome != 'duplicate' ORDER BY url")

    def count_for_limit(self) -> int:
        """Those that have a file, or are about to."""
        return int(self._value("SELECT count(*) FROM urls WHERE kind = 'page' AND (file NOTNULL OR outcome = 'saved')"))

    def count_duplicates(self) -> int:
        return int(self._value("SELECT count(*) FROM urls WHERE outcome = 'duplicate'"))

    def park_deepest(self, count: int) -> None:
        """Of the pages that this run has added."""
        self._execute(
            """UPDATE urls SET state = 'parked', outcome = 'pending' WHERE id IN (
                   SELECT id FROM urls WHERE kind = 'page' AND outcome = 'saved' AND baseline IS NULL
                   ORDER BY source DESC, depth DESC, rank DESC LIMIT ?)""",
            (count,),
        )

    def cache_keys(self) -> Iterator[tuple[int, str, bytes | None, int | None]]:
        """The row, host, cache key and fit of each page that should have Markdown."""
        query = f"""SELECT id, host, stamp, fit FROM urls LEFT JOIN pages USING (id) WHERE kind = 'page'
                   AND ({HAS_PAGE} OR (file NOTNULL AND ifnull(reason, '') NOT LIKE 'conv%'))"""
        return (page for batch in self._batches(query) for page in batch)

    def clear_cache_keys(self) -> None:
        self._execute("UPDATE pages SET stamp = NULL")

    # Pages that are read only for their links

    def read_urls(self) -> Iterator[list[str]]:
        """In batches."""
        batches = self._batches(f"SELECT id, url FROM urls WHERE kind = 'page' AND {HAS_PAGE}")
        return ([url for _, url in batch] for batch in batches)

    def mark_not_saved(self, urls: Iterable[str]) -> None:
        query = "UPDATE urls SET outcome = 'skipped', reason = 'not-saved', same_as = NULL WHERE url = ?"
        self._execute_many(query, zip(urls))

    def unmark_not_saved(self) -> None:
        self._execute("UPDATE urls SET outcome = 'saved', reason = NULL WHERE reason = 'not-saved' AND kind = 'page'")

    # Duplicates

    def rows_with_same_content(self, url: str) -> list[int]:
        return self._column(
            f"SELECT id FROM pages WHERE fingerprint = (SELECT fingerprint FROM {_PAGES} WHERE url = ?)", url
        )

    def saved_duplicate(self, row: int, fingerprint: bytes) -> str | None:
        """The URL of another page with this content that has a file."""
        query = f"SELECT url FROM {_WITH_FILE} AND fingerprint = ? AND id != ? AND outcome = 'saved' LIMIT 1"
        url: str | None = self._value(query, fingerprint, row)
        return url

    def mark_duplicate(self, url: str, original: str) -> None:
        self._execute(_AS_DUPLICATE, (original, url))

    def mark_saved_as_duplicates(self, urls: Iterable[str], original: str) -> None:
        self._execute_many(f"{_AS_DUPLICATE} AND outcome = 'saved'", [(original, url) for url in urls])

    def unmark_duplicates(self) -> None:
        self._execute("UPDATE urls SET outcome = 'saved', reason = NULL, same_as = NULL WHERE outcome = 'duplicate'")

    def duplicate_groups(self) -> Iterator[dict[str, PageClaims]]:
        """The URLs that share a content."""
        rows = self._execute(
            f"""SELECT fingerprint, url, json_extract(metadata, '$.canonical'), json_extract(metadata, '$.language'),
                    ifnull(json_extract(signs, '$.noindex'), 0) FROM {_PAGES}
                WHERE fingerprint IN (SELECT fingerprint FROM pages GROUP BY fingerprint HAVING count(*) > 1)
                    AND (outcome = 'saved' OR (outcome = 'failed' AND file NOTNULL)) ORDER BY fingerprint"""
        )
        return ({row[1]: PageClaims(*row[2:]) for row in group} for _, group in groupby(rows, itemgetter(0)))
