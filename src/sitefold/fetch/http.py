"""The HTTP client, on libcurl: one request, no redirects followed, bounded in time and size."""

import asyncio
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property, lru_cache, partial
from itertools import starmap
from typing import NamedTuple

import pycurl
from msgspec.structs import replace

from sitefold.events import Reason
from sitefold.fetch.certificates import ca_bundle, trust_only
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.failures import failure
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.jar import Jar, Jars, Loan
from sitefold.fetch.proxies import Proxies, proxy_options
from sitefold.fetch.redaction import Redactor
from sitefold.fetch.reply import FetchError, Reply, as_octets
from sitefold.fetch.request import Request
from sitefold.fetch.selector import SelectorThread
from sitefold.fetch.transfer import Transfer
from sitefold.settings import Settings
from sitefold.urls.parts import hostname_of, origin_of, port_of, target_of

NEEDS_THREAD = sys.platform == "win32"
_MAX_IDLE_CONNECTIONS = 200  # well inside the smallest common limit on open files
_LINE_BREAK = re.compile("[\r\n\0]")
_FIXED_OPTIONS = {
    pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
    pycurl.PATH_AS_IS: True,
    pycurl.NOSIGNAL: True,
    pycurl.COOKIEFILE: "",  # turns cookies on
    pycurl.HTTP_CONTENT_DECODING: False,  # libcurl's fails on a false Content-Encoding, and passes a cut stream
    pycurl.MAXAGE_CONN: 30,  # seconds idle
    pycurl.DNS_CACHE_TIMEOUT: 5,  # the guard has the real cache, and libcurl walks through its own at each request
}


class _Setup(NamedTuple):
    """The options that seldom change from one request to the next, so that a handle can keep them."""

    origin: str
    proxy: str
    is_http1: bool
    jar: Jar
    cookies: str  # sent beside the jar's
    method: str
    body: bytes


class Connections:
    """libcurl's open connections. Clients on one event loop may share them, if their guards allow the same."""

    def __init__(self) -> None:
        self.multi = pycurl.AsyncCurlMulti()
        self.multi.setopt(pycurl.M_MAXCONNECTS, _MAX_IDLE_CONNECTIONS)
        self._cleanup = ExitStack()
        self.thread = self._cleanup.enter_context(closing(SelectorThread())) if NEEDS_THREAD else None

    @cached_property
    def ca_bundle(self) -> str:
        return ca_bundle(self._cleanup)

    async def close(self) -> None:
        with self._cleanup:
            await (self.thread.run(self.multi.aclose()) if self.thread else self.multi.aclose())


