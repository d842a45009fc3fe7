"""How two versions of a page differ, line by line and word by word."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from sitefold.searching.sections import headings_of

_CONTEXT = 2  # lines: a paragraph and the blank line beside it, or two rows
_SMALL = 40_000  # pairs of items; difflib's time grows faster than these
_MAX_DEPTH = 8
_LOOK_AHEAD = 5  # lines
_ALIKE = 0.5
# An address, a number, a character of a script without spaces, a word, or one mark.
_WORD = re.compile(
    r"(?<=\]\()[^\s()]++|\d++(?:[.,:]\d++)*+|[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]|\s++"
    r"|[^\s\d!-/:-@\[-`{-~\xa1-\xbf\u0e00-\u0eff\u2010-\u20cf\u3000-\u9fff\uff00-\uffef]++|(?s:.)"
)

Key = Callable[[str], str]
_Pair = tuple[int | None, int | None]  # an old line and a new one; None if there is only the other


class DiffLine(NamedTuple):
    sign: Literal[" ", "-", "+"]
    pieces: list[tuple[str, bool]]  # its text, and whether that is among the words that changed

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


@dataclass(frozen=True, slots=True)
class Hunk:
    """Changed lines and their neighbours. An edited line is followed at once by its new form."""

    headings: list[str]  # those that it stands under, outermost first
    old_start: int  # lines count from 1
    new_start: int
    lines: list[DiffLine]

    @property
    def header(self) -> str:
        def span(start: int, other_sign: str) -> str:
            count = sum(line.sign != other_sign for line in self.lines)
            return f"{start - (not count)},{count}"

        return f"@@ -{span(self.old_start, '+')} +{span(self.new_start, '-')} @@ {' > '.join(self.headings)}".rstrip()


def unified(hunks: list[Hunk], old_name: str, new_name: str) -> str:
    lines = [f"--- {old_name}", f"+++ {new_name}"]
    for hunk in hunks:
        lines += [hunk.header, *(line.sign + line.text for line in hunk.lines)]
    return "\n".join(lines) + "\n"


def hunks_between(old: str, new: str, key: Key = str) -> list[Hunk]:
    """Lines with equal keys count as unchanged. Time grows little faster than the texts."""
    old_lines, new_lines = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    keys = {line: key(line) for line in {*old_lines, *new_lines}} if old and new else {}
    old_keys, new_keys = ([keys.get(line, line) for line in lines] for lines in (old_lines, new_lines))
    pairs = list(_aligned(old_keys, new_keys))
    changed = [place for place, (i, j) in enumerate(pairs) if i is None or j is None or old_keys[i] != new_keys[j]]
    old_outline, new_outline = _HeadingPaths(old), _HeadingPaths(new)
    hunks = []
    done = old_done = new_done = 0
    for first, last in _groups(changed):
        start = max(first - _CONTEXT, done)
        old_done += sum(i is not None for i, _ in pairs[done:start])
        new_done += sum(j is not None for _, j in pairs[done:start])
        done = last + 1 + _CONTEXT
        lines = []
        for i, j in pairs[start:done]:
            if i is not None and j is not None and old_keys[i] == new_keys[j]:
                lines.append(DiffLine(" ", [(new_lines[j], False)]))
            else:
                lines += _edit(None if i is None else old_lines[i], None if j is None else new_lines[j], key)
        i, j = next((pair for pair in pairs[first : last + 1] if _has_text(pair, old_lines, new_lines)), pairs[first])
        headings = old_outline.above(i or 0) if j is None else new_outline.above(j)
        hunks.append(Hunk(headings, old_done + 1, new_done + 1, lines))
        old_done += sum(line.sign != "+" for line in lines)
        new_done += sum(line.sign != "-" for line in lines)
    return hunks


def _has_text(pair: _Pair, old: list[str], new: list[str]) -> bool:
    return any(place is not None and lines[place] for place, lines in zip(pair, (old, new), strict=True))


def _groups(changed: list[int]) -> Iterator[tuple[int, int]]:
    """The first and the last of each run of changes that share their context."""
    first = 0
    for number, place in enumerate(changed):
        if number + 1 == len(changed) or changed[number + 1] - place > 2 * _CONTEXT:
            yield changed[first], place
            first = number + 1


class _HeadingPaths:
    def __init__(self, markdown: str) -> None:
        self._lines: list[int] = []
        self._paths: list[list[tuple[int, str]]] = [[]]
        line = position = 0
        for heading in headings_of(markdown):
            line, position = line + markdown.count("\n", position, heading.start), heading.start
            if line:  # the page's title is above everything
                self._lines.append(line)
                above = [each for each in self._paths[-1] if each[0] < heading.level]
                self._paths.append([*above, (heading.level, heading.text)])

    def above(self, line: int) -> list[str]:
        return [text for _, text in self._paths[bisect_left(self._lines, line + 1)]]


# Lines


def _aligned(old: list[str], new: list[str]) -> Iterator[_Pair]:
    """Blank lines are matched last, or they would pair paragraphs that have nothing else in common."""
    old_places, new_places = ([place for place, line in enumerate(lines) if line] for lines in (old, new))
    old_full, new_full = [old[place] for place in old_places], [new[place] for place in new_places]
    i = j = 0
    for full_i, full_j in _with_edited(old_full, new_full):
        yield from _unmatched(old, new, range(i, old_places[full_i]), range(j, new_places[full_j]))
        i, j = old_places[full_i] + 1, new_places[full_j] + 1
        yield i - 1, j - 1
    yield from _unmatched(old, new, range(i, len(old)), range(j, len(new)))


def _unmatched(old: list[str], new: list[str], removed: range, added: range) -> Iterator[_Pair]:
    """Only a blank line at either end is common to both."""
    if removed and added and not old[removed[0]] and not new[added[0]]:
        yield removed[0], added[0]
        removed, added = removed[1:], added[1:]
    ends_alike = bool(removed and added and not old[removed[-1]] and not new[added[-1]])
    yield from ((i, None) for i in removed[: len(removed) - ends_alike])
    yield from ((None, j) for j in added[: len(added) - ends_alike])
    if ends_alike:
        yield removed[-1], added[-1]


def _with_edited(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The equal lines, and between them those of which one is an edit of the other."""
    i = j = 0
    for next_i, next_j in [*_matches(old, new), (len(old), len(new))]:
        if next_i > i and next_j > j:
            yield from ((i + one, j + other) for one, other in _edited(old[i:next_i], new[j:next_j]))
        if next_i < len(old):
            yield next_i, next_j
        i, j = next_i + 1, next_j + 1


