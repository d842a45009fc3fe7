"""The five tools. Their docstrings are all that a model learns of them."""

import asyncio
from operator import itemgetter
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sitefold.local.one_page import get_page
from sitefold.mcp.addresses import check_address, web_url
from sitefold.mcp.library import DEFAULT_MAX_PAGES, CrawlScope, Library
from sitefold.mcp.replies import hits_text, part_of
from sitefold.mcp.status import describe
from sitefold.model.errors import CrawlError, UsageError
from sitefold.output.page_text import page_text
from sitefold.searching.ranking import Hit, scored_hits
from sitefold.settings import Settings
from sitefold.store import NoCrawlError, open_to_read
from sitefold.store.pages import StoredPage

_Url = Annotated[str, Field(description="A full http or https URL")]
_Offset = Annotated[int, Field(ge=0, description="0 for the start, or the N of a reply that ended in offset=N")]
_PAGE_LIMIT = f"The most pages to keep. Default: {DEFAULT_MAX_PAGES}, or the limit that this crawl had before"
_FIRST_LOOK_SECONDS = 2  # long enough for most crawls that fail to say so
_FETCH_SECONDS = 50  # many clients give a tool a minute
_KEPT_FETCHES = 8
_NO_CRAWL = "The library has no crawl yet. Call `crawl` with the URL of a site."


class Tools:
    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library
        self._settings = settings
        self._fetched: dict[str, str] = {}  # so that the parts of a page are of one version, and cost one request

    async def fetch(self, url: _Url, offset: _Offset = 0) -> str:
        """Download one web page or document, such as a PDF, and return its main content as Markdown.

        Nothing is saved. To answer questions from a whole site or manual, use `crawl` and then `search`.
        A long page comes in parts: if the reply ends in offset=N, call again with that offset for the next part.
        """
        url = web_url(url)
        if not (offset and url in self._fetched):
            try:
                async with asyncio.timeout(_FETCH_SECONDS):
                    found = await get_page(url, self._settings, trusts_start=False)
            except TimeoutError:
                raise CrawlError(f"{url} gave no page within {_FETCH_SECONDS} seconds") from None
            self._fetched.pop(url, None)
            self._fetched = dict([*self._fetched.items(), (url, _text_of(found.page))][-_KEPT_FETCHES:])
        return part_of(self._fetched[url], offset)

    async def crawl(
        self,
        url: Annotated[str, Field(description="Where to start, such as the first page of a manual, or its llms.txt")],
        max_pages: Annotated[int | None, Field(ge=1, le=100_000, description=_PAGE_LIMIT)] = None,
        scope: Annotated[
            CrawlScope, Field(description="path: only pages in the URL's folder, such as /docs/. host: the whole site")
        ] = "path",
    ) -> str:
        """Save the pages of a website or manual in the local library, so that `search` and `read` can use them.

        It returns within seconds, and the crawl goes on in the background at up to 10 pages a second. You can search
        the pages that are already saved, and `status` says when it is done. Call it again with the same URL to resume
        a crawl, to raise its page limit, or to bring its pages up to date. Check `status` first: the site may be there.
        """
        url = web_url(url)
        await check_address(url, self._settings)
        crawl = self._library.folder_for(url, scope)
        if self._library.is_running(crawl):
            return f"This crawl is under way already, and goes on as it was begun.\n{describe(self._library, crawl)}"
        run = self._library.start(url, scope, max_pages)
        await asyncio.wait([asyncio.wrap_future(run.ended)], timeout=_FIRST_LOOK_SECONDS)
        text = part_of(describe(self._library, crawl), 0)
        if not run.is_at_work and (crawl.name in self._library.errors or not _has_pages(crawl)):
            raise CrawlError(text)
        return text

    def status(self, offset: _Offset = 0) -> str:
        """List the crawls in the local library, each with its name, start URL, page counts and state.

        The state is running, unfinished (stopped early; `crawl` resumes it) or finished.
        """
        return part_of("\n".join(describe(self._library, each) for each in self._library.crawls()) or _NO_CRAWL, offset)

    def search(
        self,
        query: Annotated[str, Field(description="Keywords, an identifier such as pg_dump, or a short question")],
        crawl: Annotated[
            str, Field(description="Search only this crawl: its name from `status`, or a URL of its site. Default: all")
        ] = "",
        limit: Annotated[int, Field(ge=1, le=50, description="The most passages to return")] = 5,
    ) -> str:
        """Search the sites that `crawl` has saved, and return the best passages, each with its headings and URL.

        It does not search the web. It matches words and their forms, not meanings, so if the passages miss the point,
        try the terms that the site itself would use. Use `read` for the whole page, and cite a passage by its URL.
        """
        scored: list[tuple[float, Hit]] = []
        notes = []
        for each in self._crawls_called(crawl):
            if self._library.is_running(each):
                notes.append(f"{each.name} is still being crawled, so a later search may find more.")
            try:
                scored += scored_hits(each, query, limit)
            except NoCrawlError:  # it is about to begin
                pass
            except CrawlError as error:
                notes.append(f"{each.name} was not searched: {error}")
        hits = {(hit.url, hit.markdown): hit for _, hit in sorted(scored, key=itemgetter(0), reverse=True)}
        return hits_text(list(hits.values())[:limit], notes)  # crawls may overlap

    def read(self, url: _Url, offset: _Offset = 0) -> str:
        """Return a page that `crawl` has saved, as Markdown, without contacting its site.

        Give a URL from `search`, or a link in a saved page. For a page that is not in the library, use `fetch`.
        A long page comes in parts: if the reply ends in offset=N, call again with that offset for the next part.
        """
        address = web_url(url)
        # As it is given comes first, for it may be a hash route.
        for spelling in (url, address, address.removesuffix("/") if address.endswith("/") else f"{address}/"):
            if page := self._library.saved_page(spelling):
                return part_of(_text_of(page), offset)
        raise CrawlError(f"no crawl in the library has {address}; `fetch` downloads it")

    def _crawls_called(self, name: str) -> list[Path]:
        if not (crawls := self._library.crawls()):
            raise CrawlError(_NO_CRAWL)
        if not name.strip():
            return crawls
        if chosen := [each for each in crawls if each.name == name.strip()] or self._library.crawls_of_site(name):
            return chosen
        raise UsageError(f"no such crawl; the library has: {', '.join(each.name for each in crawls):.5000}")


def _has_pages(crawl: Path) -> bool:
    with open_to_read(crawl) as store:
        return store.pages.count_with_files() > 0


def _text_of(page: StoredPage) -> str:
    return page_text(page.heading, page.url, page.unpacked()).decode()
