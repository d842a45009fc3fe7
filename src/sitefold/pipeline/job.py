"""An event on its way to its handler."""

from typing import Generic, TypeVar

from msgspec import Struct

from sitefold.events import Event, Fetched, Moved, QueueUrl, Skipped, Unchanged
from sitefold.fetch.reply import Reply
from sitefold.model.pages import Converted, ConvertOptions, PageScan
from sitefold.model.records import EarlierReply, Ending, Source, State, UrlRecord

Kind_co = TypeVar("Kind_co", bound=Event, covariant=True)


class ReadResult(Struct):
    """What came of reading a reply. With an `ending` there is no page to save, but the scan's links still count."""

    scan: PageScan
    page: Converted | None = None  # None without `options`
    ending: Ending | None = None
    options: ConvertOptions | None = None
    reply: Reply | None = None
    scan_key: bytes = b""
    packed_body: bytes = b""
    packed_rendering: bytes | None = None


class Job(Struct, Generic[Kind_co], frozen=True):
    event: Kind_co
    record: UrlRecord  # of the event's URL
    result: ReadResult | None = None
    silent: bool = False  # listeners are not told: they have heard the event before, or will hear it later
    delay: float = 0  # seconds
    earlier: EarlierReply | None = None  # what the reply to a CrawlPage is compared with


def job_for(record: UrlRecord, *, silent: bool = True, delay: float = 0) -> Job[Event]:
    """The job that takes a stored record a step further. So a runtime needs to carry nothing but the URL."""
    url = record.url
    found = record.found
    event: Event
    if record.state not in (State.FETCHED, State.DONE):
        event = QueueUrl(url, found.depth if found.source is Source.START_URL else None, found.referrer or None)
    elif isinstance(record.ending, Moved) or (isinstance(record.ending, Skipped) and record.state is State.DONE):
        event = record.ending
    elif record.page or not record.reply:
        event = Unchanged(url)  # its links are to be followed again
    else:
        event = Fetched(url, record.reply.status, record.reply.mime_type, size=0)
    return Job(event, record, silent=silent, delay=delay)
