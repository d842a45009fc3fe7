"""Links that are absolute, lead somewhere and show something."""

import re
from functools import cached_property, lru_cache
from urllib.parse import quote, unquote

from turbohtml import Element

from sitefold.extract.markdown.characters import one_line
from sitefold.extract.markdown.survey import ANY_HEADING, Survey, enclosing
from sitefold.links.urls import LONGEST_CACHED, folder_url, resolve
from sitefold.patterns import pattern

_NO_PLACE = pattern(r"(?:javascript|vbscript|data|blob|about):", re.IGNORECASE)
_EDGE_SPACE = "".join(map(chr, range(0x21)))
_PLAIN_TARGET = pattern(r"(?:https?://[\w.:-]++)?+[\w./,=%+~@-]*+", re.ASCII)
_PLAIN_FRAGMENT = pattern(r"[\w.:/,=%+~!$*@-]++", re.ASCII)
_ENDS_A_DESTINATION = pattern(r"[\x00-\x20<>\\|\x7f-\xa0]")
_SIMPLE_PARENTHESES = pattern(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_ICON = pattern(r"[\s\ue000-\uf8ff]*")  # icon fonts draw private-use characters
_PERMALINK_SIGN = pattern(r"[\s¶§#🔗⚓∞↩↑◆\ue000-\uf8ff\ufe0e\ufe0f]*")
_SHORT_WORD = 5


class Addresses:
    """Turns a page's references into Markdown destinations."""

    def __init__(self, base_url: str, page_url: str) -> None:
        self._base = base_url.partition("#")[0]
        self._page = page_url.partition("#")[0] or self._base
        self._folder = folder_url(self._base)

    @cached_property
    def _here(self) -> str | None:
        return _destination_in(self._folder, self._base) or _destination("", self._base)

    def destination(self, href: str) -> str | None:
        """None if `href` is malformed or is a script or data, not a place."""
        target, mark, fragment = href.partition("#")
        if len(href) <= LONGEST_CACHED and (not fragment or _PLAIN_FRAGMENT.fullmatch(fragment)):
            url = _destination_in(self._folder, target) if target else self._here
            if url:
                return f"{url}{mark}{fragment}"
        return _destination(href, self._base)

    def fragment_here(self, href: str) -> str | None:
        """The fragment that `href` names on this very page, perhaps empty. None if it leads elsewhere."""
        target, _, fragment = href.strip().partition("#")
        return unquote(fragment) if not target or self.destination(target) == self._page else None


def _destination(href: str, base: str) -> str | None:
    url = resolve(href, base) if base else re.sub(r"[\t\n\r]", "", href).strip(_EDGE_SPACE)
    if url is None or _NO_PLACE.match(url):
        return None
    if _PLAIN_TARGET.fullmatch(url):
        return url
    url = _ENDS_A_DESTINATION.sub(lambda match: quote(match[0]), url)
    return url if _SIMPLE_PARENTHESES.fullmatch(url) else url.replace("(", "%28").replace(")", "%29")


@lru_cache(4096)
def _destination_in(folder: str, target: str) -> str | None:
    """Most references mean the same on every page of a folder, and recur on many. None for the others."""
    return _destination(target, folder) if _PLAIN_TARGET.fullmatch(target) else None


def rewrite(page: Survey, addresses: Addresses) -> None:
    links = page.tagged("a")
    if links and page.headings:
        _move_into_headings(page, links)
    for link in links:
        href = link.attr("href")
        if href is None:
            continue
        text = link.text
        if not text[:1].isalnum() and _PERMALINK_SIGN.fullmatch(text) and _is_decoration(link, text, addresses):
            link.tag = "span"
            link.set_text(" " if text.isspace() else "")
        elif (url := addresses.destination(href)) is None:
            link.tag = "span"
        else:
            link.attrs["href"] = url
            if link.attr("title") is not None:
                tidy_title(link, text, url)


def _is_decoration(link: Element, text: str, addresses: Addresses) -> bool:
    if _ICON.fullmatch(text):
        return next(link.iter_elements("img"), None) is None
    return addresses.fragment_here(link.attr("href") or "") is not None or bool(link.closest(ANY_HEADING))


def tidy_title(element: Element, text: str, url: str) -> None:
    """Keep a tooltip that an author wrote. A generator's comes with a class, or repeats the text or the address."""
    if element.attr("class") is None:
        title = one_line(element.attr("title") or "")
        said, shown = title.casefold(), text.strip().casefold()
        page_name = unquote(url.rpartition("/")[2]).replace("_", " ").casefold()
        if said not in shown and said != page_name and not (len(shown) > _SHORT_WORD and shown in said):
            element.attrs["title"] = title
            return
    del element.attrs["title"]


def _move_into_headings(page: Survey, links: list[Element]) -> None:
    """A link around a whole card would flatten it to one line: let the card's heading carry it."""
    for heading in page.headings:
        if card := enclosing(heading, "a[href]"):
            links.append(heading.wrap_children(Element("a", {"href": card.attr("href")})))
            del card.attrs["href"]
            card.tag = "div"
