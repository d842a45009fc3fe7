"""The letters of a page, and where and how each is set. Each question is a call to PDFium, so ask few."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold.documents.pdf.bidi import RIGHT_TO_LEFT
from sitefold.documents.pdf.line import BROKEN_WORD, turned

_SPACE = 0.15  # of the font's size: a wider gap parts words
_BREAK = re.compile(r"(?<=\S)\r\n(?= ?\S)")
_LINE = re.compile(rf"[^\r\n{BROKEN_WORD}]*[\r\n{BROKEN_WORD}]*")
_BOLD = re.compile(r"(?i)bold|black|heavy|-medi\b|cmbx|cmb10|sfbx")
_FIXED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|cm(sl|i)?tt|sftt|txtt|t1xtt|code(?!c)")
_FIXED_PITCH_FLAG, _BOLD_FLAG = 1, 1 << 18  # ISO 32000-1, table 123


class PdfFont(NamedTuple):
    name: str
    size: float
    bold: bool
    fixed: bool


class Letters:
    """`text` has each line from left to right, with U+0000 for nothing. A letter is named by its place in it."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._matrix = raw.FS_MATRIX()
        self._box = raw.FS_RECTF()
        self._name = ctypes.create_string_buffer(256)
        self._flags = ctypes.c_int()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._indices: Sequence[int] = range(raw.FPDFText_CountChars(handle))
        # One by one, since only then is a character's place in the text also its index.
        codes = map(partial(raw.FPDFText_GetUnicode, handle), self._indices)
        self.text = "".join([chr(code) if code <= 0x10FFFF else "\0" for code in codes])
        self.text = _BREAK.sub(self._real_break, self.text)
        if RIGHT_TO_LEFT.search(self.text):
            ordered = [pair for line in _LINE.finditer(self.text) for pair in self._from_the_left(line)]
            self.text, self._indices = "".join(char for char, _ in ordered), [place for _, place in ordered]

    def _real_break(self, found: re.Match[str]) -> str:
        """PDFium also breaks a line after an exponent or a vowel mark."""
        last, first = found.start() - 1, found.end() + (self.text[found.end()] == " ")
        angle, size = self.angle(first), self.font(first).size
        if abs(self.baseline(last, angle) - self.baseline(first, angle)) > 0.6 * size:
            return found[0]
        gap = (min(self.edges(first, angle)) - max(self.edges(last, angle))) / size
        # Text of one size at another height is a cell that its neighbour has overrun.
        is_script = not math.isclose(self.font(last).size, size, rel_tol=0.1) or self.text[last].isdigit()
        if not ((is_script and -_SPACE < gap < 0.6) or RIGHT_TO_LEFT.match(self.text, last)):
            return found[0]
        return "\0 " if gap > _SPACE and first == found.end() else "\0\0"

    def _from_the_left(self, line: re.Match[str]) -> Iterator[tuple[str, int]]:
        """PDFium turns some right-to-left words round and not others, and misplaces their spaces."""
        if not RIGHT_TO_LEFT.search(line[0]):
            yield from zip(line[0], range(*line.span()), strict=True)
            return
        places = [place for place in range(*line.span()) if self.text[place] > " "]
        angle, size = self.angle(places[0]), self.font(places[len(places) // 2]).size
        edges = {place: sorted(self.edges(place, angle)) for place in places}
        marks = {place for place in places if unicodedata.combining(self.text[place])}
        # The letters of a ligature share a box, and lam starts nearly all of them.
        letters = sorted(
            {*places} - marks or marks, key=lambda place: (edges[place][1], self.text[place] == "\u0644", place)
        )
        ends, borne = [edges[place][1] for place in letters[:-1]], defaultdict(list)
        drawn_with = {self.drawing(place): place for place in letters} if marks else {}
        for mark in sorted(marks - {*letters}):
            place = letters[bisect_left(ends, sum(edges[mark]) / 2)]
            if self.drawing(place) != self.drawing(mark) and (own := drawn_with.get(self.drawing(mark))) is not None:
                place = own  # a letter and its marks have divided one box among them
                edges[own] = [min(edges[own][0], edges[mark][0]), max(edges[own][1], edges[mark][1])]
            borne[place].append(mark)
        gaps = {place: edges[place][0] - edges[before][1] for before, place in pairwise(letters)}
        spaces = set(nlargest(len(line[0].split()) - 1, gaps, gaps.__getitem__))  # boxes are too rough to tell alone
        for place in letters:
            if gaps.get(place, 0) > (0.1 if place in spaces else 0.4) * size:
                yield " ", place
            yield from ((self.text[each], place) for each in [*borne[place], place])
        yield "\n", places[0]

    def drawing(self, place: int) -> bytes:
        """The same for all letters that one command drew, which share their font and baseline."""
        return bytes(raw.FPDFText_GetTextObject(self._handle, self._indices[place]))

    def font(self, place: int) -> PdfFont:
        index = self._indices[place]
        self._name.value = b""
        self._flags.value = 0
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), self._flags)
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)  # many programs set size 1, and scale it
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d)
        return _describe_font(self._name.value, self._flags.value, size)

    def angle(self, place: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, self._indices[place], self._matrix)
        angle = math.atan2(self._matrix.b, self._matrix.a)
        return round(math.degrees(angle)) if math.isfinite(angle) else 0

    def baseline(self, place: int, angle: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, self._indices[place], self._x, self._y)
        _, across = turned(self._x.value, self._y.value, angle)
        return across if math.isfinite(across) else 0

    def edges(self, place: int, angle: int) -> tuple[float, float]:
        """Along its line."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, self._indices[place], box)
        one, other = box.left, box.right
        if angle:
            one, other = turned(one, box.bottom, angle)[0], turned(other, box.top, angle)[0]
        return (one, other) if math.isfinite(one + other) else (0, 0)

    def middle(self, place: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._handle, self._indices[place], self._box)
        return (self._box.left + self._box.right) / 2, (self._box.bottom + self._box.top) / 2


@lru_cache(256)
def _describe_font(name: bytes, flags: int, size: float) -> PdfFont:
    face = name.decode("latin-1")
    return PdfFont(
        name=face,
        size=round(size, 1) if 0.1 <= size < 10_000 else 1.0,
        bold=bool(flags & _BOLD_FLAG or _BOLD.search(face)),
        fixed=bool(flags & _FIXED_PITCH_FLAG or _FIXED.search(face)),
    )
