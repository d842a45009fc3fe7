"""Read the rules of a page: its level and upright lines, which tables are drawn with."""

import ctypes
import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from pypdfium2 import PdfMatrix, PdfObject, PdfPage, raw  # type: ignore[import-untyped]

from sitefold.documents.pdf.line import Line, turned

NEAR = 3.0  # points within which rules are one, or touch

_MAX_STROKES = 20_000  # a page with more of them, or with more rules, is a drawing
_MAX_RULES = 400
_MAX_NESTING = 8

_Point = tuple[float, float]


class Ruling(NamedTuple):
    place: float  # the height of a level rule, or how far right an upright one stands
    start: float
    end: float


class Rulings(NamedTuple):
    """Each list is sorted."""

    level: list[Ruling]
    upright: list[Ruling]
    dots: Sequence[_Point] = ()  # small shapes, which is how browsers draw bullets: height, then place

    def crossing(self, height: float) -> list[float]:
        return [rule.place for rule in self.upright if rule.start <= height <= rule.end]

    def has_bullet(self, line: Line) -> bool:
        low, high = (bisect_left(self.dots, (line.baseline + rise * line.size, 0)) for rise in (0.1, 0.6))
        return high - low < 5 and any(0.4 < (line.left - x) / line.size < 2 for _, x in self.dots[low:high])


def read_rules(page: PdfPage, angle: int) -> Rulings:
    """As they stand to text that is set at `angle`."""
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH], _MAX_NESTING)
    strokes = list(islice((each for path in paths for each in _strokes(path.raw, page_matrix(path))), _MAX_STROKES))
    level, upright, dots = [], [], []
    for start, end in strokes if len(strokes) < _MAX_STROKES else ():
        (x, y), (other_x, other_y) = turned(*start, angle), turned(*end, angle)
        if not math.isfinite(x + y + other_x + other_y):
            continue
        if start == end:
            dots.append((y, x))
        elif abs(y - other_y) < 1 and abs(x - other_x) > NEAR:
            level.append(Ruling(y, min(x, other_x), max(x, other_x)))
        elif abs(x - other_x) < 1 and abs(y - other_y) > NEAR:
            upright.append(Ruling(x, min(y, other_y), max(y, other_y)))
    level, upright = _merged(level), _merged(upright)
    return Rulings(level, upright, sorted(dots)) if max(len(level), len(upright)) <= _MAX_RULES else Rulings([], [])


def _merged(pieces: list[Ruling]) -> list[Ruling]:
    """Programs draw a rule cell by cell, twice over, or as the sides of a thin box."""
    snapped, place = [], -math.inf
    for piece in sorted(pieces):
        place = piece.place if piece.place - place > NEAR else place
        snapped.append(Ruling(place, piece.start, piece.end))
    rules: list[Ruling] = []
    for piece in sorted(snapped):
        if rules and rules[-1].place == piece.place and piece.start <= rules[-1].end + NEAR:
            rules[-1] = Ruling(piece.place, rules[-1].start, max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return rules


def page_matrix(drawn: PdfObject) -> PdfMatrix:
    """From its own coordinates to those of the page."""
    own = drawn.get_matrix()
    return own.multiply(page_matrix(drawn.container)) if drawn.container else own


def _strokes(path: object, matrix: PdfMatrix) -> Iterator[tuple[_Point, _Point]]:
    """A filled shape counts only if it is thin: a broad one is shading. A dot is a stroke that ends where it starts."""
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, is_stroked)
    for shape in _shapes(path, matrix):
        xs, ys = zip(*(point for point, _ in shape), strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        if 2 < width < 7 and abs(width - height) < 0.5:
            middle = (min(xs) + width / 2, min(ys) + height / 2)
            yield middle, middle
        elif is_stroked.value or min(width, height) <= NEAR:
            yield from (
                (start, end) for (start, _), (end, is_straight) in pairwise(shape) if is_straight and start != end
            )


def _shapes(path: object, matrix: PdfMatrix) -> list[list[tuple[_Point, bool]]]:
    """The points of each, and whether a straight line leads to them."""
    shapes: list[list[tuple[_Point, bool]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_STROKES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if kind == raw.FPDF_SEGMENT_MOVETO or not shapes:
            shapes.append([])
        shapes[-1].append((matrix.on_point(x.value, y.value), kind == raw.FPDF_SEGMENT_LINETO))
    return shapes
