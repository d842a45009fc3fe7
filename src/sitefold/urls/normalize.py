"""Resolve and normalise URLs by the WHATWG standard, as browsers do."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

import ada_url

from sitefold.urls.parts import hostname_of

MAX_CACHED_LINK = 300  # characters of a link

_WEB = ("http://", "https://")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")  # in "host:8080/", "host:" is no scheme
_NEEDS_ONLY_FOLDER = re.compile(r"(?:https?://)?[\w./][^:]*")
_FOLDER_AND_PLAIN_NAME = re.compile(r"([^?#]{0,300}/)?([a-zA-Z0-9_~-][a-zA-Z0-9_.~-]*+)")
_HOST_NAME = re.compile(r"\[.+\]|[a-z0-9_]([a-z0-9_.-]*[a-z0-9_.])?")


def resolve(href: str, base: str) -> str | None:
    """The absolute form of `href`, or None if it is malformed. `base` may be empty."""
    if parts := _FOLDER_AND_PLAIN_NAME.fullmatch(href):  # many links lead into few folders, so only those are parsed
        folder = _join_again(parts[1] or "./", base)
        if folder and folder.startswith(_WEB):
            return folder + parts[2]
    return _join(href, base)


def _join(href: str, base: str) -> str | None:
    try:
        return ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None


_join_again = lru_cache(1024)(_join)


def normalize(href: str, base: str = "") -> str | None:
    """The http(s) URL to request for `href`: no fragment, no user name or password, and otherwise as written."""
    url = resolve(href, base)
    if url is None or not url.startswith(_WEB):
        return None
    scheme, _, authority, target = url.partition("#")[0].split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{target}"


def normalize_all(hrefs: Iterable[str], base: str) -> list[str]:
    """The distinct URLs that a page's links lead to, in the page's order."""
    distinct = dict.fromkeys([href.partition("#")[0] for href in hrefs])
    folder = folder_url(base)
    urls = [
        (len(href) <= MAX_CACHED_LINK and _normalize_in(folder, href)) or normalize(href, base) for href in distinct
    ]
    return list(dict.fromkeys(filter(None, urls)))


@lru_cache(8192)
def _normalize_in(folder: str, href: str) -> str | None:
    """The pages of a folder share most of their links. None if it matters which page has this one."""
    return normalize(href, folder) if _NEEDS_ONLY_FOLDER.fullmatch(href) else None


def hash_route(href: str, base: str = "") -> str | None:
    """The URL with its fragment, if that names a page of a script-built site: `#/a` or `#!/a`, but not `#/`."""
    if not re.search(r"#(?:!/?|/)[^/]", href):
        return None
    url = resolve(href, base) or ""
    return (page := normalize(url)) and f"{page}#{url.partition('#')[2]}"


def folder_url(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"


def as_typed(text: str) -> str:
    """A URL that a person typed, made absolute: `example.com` means https. It keeps a user name and password."""
    text = text.strip()
    url = resolve(text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}", "")
    if url and not url.startswith(_WEB):
        raise ValueError("it must begin with http:// or https://")
    if not url or re.match(r"(?i)https?//", text) or not _HOST_NAME.fullmatch(hostname_of(normalize(url) or "")):
        raise ValueError("it is not a web address")
    return url


def login_of(url: str) -> tuple[str, str] | None:
    """The user name and password in a URL from `as_typed`."""
    user, _, password = url.split("/", 3)[2].rpartition("@")[0].partition(":")
    return (unquote(user), unquote(password)) if user or password else None
