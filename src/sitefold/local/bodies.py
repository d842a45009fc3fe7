"""The Bodies port in memory. It is bounded: a reply that has no room yet keeps its slot, which holds requests back."""

import asyncio
from collections import deque
from collections.abc import Callable

from sitefold.fetch.reply import Reply
from sitefold.model.records import ReplyFacts, UrlRecord

_MAX_BYTES = 8_000_000
_MIN_BYTES_FOR_ONE = 125_000  # so at most 64 wait


class LocalBodies:
    def __init__(self, min_replies: int, may_run_ahead: Callable[[Reply], bool]) -> None:
        """There is always room for `min_replies`, whatever their size, and more for those that `may_run_ahead`.

        Pages that wait are converted in batches, which costs less CPU.
        """
        self._min_replies = min_replies
        self._may_run_ahead = may_run_ahead
        self._replies: dict[str, Reply] = {}
        self._bytes = 0
        self._line: deque[tuple[Reply, asyncio.Event]] = deque()

    async def put(self, reply: Reply) -> ReplyFacts:
        self._line.append((reply, has_room := asyncio.Event()))
        self.discard(reply.url)
        await has_room.wait()
        return ReplyFacts(reply.status, reply.mime_type)

    async def get(self, record: UrlRecord) -> Reply:
        return self._replies[record.url]

    def discard(self, url: str) -> None:
        """All that then have room go on at once, so that requests leave in runs, which costs less CPU."""
        if reply := self._replies.pop(url, None):
            self._bytes -= _size(reply)
        while self._line and self._has_room_for(self._line[0][0]):
            reply, has_room = self._line.popleft()
            self._replies[reply.url] = reply
            self._bytes += _size(reply)
            has_room.set()

    def _has_room_for(self, reply: Reply) -> bool:
        if len(self._replies) < self._min_replies:
            return True
        return self._bytes + _size(reply) <= _MAX_BYTES and self._may_run_ahead(reply)


def _size(reply: Reply) -> int:
    return max(len(reply.body), _MIN_BYTES_FOR_ONE)
