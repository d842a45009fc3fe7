"""index.jsonl: a line for each URL in scope."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import msgspec

from sitefold.events import Outcome, Reason
from sitefold.model.errors import UsageError
from sitefold.model.escapes import json_line
from sitefold.output.disk import FileInUseError, write_lines
from sitefold.store import Store
from sitefold.store.reports import Entry

_NAME = "index.jsonl"
_MAX_LINE = 1_000_000  # bytes


class _IndexLine(msgspec.Struct):
    url: str
    outcome: Outcome
    file: str = ""


def check_index_is_ours(folder: Path) -> None:
    """For a folder whose state cannot tell."""
    try:
        with suppress(FileNotFoundError), (folder / _NAME).open("rb") as file:
            if line := file.readline(_MAX_LINE):
                msgspec.json.decode(line, type=_IndexLine)
    except (ValueError, IsADirectoryError):
        raise UsageError(f"{folder / _NAME} is not a crawl's index; move it, or choose another --output") from None


def files_in_index(folder: Path) -> Iterator[str]:
    with suppress(FileNotFoundError), (folder / _NAME).open("rb") as file:
        for line in file:
            with suppress(ValueError):
                name = msgspec.json.decode(line, type=_IndexLine).file
                path = PureWindowsPath(name)  # it knows both separators, and drives
                if not path.anchor and ".." not in path.parts and (folder / name).is_file():
                    yield name


def write_index(store: Store) -> None:
    if store.earlier.hold_whole_crawl():  # the files are still those that the present index names
        return
    entries = store.reports.index()
    if store.run.finished:
        write_lines(store.folder, _NAME, map(json_line, entries))
        return
    with suppress(FileInUseError):  # the reader may have let go by the end of the run
        write_lines(store.folder, _NAME, (json_line(_as_on_disk(entry, store.folder)) for entry in entries))


def _as_on_disk(entry: Entry, folder: Path) -> Entry:
    """In an unfinished run, a page may be stored while its file has yet to be named or written."""
    is_new = entry["outcome"] == Outcome.SAVED or entry.get("change") == "added"
    if not is_new or ("file" in entry and (folder / entry["file"]).is_file()):
        return entry
    found: Entry = {name: entry[name] for name in ("depth", "referrer") if name in entry}
    return {"url": entry["url"], "outcome": Outcome.PENDING, "reason": Reason.UNFINISHED, **found}
