"""Where a page leads: its links, its pictures, and what its meta elements say about following them."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from string import punctuation
from typing import cast
from urllib.parse import quote_from_bytes, unquote

from turbohtml import Document, Element

from sitefold.extract.facts import BOILERPLATE, Facts
from sitefold.extract.markdown.links import sources_of
from sitefold.urls.normalize import MAX_CACHED_LINK, folder_url, hash_route, normalize, normalize_all, resolve
from sitefold.urls.parts import host_of, origin_of
from sitefold.urls.shapes import is_control, shape_of

MAX_LINKS = 200_000  # distinct, on one page
MAX_BASE_LENGTH = 2048  # every relative link repeats the base, so a long one costs its length times their number

_TARGETS = (("area", "href"), ("frame", "src"), ("iframe", "src"))
_DOCUMENTS = (("embed", "src"), ("object", "data"), ("iframe", "src"), ("iframe", "data-src"))
_IN_A_VIEWER = r"(?i)[?&](?:file|url|src)=([^&#]+\.(?:pdf|docx?|pptx?|xlsx?))(?:[&#]|$)"
_BLOCKS = "p, li, dd, td, blockquote, figcaption, div, section, article, main, body"
_FULL_STOPS = tuple(".!?。！？।؟")
_LETTER = r"[^\W\d_]"
_CLICKABLE = "[onclick*=location], [onclick*='open('], [data-href], select[onchange*=location]"
_SENDS_AN_ORDER = "[data-method], [data-turbo-method], [data-confirm], [data-toggle=modal], [data-bs-toggle=modal]"
_GOES_TO = (
    r"""\b(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()\s*["'`]([^"'`\s$]+)["'`](?!\s*\+)"""
)
_ADDRESS = r"https?://|\.{0,2}/|[^\s?#]+\.(?:html?|php|aspx?)\b"
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")

_shape_again = lru_cache(8192)(shape_of)  # the pages of a site share most of their links


class HeadLinks:
    """What a page's link elements name."""

    def __init__(self, facts: Facts) -> None:
        self.pages: list[str] = []  # the next and the previous one, and translations
        self.sitemaps: list[str] = []  # and its first feed, since later ones are of comments or in another format
        feeds = []
        for link in facts.tagged("link"):
            if (relation := (link.attr("rel") or "").lower()) == "stylesheet" or not (href := link.attr("href")):
                continue
            relations = relation.split()
            if "sitemap" in relations:
                self.sitemaps.append(href)
            elif "alternate" in relations and (link.attr("type") or "").lower() in _FEED_TYPES:
                feeds.append(href)
            elif "next" in relations or "prev" in relations or ("alternate" in relations and link.attr("hreflang")):
                self.pages.append(href)
        self.sitemaps += feeds[:1]


def base_of(facts: Facts) -> str:
    url, bases = facts.url, facts.matching("base", "[href]")
    resolved = resolve(bases[0].attr("href") or "", url) if bases else None
    if not (resolved and resolved.startswith(("http:", "https:"))):
        return url
    limit = max(MAX_BASE_LENGTH, len(url))
    return next((each for each in (resolved, folder_url(resolved)) if len(each) <= limit), url)


def hrefs_of(facts: Facts) -> list[str]:
    return [*cast("list[str]", facts.document.xpath("//a/@href")), *_values(facts, _TARGETS)]


def click_targets(facts: Facts) -> list[str]:
    """The fixed addresses that a click on a card or a row, or a choice in a menu, leads to."""
    targets = []
    for element in facts.with_attribute(_CLICKABLE):
        script = element.attr("onclick") or ""
        if element.tag == "select":
            values = (option.attr("value") or "" for option in element.select("option"))
            targets += [value for value in values if re.match(_ADDRESS, value)]
        elif "confirm" not in script and not element.matches(_SENDS_AN_ORDER):
            targets += re.findall(_GOES_TO, script)
            targets += [value for value in [element.attr("data-href") or ""] if re.match(_ADDRESS, value)]
    return targets


def embedded_documents(facts: Facts, base: str) -> list[str]:
    """Also the file that a viewer's address names, as in viewer.html?file=a.pdf. It is relative to that viewer."""
    sources = _values(facts, _DOCUMENTS)
    sources += filter(None, (param.attr("value") for param in facts.matching("param", "[name=src i]")))
    viewers = [(resolve(each, base) or base, found[1]) for each in sources if (found := re.search(_IN_A_VIEWER, each))]
    return sources + [url for viewer, file in viewers if (url := resolve(unquote(file), viewer))]


def _values(facts: Facts, attributes: tuple[tuple[str, str], ...]) -> list[str]:
    return [value for tag, name in attributes for element in facts.tagged(tag) if (value := element.attr(name))]


def encode_queries(document: Document) -> None:
    """A browser sends the query of a link in the charset of its page, and the server may know no other form."""
    encoding = document.encoding or "utf-8"
    if encoding.lower().startswith("utf-"):
        return
    for link in document.select("a[href*='?'], area[href*='?']"):
        page, _, rest = (link.attr("href") or "").partition("?")
        query, sign, fragment = rest.partition("#")
        if not query.isascii() and "#" not in page:
            with suppress(LookupError):
                octets = query.encode(encoding, "xmlcharrefreplace").replace(b"&#", b"%26%23")
                link.attrs["href"] = f"{page}?{quote_from_bytes(octets, punctuation)}{sign}{fragment}"


def picture_sources(document: Document) -> list[str]:
    """The ones that the Markdown will show."""
    choices = (sources_of(image) for image in document.iter_elements(("img", "amp-img")))
    return [source for each in choices if (source := next((s for s in each if not s.lstrip().startswith("data:")), ""))]


def hash_routes(hrefs: list[str], base: str) -> list[str]:
    return [route for href in dict.fromkeys(hrefs) if (route := hash_route(href, base))]


def unendorsed_links(facts: Facts, base: str) -> list[str]:
    """Those on its own host that the page links to only with rel=nofollow."""
    marked = [link.attr("href") or "" for link in facts.with_attribute("a[rel~=nofollow i]")]
    own = [each for each in normalize_all(marked, base) if host_of(each) == host_of(facts.url)] if marked else []
    if not own:
        return []
    others = [link.attr("href") or "" for link in facts.document.select("a[href]:not([rel~=nofollow i])")]
    return sorted(set(own).difference(normalize_all(others, base)))


def prose_links(facts: Facts, links: list[str], base: str) -> list[str]:
    """Those of `links` that have a shape, and that a sentence of the content holds."""
    origin = origin_of(facts.url)
    if not (shaped := {url for url in links if url.startswith(origin) and _may_be_in_prose(url)}):
        return []
    blocks = defaultdict(list)
    for link in facts.main.select("a[href]"):
        if normalize((link.attr("href") or "").strip(), base) in shaped and (block := link.closest(_BLOCKS)):
            blocks[block].append(link)
    found = [link for block, own in blocks.items() for link in _in_sentence(block, own)]
    return sorted(normalize_all([link.attr("href") or "" for link in found], base))


def _in_sentence(block: Element, links: list[Element]) -> list[Element]:
    """It has words between its links, and a full stop. A paragraph may lack that, unless it is "Opened 3 days ago"."""
    if block.closest(BOILERPLATE) or block.select_one(_BLOCKS):
        return []
    text = block.text.strip()
    in_links = sum(len(re.findall(_LETTER, link.text)) for link in block.select("a[href]"))
    if len(re.findall(_LETTER, text)) <= in_links + 1:
        return []
    if text.endswith(_FULL_STOPS):
        return links
    return [link for link in links if block.tag == "p" and not re.search(r"\d", link.text)]


def _may_be_in_prose(url: str) -> bool:
    shape = _shape_again(url) if len(url) <= MAX_CACHED_LINK else shape_of(url)
    return shape is not None and not is_control(url)


def robots_directives(facts: Facts, product: str) -> set[str]:
    """The words of the meta elements for all crawlers, or for the one called `product`."""
    contents = facts.metas.get("robots", []) + facts.metas.get(product, [])
    return set(" ".join(contents).lower().replace(",", " ").split())
