"""A page's references as Markdown destinations."""

import re
from functools import cached_property, lru_cache
from urllib.parse import quote, unquote

from sitefold.urls.normalize import MAX_CACHED_LINK, folder_url, resolve

_NOT_A_LOCATION = re.compile(r"(?:javascript|vbscript|data|blob|about):", re.IGNORECASE)
_EDGE_SPACE = "".join(map(chr, range(0x21)))
_PLAIN_TARGET = re.compile(r"(?:https?://[a-zA-Z0-9_.:-]++)?+[a-zA-Z0-9_./,=%+~@-]*+")  # quicker than \w
_PLAIN_FRAGMENT = re.compile(r"[a-zA-Z0-9_.:/,=%+~!$*@-]++(?:\([a-zA-Z0-9_.,%]*+\))?+")  # as a method's has
_ENDS_A_DESTINATION = re.compile(r"[\x00-\x20<>\\|\x7f-\xa0]")
_SIMPLE_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


class LinkResolver:
    def __init__(self, base_url: str, page_url: str) -> None:
        self._base = base_url.partition("#")[0]
        self._page = page_url.partition("#")[0] or self._base
        self._folder = folder_url(self._base)

    @cached_property
    def _here(self) -> str | None:
        return _destination_in(self._folder, self._base) or _destination("", self._base)

    def destination(self, href: str) -> str | None:
        """None if `href` is malformed or is a script or data, not a location."""
        target, mark, fragment = href.partition("#")
        if len(href) <= MAX_CACHED_LINK and (not fragment or _PLAIN_FRAGMENT.fullmatch(fragment)):
            url = _destination_in(self._folder, target) if target else self._here
            if url:
                return f"{url}{mark}{fragment}"
        return _destination(href, self._base)

    def fragment_here(self, href: str) -> str | None:
        """The fragment that `href` names on this very page, perhaps empty. None if it leads elsewhere."""
        target, _, fragment = href.strip().partition("#")
        return unquote(fragment) if not target or self.destination(target) == self._page else None

    def is_other_format(self, href: str) -> bool:
        """Is it this page's own address, but for an extension or a query?"""
        path, here = ((url or "").partition("?")[0].rstrip("/") for url in (self.destination(href), self._page))
        return bool(here) and here in (path, path.rpartition(".")[0])


def _destination(href: str, base: str) -> str | None:
    url = resolve(href, base) if base else re.sub(r"[\t\n\r]", "", href).strip(_EDGE_SPACE)
    if url is None or _NOT_A_LOCATION.match(url):
        return None
    if _PLAIN_TARGET.fullmatch(url):
        return url
    url = _ENDS_A_DESTINATION.sub(lambda match: quote(match[0]), url)
    return url if _SIMPLE_PARENTHESES.fullmatch(url) else url.replace("(", "%28").replace(")", "%29")


@lru_cache(4096)
def _destination_in(folder: str, target: str) -> str | None:
    """Most references mean the same on every page of a folder, and recur on many. None for the others."""
    return _destination(target, folder) if _PLAIN_TARGET.fullmatch(target) else None
