"""What a crawl knows about one URL. Policy makes new records from old ones, and each runtime stores them."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from msgspec import Struct

from sitefold.events import Failed, Moved, Outcome, Reason, Skipped
from sitefold.model.pages import PageScan, Signs

Ending = Moved | Skipped | Failed  # how a URL ended without a page


def outcome_of(ending: Ending | None) -> Outcome:
    """Of a record that is done. Only the final pass makes a page a duplicate or junk."""
    outcomes: dict[type, Outcome] = {Moved: Outcome.MOVED, Skipped: Outcome.SKIPPED, Failed: Outcome.FAILED}
    return outcomes.get(type(ending), Outcome.SAVED)


class Source(IntEnum):
    """Where the chain of links to a URL begins. Lower values are crawled first."""

    START_URL = 0
    SITEMAP = 1
    EARLIER_RUN = 2


class State(StrEnum):
    DORMANT = "dormant"  # known from an earlier run, and not yet found in this one
    HELD = "held"  # perhaps a trap, a session id or junk: decided when nothing else is left
    PARKED = "parked"  # beyond the page limit
    QUEUED = "queued"
    FETCHED = "fetched"  # what it leads to has yet to be followed
    DONE = "done"


class Look(IntEnum):
    """What the way to a URL says of it, behind a log-in."""

    CONTROL = -1
    PLAIN = 0
    PAGE = 1  # by its title, a tab or a sitemap


class FeedEntry(Struct, frozen=True, gc=False, omit_defaults=True, order=True):
    """What the site's feed says of a page, under the names of the index."""

    date: str = ""
    author: str = ""


class Discovery(Struct, frozen=True, gc=False, omit_defaults=True):
    """How a URL was found. The defaults describe a start URL."""

    source: Source = Source.START_URL
    depth: int = 0  # links from the source
    referrer: str = ""
    rank: int = 0  # orders the URLs of one depth; 0 stands for the URL's own `rank_of`
    via: tuple[str, ...] = ()  # the `url_hash` of each redirect on the way
    embedded: bool = False  # as a picture; of a record, by any page
    # Of a record, these hold only if they hold for every link to it.
    suspect: bool = False  # the link is on a near-duplicate or a suspect, or at a checkpoint
    indirect: bool = False  # the link is on a page that was tried for its shape
    nofollow: bool = False
    # These hold if any link says so.
    vouched: bool = False  # a sitemap lists it, or its shape has proved real
    examined: bool = False  # it continues a long run that has proved to be no trap
    in_prose: bool = False  # the link stands in a sentence of the page's content
    action: Reason | None = None  # the link says that it logs out, or that a script sends it
    look: Look = Look.PLAIN  # the highest of any link
    entry: FeedEntry | None = None
    scope_root: str = ""  # the start URL that it descends from, at the end of its redirects

    @property
    def is_start(self) -> bool:
        """A start URL, or where its own redirects lead."""
        return not (self.source or self.depth or self.referrer)

    @property
    def distance(self) -> tuple[int, int]:
        return self.source, self.depth

    @property
    def trail(self) -> tuple[int, int, str]:
        """Of two discoveries, the one with the lower trail gives the depth and the referrer."""
        return self.source, self.depth, self.referrer

    @property
    def marks(self) -> tuple[object, ...]:
        """What it says beside the way to the URL."""
        flags = self.embedded, self.suspect, self.indirect, self.nofollow, self.vouched, self.examined, self.in_prose
        return *flags, self.action, self.look, self.entry

    @property
    def position(self) -> tuple[int, int, int]:
        """Its place in the queue, which owes nothing to the order of replies."""
        return self.source, self.depth, self.rank


class ReplyFacts(Struct, frozen=True, gc=False, omit_defaults=True):
    """A reply whose body the Bodies port holds."""

    status: int
    mime_type: str
    charset: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    content_hash: str = ""
    fetched_at: int | None = None


class Verdict(Struct, frozen=True, gc=False, omit_defaults=True):
    """Why a page is junk. Without a reason, it is real."""

    reason: Reason | None = None
    detail: str = ""


class PageFacts(Struct, frozen=True, gc=False, omit_defaults=True):
    """A page whose scan the Pages port holds."""

    exact: bytes | None = None  # see `text_digests`
    words: bytes | None = None
    is_near_duplicate: bool = False
    wall: str | None = None
    fingerprint: bytes | None = None
    rendering_hash: str = ""
    signs: Signs | None = None
    verdict: Verdict | None = None  # if there was any doubt
    is_folder: bool = False  # a start page without a last slash, which links to pages beneath itself
    is_for_links: bool = False  # --save leaves it without a file


class UrlRecord(Struct, frozen=True, gc=False, omit_defaults=True):
    """A record that is done has an `ending`, or else stands for a page or a picture."""

    url: str
    state: State
    found: Discovery
    session_group: str | None = None
    ending: Ending | None = None
    page: PageFacts | None = None
    reply: ReplyFacts | None = None
    tries: int = 0  # that have failed
    shape: str | None = None  # see `shape_of`
    # For a frontier that several workers share
    revision: int = 0  # counts its writes
    found_at: int = 0
    logged_in: bool = False  # a worker with credentials has handled it


class PageClaims(NamedTuple):
    """What a page says of itself, as the choice among duplicates needs it."""

    canonical: str | None = None
    language: str | None = None
    noindex: bool = False


class SitemapJob(NamedTuple):
    """Read the sitemaps of an origin, or those that belong to one start URL."""

    subject: str  # the origin, or that URL
    scope_root: str
    is_itself: bool = False  # the start URL is the sitemap


class RobotsCopy(NamedTuple):
    body: bytes  # empty if the site has none
    fetched: float


class EarlierReply(NamedTuple):
    """Enough of the last run's reply to tell whether it still holds, and to go on from it if so."""

    etag: str | None
    last_modified: str | None
    body_digest: bytes
    scan_key: bytes
    mime_type: str
    charset: str | None
    headers: list[tuple[str, str]]
    scan: PageScan
