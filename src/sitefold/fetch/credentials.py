"""Log-in secrets, and the rule for who gets them: the start hosts only, and never from https to http."""

import os
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from sitefold.fetch.cookies import Cookie, read_cookies
from sitefold.settings import Settings
from sitefold.settings.headers import is_credential
from sitefold.urls.normalize import login_of, normalize
from sitefold.urls.parts import host_of, hostname_of, origin_of


class Credentials:
    def __init__(self, settings: Settings, start_urls: Iterable[str]) -> None:
        """A start URL may hold a user name and password."""
        self.cookies: list[Cookie] = read_cookies(settings.cookies) if settings.cookies else []
        given = {name.strip().title(): value.strip() for name, _, value in (h.partition(":") for h in settings.header)}
        self._proxy = settings.proxy
        self._headers: dict[str, dict[str, str]] = {}  # by origin
        for typed in start_urls:
            url = normalize(typed) or typed
            for origin in {origin_of(url), f"https://{host_of(url)}"}:
                self._headers.setdefault(origin, given)
                if login := login_of(typed):
                    self._headers[origin] = {"Authorization": _basic(":".join(login))} | given
        self._exist = bool(self.cookies) or any(
            is_credential(f"{name}: {value}") for each in self._headers.values() for name, value in each.items()
        )

    def __bool__(self) -> bool:
        return self._exist

    def headers_for(self, url: str) -> dict[str, str] | None:
        """None if this URL must get no credentials, cookies included."""
        return self._headers.get(origin_of(url))

    def are_sent_to(self, url: str) -> bool:
        return self._exist and origin_of(url) in self._headers

    def values(self) -> Iterator[tuple[str, str, str | None]]:
        """All that may be secret: a name, a value, and its domain. That is "" for every start host, None for none."""
        hosts_by_header: dict[tuple[str, str], set[str]] = {}
        hosts = {origin: hostname_of(f"{origin}/") for origin in self._headers}
        for origin, headers in self._headers.items():
            for header in headers.items():
                hosts_by_header.setdefault(header, set()).add(hosts[origin])
        for (name, value), own in hosts_by_header.items():
            for pair in _values_in_header(name, value):
                yield *pair, min(own) if len(own) == 1 else ""
        domains = {host.split(".", cut)[-1] for host in hosts.values() for cut in range(host.count(".") + 1)}
        for cookie in self.cookies:  # a file may hold those of every site that a browser has seen
            if (domain := cookie.domain.lower().partition(":")[0]) in domains:
                yield cookie.name, cookie.value, domain
        for proxy in (self._proxy, *(value for name, value in os.environ.items() if name.lower().endswith("_proxy"))):
            if login := unquote(proxy.split("://", 1)[-1].rpartition("@")[0]):
                for name, value in _values_in_header("Authorization", _basic(login)):
                    yield f"Proxy{name}", value, None


def _basic(login: str) -> str:
    return f"Basic {b64encode(login.encode(errors='replace')).decode()}"


def _values_in_header(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name == "Cookie":
        pairs = (pair.partition("=") for pair in value.split(";"))
        yield from ((cookie.strip(), text.strip()) for cookie, _, text in pairs)
        return
    yield name, value
    scheme, _, encoded = value.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(encoded).decode().partition(":")
            yield "Password", password or user  # a token may stand in for the user's name
