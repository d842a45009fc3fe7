"""Put the boxes of a slide in the order in which they are read."""

import re
from typing import NamedTuple

from turbohtml import Document, Element

from sitefold.documents.office.package import Package

_MAX_BOXES = 200  # more are a drawing
_TITLE = r"p\:ph[type$=itle]:not([type=subTitle]), [presentation\:class=title]"
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72.0}


class _PlacedShape(NamedTuple):
    starts: tuple[float, float]  # down the slide, and across it
    ends: tuple[float, float]
    shape: Element


def put_in_order(slide: Document, package: Package, part: str) -> None:
    """The title comes first. A shape with no place keeps its turn after that."""
    layout = package.only(part, "slideLayout")
    patterns = [package.tree(each) for each in (layout, package.only(layout, "slideMaster"))] if layout else []
    for group in slide.select(r"p\:spTree, p\:grpSp, draw\:page, draw\:page draw\:g"):
        shapes = [each for each in group if isinstance(each, Element) and each.text.strip()]
        others = [each for each in shapes if not (each.matches(_TITLE) or each.select_one(_TITLE))]
        boxes = [box for each in others if (box := _box(each, patterns))]
        if len(boxes) <= _MAX_BOXES:
            group.extend([box.shape.extract() for box in _in_order(boxes)])


def _box(shape: Element, patterns: list[Document]) -> _PlacedShape | None:
    """A placeholder may leave its place to the slide's layout, and that to its master."""
    sources = [shape]
    if (own := shape.select_one(r"p\:ph")) is not None:
        for pattern, key, default in zip(patterns, ("idx", "type"), ("0", "body"), strict=False):
            same = (each for each in pattern.select(r"p\:ph") if each.attr(key) == (own.attr(key) or default))
            sources += [outer for each in same if (outer := each.closest(r"p\:sp")) is not None]
    lengths = [shape.attr(f"svg:{name}") for name in ("y", "x", "height", "width")]
    for source in reversed(sources):
        corner, size = source.select_one(r"a\:off"), source.select_one(r"a\:off + a\:ext")
        if corner is not None and size is not None:
            lengths = [corner.attr("y"), corner.attr("x"), size.attr("cy"), size.attr("cx")]
    found = [match for each in lengths if (match := re.fullmatch(r"(-?\d{1,15}(?:\.\d+)?)([a-z]*)", each or ""))]
    if len(found) < 4:
        return None
    top, left, height, width = (float(each[1]) * _POINTS.get(each[2], 1) for each in found)
    return _PlacedShape(
        (top, left), (top + 0.9 * height, left + 0.9 * width), shape
    )  # boxes are larger than their text


def _in_order(boxes: list[_PlacedShape]) -> list[_PlacedShape]:
    """What stands closer belongs together, so cut at the widest gap: above a row, or between boxes side by side."""
    widest, halves = 0.0, None
    for axis in (0, 1):
        ordered = sorted(boxes, key=lambda box: box.starts[axis])
        for count in range(1, len(boxes)):
            first, second = ordered[:count], ordered[count:]
            gap = second[0].starts[axis] - max(box.ends[axis] for box in first)
            if gap > widest and min(box.starts[0] for box in first) < max(box.ends[0] for box in second):
                widest, halves = gap, (first, second)
    return _in_order(halves[0]) + _in_order(halves[1]) if halves else sorted(boxes, key=lambda box: box.starts)
