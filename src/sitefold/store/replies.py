"""The latest good reply of each URL, with its scan."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from sitefold.fetch.reply import Reply
from sitefold.model.blobs import DamagedError, checksum, digest, pack, unpack
from sitefold.model.pages import PAGE_TYPE, ConvertOptions, PageScan, ParsePage, content_digest
from sitefold.model.records import EarlierReply, Source
from sitefold.pipeline.job import ReadResult
from sitefold.store.pages import page_checksum
from sitefold.store.queries import Queries

_SCAN = msgspec.msgpack.Decoder(PageScan)
_HEADERS = msgspec.json.Decoder(list[tuple[str, str]])
_COOKIE_HEADERS = ("set-cookie", "set-cookie2")
_DAMAGE = (DamagedError, msgspec.DecodeError, UnicodeDecodeError, TypeError)  # a damaged value may have any type
_REPLIES = "replies JOIN urls USING (id)"
_EARLIER = f"""SELECT etag, last_modified, body_digest, surveyed_for, mime_type, charset, headers, survey, body,
    replies.checksum, heading, markdown, pages.digest, pages.checksum FROM {_REPLIES} LEFT JOIN pages USING (id)
    WHERE url = ? AND (? OR rendering IS NULL)"""
_HTML = f"{_REPLIES} WHERE mime_type = 'text/html'"


class _Styles(msgspec.Struct):
    styles: str = ""


_STYLES = msgspec.msgpack.Decoder(_Styles)


class ReplyTable(Queries):
    def put(self, row: int, result: ReadResult, fetched: float) -> None:
        reply = result.reply
        assert reply is not None
        headers, body_digest = _without_cookies(reply.headers), digest(reply.body)
        self._put(
            "replies",
            *(row, reply.status, fetched, reply.mime_type, reply.charset),
            *(reply.header("etag"), reply.header("last-modified"), body_digest, result.scan_key),
            *(headers, pack(msgspec.msgpack.encode(result.scan)), result.packed_rendering, result.packed_body),
            checksum(result.packed_body, body_digest),
        )
        if result.page is None:
            self._execute("UPDATE pages SET stamp = NULL WHERE id = ?", (row,))

    def renew_headers(self, url: str, headers: list[tuple[str, str]], *, rescan: bool) -> None:
        """The same body came under new ones. With `rescan`, its stored scan no longer holds."""
        first = dict(reversed(headers))
        self._execute(
            """UPDATE replies SET etag = ?, last_modified = ?, headers = ?, surveyed_for = iif(?, x'', surveyed_for)
               WHERE id = (SELECT id FROM urls WHERE url = ?)""",
            (first.get("etag"), first.get("last-modified"), _without_cookies(headers), rescan, url),
        )

    def earlier(self, url: str, *, or_rendered: bool = False) -> EarlierReply | None:
        """None unless its reply, scan and Markdown can all be read back.

        Unless asked for, None for a rendered page too: its scripts may fetch other text, though its body is the same.
        """
        if not (found := self._row(_EARLIER, url, or_rendered)):
            return None
        etag, last_modified, body_digest, *facts, headers, scan, body, body_checksum = found[:-4]
        try:
            _check_body(body, body_digest, body_checksum)
            _check_page(*found[-4:])
            decoded = _HEADERS.decode(headers), _SCAN.decode(unpack(scan))
        except _DAMAGE:
            return None
        return EarlierReply._make((etag, last_modified, body_digest, *facts, *decoded))

    def reply(self, url: str) -> Reply:
        query = f"SELECT replies.status, headers, mime_type, charset, body, body_digest FROM {_REPLIES} WHERE url = ?"
        status, headers, mime_type, charset, body, body_digest = self._row(query, url)
        with _reading(url):
            return Reply(url, status, _HEADERS.decode(headers), mime_type, charset, _checked(body, body_digest))

    def rendering(self, url: str) -> bytes | None:
        packed = self._value(f"SELECT rendering FROM {_REPLIES} WHERE url = ?", url)
        with _reading(url):
            return unpack(packed) if packed else None

    def scan(self, url: str) -> PageScan:
        with _reading(url):
            return _SCAN.decode(unpack(self._value(f"SELECT survey FROM {_REPLIES} WHERE url = ?", url)))

    def parse_task(self, row: int, options: ConvertOptions | None) -> ParsePage:
        """To convert a stored body. Raises DamagedError."""
        query = "SELECT url, mime_type, charset, coalesce(rendering, body), rendering NOTNULL, body_digest, checksum"
        if not (found := self._row(f"{query}, survey FROM {_REPLIES} WHERE id = ?", row)):  # a page of an earlier run
            raise DamagedError
        url, mime_type, charset, body, rendered, body_digest, body_checksum, scan = found
        with _reading(url):
            if rendered:
                unpack(body)
            else:
                _check_body(body, body_digest, body_checksum)
        mime_type = PAGE_TYPE if rendered else mime_type
        return ParsePage(url, mime_type, charset, body, None, options, bool(rendered), styles=styles_in(scan))

    def is_empty(self) -> bool:
        return not self._value("SELECT 1 FROM replies")

    def fetch_times(self) -> Iterator[tuple[str, float]]:
        """By URL, sorted."""
        return self._execute(f"SELECT url, fetched FROM {_REPLIES} ORDER BY url")

    def latest_urls(self, since: float, limit: int) -> list[str]:
        """The last first."""
        last = "SELECT rowid AS place, id, fetched FROM replies ORDER BY rowid DESC LIMIT ?"
        query = f"SELECT url FROM ({last}) JOIN urls USING (id) WHERE fetched >= ? ORDER BY place DESC"
        return self._column(query, limit, since)

    def count_html(self) -> int:
        return int(self._value(f"SELECT count(*) FROM {_HTML}"))

    def has_html(self, url: str) -> bool:
        return bool(self._value(f"SELECT 1 FROM {_HTML} AND url = ?", url))

    def html_urls(self, after: str, limit: int) -> list[str]:
        return self._column(f"SELECT url FROM {_HTML} AND url > ? ORDER BY url LIMIT ?", after, limit)

    def delete_unused(self) -> None:
        """A duplicate that nothing links to any more is forgotten too, or links with a time in them would pile up."""
        useful = (
            f"(outcome = 'duplicate' OR reason IS 'not-saved') AND (source < {Source.EARLIER_RUN} OR family NOTNULL)"
        )
        unused = f"kind NOTNULL AND file IS NULL AND NOT ({useful})"
        for table in ("pages", "replies"):
            self._execute(f"DELETE FROM {table} WHERE id IN (SELECT id FROM urls WHERE {unused})")
        self._execute(f"UPDATE urls SET kind = NULL WHERE {unused}")


def styles_in(packed_scan: bytes) -> str:
    """Without reading its links. A damaged scan must not cost a page whose body is sound."""
    try:
        return _STYLES.decode(unpack(packed_scan)).styles
    except _DAMAGE:
        return ""


def _without_cookies(headers: list[tuple[str, str]]) -> str:
    return msgspec.json.encode([header for header in headers if header[0] not in _COOKIE_HEADERS]).decode()


def _checked(packed: bytes, expected: bytes) -> bytes:
    if digest(body := unpack(packed)) != expected:
        raise DamagedError
    return body


def _check_body(packed: bytes, body_digest: bytes, stored_checksum: int | None) -> None:
    if stored_checksum != checksum(packed, body_digest):
        _checked(packed, body_digest)


def _check_page(heading: str, packed: bytes | None, content: bytes, stored_checksum: int | None) -> None:
    if packed is None or stored_checksum == page_checksum(heading, packed, content):
        return
    if content_digest(heading, unpack(packed)) != content:
        raise DamagedError


@contextmanager
def _reading(url: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise DamagedError(url) from None
