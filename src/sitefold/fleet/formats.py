"""What the fleet stores and sends. A change that an older release would misread needs a new FORMAT."""

import json
from enum import StrEnum
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from sitefold.model.errors import CrawlError
from sitefold.model.pages import PageScan
from sitefold.model.records import Discovery

FORMAT = 2  # it only adds fields and reasons to format 1
MAX_URL_LENGTH = 20_000  # a row holds several, and DynamoDB takes 400 KB

DEPTHS_A_SOURCE = 1_000_000_000
Stored = TypeVar("Stored")


class MalformedError(CrawlError):
    """It is not what we write."""


class NewerFormatError(MalformedError):
    def __init__(self, found: object) -> None:
        super().__init__(f"the fleet's data has format {found}, and this release reads up to {FORMAT}: upgrade sitefold")


class UrlMessage(Struct, frozen=True, tag=True, tag_field="job"):
    """It carries an event by naming a URL, whose record tells the rest."""

    crawl: int
    url: str
    depth: int  # only orders the overflow queue; see `pack_depth`


class CrawlJob(UrlMessage, frozen=True):
    """A QueueUrl: fetch this URL, if its record is still queued."""


class ParseJob(UrlMessage, frozen=True):
    """A Fetched: read the reply and follow what it leads to, if the record is still fetched."""


class ParsedPage(Struct):
    url: str
    title: str
    links: list[str]
    text: str
    markdown: str
    scan: PageScan = field(name="survey")  # less its links


class Phase(StrEnum):
    LOADING = "loading"  # rows are being added from outside, so empty queues mean nothing
    RUNNING = "running"
    FINISHED = "finished"


class CrawlHeader(Struct, frozen=True):
    """Which crawl is the current one. Later crawls have higher numbers."""

    crawl: int
    phase: Phase
    revision: int = 0


class Plan(Struct, frozen=True):
    """What every worker must know of a crawl."""

    start_urls: list[str]
    settings: dict[str, Any]  # those that were given, by name
    trusted_addresses: list[str] = []


def to_fields(value: Struct) -> dict[str, Any]:
    return {"format": FORMAT, **msgspec.to_builtins(value)}


def from_fields(fields: object, kind: type[Stored]) -> Stored:
    found = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise NewerFormatError(found)
    if found not in range(1, FORMAT + 1):
        raise MalformedError(f"a {kind.__name__} names no format")
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise MalformedError(f"a {kind.__name__} is malformed: {error}") from None


def to_json(value: Struct) -> str:
    """ASCII, since SQS refuses some characters."""
    return json.dumps(to_fields(value), separators=(",", ":"))


def from_json(text: str | bytes, kind: type[Stored]) -> Stored:
    try:
        fields = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise MalformedError(f"a {kind.__name__} is not JSON") from None
    return from_fields(fields, kind)


def pack_depth(found: Discovery) -> int:
    """The stored form has one number, which sorts as `distance` does."""
    return found.source * DEPTHS_A_SOURCE + found.depth
