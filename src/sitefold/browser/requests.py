"""What one page may ask for, and the reply that it gets."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from sitefold.browser.sender import Sender
from sitefold.events import Reason
from sitefold.fetch.reply import FetchError, Reply, status_error
from sitefold.fetch.request import Request
from sitefold.policy.actions import may_load
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import hostname_of
from sitefold.urls.trackers import is_tracker

MAX_REQUESTS = 1000
MAX_REPEATS = 3  # of one request; more is polling, or a loop of reloads or redirects

_FILES = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch", "Preflight", "Other")  # a worker's script is "Other"
# Beside the passing failures. A 404 is an answer, and what the address guard refuses never loads.
_SIGNS_OF_OUTAGE = (Reason.FORBIDDEN, Reason.DNS, Reason.TLS, Reason.PROXY)
_READING_METHODS = ("GET", "HEAD", "OPTIONS", "POST")  # searches and GraphQL read by POST
_SET_BY_THE_CLIENT = ("host", "user-agent", "accept-encoding", "content-length", "connection", "cookie", "sec-ch-")
_GRAPHQL_QUERY = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*+(?:query\b|fragment\b|\{)')
_GRAPHQL_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*+mutation\b')
# These would be refused anyway. This way Chromium does not ask, and the page still gets its error events.
_NO_MEDIA = ("content-security-policy", "img-src data: blob:; font-src data: blob:; media-src 'none'")
_FONT_SERVICES = ("fonts.googleapis.com", "fonts.bunny.net", "use.typekit.net", "p.typekit.net")
_CACHE_BUSTER = re.compile(r"(?<=[?=])(?:1\d{12}|0\.\d{9,})(?=&|$)")  # Date.now() or Math.random()


class PausedRequest(NamedTuple):
    """A request as Chromium would have sent it. `kind` is its resource type, or "Frame" for an inner document."""

    url: str
    kind: str
    method: str
    headers: dict[str, str]  # names in Title-Case
    body: bytes


class RequestRouter:
    def __init__(
        self,
        document: Reply,
        sender: Sender,
        max_size: int,
        cookies: dict[str, str],
        is_logged_in: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`cookies` are those that the page's scripts may read."""
        self.cookies = cookies
        self.is_read_only = False  # while we scroll and click: nothing that we cause may leave the page or post to it
        self.replies = 0  # requests that were sent and have ended
        self.moved_to: str | None = None
        self.failure: FetchError | None = None  # of a request that the page may have needed; a passing one if any
        self._url = document.url.partition("#")[0]
        self._unserved: Reply | None = _as_document(document)
        self._sender = sender
        self._is_logged_in = is_logged_in
        self._max_size = max_size
        self._counts = Counter[tuple[str, str, int]]()
        self._crawl_cookies = {f"{name}={value}" for name, value in cookies.items()}
        self._failed_requests: dict[tuple[str, str, int], str] = {}

    @property
    def is_logged_in(self) -> bool:
        return self._is_logged_in(self._url)

    @property
    def failed_request(self) -> str:
        """A request for data or a script that may work another time. The order of the replies does not choose it."""
        return min(self._failed_requests.values(), default="")

    async def answer(self, paused: PausedRequest) -> Reply | None:
        """None refuses the request."""
        reply: Reply | None
        if paused.kind == "Document" and self._unserved:
            reply, self._unserved = self._unserved, None
        elif (url := normalize(paused.url)) and self._admits(paused, url):
            reply = await self._fetch(paused, url)
            self.replies += 1
        else:
            return None
        if reply:
            self._crawl_cookies.update(cookie.partition(";")[0].strip() for cookie in reply.every_header("set-cookie"))
        return reply

    def _admits(self, paused: PausedRequest, url: str) -> bool:
        if self.is_read_only and (paused.kind == "Document" or not _only_reads(paused)):
            return False
        if paused.kind == "Document":
            if paused.method != "GET":  # a form that submits itself
                return False
            if url != self._url:  # the crawl follows it, if its rules allow
                self.moved_to = self.moved_to or url
                return False
        elif not _may_bring_text(paused) or paused.method not in _READING_METHODS or is_tracker(url):
            return False
        if paused.kind != "Document" and self._is_logged_in(url) and _may_change_site(paused, url):
            return False
        key = _identity(paused, url)
        if self._counts[key] >= MAX_REPEATS or self._counts.total() >= MAX_REQUESTS:
            return False
        self._counts[key] += 1
        return True

    async def _fetch(self, paused: PausedRequest, url: str) -> Reply | None:
        headers = self._headers_for(paused)
        request = Request(
            *(url, self._max_size, headers, _is_no_media),
            any_status=True,
            method=paused.method,
            body=paused.body,
            for_browser=True,
        )
        try:
            reply = await (self._sender.send_cached if paused.kind in _FILES else self._sender.send)(request)
        except FetchError as error:
            self._record_failure(paused, url, error)
            self._counts[_identity(paused, url)] = MAX_REPEATS  # or a long poll would time out again and again
            return None
        if reply.status >= 400:
            self._record_failure(paused, url, status_error(reply.status))
        else:
            self._failed_requests.pop(_identity(paused, url), None)  # the page has tried again
        return reply

    def _headers_for(self, paused: PausedRequest) -> dict[str, str]:
        """Of the cookies, only those that scripts made: the crawl adds its own, where its rule for them allows."""
        given = paused.headers
        headers = {name: value for name, value in given.items() if not name.lower().startswith(_SET_BY_THE_CLIENT)}
        cookies = [pair for pair in given.get("Cookie", "").split("; ") if pair and pair not in self._crawl_cookies]
        return headers | {"Cookie": "; ".join(cookies)} if cookies else headers

    def _record_failure(self, paused: PausedRequest, url: str, error: FetchError) -> None:
        address = url.partition("?")[0]  # a script may have put a token in the query
        if paused.kind != "Stylesheet" and (error.passing or error.reason in _SIGNS_OF_OUTAGE):
            outcome = f"answered {error.status}" if error.status else f"failed: {error.detail}"
            self._failed_requests[_identity(paused, url)] = f"{address} {outcome}"
        if self.failure is None or (error.passing and not self.failure.passing):
            self.failure = FetchError(error.reason, f"{address}: {error.detail}", passing=error.passing)


