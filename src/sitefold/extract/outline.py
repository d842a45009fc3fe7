"""What a page shows beside its menus, header and footer, as the rules about junk and traps need it.

It goes by the markup alone, since they cannot wait for the site's template.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import cast

from blake3 import blake3
from turbohtml import Element, Text

from sitefold.extract.dom import one_line
from sitefold.extract.facts import BOILERPLATE, Facts
from sitefold.extract.markdown.links import sources_of
from sitefold.model.pages import Outline
from sitefold.urls.normalize import normalize, normalize_all
from sitefold.urls.parts import origin_of

FIELDS = "textarea, input:not([type]), input:is([type=text i], [type=password i], [type=email i], [type=file i])"

_UNSEEN = frozenset(["script", "style", "noscript", "template", "svg"])
_CONTROLS = frozenset(["a", "button", "label", "legend", "select", "textarea"])
_ENTRIES = "li, tr, article"
_HEADINGS = "h2, h3, h4, h5, h6"
_NO_ENTRY = r"#|mailto:|tel:|javascript:|.*#(?:p|post|msg|comment)[-_]?\d+$"  # a post's title links to the post itself
_MAX_ENTRY = 1000  # characters
_MAX_CARD = 400  # where no tag shows that a box is an entry


def without_layout(facts: Facts) -> str:
    """The text of the body. A random tip or a clock beside the content must not make a page look new."""
    text = facts.text
    parts = []
    position = 0
    for element in facts.in_order("header", "footer", "nav", "aside"):
        if (own := element.text) and (start := text.find(own, position)) >= 0 and not element.closest("article"):
            parts.append(text[position:start])
            position = start + len(own)
    rest = "".join([*parts, text[position:]])
    return rest if rest.strip() else text


def content_nodes(root: Element, left_out: frozenset[Element] = frozenset()) -> Iterator[Text | Element]:
    """Its texts and elements in order, but nothing inside links and controls."""
    skipped = left_out.union(each for each in root.select(BOILERPLATE) if not each.select_one("h1"))
    stack = [*reversed(root.children)]
    while stack:
        node = stack.pop()
        if isinstance(node, Text):
            yield node
        elif isinstance(node, Element) and node.tag not in _UNSEEN and node not in skipped:
            yield node
            if node.tag not in _CONTROLS or (node.tag == "a" and not node.attr("href")):
                stack += reversed(node.children)


def read_outline(facts: Facts, base: str) -> Outline:
    root = facts.main
    content = list(content_nodes(root))
    links = [node for node in content if isinstance(node, Element) and node.tag == "a"]
    own_site = origin_of(facts.url) + "/"
    hrefs = [(link.attr("href") or "").strip() for link in (*links, *facts.document.select("a[href]"))]
    is_own = cache(lambda page: (normalize(page, base) or "").startswith(own_site))
    outward = [
        link.text
        for link, href in zip(links, hrefs, strict=False)
        if href.startswith("#") or not is_own(href.partition("#")[0])
    ]
    lines = [*(node.data for node in content if isinstance(node, Text)), *outward]
    line_of = cache(_short_line)  # or a box around many links would be read once for each
    entries = frozenset(entry for link in links if (entry := _entry_of(link, line_of)))
    sizes: Counter[str] = Counter()
    for entry in entries:
        sizes[" ".join([entry.tag, *(entry.attr("class") or "").split()[:1]])] += len(one_line(entry.text))
    nodes = list(content_nodes(root, entries))
    texts = frozenset(text for node in nodes if isinstance(node, Text) and (text := one_line(node.data)))
    kinds = sorted(sizes, key=lambda kind: (-sizes[kind], kind))
    everything = [root.text, *cast("list[str]", root.xpath(".//a/@href | .//@src"))]
    return Outline(
        title=facts.title,
        texts=texts,
        pictures=frozenset(_pictures(nodes)),
        entry_kinds=tuple(kinds),
        is_list=len(entries) > 1 and sizes.total() >= sum(map(len, texts)),
        fields=len(root.select(FIELDS)),
        digest=blake3("\0".join(everything).encode(errors="replace")).digest(16),
        lines=tuple(dict.fromkeys(filter(None, map(one_line, lines)))),
        all_text=" ".join(_text_of(node) for node in content),
        links=tuple(url for url in normalize_all(hrefs, base) if url.startswith(own_site)),
    )


def _text_of(node: Text | Element) -> str:
    return node.data if isinstance(node, Text) else node.text if node.tag == "a" and node.attr("href") else ""


def _entry_of(link: Element, line_of: Callable[[Element, int], str | None]) -> Element | None:
    """The teaser, row or item that this link heads, in a list of other pages."""
    name = one_line(link.text)
    if not name or re.match(_NO_ENTRY, link.attr("href") or "#"):
        return None
    heading = link.closest(_HEADINGS) or (link if link.select_one(_HEADINGS) else None)
    for entry in (link.closest(_ENTRIES), heading and heading.parent):
        if not isinstance(entry, Element) or (text := line_of(entry, _MAX_ENTRY)) is None:
            continue
        if heading or (entry.tag != "article" and text.startswith(name)):
            return entry
    card = link.closest("div[class]")
    text = line_of(card, _MAX_CARD) if card else None
    return card if text and text.startswith(name) and text != name else None


def _short_line(box: Element, limit: int) -> str | None:
    """Its text as one line. None if that is longer than `limit`, or the box holds the page's title."""
    if len(text := box.text) > 10 * limit or box.select_one("h1"):
        return None
    return line if len(line := one_line(text)) <= limit else None


def _pictures(nodes: list[Text | Element]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Element) and node.tag in ("img", "iframe", "video", "source", "a"):
            for media in node.select("img") if node.tag == "a" else [node]:
                yield next(iter(sources_of(media)), "")
