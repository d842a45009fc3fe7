"""Which URLs a job may visit, by Firecrawl's rules, which are not those of --scope, --include and --exclude."""

import re

from msgspec import Struct

from sitefold.events import Event, ExtractLinks, Moved
from sitefold.urls.extensions import looks_like_file
from sitefold.urls.parts import hostname_of, path_of
from sitefold.urls.scope import folder_of, site_of


class Reach(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    matches_whole_url: bool = False  # else the patterns are searched in its path
    whole_site: bool = False  # else a path must begin with the start's
    subdomains: bool = False
    other_sites: bool = False  # the pages that the site links to, and no further
    ignores_queries: bool = False  # one URL for each path
    max_segments: int | None = None  # of a path

    def settings(self) -> dict[str, object]:
        """A scope that is wide enough."""
        return {"scope": "any" if self.other_sites else "domain" if self.subdomains else "host"}


class ReachFilter:
    def __init__(self, reach: Reach, starts: list[str]) -> None:
        """`starts` are the start URL and the targets of its redirects, as far as they are known."""
        self.starts = list(starts)
        self._reach = reach
        self._include, self._exclude = (list(map(re.compile, each)) for each in (reach.include, reach.exclude))
        self._linked: set[str] = set()
        self._first_of_path = {url.partition("?")[0]: url for url in starts}

    def on_event(self, event: Event) -> None:
        """A crawl tells of a redirect or of a page's links before it asks about them."""
        if isinstance(event, Moved) and event.url == self.starts[-1] and event.to not in self.starts:
            self.starts.append(event.to)
        elif self._reach.other_sites and isinstance(event, ExtractLinks) and self._is_on_site(event.url):
            self._linked.update(event.links)
        elif isinstance(event, Moved) and event.url in self._linked:
            self._linked.add(event.to)

    def allows(self, url: str) -> bool:
        if not self.matches(url) or not (self._is_below_start(url) if self._is_on_site(url) else url in self._linked):
            return False
        if (most := self._reach.max_segments) is not None and len(re.findall("[^/]+", path_of(url))) > most:
            return False
        return not self._reach.ignores_queries or self._first_of_path.setdefault(url.partition("?")[0], url) == url

    def matches(self, url: str) -> bool:
        text = url if self._reach.matches_whole_url else path_of(url)
        is_included = not self._include or any(pattern.search(text) for pattern in self._include)
        return is_included and not any(pattern.search(text) for pattern in self._exclude)

    def _is_on_site(self, url: str) -> bool:
        if any(site_of(url) == site_of(start) for start in self.starts):
            return True
        parents = (f".{hostname_of(start).removeprefix('www.')}" for start in self.starts)
        return self._reach.subdomains and hostname_of(url).endswith(tuple(parents))

    def _is_below_start(self, url: str) -> bool:
        return self._reach.whole_site or f"{path_of(url)}/".startswith(tuple(map(_root_of, self.starts)))


def _root_of(start: str) -> str:
    """A file, such as /docs/index.html, stands for its folder."""
    return folder_of(start) if looks_like_file(start) else path_of(start)
