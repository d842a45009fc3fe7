"""What a processor is given, and what a converting one gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import BinaryIO, Protocol

from sitefold.model.text import browser_codec, decode


@dataclass(frozen=True, slots=True)
class Document:
    """A fetched body. `stream` holds its bytes, decompressed; it starts at the first, and `seek(0)` rewinds it."""

    url: str
    mime_type: str
    stream: BinaryIO = field(repr=False)
    charset: str | None = None  # as the Content-Type header states it
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # names in lower case

    @property
    def body(self) -> bytes:
        """All the bytes, wherever the stream stands."""
        position = self.stream.tell()
        self.stream.seek(0)
        body = self.stream.read()
        self.stream.seek(position)
        return body

    @property
    def text(self) -> str:
        """The body, decoded from whatever encoding it has."""
        if self.mime_type != "text/html":  # servers label every text file as UTF-8, so that label says nothing
            return decode(self.body, None if (self.charset or "").lower() in ("utf-8", "utf8") else self.charset)
        from sitefold.extract.limits import parse_within_limits

        encoding = parse_within_limits(self.body, self.charset).encoding  # the one that its Markdown was made from
        return self.body.decode(browser_codec(encoding) or "utf-8").removeprefix("\ufeff")


class Processor(Protocol):
    def process(self, document: Document, /) -> object:
        """What this returns is kept in `Crawler.results`; what it raises, in `Crawler.errors`."""


@dataclass(frozen=True, slots=True)
class Page:
    """A page as Markdown. `markdown` is the content alone: what follows the header in the page's file."""

    url: str
    title: str
    markdown: str = field(repr=False)
    links: list[str] = field(repr=False)  # of the whole page, menus included: absolute, distinct, without fragments
    metadata: dict[str, str] = field(repr=False)  # language, description, author, date, canonical, site; where known
    fields: dict[str, str] = field(default_factory=dict, repr=False)  # those that it declares, and those of `field=`


def make_page(
    url: str, title: str, markdown: str, links: list[str], metadata: dict[str, str], fields: Mapping[str, str] = {}
) -> Page:
    """Its Markdown begins and ends as that of a file does."""
    body = markdown.strip("\n")
    return Page(url, title, f"{body}\n" if body else "", links, metadata, dict(fields))
