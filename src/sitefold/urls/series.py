"""URLs that count, as those of a calendar or a pager do: which belong together, and where their count leads."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sitefold.urls.parts import origin_of, target_of

MONTHS = "january february march april may june july august september october november december"

_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(MONTHS.split(), 1) for end in (3, None)}
_MONTH = rf"(?<![a-z])(?:{'|'.join(_MONTH_NUMBERS)})(?![a-z])"
_VARIABLE = rf"(?i)(?<=[/?&;=])(?:[^/?&;=]*(?:\d|{_MONTH})[^/?&;=]*|(?<==)[^&;]{{16,}})(?![^/?&;=])"
_NUMBER = rf"(?i)%[0-9a-f]{{2}}|((?:(?<=[/=])-)?\d{{1,18}}|{_MONTH})"
_YEAR_OF_A_DATE = r"[12]\d{3}(?=(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d))"  # as in 20310512
_PART_OF_A_DATE = rf"(?i)%[0-9a-f]{{2}}|({_YEAR_OF_A_DATE}|\d{{1,18}}|{_MONTH})"
_YEARS = range(1000, 3000)
_WEEKS_A_YEAR = 53
_CALENDAR_CYCLE = 400  # years, after which each date falls on the same weekday
_MIN_URLS = 4


class Course(NamedTuple):
    """How the URLs of a run count."""

    steps: dict[int, int]  # by the place of a number in the URL, what each link adds to it
    is_date: bool = False  # then the number is the year, and the step only a direction

    @property
    def direction(self) -> int:
        return 1 if next(iter(self.steps.values())) > 0 else -1

    def ahead(self, url: str, links: int) -> str:
        """The URL that many links further on. A date moves by centuries instead."""
        target = target_of(url)
        for place, number in reversed(list(enumerate(_numbers(url, self.is_date)))):
            if place in self.steps:
                value = _value(number) + self.steps[place] * (_CALENDAR_CYCLE if self.is_date else links)
                width = len(number[0]) * number[0].startswith("0")
                target = f"{target[: number.start()]}{value:0{width}}{target[number.end() :]}"
        return origin_of(url) + target

    def leads_on(self, url: str, link: str) -> bool:
        if series_of(link) != series_of(url):
            return False
        here, there = _values(url, self.is_date), _values(link, self.is_date)
        return len(here) == len(there) and _order(here, there, next(iter(self.steps))) == self.direction


def series_of(url: str) -> str:
    """Equal for URLs that differ only in numbers, dates and tokens."""
    return origin_of(url) + re.sub(_VARIABLE, "#", target_of(url))


def course_of(urls: Sequence[str]) -> Course | None:
    """Each of `urls` was found on the one before. None if they do not count, but have a slug or a token."""
    return _course_of(urls, as_dates=True) or _course_of(urls, as_dates=False)


def _course_of(urls: Sequence[str], *, as_dates: bool) -> Course | None:
    rows = [_values(url, as_dates) for url in urls]
    rests = {re.sub(_NUMBER, "#", target_of(url)) for url in urls}
    if len(urls) < _MIN_URLS or len(rests) > 1 or len(set(map(len, rows))) > 1:
        return None
    columns = dict(enumerate(zip(*rows, strict=True)))
    changing = {place: column for place, column in columns.items() if len(set(column)) > 1}
    if not as_dates:
        steps = {place: column[-1] - column[-2] for place, column in changing.items() if _runs_one_way(column)}
        return Course(steps) if steps else None
    numbers = _numbers(urls[-1], as_dates)
    for year in (place for place, column in columns.items() if all(value in _YEARS for value in column)):
        parts = [place for place in changing if place != year]
        if parts and all(max(changing[n]) <= _WEEKS_A_YEAR or numbers[n].start() == numbers[year].end() for n in parts):
            votes = sum(_order(before, after, year) for before, after in pairwise(rows))
            return Course({year: 1 if votes >= 0 else -1}, is_date=True)
    return None


def _runs_one_way(values: Sequence[int]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _order(before: list[int], after: list[int], first: int) -> int:
    """1 if `after` is the later, by the number at `first` and then by the others."""
    one, two = ((*values[first : first + 1], *values) for values in (before, after))
    return (one < two) - (one > two)


def _numbers(url: str, as_date: bool) -> list[re.Match[str]]:
    return [found for found in re.finditer(_PART_OF_A_DATE if as_date else _NUMBER, target_of(url)) if found[1]]


def _values(url: str, as_date: bool) -> list[int]:
    return [_value(number) for number in _numbers(url, as_date)]


def _value(number: re.Match[str]) -> int:
    return _MONTH_NUMBERS.get(number[0].lower()) or int(number[0])
