"""The tools. Their docstrings are all that a model learns of them."""

import asyncio
from typing import Annotated

from pydantic import Field

from sitefold.library.addresses import web_url
from sitefold.library.assistant import DEFAULT_MAX_PAGES, crawl_url
from sitefold.library.library import Library
from sitefold.library.reading import PageText
from sitefold.library.running import CrawlScope
from sitefold.mcp.replies import changes_text, crawl_text, hits_text, page_part, part_of
from sitefold.model.errors import CrawlError

_Url = Annotated[str, Field(description="A full http or https URL. With a #anchor, the reply begins at that section")]
# Some clients must fill in every argument, and give null for those that they have no use for.
_Offset = Annotated[int | None, Field(ge=0, description="0 for the start, or the N of a reply that ended in offset=N")]
_PAGE_LIMIT = f"The most pages to keep. Default: {DEFAULT_MAX_PAGES}, or the limit that this crawl had before"
_FIRST_LOOK_SECONDS = 2  # long enough for most crawls that fail to say so
_FETCH_SECONDS = 50  # many clients give a tool a minute
_KEPT_FETCHES = 8
_HITS = 5
_NO_CRAWL = "The library has no crawl yet. Call `crawl` with the URL of a site."


class Tools:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._fetched: dict[str, PageText] = {}  # so that the parts of a page are of one version, and cost one request

    async def fetch(self, url: _Url, offset: _Offset = 0) -> str:
        """Download one web page or document, such as a PDF, and return its main content as Markdown.

        Nothing is saved. To answer questions from a whole site or manual, use `crawl` and then `search`.
        A long page comes in parts: if the reply ends in offset=N, call again with that offset for the next part.
        """
        typed_url, url = url, web_url(url)
        if not (offset and url in self._fetched):
            try:
                async with asyncio.timeout(_FETCH_SECONDS):
                    found = await self._library.fetch(url)
            except TimeoutError:
                raise CrawlError(f"{url} gave no page within {_FETCH_SECONDS} seconds") from None
            self._fetched.pop(url, None)
            self._fetched = dict([*self._fetched.items(), (url, found.with_anchors())][-_KEPT_FETCHES:])
        return await asyncio.to_thread(page_part, self._fetched[url], typed_url, offset)

    async def crawl(
        self,
        url: Annotated[str, Field(description="Where to start, such as the first page of a manual, or its llms.txt")],
        max_pages: Annotated[int | None, Field(ge=1, le=100_000, description=_PAGE_LIMIT)] = None,
        scope: Annotated[
            CrawlScope | None,
            Field(description="path: only pages in the URL's folder, such as /docs/. host: the whole site"),
        ] = "path",
    ) -> str:
        """Save the pages of a website or manual in the local library, so that `search` and `read` can use them.

        It returns within seconds, and the crawl goes on in the background at up to 10 pages a second. You can search
        the pages that are already saved, and `status` says when it is done. Call it again with the same URL to resume
        a crawl, to raise its page limit, or to bring its pages up to date. Check `status` first: the site may be there.
        """
        library = self._library
        folder, run = await crawl_url(self._library, url, scope or "path", max_pages)
        if not run:
            return f"This crawl is under way already, and goes on as it was begun.\n{crawl_text(library, folder)}"
        await asyncio.wait([asyncio.wrap_future(run.thread.ended)], timeout=_FIRST_LOOK_SECONDS)
        text = part_of(crawl_text(library, folder), 0)
        if run.error or (run.result and not run.result.files):
            raise CrawlError(text)
        return text

    def status(self, offset: _Offset = 0) -> str:
        """List the crawls in the local library, each with its name, start URL, page counts and state.

        The state is running, unfinished (stopped early; `crawl` resumes it) or finished.
        """
        texts = (crawl_text(self._library, folder) for folder in self._library.folders())
        return part_of("\n".join(texts) or _NO_CRAWL, offset or 0)

    def search(
        self,
        query: Annotated[str, Field(description="Keywords, an identifier such as pg_dump, or a question")],
        crawl: Annotated[
            str | None,
            Field(description="Search only this crawl: its name from `status`, or a URL of its site. Default: all"),
        ] = "",
        limit: Annotated[int | None, Field(ge=1, le=50, description="The most passages to return")] = _HITS,
    ) -> str:
        """Search the sites that `crawl` has saved, and return the best passages, each with its headings and URL.

        It does not search the web. Name the product in the query if the library has several. If the passages miss the
        point, try the terms that the site itself would use. Use `read` to go on from a passage, and cite it by its URL.
        """
        if not (folders := self._library.folders()):
            raise CrawlError(_NO_CRAWL)
        chosen = self._library.folders_called(crawl.strip()) if crawl and crawl.strip() else folders
        return hits_text(*self._library.search(query, chosen, limit or _HITS))

    def read(self, url: _Url, offset: _Offset = 0) -> str:
        """Return a page that `crawl` has saved, as Markdown, without contacting its site.

        Give a URL from `search`, or a link in a saved page. For a page that is not in the library, use `fetch`.
        A long page comes in parts: if the reply ends in offset=N, call again with that offset for the next part.
        """
        address = web_url(url)
        if not (page := self._library.page_text(url)):
            raise CrawlError(f"no crawl in the library has {address}; `fetch` downloads it")
        return page_part(page, url, offset)

    def changes(
        self,
        crawl: Annotated[str, Field(description="A crawl's name from `status`, or a URL of its site")],
        since: Annotated[
            str | int | None, Field(description="A run's number, a date such as 2026-12-23, or an age such as 7d")
        ] = None,
        url: Annotated[str | None, Field(description="Only this page")] = None,
        offset: _Offset = 0,
    ) -> str:
        """List the pages of a crawl that were added, changed or removed, with a diff of each changed page.

        By default it compares the last two runs. It does not contact the site: call `crawl` first to refresh.
        """
        folders = self._library.folders_called(crawl.strip())
        holders = [folder for folder in folders if folder.has_had(url)] if url else folders
        texts = (changes_text(folder, None if since == "" else since, url) for folder in holders or folders)
        return part_of("\n\n".join(texts), offset or 0)
