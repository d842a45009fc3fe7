"""Read the lines of a page. Places are asked of each word's ends, and fonts of a few characters a line, for speed."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import groupby
from statistics import median_high, mode
from typing import NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold.documents.marks import link
from sitefold.documents.pdf.line import BROKEN_WORD, UNSPACED, WIDE_GAP, Line, join_parts, turned
from sitefold.documents.pdf.links import LinkArea
from sitefold.documents.pdf.rules import NEAR, Rulings

_WORD = re.compile(r"\S+")
_LINE = re.compile(rf"[^\s\0{BROKEN_WORD}][^\r\n{BROKEN_WORD}]*{BROKEN_WORD}?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NO_TEXT = re.compile("[\0\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")
_BOLD = re.compile(r"(?i)bold|black|heavy|-medi\b|cmbx|cmb10|sfbx")
_FIXED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|cm(sl|i)?tt|sftt|txtt|t1xtt|code(?!c)")
_FIXED_PITCH_FLAG, _BOLD_FLAG = 1, 1 << 18  # ISO 32000-1, table 123


class _Font(NamedTuple):
    size: float
    bold: bool
    fixed: bool


class _Span(NamedTuple):
    start: int  # among the page's characters
    end: int
    left: float
    right: float


class TextPage:
    def __init__(self, handle: object, number: int, links: list[LinkArea]) -> None:
        self._handle = handle
        self._number = number
        self._links = links
        self._matrix = raw.FS_MATRIX()
        self._box = raw.FS_RECTF()
        self._name = ctypes.create_string_buffer(256)
        self._flags = ctypes.c_int()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        # One by one, since only then is a character's place in the text also its index.
        codes = map(partial(raw.FPDFText_GetUnicode, handle), range(raw.FPDFText_CountChars(handle)))
        self._characters = "".join([chr(code) if code <= 0x10FFFF else "\0" for code in codes])

    def usual_angle(self) -> int:
        samples = [index for index in range(0, len(self._characters), 97) if not self._characters[index].isspace()]
        return mode(map(self._angle, samples)) if samples else 0

    def lines(self, rules: Rulings) -> Iterator[Line]:
        for found in _LINE.finditer(self._characters):
            angle = self._angle(found.start())
            parts = [self._part(span, angle) for span in self._spans(found, angle, rules)]
            for line in map(join_parts, _level_runs([part for part in parts if part.text.strip(BROKEN_WORD)])):
                is_item = rules.dots and not line.split and rules.has_bullet(line)
                yield line._replace(text=f"• {line.text}", linked=f"• {line.linked}") if is_item else line

    def _spans(self, line: re.Match[str], angle: int, rules: Rulings) -> Iterator[_Span]:
        """The runs of words that no wide gap and no rule divides."""
        start = end = line.start()
        left = right = 0.0
        wide = WIDE_GAP * self._font(start).size
        dividers = rules.crossing(self._baseline(start, angle) + wide / 2) if rules.upright else []
        for word in _WORD.finditer(self._characters, *line.span()):
            edges = (*self._edges(word.start(), angle), *self._edges(word.end() - 1, angle))
            low, high = min(edges), max(edges)
            if end == start:
                left, right = low, high
            elif low - right > wide or left - high > wide or (dividers and _is_between(dividers, right, low)):
                yield _Span(start, end, left, right)
                start, left, right = word.start(), low, high
                dividers = rules.crossing(self._baseline(start, angle) + wide / 2)
            else:
                left, right = min(left, low), max(right, high)
            end = word.end()
        yield _Span(start, end, left, right)

    def _part(self, span: _Span, angle: int) -> Line:
        written = self._characters[span.start : span.end]
        visible = [index for index, char in enumerate(written, span.start) if not char.isspace()]
        quarters = range(5) if len(visible) > 12 else (0, 2, 4)
        samples = [visible[(len(visible) - 1) * quarter // 4] for quarter in quarters]
        fonts = [self._font(index) for index in samples]
        size = median_high(font.size for font in fonts)  # not that of a footnote's mark, or of an initial
        baseline = self._baseline(samples[[font.size for font in fonts].index(size)], angle)
        pitch = self._pitch(span.start, angle) if all(font.fixed for font in fonts) else 0
        text = _clean(written).strip()
        linked = self._linked(span).strip() or text
        is_bold = fonts[0].bold and all(font.bold or font.fixed for font in fonts)
        return Line(text, linked, self._number, angle, span.left, span.right, baseline, size, is_bold, pitch)

    def _linked(self, span: _Span) -> str:
        """Its text with marks around its links, if it may have any."""
        low, high = sorted(self._middle(index)[1] for index in (span.start, span.end - 1)) if self._links else (0, 0)
        if not (areas := [area for area in self._links if area.ys[0] <= high and low <= area.ys[-1]]):
            return ""
        text = self._characters[span.start : span.end]
        middles = map(self._middle, range(span.start, span.end))
        addresses = [next((area.address for area in areas if area.holds(x, y)), "") for x, y in middles]
        for space in re.finditer(r"\s", text):  # one that PDFium has added has no place of its own
            before, after = addresses[space.start() - 1], addresses[space.end()]
            addresses[space.start()] = before if before == after else ""
        runs = groupby(zip(addresses, text, strict=True), lambda pair: pair[0])
        return "".join(link(address, _clean("".join(char for _, char in run))) for address, run in runs)

    def _middle(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._handle, index, self._box)
        return (self._box.left + self._box.right) / 2, (self._box.bottom + self._box.top) / 2

    def _font(self, index: int) -> _Font:
        self._name.value = b""
        self._flags.value = 0
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), self._flags)
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)  # many programs set size 1, and scale it
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d)
        return _describe_font(self._name.value, self._flags.value, size)

    def _angle(self, index: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        angle = math.atan2(self._matrix.b, self._matrix.a)
        return round(math.degrees(angle)) if math.isfinite(angle) else 0

    def _baseline(self, index: int, angle: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        _, across = turned(self._x.value, self._y.value, angle)
        return across if math.isfinite(across) else 0

    def _edges(self, index: int, angle: int) -> tuple[float, float]:
        """Of one character, along its line."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        one, other = box.left, box.right
        if angle:
            one, other = turned(one, box.bottom, angle)[0], turned(other, box.top, angle)[0]
        return (one, other) if math.isfinite(one + other) else (0, 0)

    def _pitch(self, index: int, angle: int) -> float:
        one, other = self._edges(index, angle)
        width = abs(other - one) / (2 if UNSPACED.match(self._characters, index) else 1)
        return width if 1 < width < 1000 else 1


@lru_cache(256)
def _describe_font(name: bytes, flags: int, size: float) -> _Font:
    face = name.decode("latin-1")
    return _Font(
        size=round(size, 1) if 0.1 <= size < 10_000 else 1.0,
        bold=bool(flags & _BOLD_FLAG or _BOLD.search(face)),
        fixed=bool(flags & _FIXED_PITCH_FLAG or _FIXED.search(face)),
    )


def _level_runs(parts: list[Line]) -> list[list[Line]]:
    """PDFium makes one line of cells that only overlap in height."""
    runs: list[list[Line]] = []
    for part in parts:
        if not runs or abs(runs[-1][-1].baseline - part.baseline) > 0.45 * max(runs[-1][-1].size, part.size):
            runs.append([])
        runs[-1].append(part)
    return runs


def _is_between(places: list[float], left: float, right: float) -> bool:
    return bisect_left(places, left - NEAR) < bisect_left(places, right + 1)


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium counts in UTF-16
    return _NO_TEXT.sub("", _LIGATURE.sub(lambda pair: unicodedata.normalize("NFKC", pair[0]), text))
