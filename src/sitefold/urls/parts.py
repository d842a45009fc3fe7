"""The parts of a normalised URL, cut out without parsing it again."""

from functools import lru_cache

from blake3 import blake3

_URLS_UNDER_WAY = 256  # every step of a crawl asks for their parts again


@lru_cache(_URLS_UNDER_WAY)
def host_of(url: str) -> str:
    """The host name, with its port unless that is the scheme's own."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


@lru_cache(_URLS_UNDER_WAY)
def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


@lru_cache(_URLS_UNDER_WAY)
def target_of(url: str) -> str:
    """The path and query."""
    return url[url.index("/", len("https://")) :]


def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def port_of(url: str) -> int:
    port = host_of(url).removeprefix(hostname_of(url))[1:]
    return int(port) if port else 443 if url.startswith("https:") else 80


def rank_of(url: str) -> int:
    """A number above 0 in an order that mixes a site's sections, and is the same at whatever address it is served."""
    return int.from_bytes(blake3(target_of(url).encode()).digest(5)) + 1
