"""Parts that a server sends last, for a script to move to their place: React, Solid, Drupal and `<template for>`."""

import re
from collections.abc import Callable
from itertools import islice

import msgspec
import turbohtml
from turbohtml import Comment, Document, DocumentFragment, Element, Node, ProcessingInstruction

from sitefold.extract.restore.embedded import content_of

MAX_FALLBACK_NODES = 100  # side by side; a longer fallback stays

_REACT_PLACE = re.compile(r"(.*)[BP]:([0-9a-f]+)")
_REACT_CALL = r"""\$R([CRS])\(\s*["']([^"']{1,100})["']\s*,\s*["']([^"']{1,100})["']"""
_REACT_OPENINGS = ("$", "$?", "$!", "$~")
_MARKER_NAME = r"""\bname=["']?([^"'\s?]+)"""
_DRUPAL_PART = "data-big-pipe-replacement-for-placeholder-with-id"
_DRUPAL_PLACE = "data-big-pipe-placeholder-id"


def put_in_place(document: Document, templates: list[Element], scripts: list[Element]) -> None:
    by_id = {name: template for template in templates if (name := template.attr("id"))}
    _react(document, by_id)
    _solid(by_id)
    _patches(document, [template for template in templates if template.attr("for")])
    if parts := [script for script in scripts if script.attr(_DRUPAL_PART)]:
        _drupal(document, parts)


def _react(document: Document, templates: dict[str, Element]) -> None:
    """`<template id="B:0">` starts a fallback, `P:0` is a bare gap, and `S:0` holds what goes there."""
    places = {name: match for name in templates if (match := _REACT_PLACE.fullmatch(name))}
    if not places:
        return
    parts = {part.attr("id"): part for part in document.select('[id*="S:"]')}
    stated = _react_pairs(document)
    taken = set(stated.values())
    for name, match in places.items():
        same_number = f"{match[1]}S:{match[2]}"
        part = parts.pop(stated.get(name) or (None if same_number in taken else same_number), None)
        if part is None:
            continue
        wrapper = part.closest("table[hidden]")  # rows and cells come in a table of their own
        place = templates[name]
        fallback = _fallback(place, _react_depth) if name.removeprefix(match[1]).startswith("B") else []
        if _fill(place, fallback, part) and wrapper and not wrapper.text.strip():
            wrapper.extract()


def _react_pairs(document: Document) -> dict[str, str]:
    """The part's id by the place's id, as inline scripts or the external runtime's templates state them."""
    pairs = {}
    for script in document.select("script"):
        for kind, first, second in re.findall(_REACT_CALL, script.text):
            place, part = (second, first) if kind == "S" else (first, second)
            pairs[place] = part
    for order in document.select("template[data-sid]"):
        pairs[order.attr("data-bid") or order.attr("data-pid") or ""] = order.attr("data-sid") or ""
    return pairs


def _react_depth(node: Node) -> int:
    return (node.data in _REACT_OPENINGS) - (node.data == "/$") if isinstance(node, Comment) else 0


def _solid(templates: dict[str, Element]) -> None:
    """`<template id="pl-7">` starts a fallback, the comment `pl-7` ends it, and template `7` holds the part."""
    for name, place in templates.items():
        if name.startswith("pl-") and (part := templates.get(name.removeprefix("pl-"))):
            _fill(place, _up_to_comment(place, name), part)


def _up_to_comment(place: Element, data: str) -> list[Node]:
    return _fallback(place, lambda node: -(isinstance(node, Comment) and node.data == data))


def _patches(document: Document, parts: list[Element]) -> None:
    """`<template for="a">` goes to `<?marker name="a">`, or between `<?start name="a">` and `<?end>`."""
    if not parts:
        return
    places: dict[str | None, ProcessingInstruction] = {}
    for node in document.descendants:
        if isinstance(node, ProcessingInstruction) and (name := re.search(_MARKER_NAME, node.data)):
            places.setdefault(name[1], node)
    for part in parts:
        if place := places.pop(part.attr("for"), None):
            _fill(place, _fallback(place, _patch_depth) if place.target == "start" else [], part)


def _patch_depth(node: Node) -> int:
    return (node.target == "start") - (node.target == "end") if isinstance(node, ProcessingInstruction) else 0


def _drupal(document: Document, scripts: list[Element]) -> None:
    """BigPipe sends each part as a list of commands, in JSON."""
    places = {place.attr(_DRUPAL_PLACE): place for place in document.select(f"[{_DRUPAL_PLACE}]")}
    for script in scripts:
        try:
            commands = msgspec.json.decode(script.text, type=list[dict[str, object]])
        except (ValueError, RecursionError):
            continue
        markup = "".join(str(each.get("data") or "") for each in commands if each.get("method") == "replaceWith")
        if place := places.pop(script.attr(_DRUPAL_PART), None):
            _fill(place, [], turbohtml.parse_fragment(markup, positions=False))


def _fallback(place: Node, depth_change: Callable[[Node], int]) -> list[Node]:
    """The siblings after `place`, up to the mark that ends them. Without such a mark, there are none."""
    nodes = []
    depth = 1
    for node in islice(place.next_siblings, MAX_FALLBACK_NODES):
        nodes.append(node)
        if (depth := depth + depth_change(node)) == 0:
            return nodes
    return []


def _fill(place: Node, fallback: list[Node], part: Element) -> bool:
    """Say whether it could be done."""
    if not isinstance(place.parent, Element | DocumentFragment) or part == place or part in place.ancestors:
        return False
    for node in fallback:
        node.extract()
    place.insert_before(*content_of(part))
    place.extract()
    part.extract()
    return True
