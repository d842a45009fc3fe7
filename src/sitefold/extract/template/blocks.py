"""Split a wrapper into blocks, and give each a key that is the same from page to page.

Class names and ids serve as labels only, whatever they say.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct
from turbohtml import Element, Node, Text

from sitefold.extract.dom import fits, text_size
from sitefold.extract.template.model import Naming
from sitefold.extract.vocabulary import listed

MIN_PAGES = 3  # less than this is chance
EDGE = 16  # boilerplate stands among the first or the last blocks of its wrapper
MAX_OPENING = 40  # characters
TEXT = "#text"


class LayoutBlock(Struct, eq=False):
    node: Element | Text
    tag: str
    opening: str
    names: list[str]  # "div.menu", "nav#top"
    key: str = ""

    @property
    def wrapper(self) -> Element | None:
        """The block's element, if it is of a kind that lays out other blocks."""
        is_wrapper = self.tag in listed("layout.wrapper_tags") or "-" in self.tag
        return self.node if is_wrapper and isinstance(self.node, Element) else None

    def matches(self, selector: str) -> bool:
        return fits(self.node, selector)


def blocks_in(wrapper: Element) -> list[LayoutBlock]:
    """The children that show something, less the middle of a long run."""
    children = iter(wrapper.children)
    blocks = _first_blocks(children)
    if len(blocks) == EDGE:
        blocks += reversed(_first_blocks(reversed(list(children))))
    return blocks


def _first_blocks(nodes: Iterable[Node]) -> list[LayoutBlock]:
    return list(islice(filter(None, map(_as_block, nodes)), EDGE))


def _as_block(node: Node) -> LayoutBlock | None:
    if isinstance(node, Element):
        opening = next(node.stripped_strings, "")
        if opening or next(node.iter_elements("img", include_self=True), None):
            return LayoutBlock(node, node.tag, opening[:MAX_OPENING], _names(node))
    elif isinstance(node, Text) and (opening := node.data.strip()):
        return LayoutBlock(node, TEXT, opening[:MAX_OPENING], [])
    return None


def _names(element: Element) -> list[str]:
    tag = element.tag
    names = [f"{tag}.{name}" for name in classes.split()] if (classes := element.attr("class")) else []
    if identifier := element.attr("id"):
        names.append(f"{tag}#{identifier}")
    if role := element.attr("role"):
        names.append(f"{tag}@{role}")
    return names


def assign_keys(blocks: Sequence[LayoutBlock], naming: Naming) -> None:
    """Key each block by its name; failing that by its first words; failing that by its position."""
    by_label: dict[str, list[LayoutBlock]] = {}
    for block in blocks:
        label = _label(block, naming.names)
        if block.opening in naming.openings.get(label, ()):
            block.key = f"{label} '{block.opening}'"
        else:
            by_label.setdefault(label, []).append(block)
    for label, group in by_label.items():
        if len(group) > 1:
            group.pop().key = f"{label} last"
        for position, block in enumerate(group):
            block.key = f"{label} {position}"


def _label(block: LayoutBlock, ranks: dict[str, int]) -> str:
    label = block.tag
    for name in block.names:
        if name in ranks and (label not in ranks or ranks[name] < ranks[label]):
            label = name
    return label


def learn_naming(pages: Sequence[Sequence[LayoutBlock]]) -> Naming:
    """Prefer the names that pick out one block on most pages: `post` to `post-17`, and `menu` to `row`."""
    present: Counter[str] = Counter()
    single: Counter[str] = Counter()
    for blocks in pages:
        counts = Counter(name for block in blocks for name in block.names)
        present.update(counts.keys())
        single.update(name for name, count in counts.items() if count == 1)
    common = sorted((name for name in present if present[name] >= MIN_PAGES), key=lambda name: (-single[name], name))
    ranks = {name: rank for rank, name in enumerate(common)}

    starts: Counter[tuple[str, str]] = Counter()
    shared: Counter[str] = Counter()
    for blocks in pages:
        labels = [_label(block, ranks) for block in blocks]
        starts.update({(label, block.opening) for label, block in zip(labels, blocks, strict=True)})
        shared.update(label for label, count in Counter(labels).items() if count > 1)
    openings: dict[str, list[str]] = {}
    for (label, opening), count in sorted(starts.items()):
        if shared[label] >= MIN_PAGES and count >= max(MIN_PAGES, len(pages) / 5):
            openings.setdefault(label, []).append(opening)
    return Naming(ranks, openings)


def prose_size(node: Node) -> int:
    """Characters outside links."""
    return text_size(node) - sum(len(link.text.strip()) for link in node.select("a[href]"))
