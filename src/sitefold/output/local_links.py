"""Point the links in a page's Markdown at saved files, and at the sections in those."""

import asyncio
import posixpath
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote

import msgspec
from blake3 import blake3

from sitefold.model.blobs import DamagedError, pack, unpack
from sitefold.model.errors import DocumentError
from sitefold.model.pages import PAGE_TYPE
from sitefold.output.fragments import Fragments, fragments_of
from sitefold.output.markdown_lines import rewrite_links
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.read import tree_of
from sitefold.store import Store
from sitefold.urls.normalize import normalize


async def find_fragments(store: Store) -> None:
    """Of the pages that are new or have changed. Call before the links between pages are made local."""
    for batch in store.fragments.outdated():
        for row, url, source in batch:
            fragments = Fragments()
            with suppress(DamagedError, DocumentError):  # writing its file reports that
                if (body := store.replies.parse_task(row, None)).mime_type == PAGE_TYPE:
                    page = store.pages.page(url)
                    fragments = fragments_of(tree_of(body), page.title, page.unpacked().decode())
            store.fragments.put(url, source, pack(msgspec.msgpack.encode(fragments)))
            await asyncio.sleep(0)


class LocalLinks:
    def __init__(self, store: Store, kinds: list[str]) -> None:
        """Only links to files of these `kinds` become local."""
        self._store = store
        self._kinds = kinds
        self._file_of = lru_cache(20_000)(self._find_file)
        self._fragments_of = lru_cache(1000)(self._load_fragments)
        self.form = self._digest_targets()

    def localize(self, markdown: bytes, own_url: str, own_file: str) -> bytes:
        @lru_cache(None)
        def path_to(file: str) -> str:
            path = posixpath.relpath(f"/{file}", posixpath.dirname(f"/{own_file}"))
            return quote(path, safe="/=,+@")

        def destination(url: str) -> str | None:
            page, _, fragment = url.partition("#")
            if fragment.startswith(("/", "!")) and (found := self._file_of(url)):  # a hash route
                return path_to(found[1])
            if not (found := self._file_of(page)):
                return None
            if fragment:
                by_id = self._fragments_of(found[0]).by_id
                name = unquote(fragment)
                # GitHub's scripts add that prefix to a fragment.
                known = next((by_id[each] for each in (fragment, name, f"user-content-{name}") if each in by_id), None)
                fragment = fragment if known is None else known
            fragment = fragment.replace("(", "%28").replace(")", "%29").replace("|", "%7C")
            return path_to(found[1]) + (fragment and f"#{fragment}")

        return rewrite_links(self._fragments_of(own_url).add_anchors(markdown.decode()), destination).encode()

    def _load_fragments(self, url: str) -> Fragments:
        with suppress(DamagedError, ValueError):
            if "page" in self._kinds and (packed := self._store.fragments.get(url)):
                return msgspec.msgpack.decode(unpack(packed), type=Fragments)
        return Fragments()

    def _digest_targets(self) -> int:
        """A number above 1 that stays the same as long as every link would lead to the same place."""
        targets = blake3(repr(self._kinds).encode())
        for row in self._store.files.link_targets():
            targets.update(repr(row).encode())
        for url, packed in self._store.fragments.all() if "page" in self._kinds else ():
            targets.update(url.encode() + packed)
        return int.from_bytes(targets.digest(7)) + 2

    def _find_file(self, written: str) -> tuple[str, str] | None:
        """Through redirects and duplicates: the URL that has it, and the file."""
        # The writer escapes some characters that a URL may hold bare.
        bare = written.replace("%28", "(").replace("%29", ")").replace("%7C", "|")
        for url in dict.fromkeys([written, bare, normalize(bare)]):
            for _ in range(MAX_REDIRECTS + 2):
                if url is None:
                    break
                file, kind, onward = self._store.files.link_target(url)
                if file and kind in self._kinds:
                    return url, file
                url = onward
        return None
