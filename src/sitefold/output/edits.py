"""Tell the files that we wrote from those that the user has edited or made, and never destroy one of those.

The state holds the digest of each file, committed before the file is written. Times are not used, since a copy or a
checkout changes them. A file is read only when it is about to be replaced or removed.
"""

import os
from collections.abc import Callable, Container
from enum import Enum, auto
from pathlib import Path

from sitefold.events import Event, Notice
from sitefold.model.blobs import digest
from sitefold.output import disk
from sitefold.output.page_text import parse_file_text
from sitefold.output.unrecorded import is_text_as_stored
from sitefold.store import STATE_FOLDER, Store

_SPARE_DIGESTS = f"{STATE_FOLDER}/digests"
_DIGEST_SIZE = len(digest(b""))


class OnDisk(Enum):
    """What stands under a name, compared with what should."""

    NOTHING = auto()
    SAME = auto()
    OURS = auto()  # something else that we wrote, or damage
    EDITED = auto()  # the user's edit of this very content, which may stay
    USERS = auto()  # the user's edit of some other content, or the user's own file


class EditGuard:
    def __init__(self, store: Store, emit: Callable[[Event], None]) -> None:
        self._store = store
        self._digests = store.files.digests
        self._folder = store.folder
        self._emit = emit

    def recognize_unrecorded(self) -> None:
        """Record the files without a digest that hold what is stored. Call before the stored pages change."""
        if not (unrecorded := self._digests.unrecorded()):
            return
        spare = self._read(_SPARE_DIGESTS) or b""
        known = self._digests.of_pictures() | {
            spare[start : start + _DIGEST_SIZE] for start in range(0, len(spare), _DIGEST_SIZE)
        }
        for file, content in unrecorded:
            if (data := self._read(file)) and (_has_digest(data, known) or is_text_as_stored(data, self._store)):
                self._digests.record(file, digest(data), content)

    def save_spare_digests(self) -> None:
        """With them and the index, `--fresh` still knows our files when the state is damaged."""
        disk.write_lines(self._folder, _SPARE_DIGESTS, self._digests.all())

    def compare(self, file: str, data: bytes, content: bytes) -> OnDisk:
        """`content` is the digest of the page or picture from which `data` is made."""
        if not os.path.lexists(f"{self._folder}/{file}"):
            return OnDisk.NOTHING
        if (present := self._read(file)) == data:
            return OnDisk.SAME
        if self._is_ours(file, present):
            return OnDisk.OURS
        is_same_content = present is not None and set(self._digests.of_file(file).values()) == {content}
        return OnDisk.EDITED if is_same_content else OnDisk.USERS

    def expect(self, file: str, data: bytes, content: bytes, found: OnDisk) -> None:
        """Call before the commit that precedes `write`. After a kill, the file may hold the old bytes or the new."""
        if found in (OnDisk.NOTHING, OnDisk.SAME):
            self._digests.record(file, digest(data), content)
        else:
            self._digests.add(file, digest(data), None if found is OnDisk.USERS else content)

    def write(self, url: str, file: str, data: bytes, content: bytes) -> None:
        """Raises FileInUseError."""
        was_there = self._make_way(url, file, "replaced")
        if "/" in file and not was_there:
            self._make_folders(url, file)
        disk.write_file(self._folder, file, data)
        if was_there:
            self._digests.record(file, digest(data), content)

    def remove(self, file: str) -> None:
        """Raises FileInUseError."""
        self._make_way(None, file, "removed or renamed")
        disk.remove_file(self._folder, file)
        self._digests.forget(file)

    def _make_way(self, url: str | None, file: str, fate: str) -> bool:
        """Set aside what is the user's. Return whether anything had the name."""
        if not os.path.lexists(f"{self._folder}/{file}"):
            return False
        if not self._is_ours(file, present := self._read(file)):
            if url is None:
                text = parse_file_text(present or b"")
                url = text.url if text else self._store.run.start_urls[0]
            aside = disk.set_aside(self._folder, file)
            self._emit(Notice(url, f"a file that may hold your edits had to be {fate}; it is kept as {aside}"))
        return True

    def _make_folders(self, url: str, file: str) -> None:
        if (self._folder / file).parent.is_dir():
            return
        for parent in reversed(Path(file).parents[:-1]):
            if not (self._folder / parent).is_dir():
                self._make_way(url, parent.as_posix(), "moved for a folder")
                (self._folder / parent).unlink(missing_ok=True)  # an empty one
                disk.make_folder(self._folder, parent)

    def _is_ours(self, file: str, present: bytes | None) -> bool:
        if present is None:
            return False
        if not present.strip(b"\0"):  # what a power cut leaves
            return True
        return _has_digest(present, self._digests.of_file(file))

    def _read(self, file: str) -> bytes | None:
        """None for what is not a file that we can read, such as a folder or a broken link."""
        path = self._folder / file
        try:
            return path.read_bytes() if path.is_file() else None
        except PermissionError:
            return None


def _has_digest(data: bytes, digests: Container[bytes]) -> bool:
    """On Windows, git changes the line ends of what it checks out. That is no edit."""
    return digest(data) in digests or digest(data.replace(b"\r\n", b"\n")) in digests
