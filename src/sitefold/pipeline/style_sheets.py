"""The few style sheets that a crawl reads, each once."""

import asyncio

from sitefold.events import Failed
from sitefold.model.pages import StyleQuestions
from sitefold.pipeline.downloader import Downloader
from sitefold.pipeline.requests import request_file
from sitefold.pipeline.robots import RobotsCache
from sitefold.policy.retries import is_worth_retry

MAX_SIZE = 1_000_000  # bytes; the rest is not read
_MAX_CACHED = 64


class StyleSheets:
    def __init__(self, downloader: Downloader, robots: RobotsCache, retries: int) -> None:
        self._downloader = downloader
        self._robots = robots
        self._retries = retries
        self._texts: dict[str, str | None] = {}  # None after a failure that may pass
        self._loading = asyncio.Lock()

    async def answer(self, questions: StyleQuestions) -> tuple[str, bool]:
        """The rules that bear on a page, and whether they would be the same at another time."""
        from sitefold.extract.style_questions import answers  # most crawls never ask

        texts = [await self._text(url) for url in questions.sheets]
        return answers(questions, filter(None, texts)), None not in texts

    async def _text(self, url: str) -> str | None:
        if url not in self._texts:
            async with self._loading:
                if url not in self._texts:
                    if len(self._texts) >= _MAX_CACHED:
                        del self._texts[next(iter(self._texts))]
                    self._texts[url] = await self._load(url)
        return self._texts[url]

    async def _load(self, url: str) -> str | None:
        if await self._robots.verdict(url):
            return ""
        reply = await request_file(self._downloader, url, MAX_SIZE, self._retries, truncate=True, for_a_page=True)
        if isinstance(reply, Failed):
            return None if is_worth_retry(reply, 0, 1) else ""
        return reply.body.decode("utf-8-sig", "replace") if reply.mime_type == "text/css" else ""
