"""One page or document, with no folder."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import NamedTuple

from sitefold.documents.base import Page, make_page
from sitefold.events import Event
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.fetch.reply import Reply
from sitefold.library.reading import PageText
from sitefold.library.results import UNMATCHED, describe_ending
from sitefold.local.sharing import SharedRobots, Sharing
from sitefold.local.throttle import LocalThrottle
from sitefold.model.blobs import pack
from sitefold.model.errors import UrlError
from sitefold.model.pages import ParsePage, content_digest
from sitefold.output.page_text import file_text
from sitefold.pipeline.client import Client
from sitefold.pipeline.job import ReadResult
from sitefold.pipeline.one_page import OnePageReader, Reading
from sitefold.policy.rate import AUTO_MAX
from sitefold.policy.rules import Rules
from sitefold.settings import Choices, Settings
from sitefold.store.pages import StoredPage
from sitefold.urls.parts import hostname_of
from sitefold.urls.start_urls import urls_to_request
from sitefold.workers.pool import make_page_parser

SETTINGS = (
    *("content", "select", "remove", "rate", "timeout", "retries", "max_size", "user_agent", "robots_on_error"),
    *("ignore_robots", "header", "cookies", "proxy", "allow_private", "render", "browser", "workers", "debug"),
)


class OnePage(NamedTuple):
    stored: StoredPage  # as a crawl would store it
    links: list[str]
    reply: Reply
    warnings: list[str]
    has_front_matter: bool

    def page(self) -> Page:
        page = self.stored
        return make_page(page.url, page.title, page.markdown, self.links, page.metadata, page.fields)

    def text(self) -> bytes:
        """What its file would hold."""
        return file_text(self.stored, self.stored.url, self.stored.unpacked(), with_front_matter=self.has_front_matter)

    def with_anchors(self) -> PageText:
        reply = self.reply
        return PageText(self.stored, ParsePage(reply.url, reply.mime_type, reply.charset, pack(reply.body), None, None))


async def get_page(
    typed_url: str, choices: Choices, on_event: Callable[[Event], None] = lambda _: None, sharing: Sharing | None = None
) -> OnePage:
    """Raises UrlError if there is none. With `sharing`, it runs on that one's loop, and its URL is not trusted.

    Of the settings, only `front_matter`, `documents` and those in `SETTINGS` may be chosen.
    """
    settings = choices.settings({"documents": True, "scope": "any"})
    credentials = Credentials(settings, [typed_url])
    url = urls_to_request([typed_url])[-1]  # with its hash route, if it has one
    async with AsyncExitStack() as stack:
        if sharing:
            guard, robots = sharing.guard, sharing.robots
        else:
            guard, robots = AddressGuard(allow_private=settings.allow_private), SharedRobots()
            await guard.trust([hostname_of(url)])
        parser = sharing.parser if sharing else make_page_parser(settings.workers)
        if not sharing:
            stack.push_async_callback(parser.close)
            parser.warm_up()
        http = Http(settings, guard, credentials, sharing.connections if sharing else None)
        stack.push_async_callback(http.close)
        # The automatic rate learns from a run of replies, and here there are only one or two.
        throttle = LocalThrottle(AUTO_MAX if settings.rate is None else settings.rate, robots)
        stack.callback(throttle.close)
        rules = Rules(settings, logged_in=bool(credentials))
        client = Client(rules, http, parser, throttle, robots, on_event, sharing.tabs if sharing else None)
        stack.push_async_callback(client.close)
        reader = OnePageReader(client, on_event)
        result = await reader.read(http.redactor.hide_in_text(url))
        if not isinstance(result, ReadResult):
            raise UrlError(result, describe_ending(result))
        return _one_page(result, [frame async for frame in reader.frames_of(result)], settings)


def _one_page(result: ReadResult, frames: list[Reading], settings: Settings) -> OnePage:
    page, reply = result.page, result.reply
    assert page and reply
    matched = {"select": page.select_matched, "remove": page.remove_matched}
    warnings = [UNMATCHED[name] for name in matched if getattr(settings, name) and not matched[name]]
    parts = [page.markdown]
    for frame in frames:
        if not isinstance(frame, ReadResult):
            warnings.append(f"a frame is left out: {describe_ending(frame)}")
        elif shown := frame.page:
            parts += [f"## {shown.heading}".encode() * (shown.heading != page.heading), shown.markdown]
    markdown = b"\n\n".join(filter(None, (part.strip(b"\n") for part in parts)))
    digest = content_digest(page.heading, markdown)
    stored = StoredPage(reply.url, page.title, page.heading, page.metadata, pack(markdown), digest, page.fields)
    return OnePage(stored, result.scan.links, reply, warnings, settings.front_matter)
