"""Read a sitemap in any of its forms: XML, an index, plain text, llms.txt, RSS or Atom; gzipped or not."""

import re
import zlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from sitefold.fetch.compression import inflate
from sitefold.model.records import FeedEntry
from sitefold.model.text import decode_text
from sitefold.policy.sitemaps import is_llms_txt
from sitefold.urls.normalize import normalize, resolve
from sitefold.urls.scope import Scope

if TYPE_CHECKING:
    from xml.parsers.expat import XMLParserType

SITEMAP_SIZE = 52_428_800  # sitemaps.org: 50 MB after decompression
MAX_ENTRIES = 500_000  # ten times what sitemaps.org allows, since real ones go over
_MAX_NESTING = 64
_MAX_AUTHOR = 200  # characters
_MAX_DATE = 40
_MAX_BASE = 2000  # characters of an xml:base, which each link beneath it repeats
_ADDRESS_FIELDS = ("link", "other link", "guid", "about")  # of a feed's entry, the best first
_DECLARED_LEGACY = re.compile(rb"""(?i)^\s*<\?xml[^>]{0,100}encoding=["'](?!utf)([\w.-]{1,40})""")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});)")
_LITERAL = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))", re.DOTALL)


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]
    problem: str = ""  # why the lists may be short
    entries: Mapping[str, FeedEntry] = MappingProxyType({})  # a feed's pages
    dates: Mapping[str, str] = MappingProxyType({})  # the `lastmod` of pages, as it is written


class _BadSitemapError(Exception):
    pass


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    try:
        for _ in range(2):  # a .gz file is sometimes gzipped once more
            if body.startswith(b"\x1f\x8b"):
                body = inflate(body, SITEMAP_SIZE)
    except (EOFError, zlib.error):
        return Sitemap([], [], "its gzip data is damaged")
    if len(body) > SITEMAP_SIZE:
        return Sitemap([], [], f"it is larger than {SITEMAP_SIZE} bytes")
    declared = _DECLARED_LEGACY.match(body[:1000])  # else UTF-8, as sitemaps.org prescribes
    text = decode_text(body, declared[1].decode() if declared else "utf-8").replace("\0", "").lstrip()
    pages, sitemaps, problem, listed, dated = _read_xml(text, url) if text.startswith("<") else _read_lines(text)
    entries = {page: entry for link, entry in listed.items() for page in _absolute([link], url)}
    found = {link: normalize(link.strip(), url) for link in pages if link.strip()}
    dates = {page: date for link, date in dated.items() if (page := found.get(link))}
    pages = list(dict.fromkeys(filter(None, found.values())))
    if is_llms_txt(url):  # a large site has one for each product
        sitemaps = [each for each in pages if is_llms_txt(each) and each in Scope("domain", [url])]
    return Sitemap(pages, _absolute(sitemaps, url), problem, entries, dates)


def _read_lines(text: str) -> Sitemap:
    found = re.findall(r"""(?im)^[ \t"']*(https?://[^\n"]*)""", text)
    if "](" in text:  # the Markdown of an llms.txt
        found += re.findall(r"\]\(<?((?:[^\s()<>]|\([^\s()]{0,200}\)){1,2000}+)", text)
    problem = "" if found or not text else "line 1: neither XML nor a URL"
    if len(found) > MAX_ENTRIES:
        problem = f"it has more than {MAX_ENTRIES} entries"
    return Sitemap(found[:MAX_ENTRIES], [], problem)


def _read_xml(text: str, url: str) -> Sitemap:
    from xml.parsers import expat  # many sites have no sitemap

    reader = _XmlReader(expat.ParserCreate(), url)
    # A bare & in a URL is the commonest mistake in sitemaps, and inside CDATA it is none.
    parts = _LITERAL.split(text)
    parts[::2] = [_BARE_AMPERSAND.sub("&amp;", part) for part in parts[::2]]
    problem = ""
    try:
        reader.parser.Parse("".join(parts), True)
    except expat.ExpatError as error:
        problem = f"line {error.lineno}: {expat.ErrorString(error.code)}"
    except _BadSitemapError as error:
        problem = str(error)
    return Sitemap(reader.pages, reader.sitemaps, problem, reader.entries, reader.dates)


