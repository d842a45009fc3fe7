"""index.jsonl: a line for each URL in scope."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import msgspec

from sitefold.events import Outcome
from sitefold.model.errors import UsageError
from sitefold.model.escapes import safe_json
from sitefold.store import STATE_FOLDER, Store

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
    draft = store.folder / STATE_FOLDER / "draft"
    with draft.open("wb") as file:
        file.writelines(map(json_line, store.reports.index()))
    draft.replace(store.folder / _NAME)


def json_line(value: object) -> bytes:
    return safe_json(value) + b"\n"
