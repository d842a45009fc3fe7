"""Arithmetic on columns: sequences with a value for each block, scaled to fit a byte."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import log2
from operator import itemgetter

Span = tuple[int, int]

_MAX_COUNT = 16383


@lru_cache(2 * _MAX_COUNT)
def _logarithm(number: int) -> int:
    """Eighths of a doubling, with the number's sign."""
    steps = int(8 * log2(min(abs(number), _MAX_COUNT) + 1))
    return steps if number > 0 else -steps


def magnitudes(counts: Iterable[int]) -> bytes:
    """On a logarithmic scale."""
    return bytes(map(_logarithm, counts))


def offsets(differences: Iterable[int]) -> bytes:
    """Like `magnitudes`, on either side of 128."""
    return bytes([128 + _logarithm(gap) for gap in differences])


def ratios(parts: Iterable[int], wholes: Iterable[int]) -> bytes:
    """In sixty-fourths. No part may exceed its whole."""
    return bytes([64 * part // (whole or 1) for part, whole in zip(parts, wholes, strict=True)])


def shares(parts: Iterable[int], whole: int) -> bytes:
    whole = whole or 1
    return bytes([64 * part // whole for part in parts])


def running_totals(values: Iterable[int]) -> list[int]:
    """Item `n` is the sum of the first `n` values."""
    return list(accumulate(values, initial=0))


def span_totals(running: Sequence[int], spans: Iterable[Span]) -> list[int]:
    return [running[end] - running[start] for start, end in spans]


def kind_totals(values: Iterable[int], kinds: Sequence[int]) -> list[int]:
    """For each block, the sum over all the blocks of its kind. Kinds are small numbers."""
    totals = [0] * (max(kinds) + 1)
    for kind, value in zip(kinds, values, strict=True):
        totals[kind] += value
    return [totals[kind] for kind in kinds]


def picked(column: Sequence[int], indexes: Sequence[int]) -> bytes:
    return bytes(itemgetter(*indexes, 0)(column))[:-1]  # with a single index, itemgetter would give no tuple


def shifted(column: bytes, by: int) -> bytes:
    """Give each block the value of the block `by` positions later, or 0 beyond the page's ends."""
    padding = bytes(abs(by))
    return (column + padding)[by:] if by > 0 else (padding + column)[:by]


def extent(flags: list[bool]) -> tuple[int, int]:
    """The indexes of the first and the last flag that is set."""
    return flags.index(True), len(flags) - 1 - flags[::-1].index(True)
