"""A record as the columns of the table `urls` hold it."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import msgspec

from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.pages import Signs
from sitefold.model.records import Discovery, Ending, FeedEntry, Look, PageFacts, Source, State, UrlRecord, Verdict
from sitefold.policy.junk import is_doubtful
from sitefold.urls.parts import host_of

_FLAGS = "embedded, suspect, indirect, nofollow, vouched, examined, in_prose"  # in the order of Discovery
FOUND = f"source, depth, referrer, rank, via, {_FLAGS}, action, look, entry"
ENDING = "outcome, reason, detail, status, same_as, passing"
PAGE = "kind, exact, words, echo, wall, signs, verdict, evidence"
NEW_ROW = f"url, host, state, family, shape, {FOUND}, {ENDING}"
RECORD = f"url, state, family, shape, {FOUND}, {ENDING}, {PAGE}"

_REAL = "real"
_SOURCES = tuple(Source)
_LOOKS = {look.value: look for look in Look}
_flags_of = attrgetter(*_FLAGS.split(", "))
_STATES = {state.value: state for state in State} | {"active": State.QUEUED}


def placeholders(columns: str) -> str:
    return f"(?{', ?' * columns.count(',')})"


def new_row(record: UrlRecord) -> tuple[object, ...]:
    values = record.url, host_of(record.url), str(record.state), record.session_group, record.shape
    return values + found_values(record.found) + ending_values(record.ending)


def found_values(found: Discovery) -> tuple[object, ...]:
    """sqlite3 binds a plain number or text several times as fast as an enum or a bool."""
    way = int(found.source), found.depth, found.referrer, found.rank, " ".join(found.via)
    entry = found.entry and msgspec.json.encode(found.entry).decode()
    return *way, *map(int, _flags_of(found)), found.action, int(found.look), entry


def ending_values(ending: Ending | None) -> tuple[object, ...]:
    if isinstance(ending, Moved):
        reason = f"{'permanent' if ending.permanent else 'temporary'}-redirect"
        return "moved", reason, None, ending.status, ending.to, 0
    if isinstance(ending, Failed):
        return "failed", str(ending.reason), ending.detail or None, ending.status, None, int(ending.passing)
    if isinstance(ending, Skipped):
        return "skipped", str(ending.reason), ending.detail or None, None, None, 0
    return "pending", None, None, None, None, 0


def page_values(record: UrlRecord) -> tuple[object, ...]:
    """Those of PAGE, and then `doubtful`."""
    page = record.page or PageFacts()
    verdict = page.verdict
    return (
        *("page" if record.page else "picture", page.exact, page.words, int(page.is_near_duplicate), page.wall),
        page.signs and msgspec.json.encode(page.signs).decode(),
        *(verdict and (verdict.reason or _REAL), verdict and verdict.detail, int(is_doubtful(record))),
    )


def records_of(rows: Iterable[Any]) -> list[UrlRecord]:
    return [record_of(*row) for row in rows]


def record_of(url: str, state: str, group: str | None, shape: str | None, *values: Any) -> UrlRecord:
    source, depth, referrer, rank, via, *flags, action, look, entry = values[:15]
    outcome, reason, detail, status, same_as, passing, kind = values[15:22]
    marks: list[Any] = [*map(bool, flags), action and Reason(action), _LOOKS[look]]
    marks.append(entry and msgspec.json.decode(entry, type=FeedEntry))
    found = Discovery(_SOURCES[source], depth, referrer, rank, tuple(via.split()), *marks)
    ending: Ending | None = None
    page = None
    if outcome == "moved":
        ending = Moved(url, same_as, status, permanent=reason == Reason.PERMANENT_REDIRECT)
    elif outcome == "skipped":
        ending = Skipped(url, Reason(reason), detail or "")
    elif outcome == "failed":
        ending = Failed(url, Reason(reason), detail or "", status, bool(passing))
    elif outcome != "pending" and kind == "page":
        page = _page(*values[22:])
    return UrlRecord(url, _STATES[state], found, group, ending, page, shape=shape)


def _page(
    exact: bytes, words: bytes, echo: int, wall: str, signs: str | None, verdict: str | None, evidence: str
) -> PageFacts:
    return PageFacts(
        *(exact, words, bool(echo), wall),
        signs=msgspec.json.decode(signs, type=Signs) if signs else None,
        verdict=Verdict(None if verdict == _REAL else Reason(verdict), evidence) if verdict else None,
    )
