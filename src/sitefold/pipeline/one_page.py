"""One URL to its page, with no frontier and no store: the steps of the handlers, in a loop."""

import asyncio
from collections.abc import AsyncIterator, Callable

from sitefold.events import CrawlPage, Event, Failed, Moved, QueueUrl, Reason, Skipped
from sitefold.model.records import Ending, Look
from sitefold.pipeline.client import Client
from sitefold.pipeline.job import ReadResult
from sitefold.pipeline.options import convert_options_for
from sitefold.policy.actions import may_change_site
from sitefold.policy.redirects import MAX_REDIRECTS, too_many_redirects
from sitefold.policy.retries import back_off, is_worth_retry
from sitefold.urls.parts import host_of

Reading = ReadResult | Skipped | Failed
_MAX_FRAME_DEPTH = 2


class OnePageReader:
    def __init__(self, client: Client, on_event: Callable[[Event], None]) -> None:
        self._client = client
        self._on_event = on_event
        self._asked: set[str] = set()

    async def read(self, url: str, depth: int = 0) -> Reading:
        """Through its redirects and retries. At depth 0 it is a start URL, and else it is judged as a link is."""
        client = self._client
        redirects = tries = 0
        self._on_event(QueueUrl(url, depth, None))
        while redirects <= MAX_REDIRECTS:
            if (depth or redirects) and (reason := self._skip_reason(url, depth)):
                return Skipped(url, reason)
            self._asked.add(url)
            answer = await client.robots.verdict(url) or await self._request(url, is_start=not depth)
            if isinstance(answer, ReadResult):
                return answer
            if is_worth_retry(answer, tries, client.settings.retries, client.robots.known_failure(url)):
                await asyncio.sleep(back_off(tries))
                tries += 1
                continue
            self._on_event(answer)
            if not isinstance(answer, Moved):
                return answer
            url, redirects, tries = answer.to, redirects + 1, 0
        return too_many_redirects(url)

    async def frames_of(self, page: ReadResult, depth: int = 1) -> AsyncIterator[Reading]:
        """In order, if the page leaves its content to them."""
        for url in page.scan.frames if depth <= _MAX_FRAME_DEPTH else ():
            if url not in self._asked:
                yield (frame := await self.read(url, depth))
                if isinstance(frame, ReadResult):
                    async for inner in self.frames_of(frame, depth + 1):
                        yield inner

    def _skip_reason(self, url: str, depth: int) -> Reason | None:
        rules = self._client.rules
        if depth and rules.logged_in and may_change_site(url, Look.PLAIN, ()):
            return Reason.CHANGES_SITE
        return rules.skip_reason(url, 0, is_start=True)

    async def _request(self, url: str, *, is_start: bool) -> ReadResult | Ending:
        client = self._client
        await client.downloader.acquire(host := host_of(url))
        try:
            reply = await client.request_page(CrawlPage(url), is_start=is_start)
        finally:
            client.downloader.release(host)
        if isinstance(reply, Ending):
            return reply
        result = await client.reader.read(reply, convert_options_for(client.settings))
        return result.ending or result
