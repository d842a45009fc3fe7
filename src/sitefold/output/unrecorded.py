"""Does a file without a recorded digest hold only what a crawl wrote?

Releases up to 0.2.0 recorded none, and a lost state takes them with it. Such a file is compared with the stored pages.
"""

import re
from contextlib import suppress

from sitefold.model.blobs import DamagedError
from sitefold.model.pages import content_digest
from sitefold.output.names import SUFFIXES
from sitefold.output.page_text import FileText, front_matter_of, parse_file_text
from sitefold.store import Store
from sitefold.store.pages import StoredPage

_DESTINATION = re.compile(rb"\]\(((?:[^\s()\\]|\\.|\([^\s()]*\))++)")
_ANCHOR = re.compile(rb'<a id="[^"<>]*"></a>')
_LOCAL = re.compile(rb"[\w.~%%/=,+@-]+(?:%s)(?:#.*)?" % "|".join(map(re.escape, SUFFIXES)).encode())


def is_text_as_stored(data: bytes, store: Store) -> bool:
    if not (text := parse_file_text(data) or parse_file_text(data.replace(b"\r\n", b"\n"))):
        return False
    # After a kill, only a digest may be left of the version that the file holds.
    contents = {content_digest(text.heading, text.markdown + end) for end in (b"", b"\n")}
    if not text.front_matter and not contents.isdisjoint(store.files.digests.contents_of(text.url)):
        return True
    return any(_shows(text, page) for page in store.pages.present_and_earlier(text.url))


def _shows(text: FileText, page: StoredPage) -> bool:
    if text.heading == page.heading and text.front_matter in (b"", front_matter_of(page, page.url)):
        with suppress(DamagedError):
            return _is_same_but_for_local_links(text.markdown, page.unpacked().strip(b"\n"))
    return False


def _is_same_but_for_local_links(written: bytes, stored: bytes) -> bool:
    """Which links were local depends on the files of that day, which the state no longer knows."""
    ours, theirs = _DESTINATION.split(stored), _DESTINATION.split(_ANCHOR.sub(b"", written))
    return ours[::2] == theirs[::2] and all(
        url == found or _LOCAL.fullmatch(found) for url, found in zip(ours[1::2], theirs[1::2], strict=True)
    )
