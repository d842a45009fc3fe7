"""How a run ended, and what its user should hear of it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sitefold.events import Failed, Reason, Skipped
from sitefold.model.fields import selectors_by_name
from sitefold.model.wording import counted
from sitefold.policy.junk import JUNK_REASONS
from sitefold.store import Store
from sitefold.store.reports import Entry, Totals

RunEnding = Literal["complete", "page-limit", "still-failing", "outage", "no-page", "unfinished"]

UNMATCHED = {
    "select": "--select matched on no page; the usual content was taken instead",
    "remove": "--remove matched on no page",
}
_EXIT_STATUS = {"complete": 0, "page-limit": 0, "no-page": 1, "still-failing": 3, "outage": 3, "unfinished": 3}
_WALLS = {
    "log-in": "most requests led to a log-in page; pass a fresh session with --cookies or --header",
    "challenge": "most requests led to a challenge for bots; ask the site's owner to let this crawler in",
    "refusal": "most requests were refused (401 or 403); if the site needs a log-in, see --cookies and --header",
}
_ADVICE = {
    Reason.ROBOTS: "; if the site is yours, --ignore-robots overrides it",
    Reason.ROBOTS_UNREACHABLE: ", and --robots-on-error is deny",
    Reason.TOO_LARGE: "; see --max-size",
}
_ACCEPT = "if the change is real, --accept-changes takes it"
_MAX_NAMED = 5


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """How a run ended. The counts are of the whole folder, as in `crawler status --json`."""

    ending: RunEnding
    problem: str  # in one line; empty if `ok`
    outcomes: dict[str, int]
    reasons: dict[str, dict[str, int]]
    changes: dict[str, int]
    files: int
    pictures: int  # among the saved
    warnings: list[str]  # what is wrong besides
    notes: list[str]  # what was left out on purpose, and how to get it
    run: int  # the last that finished
    recoverable: int  # pages that this run removed, and that `show` has at the run before

    @property
    def exit_status(self) -> int:
        """That of the command."""
        return _EXIT_STATUS[self.ending]

    @property
    def ok(self) -> bool:
        return self.exit_status == 0


def note_end(store: Store) -> CrawlResult:
    """Of a crawl. A rebuild has not asked the site, so it says nothing of how fresh the folder is."""
    result = result_of_run(store)
    if store.run.finished or store.run.not_replaced:
        store.run.ended = now = time.time()
        store.run.succeeded = now if result.ok else store.run.succeeded
        store.commit()
    return result


def result_of_run(store: Store) -> CrawlResult:
    totals = store.reports.totals()
    ending, problem = ending_of(store, totals)
    is_outage = bool(store.run.outage)  # which explains all else
    return CrawlResult(
        ending,
        problem,
        totals.outcomes,
        totals.reasons,
        totals.changes,
        totals.files,
        store.reports.count_saved_pictures(),
        warnings=[] if is_outage else list(_warnings(store, totals)),
        notes=[] if is_outage else list(_notes(totals)),
        run=(run := store.history.runs()[-1]),
        recoverable=store.history.count_removed_with_text(run) if store.run.finished else 0,
    )


def ending_of(store: Store, totals: Totals) -> tuple[RunEnding, str]:
    """And the problem, in one line."""
    is_kept = store.run.not_replaced
    if outage := store.run.outage:
        files = "The earlier crawl stays" if is_kept else "That host's files stay as they were"
        return "outage", f"this looks like an outage: {outage}. {files}; {_ACCEPT}."
    if is_kept or not totals.outcomes["saved"]:
        read = totals.reasons.get("skipped", {}).get(Reason.NOT_SAVED)
        cause = f"--save matches no URL of the {counted(read, 'page')} read" if read else "see `crawler status`"
        cause = next(map(describe_failure, store.reports.failed_starts()), cause)
        files = f". The folder keeps its {counted(totals.files, 'file')}." if totals.files else ""
        return "outage" if store.reports.held_back() else "no-page", f"no page was saved: {cause}{files}"
    if not store.run.finished:
        return "unfinished", "the crawl is not finished."
    if totals.passing_failures:
        urls = counted(totals.passing_failures, "URL")
        return "still-failing", f"{urls} failed for a temporary reason; the same command tries again."
    return "page-limit" if Reason.PAGE_LIMIT in totals.reasons.get("pending", {}) else "complete", ""


def describe_ending(ending: Skipped | Failed) -> str:
    return describe_failure({"url": ending.url, "reason": ending.reason, "detail": ending.detail})


def describe_failure(entry: Entry) -> str:
    detail = f" ({entry['detail']})" if entry.get("detail") else ""
    return f"{entry['url']}: {entry['reason']}{detail}{_ADVICE.get(entry['reason'], '')}"


def unmatched_selectors(store: Store) -> list[str]:
    """Each of `select` and `remove` that was given, and matched on no page."""
    given = store.run.look
    return [name for name in ("select", "remove") if given.get(name) and store.reports.is_unmatched(name)]


def selector_warnings(store: Store) -> list[str]:
    """For each selector that was given, and matched on no page."""
    given = store.run.look
    fields = store.reports.unmatched_fields(selectors_by_name(given.get("field", ())))
    return [
        *(UNMATCHED[name] for name in unmatched_selectors(store)),
        *(f"--field {name} found a value on no page; `crawler rebuild --field` tries another" for name in fields),
    ]


def quick_notes(store: Store) -> Iterator[str]:
    if not store.dates.exist():
        yield "no sitemap dates these pages, so --quick had to ask for all"
    elif unasked := store.dates.count_unasked():
        yield f"--quick did not ask for {counted(unasked, 'page')}, going by the sitemap's dates"


def _warnings(store: Store, totals: Totals) -> Iterator[str]:
    has_pages = totals.outcomes["saved"] and not store.run.not_replaced
    for entry in store.reports.failed_starts()[:_MAX_NAMED] if has_pages else ():
        yield f"a start URL gave no page, so no file was removed: {describe_failure(entry)}"
    if wall := store.reports.prevailing_wall():
        yield _WALLS[wall]
    if held := store.reports.held_back():
        pages, first = counted(len(held), "page"), held[0]
        yield f"kept the last good file of {pages}, such as {first['url']} ({first['detail']}); {_ACCEPT} at once"
    yield from selector_warnings(store)
    shells = sum(reasons.get(Reason.NEEDS_BROWSER, 0) for reasons in totals.reasons.values())
    if shells and has_pages:
        yield f"{counted(shells, 'page')} not saved: {store.reports.any_detail(Reason.NEEDS_BROWSER)}"
        named = store.reports.urls_with(Reason.NEEDS_BROWSER, _MAX_NAMED)
        rest = ", and the others that index.jsonl marks as needs-browser" if shells > len(named) else ""
        yield f"a browser is needed for {', '.join(named)}{rest}"
    if missing := store.reports.any_detail(Reason.NEEDS_EXTRA):
        yield missing
    if dead := totals.reasons.get("failed", {}).get(Reason.DEAD_LETTER):
        yield f"{counted(dead, 'URL')} ended as dead letters; `crawler fleet redrive` tries again."


def _notes(totals: Totals) -> Iterator[str]:
    """For the skips that Sitefold decided on by itself, each with the way to get those pages."""
    skipped = totals.reasons.get("skipped", {})
    if junk := sum(skipped.get(reason, 0) for reason in JUNK_REASONS):
        yield f"{counted(junk, 'URL')} left out as junk; `crawler explain URL` says why, and --all-pages saves them"
    files = skipped.get(Reason.EXTENSION, 0) + skipped.get(Reason.NOT_A_PAGE, 0)
    if Reason.SITEMAP in skipped and files > totals.outcomes["saved"]:
        yield "most of the listed URLs are not HTML; --documents also saves Markdown, text, PDF and Office files"
    if kept_out := skipped.get(Reason.NOT_INCLUDED):
        links = counted(kept_out, "link")
        yield f"--include kept out {links}, and what only those lead to; --save follows them, and writes what matches"
    if traps := skipped.get(Reason.TRAP):
        yield f"an endless-looking run of pages was cut, at {counted(traps, 'URL')}; --no-trap-guard follows it"
    if actions := skipped.get(Reason.CHANGES_SITE):
        yield f"{counted(actions, 'link')} not followed, which might change the site; see `crawler explain URL`"
