"""Page files and pictures: name them, write them whole, and take away those that are no longer wanted."""

import asyncio
import os
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from sitefold.events import Event, Notice, SavePage
from sitefold.model.blobs import DamagedError, digest
from sitefold.model.pages import Converted
from sitefold.output import names
from sitefold.output.disk import FileInUseError
from sitefold.output.edits import EditGuard, OnDisk
from sitefold.output.page_text import file_text
from sitefold.settings import Settings
from sitefold.store import Store

_FIRST_BATCH = 64  # files
_MAX_WAITING_BYTES = 8_000_000
_MIN_COMMIT_SECONDS = 0.25  # between two commits
_MAX_COMMIT_SECONDS = 2.0
_URLS_A_COMMIT_SECOND = 20_000
_AS_STORED = 1  # the form of a file whose links are not made local


def _form_with(metadata: bytes, form: int) -> int:
    """Of a file with front matter, which is out of date when only its metadata has changed."""
    return int.from_bytes(digest(b"%d%s" % (form, metadata))[:7]) + 2


class _Write(NamedTuple):
    row: int
    event: SavePage
    data: bytes
    content: bytes  # the digest of what `data` is made from
    form: int


class Files:
    def __init__(self, store: Store, settings: Settings, emit: Callable[[Event], None]) -> None:
        self._store = store
        self._emit = emit
        self._tree = settings.layout == "tree"
        self._images = settings.images
        self._front_matter = settings.front_matter
        self._folder = os.fspath(store.folder)
        self._guard = EditGuard(store, emit)
        self._guard.recognize_unrecorded()
        self._in_use: dict[str, FileInUseError] = {}  # files that could not be written
        self._waiting: dict[str, _Write] = {}  # by file
        self._waiting_bytes = self._files_written = 0
        self._next_commit = time.monotonic() + _MIN_COMMIT_SECONDS
        if self._tree:
            store.files.index_names()

    def add_page(self, row: int, url: str, page: Converted, content: bytes) -> None:
        """Write it after the next commit, unless a duplicate has a file. The final pass has the last word on that."""
        if original := self._store.pages.saved_duplicate(row, page.fingerprint):
            self._store.pages.mark_duplicate(url, original)
            return
        data = file_text(page, url, page.markdown, with_front_matter=self._front_matter)
        form = _form_with(msgspec.json.encode(page.metadata), _AS_STORED) if self._front_matter else _AS_STORED
        self._add(row, url, page.title, names.PAGE_SUFFIX, data, content, form)

    def add_picture(self, row: int, url: str, mime_type: str, body: bytes) -> None:
        self._add(row, url, "", names.suffix_for("picture", mime_type), body, digest(body), _AS_STORED)

    def checkpoint(self) -> None:
        """Call between whole steps. Commits if it is time."""
        if self._is_behind or time.monotonic() >= self._next_commit:
            self._commit()
            # A commit rewrites each index page that was touched. In larger indexes, fewer URLs share one.
            pause = self._store.urls.size() / _URLS_A_COMMIT_SECOND
            self._next_commit = time.monotonic() + min(max(pause, _MIN_COMMIT_SECONDS), _MAX_COMMIT_SECONDS)

    @property
    def _is_behind(self) -> bool:
        """Batches start small, so that the first files come soon."""
        max_files = _FIRST_BATCH + self._files_written // 2
        return len(self._waiting) >= max_files or self._waiting_bytes >= _MAX_WAITING_BYTES

    def _commit(self) -> None:
        """Commit the state, and then write the files that it now names."""
        self._store.commit()
        waiting, self._waiting = self._waiting, {}
        self._waiting_bytes = 0
        self._files_written += len(waiting)
        written = [write for write in waiting.values() if self._write(write)]
        self._store.files.mark_written([(write.form, write.row) for write in written])
        for write in written:
            self._emit(write.event)

    def _write(self, write: _Write) -> bool:
        file = write.event.file
        try:
            self._guard.write(write.event.url, file, write.data, write.content)
        except FileInUseError as error:  # the final pass tries again
            self._in_use[file] = error
            return False
        return True

    async def write_all(self, *, is_replacing: bool = False) -> None:
        """Give each URL its file. One that is already right stays, unless it is another crawl's."""
        self._guard.recognize_unrecorded()
        self._name_all()
        self._commit()
        self._in_use.clear()
        self._remove_namesakes()
        await self._write_outdated(is_replacing=is_replacing)
        self._guard.save_spare_digests()
        for error in self._in_use.values():
            self._store.commit()
            raise error

    def remove_orphans(self) -> None:
        """Call last, once the new files are there and the index no longer names the old ones."""
        in_use = []
        for file in self._store.files.orphans():
            try:
                self._guard.remove(file)
            except FileInUseError:
                in_use.append(file)
                message = f"{file} is out of date, but open in another program; the next run removes it"
                self._emit(Notice(self._store.run.start_urls[0], message))
        self._store.files.forget_orphans(but=in_use)

    def _remove_namesakes(self) -> None:
        """The orphans that macOS or Windows would take for a file that is about to be written."""
        if self._tree and (orphans := self._store.files.orphans()):
            keys = {names.same_name_key(file) for file in orphans}
            wanted = keys.intersection(map(names.same_name_key, self._store.files.names()))
            for file in orphans:
                if names.same_name_key(file) in wanted:
                    self._guard.remove(file)
            self._store.files.forget_orphans(but=[file for file in orphans if names.same_name_key(file) not in wanted])
            self._store.commit()

    def _add(self, row: int, url: str, title: str, suffix: str, data: bytes, content: bytes, form: int) -> None:
        file, known = self._store.files.name_and_digest(row)
        if content != known:
            file = file or self._first_name(url, suffix)
            self._store.files.assign(row, file, content)
            found = self._guard.compare(file, data, content)
            if found not in (OnDisk.EDITED, OnDisk.USERS):  # only the final pass knows whether those have to go
                self._write_later(_Write(row, SavePage(url, title, file), data, content, form), found)

    def _write_later(self, write: _Write, found: OnDisk) -> None:
        self._guard.expect(write.event.file, write.data, write.content, found)
        self._waiting[write.event.file] = write
        self._waiting_bytes += len(write.data)

    def _first_name(self, url: str, suffix: str) -> str:
        if not self._tree:
            return names.hash_name(url, suffix)
        readable, marked = names.tree_names(url, suffix)
        return marked if self._store.files.is_ours(readable) or self._exists(readable) else readable

    def _name_all(self) -> None:
        """Of the URLs that want one readable name, the shortest gets it. A file of the user's keeps its own."""
        taken: set[bytes] = set()
        renamed = [
            (name, row)
            for row, url, kind, file, mime_type in self._store.files.to_be_named(shortest_first=self._tree)
            if (name := self._last_name(url, names.suffix_for(kind, mime_type), taken)) != file
        ]
        self._store.files.rename(renamed)

    def _last_name(self, url: str, suffix: str, taken: set[bytes]) -> str:
        if not self._tree:
            return names.hash_name(url, suffix)
        readable, marked = names.tree_names(url, suffix)
        key = digest(names.same_name_key(readable).encode())
        if key in taken or (self._exists(readable) and not self._store.files.is_ours(readable)):
            return marked
        taken.add(key)
        return readable

    async def _write_outdated(self, *, is_replacing: bool) -> None:
        links = None
        if kinds := ["page"] * self._tree + ["picture"] * self._images:
            from sitefold.output.local_links import LocalLinks, find_fragments

            if self._tree:
                await find_fragments(self._store)
            links = LocalLinks(self._store, kinds)
        for batch in self._store.files.entries(with_metadata=self._front_matter):
            for row, url, file, kind, known, written, content, metadata in batch:
                form = links.form if links and kind == "page" else _AS_STORED
                form = _form_with(metadata.encode(), form) if metadata else form
                if not content or ((known, written) == (content, form) and self._has_bytes(file)):
                    continue
                try:
                    title, data = self._load(url, file, kind, links.localize if links else None)
                except DamagedError:
                    self._store.urls.end(failure := DamagedError(url).as_event())
                    self._emit(failure)
                    continue
                self._bring_up_to_date(_Write(row, SavePage(url, title, file), data, content, form), is_replacing)
                if self._is_behind:
                    self._commit()
            self._commit()
            await asyncio.sleep(0)

    def _bring_up_to_date(self, write: _Write, is_replacing: bool) -> None:
        file = write.event.file
        found = self._guard.compare(file, write.data, write.content)
        is_right = found is OnDisk.SAME and not is_replacing
        # An edited file has no form, so that it is brought up to date if the edit is undone.
        self._store.files.assign(write.row, file, write.content, write.form if is_right else 0)
        if is_right:
            self._guard.expect(file, write.data, write.content, found)
        elif found is not OnDisk.EDITED:
            self._write_later(write, found)
        elif is_replacing:
            self._emit(write.event)

    def _load(
        self, url: str, file: str, kind: str, localize: Callable[[bytes, str, str], bytes] | None
    ) -> tuple[str, bytes]:
        if kind == "picture":
            return "", self._store.replies.reply(url).body
        page = self._store.pages.page(url)
        markdown = localize(page.unpacked(), url, file) if localize else page.unpacked()
        return page.title, file_text(page, url, markdown, with_front_matter=self._front_matter)

    def _exists(self, file: str) -> bool:
        return os.path.lexists(f"{self._folder}/{file}")

    def _has_bytes(self, file: str) -> bool:
        """A power cut may leave a file empty. Other damage takes a rebuild to find, which reads every file."""
        try:
            return os.lstat(f"{self._folder}/{file}").st_size > 0
        except OSError:
            return False
