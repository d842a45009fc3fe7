"""Links, superscripts and subscripts inside a string. The marks are Unicode's noncharacters, which no text has."""

import re

from turbohtml import Element, Text

_START, _EDGE, _STOP, RAISED, LOWERED, END = map(chr, range(0xFDD0, 0xFDD6))
LINK = re.compile(f"{_START}([0-9a-f]+){_EDGE}([^{_START}{_EDGE}]*){_EDGE}[0-9a-f]+{_STOP}")  # its address and text
SEAM = re.compile(rf"{_EDGE}([0-9a-f]+){_STOP}(\s*){_START}\1{_EDGE}")  # between two links to one address
# Editors cut text into runs at every correction, so scripts that touch are one.
_MARKED = re.compile(f"{LINK.pattern}|([{RAISED}{LOWERED}])((?:[^{_START}-{END}]|{END}\\3)*){END}|([^{_START}-{END}]+)")


def link(address: str, text: str) -> str:
    code = address.encode().hex()  # so that no change to the text can touch it
    return f"{_START}{code}{_EDGE}{text}{_EDGE}{code}{_STOP}" if address and text else text


def as_nodes(marked: str) -> list[Element | Text]:
    nodes: list[Element | Text] = []
    for address, words, mark, script, text in _MARKED.findall(marked):
        if address:
            nodes.append(Element("a", {"href": bytes.fromhex(address).decode()}, as_nodes(words)))
        elif mark:
            nodes.append(Element("sup" if mark == RAISED else "sub", None, [Text(script.replace(END + mark, ""))]))
        else:
            nodes.append(Text(text))
    return nodes
