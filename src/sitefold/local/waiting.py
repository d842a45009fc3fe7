"""The WaitingUrls port on SQLite."""

from collections.abc import Awaitable, Callable, Iterator

from sitefold.local.frontier import LocalFrontier
from sitefold.local.pages import LocalPages
from sitefold.model.records import UrlRecord
from sitefold.policy.ending import Waiting
from sitefold.store import Store


class LocalWaitingUrls:
    def __init__(
        self, store: Store, frontier: LocalFrontier, pages: LocalPages, restart: Callable[[], Awaitable[bool]]
    ) -> None:
        """`restart` takes up the queues and any unread sitemaps again, and returns whether that gave any work."""
        self._store = store
        self._frontier = frontier
        self._restart = restart
        self.count_pages = pages.count_distinct
        self.dormant = store.waiting.dormant
        self.doubtful = store.waiting.doubtful
        self.page_kinds = store.waiting.page_kinds
        self.held_hosts = store.waiting.held_hosts
        self.held = store.waiting.held
        self.near_duplicates = store.waiting.near_duplicates
        self.probes = store.waiting.probes
        self.productive = store.waiting.productive
        self.pages = store.waiting.pages
        self.group_members = store.waiting.group_members

    def kinds(self) -> set[Waiting]:
        found = {
            # With one start URL, the scope is complete before any link is followed.
            Waiting.NEWLY_IN_SCOPE: self._frontier.has_scope_grown and len(self._store.run.start_urls) > 1,
            Waiting.DOUBTFUL: self._store.waiting.has_doubtful(),
            Waiting.HELD: bool(self.held_hosts()),
            Waiting.DORMANT: self._store.waiting.has_dormant(),
            Waiting.PARKED: self._frontier.limit.was_reached,
        }
        return {kind for kind, is_there in found.items() if is_there}

    def newly_in_scope(self) -> Iterator[list[UrlRecord]]:
        self._frontier.has_scope_grown = False
        return self._store.waiting.out_of_scope()

    async def unpark(self, room: int) -> bool:
        """All are queued, since each has to reserve its room before it is requested."""
        self._frontier.limit.room = room
        self._store.urls.requeue_parked()
        return await self._restart()
