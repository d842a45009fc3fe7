"""Which part of the web a crawl may enter."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from sitefold.urls.parts import host_of, hostname_of, origin_of, path_of


def site_of(url: str) -> str:
    """The host, with its `www.` and http/https forms counted as one."""
    return host_of(url).removeprefix("www.")


def folder_of(url: str) -> str:
    path = path_of(url)
    return path[: path.rindex("/") + 1]


def folder_entered(url: str, target: str) -> str:
    """The folder that `url` names, if its redirect to `target` only leads deeper into it. Else nothing."""
    folder = re.sub(r"/(?:index\.\w+)?$", "", path_of(url)) + "/"
    is_deeper = site_of(url) == site_of(target) and folder_of(target).startswith(folder) and folder_of(target) != folder
    return origin_of(target) + folder if is_deeper else ""


class Scope:
    """Everything around its roots: the start URLs, each at the end of its own redirects."""

    def __init__(self, kind: str, roots: Iterable[str] = ()) -> None:
        self._kind = kind
        self._folders: dict[str, tuple[str, ...]] = {}
        for url in roots:
            self.add(url)

    def add(self, root: str) -> None:
        folder = folder_of(root) if self._kind == "path" else "/"
        if folder not in (known := self._folders.get(self._site(root), ())):
            self._folders[self._site(root)] = (*known, folder)

    def __contains__(self, url: str) -> bool:
        if self._kind == "any":
            return True
        folders = self._folders.get(self._site(url))
        # The added slash lets /docs into the folder /docs/.
        return folders is not None and f"{path_of(url)}/".startswith(folders)

    def has_site(self, url: str) -> bool:
        """In any of its folders."""
        return self._site(url) in self._folders

    def describe(self, root: str) -> str:
        return {
            "path": f"pages under {site_of(root)}{folder_of(root)}",
            "host": f"the host {host_of(root)}",
            "domain": f"{self._site(root)} and its subdomains",
            "any": "any site that is linked",
        }[self._kind]

    def _site(self, url: str) -> str:
        return _domain_of(hostname_of(url)) if self._kind == "domain" else site_of(url)


@lru_cache(4096)
def _domain_of(hostname: str) -> str:
    """What its owner registered: example.co.uk for docs.example.co.uk. An address stands for itself."""
    if hostname.startswith("[") or hostname.replace(".", "").isdigit():
        return hostname
    if hostname.endswith(".localhost"):
        return "localhost"
    return str(_public_suffixes().privatesuffix(hostname) or hostname)


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
