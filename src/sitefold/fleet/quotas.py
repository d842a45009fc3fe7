"""What there is only so much of: room under the page limit, and each host's trap budget.

Each quota is a Redis set of the URLs that hold a share of it. If Redis forgets them, nobody gets a share until the
sweep has made the sets again from the table, so a limit is never passed.
"""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from sitefold.fleet.backends.batching import chunks
from sitefold.fleet.backends.redis_client import RedisClient, key
from sitefold.fleet.rows import is_sitemaps_record
from sitefold.model.blobs import url_hash
from sitefold.model.records import State, UrlRecord
from sitefold.policy import sessions, traps
from sitefold.policy.ending import counts_as_page
from sitefold.policy.junk import is_probe
from sitefold.urls.parts import host_of

_TAKE = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
if redis.call('SCARD', KEYS[2]) < tonumber(ARGV[2]) then redis.call('SADD', KEYS[2], ARGV[1]) end
return redis.call('SISMEMBER', KEYS[2], ARGV[1])
"""
_FIRST_WITH_WORDS = """
redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2])
return redis.call('HGET', KEYS[1], ARGV[1])
"""
_NOTE_TEXT = "if redis.call('SCARD', KEYS[1]) < tonumber(ARGV[2]) then redis.call('SADD', KEYS[1], ARGV[1]) end"


class Quotas:
    def __init__(self, redis: RedisClient, crawl: int, max_pages: int | None) -> None:
        self._redis = redis
        self._crawl = crawl
        self._max_pages = max_pages
        self._intact = key(crawl, "intact")
        self._pages = key(crawl, "pages")

    async def apply(self, old: UrlRecord | None, new: UrlRecord) -> UrlRecord:
        """Take the shares that a record needs in order to be queued, or give back those that it turned out not to."""
        was_queued = old is not None and old.state is State.QUEUED
        if new.state is State.DONE:
            if old and old.state in (State.QUEUED, State.FETCHED):
                await self._give_back(new)
        elif (
            new.state is State.PARKED
            or (new.state is State.QUEUED and not was_queued)
            or (new.state is State.HELD and await self._may_go_early(new))
        ):
            return new if is_sitemaps_record(new) else await self._with_room(new)
        return new

    async def is_full(self) -> bool:
        if not self._max_pages:
            return False
        taken: int = await self._redis.do("SCARD", self._pages)
        return taken >= self._max_pages or not await self._redis.do("EXISTS", self._intact)

    async def note_text(self, record: UrlRecord, exact: bytes, words: bytes) -> bool:
        """Return whether another page of its host had these words first."""
        if group := record.session_group:
            await self._redis.run(
                _NOTE_TEXT,
                [self._texts(group)],
                sessions.text_in_group(group, exact, words).hex(),
                sessions.TEXTS_OF_A_REAL_GROUP,
            )
        firsts = key(self._crawl, "words", host_of(record.url))
        ours = url_hash(record.url)
        return bool(await self._redis.run(_FIRST_WITH_WORDS, [firsts], words.hex(), ours) != ours)

    async def rebuild(self, pages: Iterable[str], runs: Mapping[str, Iterable[str]]) -> None:
        """From the hashes of the holders, `runs` by host. Call only while no record is under way."""
        await self._redis.do("DEL", self._intact)
        holders = {self._run(host): hashes for host, hashes in runs.items()} | {self._pages: pages}
        for name, hashes in holders.items():
            await self._redis.do("UNLINK", name)
            for chunk in chunks(list(hashes), 1000):
                await self._redis.do("SADD", name, *chunk)
        await self._redis.do("SET", self._intact, 1)

    async def _may_go_early(self, held: UrlRecord) -> bool:
        """A wave has to wait for the whole fleet, so a record that one is likely to release is queued at once.

        If the trap guard then cuts the run elsewhere, it takes back the pages beyond the cut.
        """
        group = held.session_group
        if is_probe(held) or (held.found.suspect and traps.is_checkpoint(held.found.depth)):
            return False
        if group and await self._redis.do("SCARD", self._texts(group)) < sessions.TEXTS_OF_A_REAL_GROUP:
            return False
        return not held.found.suspect or await self._take(self._run(host_of(held.url)), held, traps.TRAP_BUDGET)

    async def _with_room(self, record: UrlRecord) -> UrlRecord:
        limit = self._max_pages
        fits = not (limit and counts_as_page(record)) or await self._take(self._pages, record, limit)
        return replace(record, state=State.QUEUED if fits else State.PARKED)

    async def _give_back(self, record: UrlRecord) -> None:
        if self._max_pages and not counts_as_page(record):
            await self._redis.do("SREM", self._pages, url_hash(record.url))
        if record.found.suspect and not (record.page and record.page.is_near_duplicate):
            await self._redis.do("SREM", self._run(host_of(record.url)), url_hash(record.url))

    async def _take(self, name: str, record: UrlRecord, limit: int) -> bool:
        return bool(await self._redis.run(_TAKE, [self._intact, name], url_hash(record.url), limit))

    def _run(self, host: str) -> str:
        return key(self._crawl, "echoes", host)

    def _texts(self, group: str) -> str:
        return key(self._crawl, "texts", url_hash(group))
