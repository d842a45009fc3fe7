"""A page can put any URL in a model's mouth, so a tool's URL gets none of the trust that a start URL has."""

from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.proxies import Proxies
from sitefold.fetch.reply import FetchError
from sitefold.model.errors import CrawlError, UsageError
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


async def check_address(url: str, settings: Settings) -> None:
    """To refuse before a folder is made. The crawl's own guard checks every request again."""
    guard = AddressGuard(allow_private=settings.allow_private)
    try:
        await guard.allowed_addresses(hostname_of(url), proxied=bool(Proxies(settings.proxy).for_url(url)))
    except FetchError as error:
        raise CrawlError(f"{url}: {error.reason} ({error})") from None
