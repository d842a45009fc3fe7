"""Replace, move and remove files in an output folder, so that no reader and no kill ever finds half of one."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from sitefold.model.errors import CrawlError
from sitefold.store.store import STATE_FOLDER, file_mode

# Windows refuses to replace, rename or remove a file while any program has it open.
_OPEN_FILES_ARE_LOCKED = os.name == "nt"
_PAUSES = (0.02, 0.05, 0.1, 0.3)  # seconds; a virus scanner or an indexer soon lets go
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


class FileInUseError(CrawlError):
    def __init__(self, path: str | Path) -> None:
        super().__init__(f"another program has locked {path}; close it there, and run the same command again")


def write_file(folder: Path, file: str, data: bytes) -> None:
    """Raises FileInUseError. `os` alone, as this is a hot path."""
    draft = f"{folder}/{STATE_FOLDER}/draft"
    descriptor = os.open(draft, _NEW_FILE, file_mode(folder))
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)
    _replace(draft, f"{folder}/{file}")


def write_lines(folder: Path, file: str, lines: Iterable[bytes]) -> None:
    """Raises FileInUseError."""
    draft = folder / STATE_FOLDER / "draft"
    draft.touch(file_mode(folder))
    with draft.open("wb") as stream:
        stream.writelines(lines)
    _replace(str(draft), f"{folder}/{file}")


def make_folder(folder: Path, name: Path) -> None:
    """The names in it are as private as the pages."""
    (folder / name).mkdir((folder / STATE_FOLDER).stat().st_mode & 0o777)


def set_aside(folder: Path, file: str) -> Path:
    """Give it a name that nothing has yet, and that no crawl wants. Raises FileInUseError."""
    path = folder / file
    names = (f"{path.name}.edited{f'-{number}' if number > 1 else ''}" for number in count(1))
    aside = next(free for free in map(path.with_name, names) if not os.path.lexists(free))
    _when_free(path, lambda: path.rename(aside))
    if not file_mode(folder) & stat.S_IRWXO and not aside.is_symlink():  # an editor may have made it readable again
        with suppress(OSError):
            aside.chmod(aside.stat().st_mode & (file_mode(folder) | stat.S_IRWXU))
    return aside


def remove_file(folder: Path, file: str) -> None:
    """And the folders that this leaves empty. Raises FileInUseError."""
    path = folder / file
    if os.path.lexists(path):
        _when_free(path, path.unlink)
    for parent in Path(file).parents[:-1]:
        try:
            (folder / parent).rmdir()
        except OSError:
            return


def _replace(draft: str, path: str) -> None:
    try:
        _when_free(path, lambda: os.replace(draft, path))  # noqa: PTH105
    except FileInUseError:  # most readers still let others write into the file
        _when_free(path, lambda: shutil.copyfile(draft, path))


def _when_free(path: str | Path, change: Callable[[], object]) -> None:
    for pause in _PAUSES:
        try:
            change()
        except PermissionError:
            if not _OPEN_FILES_ARE_LOCKED:
                raise
            time.sleep(pause)
        else:
            return
    raise FileInUseError(path)
