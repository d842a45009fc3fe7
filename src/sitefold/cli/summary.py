"""The last words of a crawl, and its exit status."""

from collections.abc import Iterator

from sitefold.cli.main import COULD_NOT_GO_ON, STILL_FAILING
from sitefold.cli.terminal import counted, listed, say, warn
from sitefold.events import Reason
from sitefold.policy.junk import JUNK_REASONS
from sitefold.store import Store
from sitefold.store.reports import Entry, Totals

UNMATCHED = {
    "select": "--select matched on no page; the usual content was taken instead",
    "remove": "--remove matched on no page",
}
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
_CHANGES = ("added", "changed", "removed", "unchanged")
_MAX_STARTS_NAMED = 5


def conclude(store: Store, seconds: float) -> int:
    totals = store.reports.totals()
    problems = [describe_failure(entry) for entry in store.reports.failed_starts()]
    if say_outage(store):
        return STILL_FAILING
    if not totals.outcomes["saved"] or store.run.get("not replaced"):
        warn(*_warnings(store, totals))
        say(f"crawler: no page was saved: {problems[0] if problems else 'see `crawler status`'}{kept_files(totals)}")
        return STILL_FAILING if store.reports.held_back() else COULD_NOT_GO_ON
    pictures = store.reports.count_saved_pictures()
    saved = counted(totals.outcomes["saved"] - pictures, "page")
    if pictures:
        saved += f" and {counted(pictures, 'picture')}"
    say_saved(saved, store, totals, seconds)
    warn(*(f"a start URL gave no page, so no file was removed: {each}" for each in problems[:_MAX_STARTS_NAMED]))
    warn(*_warnings(store, totals))
    if totals.passing_failures:
        say(f"{counted(totals.passing_failures, 'URL')} failed for a temporary reason; the same command tries again.")
        return STILL_FAILING
    return 0


def say_outage(store: Store) -> bool:
    """Return whether there was one."""
    if outage := store.run.get("outage"):
        files = "The earlier crawl stays" if store.run.get("not replaced") else "That host's files stay as they were"
        say(f"crawler: this looks like an outage: {outage}. {files}; {_ACCEPT}.")
    return bool(outage)


def outage_warnings(store: Store) -> Iterator[str]:
    if held := store.reports.held_back():
        first = held[0]
        pages = counted(len(held), "page")
        yield f"kept the last good file of {pages}, such as {first['url']} ({first['detail']}); {_ACCEPT}"


def kept_files(totals: Totals) -> str:
    return f". The folder keeps its {counted(totals.files, 'file')}." if totals.files else ""


def say_saved(saved: str, store: Store, totals: Totals, seconds: float) -> None:
    say(f"Saved {saved} in {seconds:.1f} s to {store.folder}, with index.jsonl.", *count_lines(totals))


def count_lines(totals: Totals) -> Iterator[str]:
    for outcome, count in totals.outcomes.items():
        if count and outcome != "saved":
            reasons = f"  {listed(totals.reasons[outcome])}" if outcome not in ("duplicate", "moved") else ""
            yield f"  {outcome:<10}{count:>7,}{reasons}"
    if totals.changes.keys() - {"added"}:
        yield f"  changes: {listed({name: totals.changes.get(name, 0) for name in _CHANGES})}"


def describe_failure(entry: Entry) -> str:
    detail = f" ({entry['detail']})" if "detail" in entry else ""
    return f"{entry['url']}: {entry['reason']}{detail}{_ADVICE.get(entry['reason'], '')}"


def selector_warnings(store: Store) -> list[str]:
    """For each of `select` and `remove` that was given, and matched on no page."""
    given = store.run.get("look") or {}
    return [UNMATCHED[name] for name in store.reports.unmatched_selectors() if given.get(name)]


def _warnings(store: Store, totals: Totals) -> Iterator[str]:
    if wall := store.reports.prevailing_wall():
        yield _WALLS[wall]
    yield from outage_warnings(store)
    yield from selector_warnings(store)
    shells = sum(reasons.get(Reason.NEEDS_BROWSER, 0) for reasons in totals.reasons.values())
    if shells and totals.outcomes["saved"]:
        yield f"{counted(shells, 'page')} not saved: {store.reports.any_detail(Reason.NEEDS_BROWSER)}"
        named = store.reports.urls_with(Reason.NEEDS_BROWSER, _MAX_STARTS_NAMED)
        rest = ", and the others that index.jsonl marks as needs-browser" if shells > len(named) else ""
        yield f"a browser is needed for {', '.join(named)}{rest}"
    if missing := store.reports.any_detail(Reason.NEEDS_EXTRA):
        yield missing
    yield from skip_warnings(totals)


def skip_warnings(totals: Totals) -> Iterator[str]:
    """For the skips that Sitefold decided on by itself, each with the way to get those pages."""
    skipped = totals.reasons.get("skipped", {})
    if junk := sum(skipped.get(reason, 0) for reason in JUNK_REASONS):
        yield f"{counted(junk, 'URL')} left out as junk; `crawler explain URL` says why, and --all-pages saves them"
    files = skipped.get(Reason.EXTENSION, 0) + skipped.get(Reason.NOT_A_PAGE, 0)
    if Reason.SITEMAP in skipped and files > totals.outcomes["saved"]:
        yield "most of the listed URLs are not HTML; --documents also saves Markdown, text, PDF and Office files"
    if traps := skipped.get(Reason.TRAP):
        yield f"an endless-looking run of pages was cut, at {counted(traps, 'URL')}; --no-trap-guard follows it"
    if actions := skipped.get(Reason.CHANGES_SITE):
        yield f"{counted(actions, 'link')} not followed, which might change the site; see `crawler explain URL`"
