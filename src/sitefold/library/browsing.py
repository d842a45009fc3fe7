"""A crawl at a glance, and its URLs by path and outcome."""

import re
from collections import Counter
from dataclasses import dataclass

from sitefold.events import Reason
from sitefold.library.results import unmatched_selectors
from sitefold.store import Store
from sitefold.store.reports import Entry, UrlChoice

_MAX_FOLDERS = 40
_MAX_STARTS = 5
_LATEST = 5


@dataclass(frozen=True, slots=True)
class Overview:
    """What a status leaves out: the facts behind its problem, and what a run is doing."""

    latest: list[str]  # the URLs whose replies an unfinished run stored last
    outage: str
    held_back: int  # pages
    failed_starts: list[Entry]
    wall: str | None  # see Reports.prevailing_wall
    unmatched: list[str]  # which of `select` and `remove` matched on no page


@dataclass(frozen=True, slots=True)
class Listing:
    root: str  # the folder that holds all URLs; empty if they are on several sites
    path: str  # the folder that is listed
    above: list[str]  # from the root to its parent
    folders: list[tuple[str, int]]  # those within it that hold several of the chosen URLs, by name
    has_more_folders: bool
    outcomes: Counter[str]  # whatever outcome was chosen
    reasons: Counter[str]  # of the chosen outcome
    total: int
    entries: list[Entry]


NO_URLS = Listing("", "", [], [], False, Counter(), Counter(), 0, [])


def overview_of(store: Store) -> Overview:
    reports = store.reports
    if not store.run.finished:
        latest = store.replies.latest_urls(store.run.started, _LATEST)
        return Overview(latest, "", 0, [], None, [])
    outage = store.run.outage or ""
    return Overview(
        latest=[],
        outage=outage,
        held_back=reports.count_with(Reason.OUTAGE),
        failed_starts=reports.failed_starts()[:_MAX_STARTS],
        wall=None if outage else reports.prevailing_wall(),
        unmatched=unmatched_selectors(store),
    )


def listing_of(store: Store, wanted: UrlChoice, offset: int, limit: int) -> Listing:
    """All URLs below the path, at any depth, in their order."""
    first, last = store.reports.first_and_last_url()
    root = next((folder for folder in reversed(_folders_of(first)) if last.startswith(folder)), "")
    path = next(reversed(_folders_of(wanted.path)), root)
    wanted = wanted._replace(path=path)
    outcomes, reasons = Counter[str](), Counter[str]()
    for outcome, reason, count in store.reports.count_chosen(wanted._replace(outcome="", reason="")):
        outcomes[outcome] += count
        if reason and outcome == wanted.outcome:
            reasons[reason] += count
    folders = store.reports.largest_folders(wanted, _MAX_FOLDERS + 1)
    return Listing(
        root=root,
        path=path,
        above=[each for each in ["", *_folders_of(path)][:-1] if len(each) >= len(root)],
        folders=sorted(folders[:_MAX_FOLDERS]),
        has_more_folders=len(folders) > _MAX_FOLDERS,
        outcomes=outcomes,
        reasons=reasons,
        total=reasons[wanted.reason]
        if wanted.reason
        else outcomes[wanted.outcome]
        if wanted.outcome
        else outcomes.total(),
        entries=store.reports.chosen(wanted, offset, limit),
    )


def _folders_of(url: str) -> list[str]:
    """Its site's root first. A slash in a query begins no folder."""
    path = url.partition("?")[0]
    return [path[: slash.end()] for slash in re.finditer("/", path)][2:]
