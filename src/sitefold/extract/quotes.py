"""Cut a long quotation of an earlier post to its opening, which says what the reply answers."""

from turbohtml import Element, Text

from sitefold.extract.dom import enclosing, outermost, texts_in
from sitefold.extract.vocabulary import css

_OPENING = 100  # characters
_MIN_REST = 100


def shorten_quotes(root: Element) -> None:
    """Only text that stands earlier on the page is cut, so answers between the lines of a quotation stay."""
    quotes = outermost(root.select(css("comments.quotes")))
    firsts: dict[str, Text] = {}
    for node in texts_in(root) if quotes else ():
        firsts.setdefault(node.data.strip(), node)
    for quote in quotes:
        nodes = [node for node in texts_in(quote) if node.data.strip()]
        if nodes and enclosing(nodes[-1], css("comments.quote_expanders")) is not None:
            nodes.pop()
        own = frozenset(nodes)
        start = max((index for index, node in enumerate(nodes, 1) if firsts[node.data.strip()] in own), default=0)
        if sum([len(node.data.strip()) for node in nodes[start:]]) > _OPENING + _MIN_REST:
            _cut_after_opening(quote, nodes[start:])


def _cut_after_opening(quote: Element, nodes: list[Text]) -> None:
    room = _OPENING
    for node in nodes:
        if len(node.data.strip()) >= room:
            break
        room -= len(node.data.strip())
    if enclosing(node, "pre, code, table") is not None:  # a part of these would mislead
        return
    opening = node.data[: len(node.data) - len(node.data.lstrip()) + room]
    for each in (node, *node.ancestors):
        if each == quote:
            break
        for sibling in list(each.next_siblings):
            sibling.extract()
    node.data = f"{opening.rpartition(' ')[0].rstrip() or opening} […]"
