"""What several passes need to know of a page, each defined once: its kind, and what is hidden, boilerplate or consent.

One walk lists the rare elements, and a pass that finds none of its own there does not search the page.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from turbohtml import Document, Element

from sitefold.extract.dom import MAIN, one_line
from sitefold.extract.vocabulary import css, entries, listed, regex

MAX_LENGTH = 1000  # characters of a title, description or author

_MAX_LABEL = 40  # characters on a button
_MAX_WITHOUT_BODY = 400  # characters in paragraphs
_INDEXED = listed("layout.indexed_tags")
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*(?:\[\s*)?"(\w+)"')
# "Feature #12: ", "[AB-12] ", "12 - " or "Bug 12: ", but not "Page 12" or the name of a product.
_NUMBER_IN_TITLE = r"((?:[^\W\d]+ ){0,2}#|\[[A-Z]+-|(?i:{}) |)0*(\d+)(?:[]:]| [-–—(\[])"
_NUMBER_IN_ADDRESS = re.compile(r"(?:=|/(?:[A-Za-z]+-?)?)0*(\d{1,12})(?:/|\.html)?$")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


class Facts:
    """It lists the page as it was parsed, so an element may since have left the tree."""

    def __init__(self, document: Document, url: str = "") -> None:
        self.document = document
        self.url = url
        self.consent_notices: list[Element] = []  # once the single-page extractor has looked for them
        self._found = list(document.iter_elements(_INDEXED))
        self._by_tag: defaultdict[str, list[Element]] = defaultdict(list)
        for element in self._found:
            self._by_tag[element.tag].append(element)
        self.body = next(iter(self.tagged("body", "frameset")), None) or Element("body")

    def tagged(self, *tags: str) -> list[Element]:
        """Tag by tag. Each must be one of `indexed_tags`."""
        elements = []
        for tag in tags:
            elements += self._by_tag[tag]
        return elements

    def in_order(self, *tags: str) -> list[Element]:
        return [element for element in self._found if element.tag in tags]

    def matching(self, tag: str, selector: str) -> list[Element]:
        return [element for element in self._by_tag[tag] if element.matches(selector)]

    def with_attribute(self, selector: str) -> list[Element]:
        """Of the elements that match the vocabulary's `indexed_attributes`."""
        return [element for element in self._with_attributes if element.matches(selector)]

    @cached_property
    def _with_attributes(self) -> list[Element]:
        return self.document.select(css("layout.indexed_attributes"))

    @cached_property
    def _marked(self) -> list[Element]:
        signs = map(css, ("kinds.forum", "kinds.blog", "kinds.post_links", "layout.dialogs"))
        return self.document.select(", ".join(["[itemtype]", MAIN, *signs]))

    def marked(self, selector: str) -> Iterator[Element]:
        """Of the landmarks, dialogs and signs of its kind that the page still has. A manual is spared this walk."""
        return (each for each in self._marked if each.matches(selector) and each.closest("html"))

    def shows(self, signs: str) -> bool:
        return next(self.marked(css(signs)), None) is not None

    @cached_property
    def text(self) -> str:
        """That of the body, without its scripts and styles."""
        text = self.body.text
        parts = []
        position = 0
        for element in self._found[self._found.index(self.body) :] if text else ():
            is_code = element.tag in ("script", "style", "noscript") and element.closest("noscript") in (None, element)
            if is_code and (code := element.text):
                start = max(text.find(code, position), position)
                parts.append(text[position:start])
                position = start + len(code)
        return "".join([*parts, text[position:]])

    @cached_property
    def main(self) -> Element:
        return self.body.select_one(MAIN) or self.body

    @cached_property
    def metas(self) -> dict[str, list[str]]:
        """The contents of the meta elements, by their names in lower case."""
        metas: dict[str, list[str]] = {}
        for meta in self.tagged("meta"):
            if (content := meta.attr("content")) and not content.isspace():
                names = {meta.attr("name"), meta.attr("property"), meta.attr("http-equiv")}
                if meta.attr("itemprop") == "datePublished" and meta.closest("head"):
                    names.add("datePublished")
                for name in filter(None, names):
                    metas.setdefault(name.strip().lower(), []).append(content)
        return metas

    def meta(self, *names: str) -> str:
        """The first that the page has, as one line."""
        return next((one_line(self.metas[name][0]) for name in names if name in self.metas), "")

    @cached_property
    def title(self) -> str:
        """As one line of plain text, or an empty string."""
        stated = next((one_line(title.text) for title in self.tagged("title") if not title.closest("svg")), "")
        return (stated or self.meta("og:title", "twitter:title"))[:MAX_LENGTH].rstrip()

    @cached_property
    def canonical_hrefs(self) -> list[str]:
        return [(link.attr("href") or "").strip() for link in self.matching("link", "[rel~=canonical i]")]

    @cached_property
    def json_ld(self) -> list[str]:
        return json_ld_in(self.tagged("script"))

    @cached_property
    def body_in_data(self) -> Element | None:
        """The post that only its scripts would show. Most pages have text enough, and are spared the search."""
        if not any(len(script.text) > _MAX_WITHOUT_BODY // 2 for script in self.tagged("script")):
            return None
        prose = accumulate(
            len(each.text) for each in self.body.iter_elements(("p", "pre")) if not each.closest(BOILERPLATE)
        )
        if any(size > _MAX_WITHOUT_BODY for size in prose):
            return None
        from sitefold.extract.restore.page_data import body_in_data

        return body_in_data(self)

    # The kind of page.

    @cached_property
    def og_type(self) -> str:
        return self.meta("og:type").lower()

    @cached_property
    def schema_types(self) -> set[str]:
        """Those of schema.org, such as `Product`, in JSON-LD and microdata."""
        microdata = {kind.rpartition("/")[2] for item in self._marked if (kind := item.attr("itemtype"))}
        return microdata.union(*map(_SCHEMA_TYPE.findall, self.json_ld))

    @cached_property
    def has_open_graph(self) -> bool:
        return bool(self.og_type) or "og:title" in self.metas or "og:image" in self.metas

    @property
    def is_made_for_sharing(self) -> bool:
        return bool(self.meta("og:image", "twitter:image") or self.matching("link", "[rel=pingback]"))

    @property
    def is_dated(self) -> bool:
        return "article:published_time" in self.metas

    @property
    def says_post_or_product(self) -> bool:
        is_product = "product" in self.og_type or any(name.startswith("product:") for name in self.metas)
        return is_product or self.is_dated or self.og_type == "article"

    @property
    def is_article(self) -> bool:
        return self.og_type == "article" or not self.schema_types.isdisjoint(listed("kinds.article_types"))

    @property
    def is_post(self) -> bool:
        return self.is_dated or self.shows("kinds.post_links")

    @property
    def is_blog(self) -> bool:
        return self.shows("kinds.blog")

    @cached_property
    def says_forum(self) -> bool:
        """By its address or its JSON-LD, which takes no search of the page."""
        addresses = " ".join([self.url, *self.canonical_hrefs, self.meta("og:url")]).lower()
        is_stated = any(f'{kind}"' in source for source in self.json_ld for kind in entries("kinds.thread_types"))
        return is_stated or any(map(regex("kinds.forum_address").search, addresses.split()))

    @property
    def says_product(self) -> bool:
        return "product" in self.og_type or not self.schema_types.isdisjoint(listed("kinds.product_types"))

    @property
    def is_forum(self) -> bool:
        return self.says_forum or self.shows("kinds.forum")

    @cached_property
    def is_ticket(self) -> bool:
        """A record in a tracker: its address says so, or its title leads with the number that ends its address."""
        address = self.url or next(iter(self.canonical_hrefs), "")
        titled = regex("kinds.ticket_names", _NUMBER_IN_TITLE).match(self.title)
        addressed = _NUMBER_IN_ADDRESS.search(address) if titled else None
        is_numbered = titled and (titled[2] == addressed[1] if addressed else "#" in titled[1] and not address)
        is_named = is_numbered or regex("kinds.ticket_address").search(address)
        return bool(is_named) and not (self.is_dated or self.is_blog or self.says_post_or_product)


def json_ld_in(scripts: list[Element]) -> list[str]:
    return [script.text for script in scripts if (script.attr("type") or "").lower() == "application/ld+json"]


def is_hidden(element: Element) -> bool:
    """By its own attributes. Only the passes that write Markdown read style sheets too."""
    return "hidden" in element.attrs or bool((style := element.attr("style")) and _HIDING_STYLE.search(style))


def is_unseen_frame(frame: Element) -> bool:
    return is_hidden(frame) or frame.attr("width") in ("0", "1") or frame.attr("height") == "0"


LANDMARKS = css("layout.landmarks")
BOILERPLATE = f"{LANDMARKS}, {css('layout.other_boilerplate')}"


def names_consent_notice(names: str) -> bool:
    """`names` are the classes and the id of a box."""
    own = " ".join(name for name in names.lower().split() if not name.startswith(entries("consent.of_the_page")))
    return bool(regex("consent.vendors").search(own) or regex("consent.notice_names").search(own))


def speaks_of_cookies(text: str) -> bool:
    return any(map(text.lower().__contains__, entries("consent.cookie")))


def can_be_accepted(box: Element) -> bool:
    """Has it a button to agree or refuse with? Terms under the page's own `h1` are content, though."""
    if box.select_one("h1") is not None and not box.matches(css("layout.dialogs")):
        return False
    labels = ((each.text.strip() or each.attr("value") or "").lower() for each in box.select(css("consent.buttons")))
    links = (link.text.strip().lower() for link in box.select("a"))
    if any(len(label) < _MAX_LABEL and regex("consent.accept").search(label) for label in labels):
        return True
    return any(map(regex("consent.accept", "(?:i )?{}(?: all)?(?: cookies)?").fullmatch, links))
