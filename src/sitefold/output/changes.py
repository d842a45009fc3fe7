"""What became of a folder's pages since one of its runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sitefold.model.errors import CrawlError, UsageError
from sitefold.store import Store


@dataclass(frozen=True, slots=True)
class Change:
    """How a page differs between two runs, whatever happened to it in between."""

    url: str
    change: Literal["added", "changed", "removed"]
    file: str  # relative to the folder; for a removed page, the file that it had
    hash: str | None  # of its title and Markdown; None if it is removed
    fetched: datetime  # for a removed page, the end of the run that removed it
    run: int  # the last that finished: the `since` of the next call


def resolve_since(store: Store, since: int | None) -> int:
    """None is the run before the last. Run 0, the empty folder, is never forgotten."""
    runs = store.history.runs()
    since = max(runs[-1] - 1, 0) if since is None else since
    if since < 0:
        raise UsageError(f"there is no run {since}; runs are numbered from 1")
    if since and since not in runs:
        cause = f"its last run is {runs[-1]}" if since > runs[-1] else f"it remembers no run before {runs[0]}"
        raise CrawlError(f"cannot tell changes since run {since} of {store.folder}: {cause}; run 0 lists every page")
    return since


def changes_since(store: Store, since: int) -> Iterator[Change]:
    last = store.history.runs()[-1]
    return (
        Change(url, change, file, digest.hex() if digest else None, datetime.fromtimestamp(int(fetched), UTC), last)
        for url, change, file, digest, fetched in store.history.changes_since(since)
    )
