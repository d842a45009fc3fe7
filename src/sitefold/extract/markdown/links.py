"""Links that are absolute, lead somewhere and show something, and images that point to the real picture."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from turbohtml import Element

from sitefold.extract.dom import ANY_HEADING, enclosing, is_longer, one_line, parent_of
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree, become_text
from sitefold.extract.vocabulary import listed

_ICON = re.compile(r"[\s\ue000-\uf8ff]*")  # icon fonts draw private-use characters
_PERMALINK_SYMBOL = re.compile(r"[\s¶§#🔗⚓∞↩↑◆\ue000-\uf8ff\ufe0e\ufe0f]*")
_SHORT_WORD = 5
_FORMATS = listed("markup.data_formats")
_MAX_FORMAT = max(map(len, _FORMATS))
_MAX_LINE_OF_FORMATS = 60

_LAZY_SOURCE = re.compile(r"(?:data|nitro)-(?:[\w-]+-)?(?:src|original|lazy|lazyload|echo)")
_LAZY_SOURCE_SET = re.compile(r"(?:data|nitro)-(?:[\w-]+-)?srcset")
_NOT_THE_PICTURE = re.compile(r"fallback|error|hover|placeholder|thumb|low|dark")
# HTML §4.8.4.3.10: a URL may hold commas, and ends only at white space.
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(\d{1,6}(?:\.\d{1,6})?)?[^,]*+)")
_DOT_SIZES = frozenset(f"{size}{unit}" for size in range(4) for unit in ("", "px"))
_SPACER = re.compile(r"(?:^|/)(?:spacer|blank|pixel|transparent|clear|1x1)\.(?:gif|png)(?:$|\?)", re.IGNORECASE)


def rewrite(page: PageTree) -> None:
    links = page.tagged("a")
    if links:
        _move_into_headings(page, links)
    for link in links:
        href = link.attr("href")
        if href is None:
            continue
        text = link.text
        if len(text) <= _MAX_FORMAT and text.lower() in _FORMATS:
            _drop_line_of_formats(link, page.resolver)
        if not text[:1].isalnum() and _PERMALINK_SYMBOL.fullmatch(text) and _is_decoration(link, text, page.resolver):
            link.tag = "span"
            link.set_text(" " if text.isspace() else "")
        elif (url := page.resolver.destination(href)) is None:
            link.tag = "span"
        else:
            link.attrs["href"] = url
            if link.attr("title") is not None:
                _tidy_title(link, text, url)


def _drop_line_of_formats(link: Element, resolver: LinkResolver) -> None:
    """Such as "This page as JSON, CSV": each link names a format, and leads to the page's own address in it."""
    line = link.closest("p, div, li, td")
    if line and line.tag != "td" and not is_longer(line, _MAX_LINE_OF_FORMATS) and not line.find("img"):
        links = line.select("a[href]")
        if any(resolver.is_other_format(each.attr("href") or "") for each in links) and all(
            each.text.strip().lower() in _FORMATS or resolver.fragment_here(each.attr("href") or "") for each in links
        ):
            line.extract()


def _is_decoration(link: Element, text: str, resolver: LinkResolver) -> bool:
    if _ICON.fullmatch(text):
        return link.find("img") is None
    return resolver.fragment_here(link.attr("href") or "") is not None or bool(link.closest(ANY_HEADING))


def _tidy_title(element: Element, text: str, url: str) -> None:
    """Keep a tooltip that an author wrote. A generator's comes with a class, or repeats the text or the address."""
    if element.attr("class") is None:
        title = one_line(element.attr("title") or "")
        said, shown = title.casefold(), text.strip().casefold()
        if said not in shown and not (len(shown) > _SHORT_WORD and shown in said) and said != _page_name(url):
            element.attrs["title"] = title
            return
    del element.attrs["title"]


def _page_name(url: str) -> str:
    return unquote(url.rpartition("/")[2]).replace("_", " ").casefold()


def _move_into_headings(page: PageTree, links: list[Element]) -> None:
    """A link around a whole card would flatten it to one line: let the card's heading carry it."""
    for heading in page.headings:
        if card := enclosing(heading, "a[href]"):
            links.append(heading.wrap_children(Element("a", {"href": card.attr("href")})))
            del card.attrs["href"]
            card.tag = "div"


def rewrite_images(page: PageTree) -> None:
    for image in page.tagged("img", "amp-img"):
        alt = one_line(image.attr("alt") or "")
        url = next(filter(None, map(page.resolver.destination, sources_of(image))), None)
        if url is None or (alt and not listed("markup.emoji").isdisjoint((image.attr("class") or "").split())):
            become_text(image, alt)
        elif _SPACER.search(url) or _is_a_dot(image):
            image.extract()
        else:
            become_text(image, "", "img")
            image.attrs["src"] = url
            image.attrs["alt"] = alt
            if image.attr("title") is not None:
                _tidy_title(image, alt, url)


def _is_a_dot(image: Element) -> bool:
    """A counter, whose address may be new at each visit. A lazy image may give the size of its placeholder."""
    sizes = {name: image.attr(name) for name in ("width", "height")}
    if style := image.attr("style"):
        sizes |= dict(re.findall(r"(?:^|[;\s])(width|height)\s*:\s*([^;\s]*)", style))
    return _DOT_SIZES.issuperset(sizes.values()) and not any(map(_LAZY_SOURCE.match, image.attrs))


def sources_of(image: Element) -> Iterator[str]:
    """Where the picture may be, best first. In a lazy image, `src` is a placeholder."""
    lazy = [name for name in image.attrs if "-" in name and not _NOT_THE_PICTURE.search(name)]
    found = [image.attr(name) for name in sorted(filter(_LAZY_SOURCE.fullmatch, lazy), key=len)]
    found = [source for source in found if source and ("/" in source or "." in source)]
    found += [_largest(image.attr(name)) for name in (*filter(_LAZY_SOURCE_SET.fullmatch, lazy), "srcset")]
    found.append(image.attr("src"))
    yield from (source for source in found if source and source.strip())
    if (picture := parent_of(image)) and picture.tag == "picture" and (source := picture.select_one("source")):
        yield from filter(None, [_largest(source.attr("data-srcset") or source.attr("srcset"))])


def _largest(source_set: str | None) -> str | None:
    candidates = _CANDIDATE.findall(source_set.rstrip(", \t\r\n\f")) if source_set else []
    return max(candidates, key=lambda candidate: float(candidate[1] or 1))[0].rstrip(",") if candidates else None
