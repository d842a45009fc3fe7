"""Where each id of a page lies in its file, as a fragment that a Markdown viewer finds.

A heading has GitHub's slug. A defined term, and whatever the page itself links to, gets an anchor of our own. Any
other id leads to the heading above it.
"""

import re
import unicodedata
from bisect import bisect_left
from functools import cache
from itertools import islice
from urllib.parse import unquote

from msgspec import Struct
from turbohtml import Document, Element

from sitefold.extract.anchors import elements_of, name_of, targets_of
from sitefold.extract.dom import ANY_HEADING, letters
from sitefold.output.exports.blocks import plain_text
from sitefold.output.markdown_lines import MARKERS, outside_code

_LINE_START = re.compile(rf"{MARKERS}(?:\| *+)?")
_HEADING = re.compile(rf"{MARKERS}(#{{1,6}}) (.*)")
_NOT_SHOWN = re.compile(r"\]\((?:[^\s()\\]|\\.|\([^\s()]*\))*+|&\w+;|<br>")
_COMPARED = 40  # letters
_LEAST_COMPARED = 6
_MAX_MISSES = 20  # in one section, since each reads all its lines


class Fragments(Struct, frozen=True):
    by_id: dict[str, str] = {}  # empty for the top of the file
    anchors: dict[int, str] = {}  # our own, by the place of their lines

    def add_anchors(self, markdown: str) -> str:
        lines = markdown.split("\n")
        for place, name in self.anchors.items():
            line = lines[place]
            start = _start_of_text(line)
            lines[place] = f'{line[:start]}<a id="{name}"></a>{line[start:]}'
        return "\n".join(lines)


class Slugs:
    """As GitHub makes them. Ask for those of a file in their order."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def next(self, text: str) -> str:
        unique = slug = slug_of(text)
        while unique in self._repeats:
            self._repeats[slug] += 1
            unique = f"{slug}-{self._repeats[slug]}"
        self._repeats[unique] = 0
        return unique


def slug_of(text: str) -> str:
    kept = re.sub(r"[^\w\- ]", lambda sign: sign[0] * (unicodedata.category(sign[0])[0] == "M"), text.lower())
    return kept.replace(" ", "-")


def fragments_of(document: Document, title: str, markdown: str) -> Fragments:
    lines = markdown.split("\n")
    prose = _Prose(lines)
    found = [(place, match) for place, line in outside_code(lines) if "# " in line and (match := _HEADING.match(line))]
    headings = [(len(match[1]), plain_text(match[2])) for _, match in found]
    slugs = Slugs()
    slugs.next(title)
    ends = [*(place for place, _ in found), len(lines)]
    sections: dict[Element, tuple[str, int, int]] = {}
    by_id: dict[str, str] = {}
    for index, element in enumerate(elements_of(document, headings)):
        # A viewer leaves a picture's words out of the slug, and keeps each kind of space apart.
        slug = slugs.next(plain_text(re.sub(r"!\[(?:\\.|[^\[\]\\])*+\]", "[]", found[index][1][2]), as_written=True))
        if element is not None:
            sections[element] = slug, ends[index], ends[index + 1]
            by_id |= {name: slug for each in targets_of(element) if (name := name_of(each)) and name not in by_id}

    linked = {unquote((link.attr("href") or "").partition("#")[2]) for link in document.select("a[href*='#']")}
    anchors: dict[int, str] = {}
    slug = ""
    prose.enter(0, ends[0])
    for element in document.select(f"{ANY_HEADING}, [id], a[name]"):
        if section := sections.get(element):
            slug = section[0]
            prose.enter(*section[1:])
        if not (name := name_of(element)) or name in by_id:
            continue
        by_id[name] = slug
        is_wanted = element.closest("dt") is not None or name in linked
        if is_wanted and (place := prose.find(_first_letters(element))) is not None:
            if place not in anchors:
                anchors[place] = slugs.next(re.sub(r"[.:/]", "-", name)[:200])
            by_id[name] = anchors[place]
    return Fragments(by_id, anchors)


class _Prose:
    """The lines that can take an anchor, searched in their order and one section at a time."""

    def __init__(self, lines: list[str]) -> None:
        self._places = []
        is_maths = False
        for place, line in outside_code(lines):
            text = line[_start_of_text(line) :]
            is_maths ^= text == "$$"
            if text and not is_maths and not text.startswith(("#", "<", "[!", "$$")):
                self._places.append(place)
        self._letters = cache(lambda place: _letters_of(lines[place]))
        self._next = self._end = self._misses = 0

    def enter(self, start: int, end: int) -> None:
        self._next, self._end, self._misses = bisect_left(self._places, start), bisect_left(self._places, end), 0

    def find(self, wanted: str) -> int | None:
        """A line may hold more than the element, or only its beginning. One that holds just as much is the best."""
        if not wanted or self._misses >= _MAX_MISSES:
            return None
        similar = None
        for index in range(self._next, self._end):
            if (shown := self._letters(self._places[index])) == wanted:
                break
            is_part = shown.startswith(wanted) or (len(shown) >= _LEAST_COMPARED and wanted.startswith(shown))
            similar = index if is_part and similar is None else similar
        else:
            self._misses += 1
            if similar is None:
                return None
            index = similar
        self._next = index
        return self._places[index]


def _start_of_text(line: str) -> int:
    start = _LINE_START.match(line)
    return start.end() if start else 0


def _letters_of(line: str) -> str:
    return letters(_NOT_SHOWN.sub("", line[_start_of_text(line) :][:2000]))[:_COMPARED]


def _first_letters(element: Element) -> str:
    """An empty element marks what follows it."""
    element = element.closest("dt") or element
    texts = (
        letters("".join(islice(node.stripped_strings, _COMPARED))) for node in [element, *islice(element.following, 5)]
    )
    return next(filter(None, texts), "")[:_COMPARED]
