"""Diffs and the chart of runs, as their templates take them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitefold.library.diffs import DiffLine, Hunk
from sitefold.library.history import FinishedRun

_LINK_ADDRESS = re.compile(r"""(?<=\]\()https?://(?:[^\s()]|\([^\s()]*\))++(?: "[^"\n]*+")?(?=\))""")
_CONTEXT = 160  # characters beside a change
_BAR = 100  # the height of the chart


class ShownDiff(NamedTuple):
    hunks: list[tuple[list[str], list[DiffLine]]]  # each under its headings
    total: int  # lines
    more: int  # after these


class Bar(NamedTuple):
    run: FinishedRun
    blocks: list[tuple[str, float, float]]  # the kind of change, the top and the height


def shown_diff(hunks: Sequence[Hunk], limit: int, offset: int = 0) -> ShownDiff:
    """Left out: blank lines, unchanged lines of bare markup, and the addresses of links that did not change."""
    shown, total = [], 0
    for hunk in hunks:
        lines = [line for line in hunk.lines if re.search(r"\w" if line.sign == " " else r"\S", line.text)]
        if part := lines[max(offset - total, 0) : max(offset + limit - total, 0)]:
            shown.append((hunk.headings, list(map(_for_the_eye, part))))
        total += len(lines)
    return ShownDiff(shown, total, max(total - offset - limit, 0))


def _for_the_eye(line: DiffLine) -> DiffLine:
    """A line that is new or gone as a whole needs no marks within it."""
    if len(line.pieces) == 1:
        text = _LINK_ADDRESS.sub("…", line.text)
        is_cut = line.sign == " " and len(text) > _CONTEXT
        return DiffLine(line.sign, [(f"{text[:_CONTEXT]}…" if is_cut else text, False)])
    return DiffLine(
        line.sign, [(text if marked else _LINK_ADDRESS.sub("…", text), marked) for text, marked in line.pieces]
    )


def chart_of(runs: Sequence[FinishedRun]) -> list[Bar]:
    """The newest first. A first run adds every page, and would dwarf the others."""
    most = max((run.added + run.changed + run.removed for run in runs if run.run > 1), default=0)
    return [Bar(run, list(_blocks(run, most)) if run.run > 1 else [("first", 0, _BAR)]) for run in reversed(runs)]


def _blocks(run: FinishedRun, most: int) -> Iterator[tuple[str, float, float]]:
    """One change among thousands still shows."""
    top: float = _BAR
    for kind in ("added", "changed", "removed"):
        if count := getattr(run, kind):
            top -= (height := round(3 + (_BAR - 9) * count / most, 1))
            yield kind, round(top, 1), height
    if top == _BAR:
        yield "none", _BAR - 2, 2
