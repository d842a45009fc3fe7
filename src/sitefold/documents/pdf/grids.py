"""Find the tables that are drawn as a grid of rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from sitefold.documents.pdf.line import Flow, Line, Row, cell_lines, join_parts
from sitefold.documents.pdf.rules import NEAR, Ruling, Rulings

_MIN_FILLED = 0.25  # of the cells: a chart has a grid too


def with_ruled_tables(lines: list[Line], rules: Rulings, angle: int) -> Flow:
    """Each table takes the place of its first line. Text that is not set at `angle` stays outside."""
    grids = [grid for grid in map(_Grid, _touching(rules)) if len(grid.xs) > 2 and len(grid.ys) > 2]
    grids.sort(key=lambda grid: grid.xs[-1] - grid.xs[0])  # one inside another comes first
    parts = (part for line in lines if grids and line.angle == angle for part in line.parts)
    owners = {part: next((grid for grid in grids if grid.take(part)), None) for part in parts}
    tables: dict[_Grid | None, list[Row]] = {grid: table for grid in grids if (table := grid.table())}
    unplaced = dict(tables)
    flow: Flow = []
    for line in lines:
        if outside := [part for part in line.parts if owners.get(part) not in tables]:
            flow.append(join_parts(outside))
        flow.extend(unplaced.pop(owners[part]) for part in line.parts if owners.get(part) in unplaced)
    return flow


def _touching(rules: Rulings) -> list[Rulings]:
    """The sets of rules that hang together."""
    heights = [rule.place for rule in rules.level]
    groups: list[tuple[set[Ruling], list[Ruling]]] = []
    for rule in rules.upright:
        passed = rules.level[bisect_left(heights, rule.start - NEAR) : bisect_right(heights, rule.end + NEAR)]
        level, upright = {each for each in passed if each.start - NEAR <= rule.place <= each.end + NEAR}, [rule]
        if not level:
            continue
        for group in [group for group in groups if not level.isdisjoint(group[0])]:
            groups.remove(group)
            level |= group[0]
            upright += group[1]
        groups.append((level, upright))
    return [Rulings(sorted(level), sorted(upright)) for level, upright in groups]


class _Grid:
    def __init__(self, rules: Rulings) -> None:
        self.xs = _borders(rules.upright, rules.level)
        self.ys = _borders(rules.level, rules.upright)
        self._rules = rules
        self._cells: defaultdict[tuple[int, int], list[Line]] = defaultdict(list)

    def take(self, part: Line) -> bool:
        """Whether `part` stands in the grid. The text of a merged cell goes to the first of its places."""
        x, y = part.left + min(NEAR, (part.right - part.left) / 2), part.baseline + 0.3 * part.size
        if not (self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]):
            return False
        column, row = bisect_left(self.xs, x) - 1, bisect_left(self.ys, y)
        is_spanning = part.right > self.xs[column + 1] + NEAR
        while is_spanning and column and not _is_drawn(self._rules.upright, self.xs[column], y):
            column -= 1
        while row < len(self.ys) - 1 and not _is_drawn(self._rules.level, self.ys[row], x):
            row += 1
        self._cells[row, column].append(part)
        return True

    def table(self) -> list[Row]:
        columns = sorted({column for _, column in self._cells})
        heights = sorted({row for row, _ in self._cells}, reverse=True)
        if min(len(columns), len(heights)) < 2 or len(self._cells) < _MIN_FILLED * len(columns) * len(heights):
            return []
        rows = [[cell_lines(self._cells.get((row, column), [])) for column in columns] for row in heights]
        # A frame around columns of text, or a table with no rules between its rows: only the text can tell.
        is_frame = len(rows) <= 3 and any(sum(len(cell) >= 3 for cell in row) > len(row) / 2 for row in rows)
        return [] if is_frame or all(sum(map(bool, row)) < 2 for row in rows) else rows


def _borders(rules: list[Ruling], others: list[Ruling]) -> list[float]:
    """A table may be open at its sides, which are then where the other rules end."""
    places = sorted({rule.place for rule in rules})
    start, end = min(rule.start for rule in others), max(rule.end for rule in others)
    return [start] * (start < places[0] - NEAR) + places + [end] * (end > places[-1] + NEAR)


def _is_drawn(rules: list[Ruling], place: float, at: float) -> bool:
    found = bisect_right(rules, (place, at + 1)) - 1
    return found >= 0 and rules[found].place == place and at - 1 <= rules[found].end
