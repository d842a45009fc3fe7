"""What the handlers need of a runtime. A port stores facts and answers questions; it decides nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from sitefold.fetch.reply import Reply
from sitefold.model.pages import ConvertOptions, PageScan, ParsePage
from sitefold.model.records import Discovery, EarlierReply, ReplyFacts, RobotsCopy, SitemapJob, UrlRecord
from sitefold.pipeline.job import ReadResult
from sitefold.policy.ending import PageCount, Waiting
from sitefold.policy.junk import PageKind
from sitefold.policy.traps import FetchedPage

# Each is given the latest form of a record, perhaps more than once, and returns that very one to leave it as it is.
Change = Callable[[UrlRecord], UrlRecord]
Merge = Callable[[str, UrlRecord | None], UrlRecord]


class Frontier(Protocol):
    """The record of every URL. Each write holds only if nothing came between it and its read."""

    max_url_length: float

    async def get(self, url: str) -> UrlRecord | None: ...

    async def add(
        self, urls: Sequence[str], found: Discovery, merge: Merge
    ) -> list[tuple[UrlRecord | None, UrlRecord]]:
        """Merge a discovery into the record of each URL. Return each record as it was and as it is."""

    async def update(self, records: Sequence[UrlRecord], change: Change) -> list[UrlRecord]:
        """Return the records that have changed, as they are stored."""

    async def reserve_room(self, record: UrlRecord) -> bool:
        """Under the page limit, before a request. If there is none, the URL is parked."""

    async def note_text(self, record: UrlRecord, exact: bytes, words: bytes) -> bool:
        """Return whether another page of its host has had these words."""

    async def add_scope_root(self, url: str, *, reached: bool) -> None:
        """`reached` means that it gave a page, or at least links."""

    async def queue_sitemaps(self, job: SitemapJob) -> None:
        """Have them read, once in a crawl."""


class WaitingUrls(Protocol):
    """The frontier while nothing is queued or under way."""

    def kinds(self) -> set[Waiting]: ...

    def newly_in_scope(self) -> Iterable[Sequence[UrlRecord]]:
        """In batches. It may hold others that were skipped as out of scope."""

    def dormant(self) -> Iterable[Sequence[UrlRecord]]:
        """In batches."""

    def doubtful(self) -> Iterable[Sequence[UrlRecord]]:
        """In batches."""

    def page_kinds(self, host: str) -> Mapping[PageKind, int]: ...

    def held_hosts(self) -> list[str]: ...

    def held(self, host: str, *, suspects: bool) -> list[UrlRecord]:
        """The suspects or the others, in the order of the queue."""

    def pages(self, host: str) -> list[FetchedPage]: ...

    def near_duplicates(self, host: str) -> list[FetchedPage]:
        """Also the first page that had each one's words."""

    def probes(self, host: str) -> list[UrlRecord]:
        """Those that are no longer held, and tabs, in the order of the queue. It may leave out the unasked."""

    def productive(self) -> set[str]:
        """The referrers of the real pages that only probes link to."""

    def group_members(self, group: str) -> list[UrlRecord]: ...

    async def count_pages(self) -> PageCount: ...

    async def unpark(self, room: int) -> bool:
        """Queue the parked URLs that there is room for, and return whether that gave any work."""


class Bodies(Protocol):
    """Each reply, from its arrival until it is read."""

    async def put(self, reply: Reply) -> ReplyFacts:
        """This may wait for room."""

    async def get(self, record: UrlRecord) -> Reply: ...


class Pages(Protocol):
    """What was made of the replies."""

    async def convert_options(self, reply: Reply) -> ConvertOptions | None:
        """None if the page is only to be scanned for now."""

    async def save(self, record: UrlRecord, result: ReadResult) -> None:
        """Listeners hear SavePage once the file is in place. Of a result with an ending, at most the scan is kept."""

    def pictures(self, result: ReadResult) -> list[str] | None:
        """Those that its Markdown shows. None if the runtime queues them later, once it has the last Markdown."""

    async def scan(self, record: UrlRecord) -> PageScan: ...

    async def parse_task(self, record: UrlRecord) -> ParsePage:
        """With the body of a page that is done, or what a browser made of it, and no options."""


class Throttle(Protocol):
    """The rate of requests to each host."""

    async def take(self, host: str, crawl_delay: float) -> float:
        """0 if a request may start now, which is then counted; else the seconds until it is worth asking again."""

    async def pause(self, host: str, seconds: float) -> None: ...

    def robots_lock(self, origin: str) -> AbstractAsyncContextManager[None]:
        """Keeps other workers from asking for the same robots.txt meanwhile."""

    def note_sending(self, host: str) -> None:
        """The request leaves, which may be a slow handshake later than `take`."""

    def note_reply(self, host: str, seconds: float, *, overloaded: bool) -> None: ...


class RobotsStore(Protocol):
    async def load_robots(self, origin: str) -> RobotsCopy | None: ...
    async def save_robots(self, origin: str, copy: RobotsCopy) -> None: ...


class ReplyCache(Protocol):
    """The replies of the last run. Only an output folder has them."""

    def earlier(self, url: str) -> EarlierReply | None: ...
    def reply(self, url: str) -> Reply: ...
    def renew_headers(self, url: str, headers: list[tuple[str, str]], *, rescan: bool) -> None: ...
