"""The address guard: a page on the web must not steer the crawler into the network that it runs in."""

import asyncio
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from sitefold.events import Reason
from sitefold.fetch.reply import FetchError

Address = IPv4Address | IPv6Address

_DNS_SECONDS = 300
_MAX_NAMES = 20_000
_CARRY_IPV4 = (IPv6Network("64:ff9b::/96"), IPv6Network("::ffff:0:0:0/96"))  # NAT64 and SIIT, in the last 32 bits


@lru_cache(1024)
def parse_address(text: str) -> Address:
    address = ip_address(text.strip("[]").partition("%")[0])
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


@lru_cache(1024)
def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if address.sixtofour:
            return is_public(address.sixtofour)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


@lru_cache(1024)
def is_private_name(hostname: str) -> bool:
    """Can only a private network know it? Any name under a top-level domain that is not public, and any with no dot."""
    with suppress(ValueError):
        parse_address(hostname)
        return False  # an address is judged as one
    name = hostname.lower().strip(".")
    # The public list has .arpa, where home.arpa is. It lacks .example, which RFC 6761 §6.5 has us take as any other.
    if "." not in name or name.endswith(".arpa"):
        return True
    return not (name.endswith(".example") or _public_domains().publicsuffix(name))


@cache
def _public_domains() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, only_icann=True)


def refusal(host: str, kind: str = "address") -> FetchError:
    return FetchError(Reason.PRIVATE_ADDRESS, f"{host} is a private {kind}; --allow-private permits it")


class AddressGuard:
    """Names are resolved here, and connections go to the addresses that it gives, so DNS cannot get round it."""

    def __init__(self, *, allow_private: bool, trusted: Iterable[str] = (), trusted_names: Iterable[str] = ()) -> None:
        """`trusted` addresses may be private, and so may the `trusted_names` that a proxy is asked for."""
        self._allow_private = allow_private
        self._trusted = set(map(parse_address, trusted))
        self._trusted_names = set(trusted_names)
        self._resolved: dict[str, tuple[float, list[str]]] = {}

    async def trust(self, hostnames: Iterable[str]) -> list[str]:
        """Allow these names, and the very addresses that they have now. Return those."""
        self._trusted_names |= (names := set(hostnames))
        # A name that does not resolve is reported by the request for it.
        found = await asyncio.gather(*map(self.resolve, names), return_exceptions=True)
        addresses = [address for each in found if isinstance(each, list) for address in each]
        self._trusted.update(map(parse_address, addresses))
        return addresses

    def allows(self, text: str) -> bool:
        return self._allow_private or (address := parse_address(text)) in self._trusted or is_public(address)

    async def allowed_addresses(self, hostname: str, *, proxied: bool = False) -> list[str]:
        """Empty if a proxy is to be asked for a name that does not resolve here: it may know more names."""
        if proxied and not (self._allow_private or hostname in self._trusted_names) and is_private_name(hostname):
            raise refusal(hostname, "name")
        try:
            addresses = await self.resolve(hostname, retry=not proxied)
        except FetchError:
            if not proxied:
                raise
            addresses = self._remember(hostname, [])
        allowed = [address for address in addresses if self.allows(address)]
        refused = [address for address in addresses if address not in allowed]
        if refused and (proxied or not allowed):  # a proxy may choose any of them
            raise refusal(refused[0])
        return allowed

    async def resolve(self, hostname: str, *, retry: bool = True) -> list[str]:
        """`retry` a name that is remembered as having no address."""
        expires, addresses = self._resolved.get(hostname, (0, []))
        if expires < time.monotonic() or (retry and not addresses):
            return self._remember(hostname, await _look_up(hostname))
        return addresses

    def _remember(self, hostname: str, addresses: list[str]) -> list[str]:
        if len(self._resolved) >= _MAX_NAMES:
            self._resolved.clear()
        self._resolved[hostname] = time.monotonic() + _DNS_SECONDS, addresses
        return addresses


async def _look_up(hostname: str) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(hostname.strip("[]")))]
    if hostname.endswith(".localhost"):  # RFC 6761 §6.3, which not every resolver knows
        hostname = "localhost"
    try:
        found = await asyncio.get_running_loop().getaddrinfo(hostname, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        passing = getattr(error, "errno", None) == socket.EAI_AGAIN
        raise FetchError(Reason.DNS, f"the name {hostname} does not resolve", passing=passing) from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))
