"""The URL of a caller gets none of the trust that a start URL has: a page can put any URL in a model's mouth."""

import re

from sitefold.events import Reason
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.proxies import Proxies
from sitefold.fetch.reply import FetchError
from sitefold.model.errors import UrlError, UsageError
from sitefold.policy.retries import as_ending
from sitefold.settings import Settings
from sitefold.urls.normalize import login_of, normalize
from sitefold.urls.parts import hostname_of
from sitefold.urls.start_urls import start_url

_MAX_LENGTH = 4000


def web_url(text: str) -> str:
    """It is http or https, and has no fragment."""
    if len(text) > _MAX_LENGTH:
        raise UsageError(f"a URL may have at most {_MAX_LENGTH} characters")
    if login_of(url := start_url(text)):
        raise UsageError("a URL with a user name or password is not accepted")
    return normalize(url) or url


def folder_name(root: str, max_length: int) -> str:
    """example.com-docs for example.com/docs/."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", root)[:max_length].strip(".-")


async def check_address(url: str, settings: Settings) -> None:
    """To refuse before a folder is made. The crawl's own guard checks every request again."""
    guard = AddressGuard(allow_private=settings.allow_private)
    try:
        await guard.allowed_addresses(hostname_of(url), proxied=bool(Proxies(settings.proxy).for_url(url)))
    except FetchError as error:
        raise UrlError(as_ending(error.as_event(url)), f"{url}: {error.reason} ({error})") from None


async def refuse_private(url: str, settings: Settings) -> None:
    """A name that does not resolve now may do so by the time that it is used."""
    try:
        await check_address(url, settings)
    except UrlError as error:
        if error.ending.reason == Reason.PRIVATE_ADDRESS:
            raise
