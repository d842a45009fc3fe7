"""Read the lines of a page. Places are asked of each word's ends, and fonts of a few characters a line, for speed."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from statistics import median_high, mode
from typing import NamedTuple

from sitefold.documents.marks import END, LOWERED, RAISED, link
from sitefold.documents.pdf.bidi import RIGHT_TO_LEFT, reading_order, with_brackets_turned
from sitefold.documents.pdf.letters import Letters
from sitefold.documents.pdf.line import BROKEN_WORD, UNSPACED, WIDE_GAP, Line, join_parts
from sitefold.documents.pdf.links import LinkArea
from sitefold.documents.pdf.rules import NEAR, Rulings
from sitefold.documents.symbols import as_shown

_WORD = re.compile(r"[^\s\0](?:\S*[^\s\0])?")
_LINE = re.compile(rf"[^\s\0{BROKEN_WORD}][^\r\n{BROKEN_WORD}]*{BROKEN_WORD}?")
_LIGATURE = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc]")  # and the joined forms of Arabic
_NO_TEXT = re.compile("[\0\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")
_LOGO = re.compile(f"(?<=[A-Z]){RAISED}([A-Z]){END}(?=[A-Z])")  # as in LaTeX


class _Span(NamedTuple):
    start: int  # among the page's characters
    end: int
    left: float
    right: float


class TextPage:
    def __init__(self, letters: Letters, number: int, links: list[LinkArea]) -> None:
        self._letters = letters
        self._number = number
        self._links = links

    def usual_angle(self) -> int:
        samples = [index for index in range(0, len(self._letters.text), 97) if not self._letters.text[index].isspace()]
        return mode(map(self._letters.angle, samples)) if samples else 0

    def lines(self, rules: Rulings) -> Iterator[Line]:
        for found in _LINE.finditer(self._letters.text):
            angle = self._letters.angle(found.start())
            parts = [self._part(span, angle) for span in self._spans(found, angle, rules)]
            for line in map(join_parts, _level_runs([part for part in parts if part.text.strip(BROKEN_WORD)])):
                is_item = rules.dots and not line.split and rules.has_bullet(line)
                yield line._replace(text=f"• {line.text}", linked=f"• {line.linked}") if is_item else line

    def _spans(self, line: re.Match[str], angle: int, rules: Rulings) -> Iterator[_Span]:
        """The runs of words that no wide gap and no rule divides."""
        start = end = line.start()
        left = right = 0.0
        wide = WIDE_GAP * self._letters.font(start).size
        dividers = rules.crossing(self._letters.baseline(start, angle) + wide / 2) if rules.upright else []
        for word in _WORD.finditer(self._letters.text, *line.span()):
            edges = (*self._letters.edges(word.start(), angle), *self._letters.edges(word.end() - 1, angle))
            low, high = min(edges), max(edges)
            if end == start:
                left, right = low, high
            elif low - right > wide or left - high > wide or (dividers and _is_between(dividers, right, low)):
                yield _Span(start, end, left, right)
                start, left, right = word.start(), low, high
                dividers = rules.crossing(self._letters.baseline(start, angle) + wide / 2)
            else:
                left, right = min(left, low), max(right, high)
            end = word.end()
        yield _Span(start, end, left, right)

    def _part(self, span: _Span, angle: int) -> Line:
        letters = self._letters
        written = letters.text[span.start : span.end]
        visible = [index for index, char in enumerate(written, span.start) if char != "\0" and not char.isspace()]
        quarters = range(5) if len(visible) > 12 else (0, 2, 4)
        samples = [visible[(len(visible) - 1) * quarter // 4] for quarter in quarters]
        fonts = [letters.font(index) for index in samples]
        size = median_high(font.size for font in fonts)  # not that of a footnote's mark, or of an initial
        if len(visible) <= 12 and size < fonts[0].size < 1.7 * size:  # nor that of a long exponent
            size = fonts[0].size
        baseline = letters.baseline(samples[[font.size for font in fonts].index(size)], angle)
        pitch = self._pitch(span.start, angle) if all(font.fixed for font in fonts) else 0
        is_bold = fonts[0].bold and all(font.bold or font.fixed for font in fonts)
        line = Line("", "", self._number, angle, span.left, span.right, baseline, size, is_bold, pitch)
        text, scripts = self._as_set(written, visible, line)
        text, linked = _with_marks(text, self._addresses(span), scripts)
        return line._replace(text=text, linked=linked)

    def _as_set(self, written: str, visible: list[int], line: Line) -> tuple[str, dict[int, str]]:
        """The text with its symbols, and the mark of each place in it that is raised or lowered."""
        letters, start = self._letters, visible[0]
        is_uniform = letters.drawing(start) == letters.drawing(visible[-1]) and not RIGHT_TO_LEFT.search(written)
        characters, scripts = list(written), {}
        for run in [visible] if is_uniform else [list(run) for _, run in groupby(visible, letters.drawing)]:
            font, places = letters.font(run[0]), range(run[0] - start, run[-1] - start + 1)
            characters[places.start : places.stop] = as_shown(written[places.start : places.stop], font.name)
            rise = (letters.baseline(run[0], line.angle) - line.baseline) / line.size
            is_small = font.size < 0.9 * line.size
            is_figure = len(run) <= 3 and written[places.stop - 1].isdigit()
            if (is_small and (0.15 < rise < 0.7 or -0.5 < rise < -0.06)) or (is_figure and 0.28 < rise < 0.7):
                scripts.update(dict.fromkeys(places, RAISED if rise > 0 else LOWERED))
        return "".join(characters), scripts

    def _addresses(self, span: _Span) -> dict[int, str]:
        """Of each place in the span that a link covers."""
        middle = self._letters.middle
        low, high = sorted(middle(index)[1] for index in (span.start, span.end - 1)) if self._links else (0, 0)
        areas = [area for area in self._links if area.ys[0] <= high and low <= area.ys[-1]]
        middles = enumerate(map(middle, range(span.start, span.end))) if areas else ()
        return {place: area.address for place, (x, y) in middles for area in reversed(areas) if area.holds(x, y)}

    def _pitch(self, index: int, angle: int) -> float:
        one, other = self._letters.edges(index, angle)
        width = abs(other - one) / (2 if UNSPACED.match(self._letters.text, index) else 1)
        return width if 1 < width < 1000 else 1


def _with_marks(text: str, addresses: dict[int, str], scripts: dict[int, str]) -> tuple[str, str]:
    """In reading order: the plain text, and the same with the marks of its links and scripts."""
    order: Sequence[int] = range(len(text))
    if RIGHT_TO_LEFT.search(text):
        order = reading_order(text)
        text = with_brackets_turned("".join(text[place] for place in order))
    plain = clean(text).strip()
    if not (addresses or scripts):
        return plain, plain
    letters = [
        (char, addresses.get(x, ""), scripts.get(x, "")) for char, x in zip(text, order, strict=True) if char != "\0"
    ]
    for index, (char, *_) in enumerate(letters[1:-1], 1):
        if char.isspace():  # one that PDFium has added has no place of its own
            before, after = letters[index - 1], letters[index + 1]
            letters[index] = char, before[1] * (before[1] == after[1]), before[2] * (before[2] == after[2])
    marked = ""
    for address, linked in groupby(letters, itemgetter(1)):
        runs = [(mark, clean("".join(char for char, *_ in run))) for mark, run in groupby(linked, itemgetter(2))]
        marked += link(address, "".join(f"{mark}{words}{END}" if mark and words else words for mark, words in runs))
    return plain, _LOGO.sub(r"\1", marked).strip()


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


def clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium counts in UTF-16
    return _NO_TEXT.sub("", _LIGATURE.sub(lambda pair: unicodedata.normalize("NFKC", pair[0]), text))