def _may_bring_text(paused: PausedRequest) -> bool:
    """Icons, event streams and prefetches come as data too, and only their headers tell them apart."""
    if paused.kind == "Stylesheet" and hostname_of(paused.url) in _FONT_SERVICES:
        return False
    is_other = paused.headers.get("Accept", "").startswith(("image/", "text/event-stream"))
    return paused.kind in _FILES + _DATA and not is_other and "prefetch" not in paused.headers.get("Sec-Purpose", "")


def _only_reads(paused: PausedRequest) -> bool:
    """Of all that is posted, only a GraphQL query says that it changes nothing."""
    return paused.method != "POST" or (bool(_GRAPHQL_QUERY.search(paused.body)) and b"mutation" not in paused.body)


def _may_change_site(paused: PausedRequest, url: str) -> bool:
    is_post = paused.method == "POST"
    if is_post and _GRAPHQL_MUTATION.search(paused.body):
        return True
    return not may_load(url, posts=is_post and not _only_reads(paused))


def _identity(paused: PausedRequest, url: str) -> tuple[str, str, int]:
    return paused.method, _CACHE_BUSTER.sub("", url), hash(paused.body)


def _is_no_media(mime_type: str) -> bool:
    """Servers take a TypeScript file for a video."""
    return not mime_type.startswith(("image/", "audio/", "video/", "font/")) or mime_type == "video/mp2t"


def _as_document(reply: Reply) -> Reply:
    """Make Chromium read it as the crawl does: as a page, and as UTF-8 if it is that and says nothing else."""
    is_xhtml = "xhtml" in "".join(reply.every_header("content-type")[-1:])
    charset = reply.charset or ("utf-8" if _is_silent_utf8(reply.body) else "")
    content_type = ("application/xhtml+xml" if is_xhtml else "text/html") + (f"; charset={charset}" if charset else "")
    others = [header for header in reply.headers if header[0] not in ("content-type", "content-disposition")]
    return replace(reply, status=200, headers=[("content-type", content_type), _NO_MEDIA, *others])


def _is_silent_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return b"charset" not in body[:1024].lower()
