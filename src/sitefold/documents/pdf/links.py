"""A link in a PDF is a rectangle with an address. The words that it lies over become its text."""

import ctypes
import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold.documents.pdf.line import LINK_END, LINK_START, LINK_TEXT, turned

_MAX_LINKS = 2000  # on one page
_MAX_ADDRESS = 4096
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class LinkArea(NamedTuple):
    address: str
    left: float
    bottom: float
    right: float
    top: float


class PageLinks:
    """Those that lead out of the document."""

    def __init__(self, document: object, page: object) -> None:
        self._by_angle = {0: list(islice(_areas(document, page), _MAX_LINKS))}

    def on_line(self, left: float, right: float, height: float, angle: int) -> list[LinkArea]:
        if angle not in self._by_angle:
            self._by_angle[angle] = [_turned(area, angle) for area in self._by_angle[0]]
        areas = self._by_angle[angle]
        return [area for area in areas if area.bottom <= height <= area.top and area.left < right and left < area.right]


def marked(text: str, middles: list[float], areas: list[LinkArea], clean: Callable[[str], str]) -> str:
    """`text` with marks around its links. `middles` says where each of its characters stands."""
    addresses = [next((area.address for area in areas if area.left <= x <= area.right), "") for x in middles]
    for index, char in enumerate(text):
        if char.isspace():  # one that PDFium has added has no place of its own
            is_inside = 0 < index < len(text) - 1 and addresses[index - 1] == addresses[index + 1]
            addresses[index] = addresses[index - 1] if is_inside else ""
    pieces = []
    for address, run in groupby(zip(addresses, text, strict=True), lambda pair: pair[0]):
        words = clean("".join(char for _, char in run))
        pieces.append(f"{LINK_START}{address}{LINK_TEXT}{words}{LINK_END}" if address else words)
    return "".join(pieces)


def _areas(document: object, page: object) -> Iterator[LinkArea]:
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    buffer = ctypes.create_string_buffer(_MAX_ADDRESS)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 1 < raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer)) <= len(buffer):
            address = _CONTROL.sub("", buffer.value.decode(errors="replace")).strip()
            yield from (_area(address, *corners) for corners in _rectangles(link))


def _rectangles(link: object) -> Iterator[tuple[float, float, float, float]]:
    """A link that wraps may have one for each line."""
    quad, whole = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(link)
    for index in range(count):
        if raw.FPDFLink_GetQuadPoints(link, index, quad):
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield min(xs), min(ys), max(xs), max(ys)
    if not count and raw.FPDFLink_GetAnnotRect(link, whole):
        yield whole.left, whole.bottom, whole.right, whole.top


def _area(address: str, x: float, y: float, other_x: float, other_y: float) -> LinkArea:
    return LinkArea(address, min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))


def _turned(area: LinkArea, angle: int) -> LinkArea:
    return _area(area.address, *turned(area.left, area.bottom, angle), *turned(area.right, area.top, angle))
