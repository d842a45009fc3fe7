"""For one page that is only frames: follow those, and put their text in its place."""

from collections.abc import Iterator

from sitefold.events import Event, ExtractLinks, Moved
from sitefold.extract.facts import Facts
from sitefold.extract.frames import content_frames
from sitefold.extract.limits import parse_within_limits
from sitefold.library.results import describe_failure
from sitefold.model.blobs import pack
from sitefold.model.pages import content_digest
from sitefold.store import Store
from sitefold.store.pages import StoredPage

MAX_FRAME_DEPTH = 2


class Frames:
    """They are followed as links are, so the guard, robots.txt and the rule for credentials hold for them."""

    store: Store  # of the crawl, once that is open

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._read: list[str] = []
        self._targets: set[str] = set()  # of redirects
        self._frames: dict[str, list[str]] = {}  # by page

    def note(self, event: Event) -> None:
        if isinstance(event, ExtractLinks):
            self._read.append(event.url)
        elif isinstance(event, Moved):
            self._targets.add(event.to)

    def admits(self, url: str) -> bool:
        """A page is stored before its links are followed."""
        return url in self._targets or any(url in self._frames_of(page) for page in self._read)

    def filled(self, page: StoredPage) -> StoredPage:
        parts = [page.markdown]
        for frame in self._shown_in(page.url, {page.url}):
            parts += [f"## {frame.heading}" * (frame.heading != page.heading), frame.markdown]
        if len(parts) == 1:
            return page
        markdown = "\n\n".join(filter(None, parts)).encode()
        return page._replace(packed_markdown=pack(markdown), digest=content_digest(page.heading, markdown))

    def _shown_in(self, url: str, seen: set[str]) -> Iterator[StoredPage]:
        for frame in self._frames_of(url):
            if not (found := self.store.served.page_at(frame)):
                entry = self.store.reports.entry(frame) or {}
                self.warnings.append(f"a frame is left out: {describe_failure(entry) if 'reason' in entry else frame}")
            elif found not in seen:
                seen.add(found)
                yield self.store.pages.page(found)
                yield from self._shown_in(found, seen)

    def _frames_of(self, url: str) -> list[str]:
        replies = self.store.replies
        if url not in self._frames and replies.has_html(url):
            reply, rendering = replies.reply(url), replies.rendering(url)
            tree = parse_within_limits(rendering or reply.body, "utf-8" if rendering else reply.charset)
            self._frames[url] = content_frames(Facts(tree, url))
        return self._frames.get(url, [])
