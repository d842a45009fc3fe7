"""Which run a user means by a number, a date or an age."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

from sitefold.model.errors import NoPageError, UsageError
from sitefold.store import Store

Moment = int | str | date | timedelta  # a run; a date, with a time or not; an age; or one of these as text

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_EXPECTED = "a run's number, a date such as 2026-12-23 or 2026-12-23T18:30, or an age such as 7d or 12h"


def run_since(store: Store, moment: Moment | None, until: int) -> int:
    """None is the run before `until`, and a day is its start. Run 0, the empty folder, is never forgotten."""
    runs = store.history.runs()
    read = max(until - 1, 0) if moment is None else _read(moment, "--since", is_end_of_day=False)
    run = read if isinstance(read, int) else store.history.last_run_by(read)
    if run not in runs and (run or isinstance(read, float)):
        what = f"run {run}" if isinstance(read, int) else moment
        raise NoPageError(
            f"cannot tell changes since {what} of {store.folder}: {_why_not(run, runs)}; run 0 lists every page"
        )
    return run


def run_at(store: Store, moment: Moment, flag: str = "--at") -> int:
    """The last run that had finished by then. A day is its end."""
    runs = store.history.runs()
    read = _read(moment, flag, is_end_of_day=True)
    run = read if isinstance(read, int) else store.history.last_run_by(read)
    if run and run in runs:
        return run
    if isinstance(read, int):
        raise NoPageError(f"{flag}: {store.folder} has no run {run}: {_why_not(run, runs)}")
    first = next((row for row in store.history.run_rows() if row.ended), None)
    hint = f"; its first ended at {local_time(first.ended)}" if first and first.ended else ""
    raise NoPageError(f"{flag}: {store.folder} has no run that had finished by {moment}{hint}")


def local_time(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))


def read_age(text: str) -> timedelta | None:
    """As in 7d or 12h."""
    age = re.fullmatch(r"([0-9]{1,8}(?:\.[0-9]+)?) ?([smhdw]|(?:sec|second|min|minute|hour|day|week)s?)", text)
    return timedelta(seconds=float(age[1]) * _SECONDS[age[2][0]]) if age else None


def _why_not(run: int, runs: range) -> str:
    if run > runs[-1]:
        return f"its last run is {runs[-1]}" if runs[-1] else "no run has finished"
    return f"it remembers no run before {runs[0]}" if runs[0] else "runs are numbered from 1"


def _read(moment: Moment, flag: str, *, is_end_of_day: bool) -> int | float:
    """A run as an int, and a time as a float. A date without a zone is in the machine's."""
    value = _from_text(moment.strip()) if isinstance(moment, str) else moment
    if isinstance(value, int) and not isinstance(value, bool):
        if value < 0:
            raise UsageError(f"there is no run {value}; runs are numbered from 1")
        return value
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, timedelta):
            return time.time() - value.total_seconds()
        if isinstance(value, datetime):
            return value.timestamp()
        if isinstance(value, date):
            return datetime.combine(value, (datetime.max if is_end_of_day else datetime.min).time()).timestamp()
    raise UsageError(f"{flag}: expected {_EXPECTED}, not {moment!r}")


def _from_text(text: str) -> int | date | timedelta | None:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"-?[0-9]{1,7}", text):  # eight digits are a date
            return int(text)
        if (age := read_age(text)) is not None:
            return age
        if day := re.match(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})(?![0-9])", text):
            text = f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}{text[day.end() :].upper()}"
        return date.fromisoformat(text) if len(text) <= len("2026-12-23") else datetime.fromisoformat(text)
    return None