class _XmlReader:
    """Matches elements by local name, and by their parent's, so that `image:loc` is not taken for a page."""

    def __init__(self, parser: "XMLParserType", url: str) -> None:
        self.pages: list[str] = []
        self.sitemaps: list[str] = []
        self.entries: dict[str, FeedEntry] = {}
        self.dates: dict[str, str] = {}
        self._page = self._date = ""  # of the <url> that is open
        self._entry: dict[str, str] = {}  # the fields of the one that is open
        self._open = [""]
        self._bases = [url]  # for each open element
        self._is_permalink = False
        self._text: list[str] = []
        self.parser = parser
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entity

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name.rpartition(":")[2].lower())
        self._text.clear()
        self._bases.append(self._absolute(attributes.get("xml:base", "")) or self._bases[-1])
        if len(self._bases[-1]) > _MAX_BASE and "xml:base" in attributes:
            raise _BadSitemapError(f"an xml:base is longer than {_MAX_BASE} characters")
        if self._open == ["", "html"]:
            raise _BadSitemapError("it is a web page")
        if len(self._open) > _MAX_NESTING:
            raise _BadSitemapError(f"its elements nest more than {_MAX_NESTING} deep")
        if len(self.pages) + len(self.sitemaps) + len(self.entries) > MAX_ENTRIES:
            raise _BadSitemapError(f"it has more than {MAX_ENTRIES} entries")
        self._read_attributes(attributes)

    def _read_attributes(self, attributes: dict[str, str]) -> None:
        match self._open[-2:]:
            case [_, "item" | "entry"]:
                self._entry = {"about": self._absolute(attributes.get("rdf:about", ""))}  # of RSS 1.0
            case ["item" | "entry", "link"] if "href" in attributes:
                if attributes.get("rel", "alternate").rpartition("/")[2] == "alternate":  # it may be IANA's whole URL
                    field = "link" if "html" in attributes.get("type", "html") else "other link"
                    self._entry.setdefault(field, self._absolute(attributes["href"]))
            case ["item", "guid"]:
                self._is_permalink = attributes.get("isPermaLink", "true").lower() == "true"

    def _end(self, _name: str) -> None:
        match self._open[-2:]:
            case ["url", _] | [_, "url"]:
                self._end_in_url(self._open[-1], "".join(self._text))
            case ["sitemap", "loc"]:
                self.sitemaps.append("".join(self._text))
            case ["item" | "entry", "link"]:
                if link := self._absolute("".join(self._text)):
                    self._entry.setdefault("link", link)
            case ["item", "guid"] if self._is_permalink:
                self._entry["guid"] = normalize("".join(self._text).strip()) or ""  # many are only numbers
            case ["item" | "entry", "pubdate" | "published" | "date" | "creator" as field] | [
                "author",
                "name" as field,
            ]:
                if text := "".join(self._text).strip():
                    self._entry.setdefault(field, text)
            case [_, "item" | "entry"]:
                if link := next(filter(None, map(self._entry.get, _ADDRESS_FIELDS)), ""):
                    self.entries.setdefault(link, _feed_entry(self._entry))
        self._open.pop()
        self._bases.pop()
        self._text.clear()

    def _end_in_url(self, name: str, text: str) -> None:
        if name == "loc":
            self._page = text
            self.pages.append(text)
        elif name == "lastmod":
            self._date = text.strip()[:_MAX_DATE]
        elif name == "url" and "url" not in self._open[:-1]:
            if self._page and self._date:
                self.dates[self._page] = self._date
            self._page = self._date = ""

    def _absolute(self, link: str) -> str:
        """By the xml:base that holds here (RFC 4287 §2). Empty for no link."""
        return (link.strip() and resolve(link.strip(), self._bases[-1])) or ""

    def _refuse_entity(self, *_declaration: object) -> None:
        raise _BadSitemapError("it declares XML entities")


def _feed_entry(fields: dict[str, str]) -> FeedEntry:
    """The day is the one where the page was published, as the page itself would give it."""
    from datetime import datetime
    from email.utils import parsedate_to_datetime

    author = " ".join(fields.get("creator", fields.get("name", "")).split())[:_MAX_AUTHOR]
    written = fields.get("pubdate") or fields.get("published") or fields.get("date") or ""
    try:
        moment = datetime.fromisoformat(written) if written[4:5] == "-" else parsedate_to_datetime(written)
    except (ValueError, OverflowError):
        return FeedEntry(author=author)
    return FeedEntry(moment.date().isoformat(), author)


def _absolute(found: list[str], base: str) -> list[str]:
    return list(dict.fromkeys(url for text in found if text.strip() and (url := normalize(text.strip(), base))))
