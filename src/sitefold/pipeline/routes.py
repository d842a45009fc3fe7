"""Tell a route of an application from a missing page, where the server answers 404 with the application to both."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from msgspec.structs import replace

from sitefold.events import Failed, Moved, Reason
from sitefold.fetch.reply import Reply, status_error
from sitefold.model.blobs import digest
from sitefold.model.pages import Converted, ConvertOptions, PageParser, PageScan, ParsePage
from sitefold.model.records import Ending
from sitefold.pipeline.job import ReadResult
from sitefold.urls.parts import origin_of, path_of, target_of

_NO_ROUTE = "sitefold-no-such-page"
_MAX_MADE_UP_PAGES = 256
_LINK_TARGET = r"\]\([^()\s]*\)"
# Such as /?/guide and /#/guide, to which a 404.html sends its visitors.
_CARRIES_A_ROUTE = r"(?:\?(?:\w+=)?|#!?)(?:/|%2[Ff])."


def says_it_is_missing(scan: PageScan) -> bool:
    """Of a page with status 404. Frameworks mark their own page for that as noindex."""
    return scan.signs is not None and (scan.signs.not_found or scan.signs.noindex)


class RouteCheck:
    def __init__(
        self, parser: PageParser, render: Callable[[Reply, ParsePage, PageScan], Awaitable[ReadResult]]
    ) -> None:
        self._parser = parser
        self._render = render
        self._made_up_pages: dict[tuple[str, bytes], Converted | None] = {}  # by URL and body
        self._lock = asyncio.Lock()

    async def read(self, reply: Reply, task: ParsePage) -> ReadResult:
        """A 404 is a page if the application shows something other than it does for an address that we make up."""
        not_found = ReadResult(PageScan(), ending=status_error(404).as_event(reply.url))
        result = await self._render(reply, task, PageScan())
        if isinstance(result.ending, Moved):
            return result if _hands_route_on(reply.url, result.ending.to) else not_found
        if result.ending:
            return result if _leaves_it_open(result.ending) else not_found
        page = await self._plain_page(task, result)
        if not page or not page.markdown or says_it_is_missing(result.scan):
            return not_found
        sibling = _made_up_sibling(reply.url)
        missing = await self._made_up_page(replace(reply, url=sibling), replace(task, url=sibling))
        if isinstance(missing, Failed):
            return ReadResult(PageScan(), ending=replace(missing, url=reply.url))
        is_missing = missing and _wording(missing, reply.url, sibling) == _wording(page, reply.url, sibling)
        return not_found if is_missing else result

    async def _made_up_page(self, reply: Reply, task: ParsePage) -> Converted | Failed | None:
        """None if the application shows nothing there. The server is not asked for the address."""
        async with self._lock:
            if (key := (reply.url, digest(reply.body))) not in self._made_up_pages:
                result = await self._render(reply, task, PageScan())
                if isinstance(result.ending, Failed) and _leaves_it_open(result.ending):
                    return result.ending
                if len(self._made_up_pages) >= _MAX_MADE_UP_PAGES:
                    self._made_up_pages.clear()
                self._made_up_pages[key] = await self._plain_page(task, result)
            return self._made_up_pages[key]

    async def _plain_page(self, task: ParsePage, rendered: ReadResult) -> Converted | None:
        """Without a template or the user's selectors, which must not decide whether a page exists."""
        if not (packed := rendered.packed_rendering):
            return None
        plain = replace(task, packed_body=packed, rendered=True, scan_options=None, convert_options=ConvertOptions())
        parsed = await self._parser.parse(plain)
        return None if isinstance(parsed, Failed) else parsed.page


def _leaves_it_open(ending: Ending) -> bool:
    """Does the failure say nothing about the page? Then its file must not be removed as not found."""
    return isinstance(ending, Failed) and (ending.passing or ending.reason == Reason.NEEDS_BROWSER)


def _hands_route_on(url: str, target: str) -> bool:
    """As opposed to sending a lost visitor home."""
    is_own = origin_of(target) == origin_of(url)
    return is_own and bool(re.search(_CARRIES_A_ROUTE, target)) and not re.search("404|found", path_of(target))


def _made_up_sibling(url: str) -> str:
    """An address beside `url` that no application has a page for."""
    path = path_of(url)
    return f"{origin_of(url)}{path.rstrip('/').rpartition('/')[0]}/{_NO_ROUTE}{'/' * path.endswith('/')}"


def _wording(page: Converted, *urls: str) -> list[str]:
    """Equal for two pages that differ only in naming their own address, which is one of `urls`."""
    own = set(_words(" ".join(f"{target_of(url)} {unquote(target_of(url))}" for url in urls)))
    text = re.sub(_LINK_TARGET, "", f"{page.title} {page.markdown.decode()}")
    return [word for word in _words(text) if word not in own]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())
