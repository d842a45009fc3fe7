"""Where a crawl stands, also while it runs."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from sitefold.library.results import RunEnding, ending_of
from sitefold.settings.kept import Kept
from sitefold.store import Store, is_being_written

CrawlState = Literal["running", "unfinished", "finished"]


@dataclass(frozen=True, slots=True)
class Status:
    """The fields of `crawler status --json`."""

    state: CrawlState
    start_urls: list[str]
    finished: bool
    run: int  # the last that finished
    ended: datetime | None  # when the last crawl did, well or badly
    last_success: datetime | None  # when the last one with exit status 0 did
    ending: RunEnding | None  # None once another run has begun
    problem: str
    settings: dict[str, Any]  # those that the folder keeps
    logged_in: bool
    outcomes: dict[str, int]
    reasons: dict[str, dict[str, int]]
    changes: dict[str, int]
    files: int
    passing_failures: int
    broken_links: list[dict[str, Any]] = field(repr=False)  # lines of the index
    changed_pages: list[dict[str, str]] = field(repr=False)


def state_of(store: Store) -> CrawlState:
    return "finished" if store.run.finished else "running" if is_being_written(store.folder) else "unfinished"


def status_of(store: Store, kept: Kept, *, with_lists: bool) -> Status:
    totals = store.reports.totals()
    finished = store.run.finished
    ending, problem = ending_of(store, totals) if finished else (None, "")
    ended, succeeded = store.run.ended, store.run.succeeded
    if ended is None:  # an earlier release did not record these
        ended, succeeded = finished, None if problem else finished
    changed = store.reports.changed_pages() if with_lists else []
    return Status(
        state=state_of(store),
        start_urls=store.run.start_urls,
        finished=bool(finished),
        run=store.history.runs()[-1],
        ended=datetime.fromtimestamp(int(ended), UTC) if ended else None,
        last_success=datetime.fromtimestamp(int(succeeded), UTC) if succeeded else None,
        ending=ending,
        problem=problem,
        settings=kept.settings,
        logged_in=kept.logged_in,
        outcomes=totals.outcomes,
        reasons=totals.reasons,
        changes=totals.changes,
        files=totals.files,
        passing_failures=totals.passing_failures,
        broken_links=store.reports.broken_links() if with_lists else [],
        changed_pages=[{name: entry[name] for name in ("url", "change", "file") if name in entry} for entry in changed],
    )
