"""A link in a PDF is a rectangle with an address. The words that it lies over become its text."""

import ctypes
import re
from collections.abc import Iterator
from typing import NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

_MAX_ADDRESS = 4096
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufdd0-\ufdef]")


class LinkArea(NamedTuple):
    address: str
    xs: list[float]  # of its corners, sorted
    ys: list[float]

    def holds(self, x: float, y: float) -> bool:
        return self.xs[0] <= x <= self.xs[-1] and self.ys[0] <= y <= self.ys[-1]


def read_links(document: object, page: object) -> Iterator[LinkArea]:
    """Those that lead out of the document. One that wraps may have an area for each line."""
    position, link, quad, whole = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    buffer = ctypes.create_string_buffer(_MAX_ADDRESS)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or not 1 < raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer)) <= len(buffer):
            continue
        address = _CONTROL.sub("", buffer.value.decode(errors="replace")).strip()
        for index in range(count := raw.FPDFLink_CountQuadPoints(link)):
            if raw.FPDFLink_GetQuadPoints(link, index, quad):
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield LinkArea(address, sorted(xs), sorted(ys))
        if not count and raw.FPDFLink_GetAnnotRect(link, whole):
            yield LinkArea(address, sorted([whole.left, whole.right]), sorted([whole.bottom, whole.top]))
