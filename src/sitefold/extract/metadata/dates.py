"""A day as sites spell it."""

import re
from datetime import UTC, date, datetime

from sitefold.extract.vocabulary import entries

MAX_TEXT = 80  # characters: a date, with its label and its time

# Compiled at their first use, since most manuals state no date.
_YEAR_FIRST = r"(?<!\d)([12]\d{3}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)"
_COMPACT = r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}\D.*|T?\d{6})?"
_YEAR_LAST = r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?([12]\d{3})(?!\d)"
_DAY_AND_NAME = (
    r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|er|\.)?[ -]?(?:of |de )?([^\W\d]{3,12})\.?,?[ -](?:de )?([12]\d{3})(?!\d)"
)
_NAME_AND_DAY = r"\b([^\W\d]{3,12})\.? (\d\d?)(?:st|nd|rd|th)?,? (?:[\d:]{8} (?:[A-Z]{3,4} )?)?([12]\d{3})(?!\d)"
_IN_A_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)[/-](?!page/|index\.|feed\b)[^/?#]")


def day_in_address(url: str) -> str:
    """As in /2024/03/15/tides. With nothing after the day, it is that day's archive."""
    found = _IN_A_PATH.search(url)
    return _day(int(found[1]), int(found[2]), int(found[3])) if found else ""


def read_day(text: str) -> str:
    """YYYY-MM-DD, or an empty string. 03/04/2024 could be either of two days, and so is none."""
    text = " ".join(text[: 10 * MAX_TEXT].split())[:MAX_TEXT]
    if found := re.search(_YEAR_FIRST, text) or re.fullmatch(_COMPACT, text):
        return _day(int(found[1]), int(found[2]), int(found[3]))
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):  # Unix time, in seconds or milliseconds
        return datetime.fromtimestamp(int(text[:10]), UTC).date().isoformat()
    if (found := re.search(_DAY_AND_NAME, text)) and (month := _month(found[2])):
        return _day(int(found[3]), month, int(found[1]))
    if (found := re.search(_NAME_AND_DAY, text)) and (month := _month(found[1])):
        return _day(int(found[3]), month, int(found[2]))
    if found := re.search(_YEAR_LAST, text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." or first > 12 or first == second:
            return _day(year, second, first)
        return _day(year, first, second) if second > 12 else ""
    return ""


def _month(name: str) -> int:
    """0 if it is none."""
    starts = enumerate(entries("metadata.months"))  # twelve for each language
    return next((place % 12 + 1 for place, each in starts if name.lower().startswith(tuple(each.split("|")))), 0)


def _day(year: int, month: int, day: int) -> str:
    try:
        found = date(year, month, day)
    except ValueError:
        return ""
    return "" if found == date(1970, 1, 1) else found.isoformat()  # where Unix time starts: "no date"
