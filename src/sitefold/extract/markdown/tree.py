"""A tree with an index, so that each rewrite finds its elements without a walk of its own."""

from collections import defaultdict
from collections.abc import Sequence, Set
from typing import cast

from turbohtml import Element

from sitefold.extract.dom import ANY_HEADING, HEADINGS, one_line
from sitefold.extract.markdown.characters import CODE_LINE, clean_tree, restore
from sitefold.extract.markdown.css import STYLED_CLASSES, hides, styles_of
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.vocabulary import css, listed

_MAX_IN_A_SELECTOR = 20  # class names; each is tried on every element
_CONTAINERS = frozenset({"article", "body", "div", "html", "main", "section"})
_INDEXED = listed("markup.indexed_tags")
_MARKED = css("markup.indexed_marks")


class PageTree:
    """The text, elements, class names and styles that were below `root` before any rewrite.

    An element may since have left the tree, so a rewrite must not count on its having a parent.
    """

    def __init__(
        self, root: Element, text: str, title: str, resolver: LinkResolver, sheets: Sequence[str] = ()
    ) -> None:
        if root.tag not in _CONTAINERS:  # rewrites reach only what is below the root
            root = root.wrap(Element("div")) if root.parent else Element("div", None, [root])
        clean_tree(root, text)
        self.root = root
        self.text = text
        self.title = title
        self.resolver = resolver
        self.markdown = ""  # the last two passes fill it in
        self._by_tag: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.iter_elements(_INDEXED):
            self._by_tag[element.tag].append(element)
        self.headings = self.tagged(*HEADINGS)
        self.styled = root.select("[style]")
        self._marked = root.select(_MARKED)
        self.classes = set(" ".join(set(cast("list[str]", root.xpath("descendant-or-self::*/@class")))).split())
        self.styles = styles_of(root, self.classed(STYLED_CLASSES), self.styled, sheets, self.classes)
        self.hidden = [element for element, style in self.styles.items() if hides(style)]
        self.hidden += self.marked("[hidden], [x-cloak], [v-cloak]")

    def tagged(self, *tags: str) -> list[Element]:
        """The elements with these tags, tag by tag."""
        elements = []
        for tag in tags:
            if tag in self._by_tag:
                elements += self._by_tag[tag]
        return elements

    def with_role(self, *roles: str) -> list[Element]:
        return [element for element in self._marked if element.attr("role") in roles]

    def marked(self, selector: str) -> list[Element]:
        """Of the elements that match the vocabulary's `indexed_marks`."""
        return [element for element in self._marked if element.matches(selector)]

    def classed(self, names: Set[str]) -> list[Element]:
        """The elements that have one of these classes now, in document order."""
        if self.classes.isdisjoint(names):
            return []
        present = self.classes & names
        if len(present) > _MAX_IN_A_SELECTOR:
            return [each for each in self.root.select("[class]") if present & {*(each.attr("class") or "").split()}]
        return self.root.select(", ".join(["." + name.replace(":", r"\:") for name in present]))

    def rename(self, element: Element, tag: str) -> None:
        """Give an element another tag, under which later rewrites will find it."""
        element.tag = tag
        self._by_tag[tag].append(element)


def words_of(element: Element) -> str:
    """The text as one line, to be used as prose elsewhere. What a code block shields must be escaped there."""
    text = element.text
    return one_line(restore(text)) if CODE_LINE in text else " ".join(text.split())


def become_text(element: Element, text: str, tag: str = "span") -> None:
    element.tag = tag
    element.set_text(text)


def embolden(element: Element) -> None:
    """Make a label a bold paragraph."""
    element.strip_tags(f"b, strong, div, p, {ANY_HEADING}")
    element.tag = "p"
    element.wrap_children(Element("strong"))
