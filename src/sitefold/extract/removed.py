"""Which text each pass leaves out. The passes keep no record: the page's text is compared before and after each."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby

from turbohtml import Element, Node

from sitefold.extract.convert import PASSES, Conversion
from sitefold.extract.dom import enclosing, letters, one_line, parent_of, selector_of, texts_in
from sitefold.model.pages import RemovedText

_KEPT, _MIXED = "", "mixed"


def removed_text(conversion: Conversion) -> list[RemovedText]:
    """In the page's order. A piece is the largest element that one pass left out whole."""
    trace = _Trace(conversion)
    for name, run_pass in PASSES:
        run_pass(conversion)
        trace.compare(name)
    return list(trace.pieces())


class _Trace:
    def __init__(self, conversion: Conversion) -> None:
        self._conversion = conversion
        self._texts: dict[Node, str] = {}  # of every node so far, as it was first seen
        self._parents: dict[Node, Element | None] = {}  # likewise
        self._selectors: dict[Node | None, str] = {}
        self._removed_by: dict[Node, str] = {}
        self._present: set[Node] = set()
        self.compare(_KEPT)

    def compare(self, name: str) -> None:
        nodes = [node for node in texts_in(self._conversion.root) if not enclosing(node, "script, style")]
        gone, self._present = self._present.difference(nodes), set(nodes)
        causes = dict.fromkeys(self._conversion.boilerplate, "template")
        causes |= dict.fromkeys(self._conversion.facts.consent_notices, "consent")
        for node in gone:
            self._removed_by[node] = next((causes[each] for each in self._line(node) if each in causes), name)
        if new := [node for node in nodes if node not in self._texts]:
            for node in new:
                self._texts[node] = node.data
                self._note_parents(node)
            self._forget_copied(gone, [node.data for node in new])

    def _forget_copied(self, gone: set[Node], new: list[str]) -> None:
        """Text is not left out if a pass puts a copy of it back, or writes it anew as part of a longer text."""
        originals: defaultdict[str, deque[Node]] = defaultdict(deque)
        for node in sorted(filter(self._removed_by.__contains__, self._texts), key=lambda node: node not in gone):
            originals[self._texts[node]].append(node)
        rewritten = []
        for text in new:
            if originals[text]:
                del self._removed_by[originals[text].popleft()]
            else:
                rewritten.append(letters(text))
        written = "".join(rewritten)
        for node in gone.intersection(self._removed_by):
            if letters(self._texts[node]) in written:
                del self._removed_by[node]

    def _note_parents(self, node: Node | None) -> None:
        while node is not None and node not in self._parents:
            self._parents[node] = parent_of(node)
            self._selectors[node] = selector_of(node) if isinstance(node, Element) else ""
            node = self._parents[node]

    def _line(self, node: Node | None) -> Iterator[Node]:
        while node is not None:
            yield node
            node = self._parents[node]

    def pieces(self) -> Iterator[RemovedText]:
        nodes = [node for node, text in self._texts.items() if letters(text) or node in self._removed_by]
        fates: dict[Node, str] = {}  # of all the words in an element
        for node in nodes:
            fate = self._removed_by.get(node, _KEPT)
            for box in self._line(node) if letters(self._texts[node]) else ():
                fates[box] = fate if fates.get(box, fate) == fate else _MIXED

        def piece_of(node: Node) -> tuple[str, Node | None]:
            fate = self._removed_by.get(node, _KEPT)
            whole = [box for box in self._line(self._parents[node]) if fates.get(box) == fate]
            return fate, whole[-1] if whole else self._parents[node]

        for (fate, holder), members in groupby(nodes, piece_of):
            if fate and letters(text := " ".join(map(self._texts.__getitem__, members))):
                yield RemovedText(one_line(text), fate, self._selectors[holder])
