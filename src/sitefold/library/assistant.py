"""An assistant names only a URL. Choose the crawl that it means, and start, resume or refresh that."""

import asyncio
from collections.abc import Callable

from sitefold.events import Event
from sitefold.library.addresses import check_address, folder_name, web_url
from sitefold.library.covering import folder_that_covers
from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.library.running import MAX_RUNNING, BackgroundCrawl, CrawlOrder, CrawlScope, read_order
from sitefold.model.blobs import url_hash
from sitefold.model.errors import BusyError
from sitefold.policy.sitemaps import is_llms_txt
from sitefold.store import STATE_FOLDER, Store
from sitefold.urls.extensions import looks_like_file
from sitefold.urls.parts import path_of
from sitefold.urls.scope import folder_of, site_of

DEFAULT_MAX_PAGES = 500


async def crawl_url(
    library: Library,
    url: str,
    scope: CrawlScope,
    max_pages: int | None,
    on_event: Callable[[Event], None] = lambda _: None,
) -> tuple[Folder, BackgroundCrawl | None]:
    """The URL's own crawl, unless another covers it. There is no run if that is running already."""
    await check_address(url := web_url(url), library.settings)
    folder, wider = _own_folder(library, url, scope), None
    if (folder.path / STATE_FOLDER).exists():
        library.folder(folder.name)  # it may be one that is not served
    else:
        wider = await asyncio.to_thread(folder_that_covers, url, scope, library.folders())
    if library.is_running(wider or folder):
        return wider or folder, None
    if library.count_running() >= MAX_RUNNING:
        raise BusyError(f"{MAX_RUNNING} crawls are running already; ask again when `status` shows fewer")
    limit = _page_limit(wider or folder)
    if wider:  # with its own settings, and its page limit may only rise
        higher = {"max_pages": max(limit, max_pages)} if limit and max_pages else {}
        return wider, library.refresh(wider, higher, [] if wider.page(url) else [url])
    urls = list(dict.fromkeys([*(folder.ask(_first_start_url) or []), url]))
    return folder, library.start(folder, CrawlOrder(urls, scope, max_pages or limit or DEFAULT_MAX_PAGES), on_event)


def _own_folder(library: Library, url: str, scope: CrawlScope) -> Folder:
    """Start URLs with one scope have one crawl. /docs may prove to be a folder, and then has nothing of /blog."""
    path = path_of(url)
    roots = (site_of(url) + (folder_of(url) if scope == "path" else "/"), f"{site_of(url)}{path.removesuffix('/')}/")
    shared, own = (library.path / f"{folder_name(root, 60)}-{url_hash(root)[:6]}" for root in roots)
    may_be_folder = scope == "path" and not looks_like_file(url)
    return Folder(own if is_llms_txt(url) or (may_be_folder and (own.exists() or not shared.exists())) else shared)


def _page_limit(folder: Folder) -> int | None:
    order = read_order(folder)
    return folder.kept().last_crawl.get("max_pages") or (order.max_pages if order else None)


def _first_start_url(store: Store) -> list[str]:
    """A crawl goes on only with one of its start URLs. One that gave no page is better forgotten."""
    return [] if store.replies.is_empty() else store.run.start_urls[:1]
