"""The events that drive a crawl, and the words for how a URL ended."""

from enum import StrEnum

from msgspec import Struct


class Outcome(StrEnum):
    """How a URL ended."""

    SAVED = "saved"
    DUPLICATE = "duplicate"
    MOVED = "moved"
    SKIPPED = "skipped"
    FAILED = "failed"
    PENDING = "pending"


class Reason(StrEnum):
    """Why a URL has its outcome. Later releases may add reasons."""

    # Skipped by a rule, without a request
    OUT_OF_SCOPE = "out-of-scope"
    EXTENSION = "extension"
    REPEATED_SEGMENTS = "repeated-segments"
    TOO_LONG = "too-long"
    SKIP_WORD = "skip-word"
    EXCLUDED = "excluded"
    NOT_INCLUDED = "not-included"
    TOO_DEEP = "too-deep"
    LOG_OUT = "log-out"
    CHANGES_SITE = "changes-site"
    URL_FILTER = "url-filter"
    # Skipped on what the site said
    ROBOTS = "robots"
    ROBOTS_UNREACHABLE = "robots-unreachable"
    PRIVATE_ADDRESS = "private-address"
    TRAP = "trap"
    SESSION_ID = "session-id"
    NOT_A_PAGE = "not-a-page"
    NOT_SAVED = "not-saved"
    PROCESSED = "processed"
    SITEMAP = "sitemap"
    # Skipped as junk
    NOINDEX = "noindex"
    FORM = "form"
    SOFT_404 = "soft-404"
    VIEW = "view"
    JUNK_PATTERN = "junk-pattern"
    # Failed
    NOT_FOUND = "not-found"
    GONE = "gone"
    FORBIDDEN = "forbidden"
    RATE_LIMITED = "rate-limited"
    SERVER_ERROR = "server-error"
    HTTP_ERROR = "http-error"
    DNS = "dns"
    TLS = "tls"
    PROXY = "proxy"
    UNREACHABLE = "unreachable"
    RESET = "reset"
    TIMEOUT = "timeout"
    BAD_REPLY = "bad-reply"
    TOO_LARGE = "too-large"
    TOO_MANY_REDIRECTS = "too-many-redirects"
    TOO_MANY_LINKS = "too-many-links"
    CONVERSION_FAILED = "conversion-failed"
    CONVERSION_TIMEOUT = "conversion-timeout"
    DAMAGED_DOCUMENT = "damaged-document"
    ENCRYPTED_DOCUMENT = "encrypted-document"
    PROCESSOR_FAILED = "processor-failed"
    NEEDS_EXTRA = "needs-extra"
    NEEDS_BROWSER = "needs-browser"
    RENDER_FAILED = "render-failed"
    DEAD_LETTER = "dead-letter"
    OUTAGE = "outage"
    # Moved, duplicate and pending
    PERMANENT_REDIRECT = "permanent-redirect"
    TEMPORARY_REDIRECT = "temporary-redirect"
    SAME_CONTENT = "same-content"
    PAGE_LIMIT = "page-limit"
    UNFINISHED = "unfinished"


class Event(Struct, frozen=True, omit_defaults=True, tag=True, tag_field="event"):
    """Something that happened to one URL. As JSON, `event` holds the name of its type."""

    url: str


class QueueUrl(Event, frozen=True):
    """A new URL passed the rules and the seen test. `depth` is absent while no link from a start URL leads to it."""

    depth: int | None = None
    referrer: str | None = None


class CrawlPage(Event, frozen=True):
    """The URL is requested. The validators of an earlier reply make the request conditional."""

    etag: str | None = None
    last_modified: str | None = None


class Fetched(Event, frozen=True):
    """A whole body arrived. `size` counts its bytes after decompression."""

    status: int
    mime_type: str
    size: int


class Unchanged(Event, frozen=True):
    """The stored body still holds: the server said so, or sent the same bytes."""


class ExtractLinks(Event, frozen=True):
    """The distinct, normalised links of a page, on their way to the rules."""

    links: list[str]


class SavePage(Event, frozen=True):
    """A page is saved. Listeners hear it once the file is written, and again if the final pass improves the file."""

    title: str
    file: str


class Moved(Event, frozen=True):
    """A redirect or a meta refresh leads to `to`, which passes the rules like any link."""

    to: str
    status: int
    permanent: bool


class Skipped(Event, frozen=True):
    """The URL gives no page, by a rule or because of what it is."""

    reason: Reason
    detail: str = ""


class Failed(Event, frozen=True):
    """The URL could not be fetched or converted. A `passing` failure is temporary, and worth another try."""

    reason: Reason
    detail: str = ""
    status: int | None = None
    passing: bool = False

    @property
    def message(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class Notice(Event, frozen=True):
    """A warning about the crawl, such as an unreachable sitemap. It changes no outcome."""

    message: str


EVENT_TYPES = (QueueUrl, CrawlPage, Fetched, Unchanged, ExtractLinks, SavePage, Moved, Skipped, Failed, Notice)
