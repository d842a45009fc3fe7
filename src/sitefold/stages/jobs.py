"""The work that is too heavy for the event loop, and its results, as they travel to a worker and back."""

import threading
from typing import Literal, Protocol

import msgspec
import zstandard
from blake3 import blake3
from msgspec import Struct

from sitefold.events import Failed, Moved
from sitefold.version import VERSION

NO_TEMPLATE = -1  # the `fit` of a page that no template could change, such as a PDF


class Recipe(Struct, frozen=True):
    """All that a page's Markdown depends on, beside its body. Templates are JSON that only `extract` reads."""

    content: Literal["main", "full"] = "main"
    select: str = ""
    remove: str = ""
    templates: tuple[bytes, ...] = ()

    def stamp(self, fit: int | None) -> bytes:
        """Equal for two recipes that give the same Markdown for a page with this `fit`."""
        tried = self.templates if fit is None else self.templates[: fit + 1]
        return digest(msgspec.msgpack.encode([VERSION, self.content, self.select, self.remove, tried]))


class Wants(Struct, frozen=True):
    """What a survey looks for beside links."""

    product: str = ""  # our name in a robots meta element
    pictures: bool = False
    log_out: bool = False


class ReadPage(Struct, frozen=True, tag=True):
    """Parse a body once: survey it if there are `wants`, and convert it if there is a `recipe`."""

    url: str
    mime_type: str
    charset: str | None
    packed_body: bytes
    wants: Wants | None
    recipe: Recipe | None
    rendered: bool = False  # the body is what a browser made of the page


class LearnTemplate(Struct, frozen=True, tag=True):
    url: str
    sample: list[ReadPage]
    remove: str  # pages lose these elements before a template is tried, so the sample must too


class Survey(Struct, omit_defaults=True):
    """What the crawl needs of a page in order to go on. It never depends on a recipe."""

    links: list[str] = []
    pictures: list[str] = []
    log_out: list[str] = []
    nofollow: bool = False
    refresh: Moved | None = None
    needs_browser: bool = False
    wall: str | None = None
    exact: bytes | None = None  # see `page_prints`
    words: bytes | None = None


class Converted(Struct):
    title: str  # plain text
    heading: str  # the title as Markdown
    markdown: bytes  # UTF-8, without the file's header; links are absolute
    metadata: dict[str, str]
    fingerprint: bytes
    fit: int | None = NO_TEMPLATE  # which template fitted; None if none did
    select_matched: bool = False
    remove_matched: bool = False


class Reading(Struct, tag=True, tag_field="event"):
    survey: Survey
    page: Converted | None = None


class Learnt(Struct, tag=True, tag_field="event"):
    template: bytes


class Reader(Protocol):
    """Runs jobs, here or in other processes."""

    async def read(self, job: ReadPage) -> Reading | Failed: ...
    async def learn(self, job: LearnTemplate) -> Learnt | Failed: ...


def digest(data: bytes) -> bytes:
    return blake3(data).digest(16)


def pack(data: bytes) -> bytes:
    return _ZSTD.compress(data)


def unpack(data: bytes) -> bytes:
    return _ZSTD.decompress(data)


def unpacked_size(data: bytes) -> int:
    """0 if it is damaged, which is for `unpack` to report."""
    try:
        return zstandard.frame_content_size(data)
    except zstandard.ZstdError:
        return 0


class _Contexts(threading.local):
    """Making one costs as much as packing a small page, and threads cannot share one."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_ZSTD = _Contexts()
