"""The last words of a run."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from sitefold.cli.terminal import say, warn
from sitefold.library.results import CrawlResult
from sitefold.library.status import Status
from sitefold.model.wording import counted, listed
from sitefold.settings.choices import Values
from sitefold.settings.kept import as_flags

_CHANGES = ("added", "changed", "removed", "unchanged")


def conclude(result: CrawlResult, folder: Path, seconds: float, *, quiet: bool = False) -> int:
    """Return the exit status."""
    if result.ending in ("outage", "no-page"):
        warn(*result.warnings, *result.notes)
        say(f"crawler: {result.problem}")
    elif quiet and result.ok:
        warn(*result.warnings)
    else:
        saved = counted(result.outcomes["saved"] - result.pictures, "page")
        saved += f" and {counted(result.pictures, 'picture')}" if result.pictures else ""
        say(f"Saved {saved} in {seconds:.1f} s to {folder}, with index.jsonl.", *count_lines(result))
        if result.recoverable:
            output = f" --output {shlex.quote(str(folder))}" * (folder != Path("output"))
            again = f"`crawler show URL --at {result.run - 1}{output}`"
            say(f"`crawler changes{output}` lists the removed pages, and {again} reads one again.")
        warn(*result.warnings, *result.notes)
        if result.ending == "unfinished":
            warn(result.problem)
        elif result.problem:
            say(result.problem)
    return result.exit_status


def count_lines(totals: CrawlResult | Status) -> Iterator[str]:
    for outcome, count in totals.outcomes.items():
        if count and outcome != "saved":
            reasons = f"  {listed(totals.reasons[outcome])}" if outcome not in ("duplicate", "moved") else ""
            yield f"  {outcome:<10}{count:>7,}{reasons}"
    if totals.changes.keys() - {"added"}:
        yield f"  changes: {listed({name: totals.changes.get(name, 0) for name in _CHANGES})}"


def say_taken_settings(settings: Values) -> None:
    if settings:
        say(f"With the folder's settings: {as_flags(settings)} (--defaults forgets them)")
