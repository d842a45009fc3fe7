"""What a request gives back, and what its headers and first bytes mean."""

import re
from functools import lru_cache

from msgspec import Struct

from sitefold.events import Failed, Reason
from sitefold.policy.redirects import REDIRECT_STATUSES
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import path_of

MAX_PAUSE = 300.0  # seconds that a Retry-After can pause a host
SNIFF_SIZE = 512
UNKNOWN_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")

_LIST_ITEM = re.compile(r'(?:[^,"]|"[^"]*"?)++')
_MIME_TYPE = re.compile(r"[\w!#$%&'+.^`|~-]+/[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([\w.:-]+)""", re.ASCII)
_HTML_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|html|head|body|title|h1|p|div)"
)
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG\r\n": "image/png",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"\xff\xd8\xff": "image/jpeg",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b\x08": "application/gzip",
    b"OggS\0": "audio/ogg",
    b"\x7fELF": "application/octet-stream",
}
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_STATUS_REASONS = {
    401: Reason.FORBIDDEN,
    403: Reason.FORBIDDEN,
    404: Reason.NOT_FOUND,
    407: Reason.PROXY,
    408: Reason.TIMEOUT,
    410: Reason.GONE,
    429: Reason.RATE_LIMITED,
}


class Reply(Struct):
    """`body` is decompressed, and empty if it was not wanted. `mime_type` is what the body really is."""

    url: str
    status: int
    headers: list[tuple[str, str]]  # names in lower case
    mime_type: str = ""
    charset: str | None = None
    body: bytes = b""

    def header(self, name: str) -> str | None:
        return dict(reversed(self.headers)).get(name)

    def every_header(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key == name]


class FetchError(Exception):
    """No usable reply."""

    def __init__(self, reason: Reason, detail: str, *, passing: bool = False, status: int | None = None) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
        self.passing = passing
        self.status = status

    def as_event(self, url: str) -> Failed:
        return Failed(url, self.reason, self.detail, self.status, self.passing)


def as_octets(text: str) -> str:
    """Headers are held as Latin-1, a character an octet; a user's text goes out as UTF-8."""
    return text.encode().decode("latin-1")


def escape_octets(header: str) -> str:
    """Those of a URL that are beyond ASCII go back to the server as they came, whatever their encoding."""
    return "".join(char if char.isascii() else f"%{ord(char):02X}" for char in header)


def redirect_target(reply: Reply) -> str | None:
    """None if it is no redirect, and empty if it leads to what is not a web address."""
    if reply.status not in REDIRECT_STATUSES or (location := reply.header("location")) is None:
        return None
    return normalize(escape_octets(location), reply.url) or ""


def status_error(status: int) -> FetchError:
    passing = status in (408, 429) or 500 <= status < 600
    reason = _STATUS_REASONS.get(status, Reason.SERVER_ERROR if passing else Reason.HTTP_ERROR)
    return FetchError(reason, f"HTTP {status}", passing=passing, status=status)


def seconds_to_wait(reply: Reply, now: float) -> float:
    """Retry-After holds seconds or a date (RFC 9110 §10.2.3). A date is on the server's clock, which Date shows."""
    retry_after = reply.header("retry-after") or "0"
    if re.fullmatch(r"\s*\d+(\.\d*)?\s*", retry_after, re.ASCII):
        return min(float(retry_after), MAX_PAUSE)
    if (until := _timestamp(retry_after)) is None:
        return 0
    sent = _timestamp(reply.header("date") or "")
    return min(max(until - (now if sent is None else sent), 0), MAX_PAUSE)


def _timestamp(http_date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        return mktime_tz(date) if (date := parsedate_tz(http_date)) else None
    except (ValueError, OverflowError):
        return None


@lru_cache(64)
def declared_type(content_type: str) -> tuple[str, str | None]:
    """The MIME type and the charset. XHTML is read as HTML.

    Of several types, the last valid one holds (WHATWG Fetch, "extract a MIME type").
    """
    mime_type, charset = "", None
    for item in _LIST_ITEM.findall(content_type):
        name = item.partition(";")[0].strip().lower()
        if not mime_type or _MIME_TYPE.fullmatch(name):
            found = _CHARSET.search(item)
            charset = found[1] if found else charset if name == mime_type else None
            mime_type = name
    return "text/html" if mime_type == "application/xhtml+xml" else mime_type, charset


def actual_type(declared: str, head: bytes, url: str, charset: str | None = None) -> str:
    """The declared type, unless it says nothing, or says HTML of bytes that are plainly something else."""
    if declared in ("text/plain", *UNKNOWN_TYPES) and path_of(url).lower().endswith((".md", ".markdown")):
        return "text/markdown"
    if declared != "text/html" and declared not in UNKNOWN_TYPES:
        return declared
    if _HTML_START.match(head):
        return "text/html"
    for signature, mime_type in _SIGNATURES.items():
        if head.startswith(signature):
            return mime_type
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "image/webp"
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff", b"<\0", b"\0<")) or (charset or "").lower().startswith("utf-16")
    if not wide and len(head.translate(None, _CONTROL_BYTES)) < 0.95 * len(head):
        return "application/octet-stream"
    return declared or ("text/html" if head.lstrip().startswith(b"<") else "text/plain")
