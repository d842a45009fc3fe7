"""Which proxy a URL goes through: that of --proxy, or of the usual variables."""

import os
import re
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import unquote_to_bytes

import pycurl

from sitefold.model.errors import UsageError
from sitefold.settings import values
from sitefold.urls.parts import host_of, hostname_of


class Proxies:
    """The variables are read here, since libcurl would pass over HTTP_PROXY, and over a port in NO_PROXY."""

    def __init__(self, chosen: str) -> None:
        """`chosen` is the user's --proxy, which serves every request, whatever NO_PROXY says."""
        self._chosen = chosen
        self._by_scheme = {name: _variable(f"{name}_proxy") or _variable("all_proxy") for name in ("http", "https")}

    def for_url(self, url: str) -> str:
        """Empty for none."""
        proxy = self._by_scheme[url.partition(":")[0]]
        try:
            return self._chosen or (values.proxy(proxy) if proxy and not _is_exempt(url) else "")
        except ValueError as error:
            raise UsageError(f"the proxy variable: {error}") from None


def proxy_options(proxy: str) -> dict[int, object]:
    """The log-in is split off here, so that a password may hold any character. Empty options hide the variables."""
    options: dict[int, object] = {pycurl.PROXY: proxy_address(proxy), pycurl.NOPROXY: ""}
    if proxy.startswith("http:"):
        options[pycurl.PROXYPORT] = 80  # unless the address has one; libcurl's default is 1080
    if login := proxy.partition("://")[2].rpartition("@")[0]:
        user, _, password = map(unquote_to_bytes, login.partition(":"))
        options |= {pycurl.PROXYUSERNAME: user, pycurl.PROXYPASSWORD: password}
    return options


def proxy_address(proxy: str) -> str:
    return re.sub("//.*@", "//", proxy).rstrip("/")


def _is_exempt(url: str) -> bool:
    from urllib.request import proxy_bypass

    for entry in _variable("no_proxy").split(","):
        with suppress(ValueError):  # one of the two is a name
            if ip_address(hostname_of(url).strip("[]")) in ip_network(entry.strip(), strict=False):
                return True
    return bool(proxy_bypass(host_of(url)))


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper(), "")
