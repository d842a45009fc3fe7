"""A folder's past: its runs, the versions of a page, and what changed between two runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from sitefold.model.fields import DECLARED_FIELDS, selectors_by_name
from sitefold.output.page_text import page_text
from sitefold.output.versions import FieldChanges, changed_fields, says_the_same
from sitefold.store import Store
from sitefold.store.history import Cause, ChangeKind, VersionRow

if TYPE_CHECKING:
    from sitefold.library.diffs import Hunk

_JSON_FIELDS = ("url", "change", "file", "hash", "fetched", "run", "cause")


@dataclass(frozen=True, slots=True)
class FinishedRun:
    """The counts are of pages, compared with the run before."""

    run: int
    ended: datetime | None  # None if an earlier release did not record it
    added: int
    changed: int
    removed: int


@dataclass(frozen=True, slots=True)
class PageVersion:
    """What one run did to a page."""

    run: int
    ended: datetime | None  # when that run did
    change: ChangeKind
    cause: Cause
    has_text: bool  # whether `show` can give it; never for a removal


@dataclass(frozen=True, slots=True)
class Change:
    """How a page differs between two runs, whatever happened to it in between."""

    url: str
    change: ChangeKind
    file: str  # relative to the folder; for a removed page, the file that it had
    hash: str | None  # of its title and Markdown; None if it is removed
    fetched: datetime  # for a removed page, the end of the run that removed it
    run: int  # the later of the two: the `since` of the next call
    cause: Cause = "site"  # or "conversion", if only our options or release changed it
    # These are None unless diffs were asked for, and the texts of both versions are kept.
    title: str | None = field(default=None, repr=False)
    diff: str | None = field(default=None, repr=False)  # unified
    hunks: "list[Hunk] | None" = field(default=None, repr=False, hash=False)  # the same, with changed words marked
    fields: FieldChanges = field(default_factory=dict, hash=False)  # the old and new value of each that changed

    def as_json(self, *, with_diff: bool = False) -> dict[str, Any]:
        names = (*_JSON_FIELDS, *["diff"] * with_diff, *["fields"] * bool(self.fields))
        return {name: getattr(self, name) for name in names}


def finished_runs(store: Store) -> list[FinishedRun]:
    return [FinishedRun(run, _time(ended), *counts) for run, ended, *counts in store.history.run_rows()]


def versions_of(store: Store, url: str) -> list[PageVersion]:
    history = store.history
    found = []
    is_there = False
    for version in history.versions(url):
        ended = _time(history.ended(version.run))
        kind: ChangeKind = "changed" if is_there else "added"
        found.append(PageVersion(version.run, ended, kind, version.cause, history.has_text(version)))
        is_there = version.removal is None
        if version.until and version.removal:
            found.append(
                PageVersion(version.until, _time(history.ended(version.until)), "removed", version.removal, False)
            )
    return found


def changes_between(
    store: Store,
    since: int,
    until: int,
    urls: Iterable[str] | None = None,
    *,
    with_diffs: bool = False,
    after: str = "",
) -> Iterator[Change]:
    """By URL, sorted, from the one that follows `after`. No `urls` means all."""
    touched = store.history.urls_touched(since, until) if urls is None else sorted(set(urls))
    for url in (url for url in touched if url > after):
        versions = [version for version in store.history.versions(url, since) if version.run <= until]
        if since < until and versions and (change := _net_change(store, versions, since, until, with_diffs)):
            yield change


def _net_change(store: Store, versions: list[VersionRow], since: int, until: int, with_diff: bool) -> Change | None:
    """`versions` are all that the page had from the one run to the other."""
    first, last = versions[0], versions[-1]
    old = first if first.run <= since else None
    new = last if last.until is None or last.until > until else None
    if old is new:
        return None
    fields = _changed_fields(store, old, new)
    if old and new and not fields and _has_come_back(store, old, new):
        return None
    causes = {version.cause for version in versions if version is not old}
    causes |= {version.removal for version in versions if version.removal and version is not new}
    fetched = last.fetched if new else store.history.ended(last.until or 0) or last.fetched
    return Change(
        last.url,
        "removed" if not new else "changed" if old else "added",
        (new or first).file,
        new.digest.hex() if new else None,
        datetime.fromtimestamp(int(fetched), UTC),
        until,
        "site" if "site" in causes else "conversion",
        *(_diff(store, old, new, since, until) if with_diff else (None, None, None)),
        fields,
    )


def _changed_fields(store: Store, old: VersionRow | None, new: VersionRow | None) -> FieldChanges:
    before, after = (store.history.texts.about(version.text) if version else None for version in (old, new))
    return {} if (old and not before) or (new and not after) else changed_fields(before, after)


def field_names(store: Store) -> list[str]:
    return list(dict.fromkeys([*selectors_by_name(store.run.look.get("field", ())), *DECLARED_FIELDS]))


def _has_come_back(store: Store, old: VersionRow, new: VersionRow) -> bool:
    """To what it said before. A version always differs from the one that it replaced."""
    if old.until == new.run:
        return False
    if old.digest == new.digest:
        return True
    one, other = store.history.text_of(old), store.history.text_of(new)
    return bool(one and other and says_the_same(one, other))


def _diff(
    store: Store, old: VersionRow | None, new: VersionRow | None, since: int, until: int
) -> "tuple[str | None, str | None, list[Hunk] | None]":
    from sitefold.library.diffs import hunks_between, unified
    from sitefold.policy.sameness import line_key

    texts, dated, names, title = [], [], [], None
    for version, run in ((old, since), (new, until)):
        text = version and store.history.text_of(version)
        if version and not text:
            return None, None, None
        whole = page_text(text.about.heading, version.url, text.markdown) if version and text else b""
        texts.append(whole.decode(errors="replace"))
        dated.append(text.dated_texts if text else [])
        names.append(f"{version.url}\trun {run}" if version else "/dev/null")
        title = text.about.title if text else title
    hunks = hunks_between(texts[0], texts[1], line_key(*dated))
    return title, unified(hunks, *names), hunks


def _time(timestamp: float | None) -> datetime | None:
    return None if timestamp is None else datetime.fromtimestamp(int(timestamp), UTC)