def _edited(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    if len(old) == len(new) == 1:
        yield 0, 0
        return
    old_words, new_words = ([_features(line) for line in lines] for lines in (old, new))
    i = j = 0
    while i < len(old) and j < len(new):
        near = [(i + step, j) for step in range(min(_LOOK_AHEAD, len(old) - i))]
        near += [(i, j + step) for step in range(1, min(_LOOK_AHEAD, len(new) - j))]
        scores = [_likeness(old_words[one], new_words[other]) for one, other in near]
        if max(scores) >= _ALIKE:
            yield (best := near[scores.index(max(scores))])
            i, j = best[0] + 1, best[1] + 1
        else:
            surplus = (len(old) - i) - (len(new) - j)
            i, j = i + (surplus >= 0), j + (surplus <= 0)


def _features(line: str) -> tuple[str | None, set[str]]:
    """The first cell of a table's row, and the words."""
    first_cell = line.split("|")[1] if line.lstrip(" >").startswith("|") else None
    return first_cell, {word for word in _WORD.findall(line) if len(word.strip()) > 1 or word.isalnum()}


def _likeness(old: tuple[str | None, set[str]], new: tuple[str | None, set[str]]) -> float:
    is_same_row = old[0] is not None and old[0] == new[0]
    return is_same_row + 2 * len(old[1] & new[1]) / (len(old[1]) + len(new[1]) or 1)


# Words


def _edit(old: str | None, new: str | None, key: Key) -> list[DiffLine]:
    if old is None or new is None:
        return [DiffLine("-", [(old, True)]) if old is not None else DiffLine("+", [(new or "", True)])]
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_keys, new_keys = (
        [key(f"]({word}") if "://" in word else word for word in words] for words in (old_words, new_words)
    )
    same = _matches(old_keys, new_keys)
    return [
        DiffLine("-", _pieces(old_words, {i for i, _ in same})),
        DiffLine("+", _pieces(new_words, {j for _, j in same})),
    ]


def _pieces(words: list[str], same: set[int]) -> list[tuple[str, bool]]:
    """A space between two changed words is marked with them."""
    marked = []
    for place, word in enumerate(words):
        is_between = word.isspace() and 0 < place < len(words) - 1 and same.isdisjoint((place - 1, place + 1))
        marked.append((word, place not in same or is_between))
    return [("".join(word for word, _ in run), is_changed) for is_changed, run in groupby(marked, lambda each: each[1])]


# Any two sequences


def _matches(old: Sequence[str], new: Sequence[str], depth: int = 0) -> list[tuple[int, int]]:
    """The places of equal items, in order. A large problem is cut at the items that each side has once."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    old_rest, new_rest = old[head : len(old) - tail], new[head : len(new) - tail]
    inner: list[tuple[int, int]] = []
    if len(old_rest) * len(new_rest) <= _SMALL:
        blocks = SequenceMatcher(None, old_rest, new_rest, autojunk=False).get_matching_blocks()
        inner = [(i + n, j + n) for i, j, size in blocks for n in range(size)]
    elif depth < _MAX_DEPTH and (anchors := _unique_matches(old_rest, new_rest)):
        i = j = 0
        for next_i, next_j in [*anchors, (len(old_rest), len(new_rest))]:
            if next_i > i and next_j > j:
                inner += [(i + a, j + b) for a, b in _matches(old_rest[i:next_i], new_rest[j:next_j], depth + 1)]
            inner.append((next_i, next_j))
            i, j = next_i + 1, next_j + 1
        inner.pop()
    return [
        *((n, n) for n in range(head)),
        *((head + i, head + j) for i, j in inner),
        *((len(old) - n, len(new) - n) for n in range(tail, 0, -1)),
    ]


def _unique_matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest series of them that has the same order on both sides, as in patience diff."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if new_counts[item] == old_counts[item] == 1}
    ends: list[int] = []  # the least place in `new` at which a series of each length ends
    before: dict[int, tuple[int, int | None]] = {}  # by place in `new`: that in `old`, and the match before it
    for i, item in enumerate(old):
        if (j := places.get(item)) is not None:
            length = bisect_left(ends, j)
            before[j] = i, ends[length - 1] if length else None
            ends[length : length + 1] = [j]
    series = []
    last = ends[-1] if ends else None
    while last is not None:
        series.append((before[last][0], last))
        last = before[last][1]
    return series[::-1]
