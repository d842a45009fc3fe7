"""Ask for a page, or for a file such as robots.txt, and say what the reply means."""

import asyncio
from collections.abc import Awaitable, Callable

from sitefold.events import CrawlPage, Failed, Moved, Reason, Skipped
from sitefold.fetch.reply import FetchError, Reply, redirect_target, status_error
from sitefold.fetch.request import Request
from sitefold.model.records import Ending
from sitefold.pipeline.downloader import Downloader
from sitefold.policy.actions import may_load
from sitefold.policy.redirects import MAX_REDIRECTS, PERMANENT_STATUSES, too_many_redirects
from sitefold.policy.retries import as_ending, back_off, is_worth_retry
from sitefold.urls.refresh import refresh_to


async def request_page(
    downloader: Downloader,
    event: CrawlPage,
    wants_type: Callable[[str], bool],
    max_size: int,
    may_be_route: Callable[[Reply], Awaitable[bool]],
    *,
    is_start: bool,
) -> Reply | Ending:
    """One request, for whoever holds a slot. The reply to a conditional one may be a 304."""
    url = event.url
    validators = {"If-None-Match": event.etag, "If-Modified-Since": event.last_modified}
    headers = {name: value for name, value in validators.items() if value}
    try:
        request = Request(url, max_size, headers, wants_type, filters_cookies=not is_start, page_of_404=True)
        reply = await downloader.send(request)
        if reply.status == 404 and await may_be_route(reply):
            return reply
        if reply.status == 304 and headers:
            return reply
        if target := _redirect_target(reply):
            return Moved(url, target, reply.status, permanent=reply.status in PERMANENT_STATUSES)
        _raise_for_status(reply)
        if (refresh := reply.header("refresh")) and (moved := refresh_to(refresh, url, url)):
            return moved
    except FetchError as error:
        return as_ending(error.as_event(url))
    if reply.status == 204 or not wants_type(reply.mime_type):
        return Skipped(url, Reason.NOT_A_PAGE, reply.mime_type if reply.status != 204 else "HTTP 204")
    return reply


async def request_file(
    downloader: Downloader, url: str, max_size: int, retries: int, *, truncate: bool = False, for_a_page: bool = False
) -> Reply | Failed:
    """With its redirects and retries, since the frontier has no record of it. `for_a_page` takes no slot."""
    send = downloader.send_for_browser if for_a_page else downloader.send_in_slot
    tries = redirects = 0
    status = None
    while redirects <= MAX_REDIRECTS:
        if downloader.is_logged_in(url) and not may_load(url):
            return Failed(url, Reason.CHANGES_SITE, "it leads to what may log out or change the site", status)
        try:
            reply = await send(Request(url, max_size, truncate=truncate))
            if not (target := _redirect_target(reply)):
                _raise_for_status(reply)
                return reply
            url, status = target, reply.status
            redirects += 1
        except FetchError as error:
            if not is_worth_retry(failure := error.as_event(url), tries, retries):
                return failure
            await asyncio.sleep(back_off(tries))
            tries += 1
    return too_many_redirects(url)


def _redirect_target(reply: Reply) -> str | None:
    if (target := redirect_target(reply)) == "":
        raise FetchError(Reason.BAD_REPLY, "it redirects to what is not a web address", status=reply.status)
    return target


def _raise_for_status(reply: Reply) -> None:
    if not 200 <= reply.status < 300 or reply.status == 206:
        raise status_error(reply.status)