class Http:
    def __init__(
        self, settings: Settings, guard: AddressGuard, credentials: Credentials, shared: Connections | None = None
    ) -> None:
        self._timeout = settings.timeout
        self._guard = guard
        self.credentials = credentials
        self._proxies = Proxies(settings.proxy)
        self._jars = Jars(credentials)
        self.redactor = Redactor(credentials)
        self._headers = {
            "User-Agent": as_octets(settings.user_agent),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate, br",
        }
        self._connections = shared or Connections()
        self._is_sharing = shared is not None
        self._idle_handles: list[tuple[pycurl.Curl, _Setup]] = []
        self._http1_origins: set[str] = set()

    async def send(self, request: Request, on_sending: Callable[[], None] = lambda: None) -> Reply:
        """Any status is a reply. Raises FetchError if there is none, or its body cannot be had.

        `on_sending` is called once there is a connection, as the request leaves.
        """
        url = request.url
        if (address := self.redactor.address_to_send(url)) != url and not request.for_browser:
            request = replace(request, url=address)
        if thread := self._connections.thread:
            notify = partial(asyncio.get_running_loop().call_soon_threadsafe, on_sending)
            reply = await thread.run(self._send(request, notify))
        else:
            reply = await self._send(request, on_sending)
        reply.url = url
        self.redactor.learn(reply)
        if not request.for_browser:
            self.redactor.hide_in_reply(reply)
        return reply

    def script_cookies(self, url: str) -> dict[str, str]:
        """The cookies that a request for `url` would carry, less those that are HttpOnly."""
        return self._jars.for_scripts(url.partition("#")[0])

    async def close(self) -> None:
        if not self._is_sharing:
            await self._connections.close()

    async def _send(self, request: Request, on_sending: Callable[[], object]) -> Reply:
        transfer = Transfer(request, self._timeout, on_sending)
        url = request.url.partition("#")[0]
        headers = {**self._headers, **request.headers}
        if secrets := self.credentials.headers_for(url):
            headers.update({name: as_octets(value) for name, value in secrets.items()})
        loan = self._jars.for_request(url, headers)
        try:
            return await self._reply(request, transfer, headers, loan)
        except FetchError:
            if request.page_of_404 and transfer.reply.status == 404:  # still an answer, without its body
                return transfer.reply
            raise
        finally:
            self._jars.give_back(loan, transfer.reply, filters=request.filters_cookies)

    async def _reply(self, request: Request, transfer: Transfer, headers: dict[str, str], loan: Loan) -> Reply:
        try:
            async with transfer.deadline:
                await self._perform(request, transfer, headers, loan)
        except TimeoutError:
            if not transfer.has_enough:
                raise FetchError(Reason.TIMEOUT, f"no whole reply within {self._timeout:g} s", passing=True) from None
        finally:
            # A server's HTTP/2 may be faulty, and libcurl would go on using a connection that has stalled.
            if transfer.is_sent and not transfer.has_enough:
                self._http1_origins.add(origin_of(request.url))
        return transfer.finish()

    async def _perform(self, request: Request, transfer: Transfer, headers: dict[str, str], loan: Loan) -> None:
        url = request.url.partition("#")[0]
        origin = origin_of(url)
        proxy = self._proxies.for_url(url)
        addresses = await self._guard.allowed_addresses(hostname_of(url), proxied=bool(proxy))
        setup = _Setup(
            origin, proxy, origin in self._http1_origins, loan.jar, loan.beside, request.method, request.body
        )
        curl = self._handle(setup)
        curl.setopt(pycurl.URL, url.encode())
        # Given only the URL, libcurl would change the case of escapes.
        is_absolute = proxy.startswith("http") and url.startswith("http:")
        curl.setopt(pycurl.REQUEST_TARGET, (url if is_absolute else target_of(url)).encode())
        curl.setopt(pycurl.HTTPHEADER, _header_lines(headers))
        curl.setopt(pycurl.RESOLVE, _resolve_entries(origin, *addresses))
        # The user chose the proxy, so it may be at any address.
        await transfer.perform(self._connections.multi, curl, allows=(lambda _: True) if proxy else self._guard.allows)
        if not transfer.has_enough:
            raise failure(transfer, curl, proxy)
        self._idle_handles.append((curl, setup))

    def _handle(self, setup: _Setup) -> pycurl.Curl:
        curl, previous = self._idle_handles.pop() if self._idle_handles else (pycurl.Curl(), None)
        if setup == previous:
            return curl
        curl.unsetopt(pycurl.SHARE)
        curl.reset()
        options = {**_FIXED_OPTIONS, **proxy_options(setup.proxy), pycurl.SHARE: setup.jar.share}
        if setup.cookies:
            options[pycurl.COOKIE] = setup.cookies.encode("latin-1", "replace")
        if setup.is_http1:
            options[pycurl.HTTP_VERSION] = pycurl.CURL_HTTP_VERSION_1_1
        if setup.origin.startswith("https:") or setup.proxy.startswith("https:"):
            trust_only(curl, self._connections.ca_bundle)
        if setup.method == "HEAD":
            options[pycurl.NOBODY] = True
        elif setup.method != "GET" or setup.body:
            options |= {pycurl.CUSTOMREQUEST: setup.method, pycurl.POSTFIELDS: setup.body}
        for option, value in options.items():
            curl.setopt(option, value)
        return curl


@lru_cache(64)
def _resolve_entries(origin: str, *addresses: str) -> list[str]:
    """Gives libcurl the guard's answer, so that it does not look the name up again."""
    hostname, port = hostname_of(f"{origin}/"), port_of(f"{origin}/")
    listed = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
    return [f"+{hostname}:{port}:{listed}"] if listed and ":" not in hostname else []


def _header_lines(headers: dict[str, str]) -> list[bytes]:
    """To libcurl, `Name:` leaves out a header that it would add."""
    return [*filter(None, starmap(_header_line, headers.items())), b"Content-Type:", b"Expect:"]


@lru_cache(64)
def _header_line(name: str, value: str) -> bytes | None:
    """None if it cannot be sent. To libcurl, `Name;` is an empty header."""
    line = f"{name}: {value}" if value else f"{name};"
    return None if _LINE_BREAK.search(line) else line.encode("latin-1", "replace")
