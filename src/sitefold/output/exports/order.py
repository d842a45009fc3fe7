"""Site order: as in a table of contents, a page comes before the pages below it, and those in the order of its links.

A page is below the nearest page above it in the URL's path that links to it. Failing that, it is below the first page
that links to it, counted outwards from the start. Pages that `rel="next"` joins stay together, in that order.
"""

import re
from collections import deque
from collections.abc import Iterator

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.links import base_of
from sitefold.model.blobs import DamagedError, unpack
from sitefold.model.pages import PAGE_TYPE
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.store import Store
from sitefold.urls.normalize import normalize

_PAGE_ENDING = re.compile(r"(?:/index(?:\.\w+)?|\.x?html?|/)$")


def site_order(store: Store) -> list[str]:
    """The URLs of the exported pages."""
    site = _Site(store)
    starts = [*store.run.start_urls, *store.reports.start_urls_and_targets()]
    roots = list(dict.fromkeys(filter(None, map(site.page_at, starts))))
    site.placed.update(roots)
    order = [url for root in roots for url in site.pages_from(root)]
    for url in sorted(site.rows, key=as_folder):  # no link leads to these
        if url not in site.placed:
            order += site.pages_from(url)
    following = {url: after for url in order if (after := site.page_after(url))}
    return list(dict.fromkeys([*order[:1], *_in_runs(order, following)]))


def as_folder(url: str) -> str:
    """The path that a page stands for: /guide, /guide.html and /guide/index.html all stand for /guide/."""
    return f"{_PAGE_ENDING.sub('', url)}/"


def _in_runs(order: list[str], following: dict[str, str]) -> Iterator[str]:
    """Where any page of a run is due, the whole run comes. Runs may merge, or go round."""
    preceding = {after: url for url, after in reversed(following.items())}
    done: set[str] = set()
    for url in order:
        passed = {url}
        while (before := preceding.get(url)) and before not in passed and before not in done:
            passed.add(url := before)
        while url and url not in done:
            done.add(url)
            yield url
            url = following.get(url, "")


class _Site:
    def __init__(self, store: Store) -> None:
        self.rows = dict(store.pages.exported())
        self.placed: set[str] = set()
        self._replies = store.replies
        self._same_as = {url: target for url, _, target in store.files.link_targets() if target}
        self._owners: dict[str, str] = {}
        for url in sorted(self.rows, key=lambda url: len(as_folder(url))):  # so the nearest has the last word
            folder = as_folder(url)
            below = (link for link in self._links(url) if link.startswith(folder) and as_folder(link) != folder)
            self._owners.update(dict.fromkeys(below, url))

    def page_at(self, url: str) -> str | None:
        """Through redirects and duplicates."""
        for _ in range(MAX_REDIRECTS + 2):
            if url in self.rows:
                return url
            if not (url := self._same_as.get(url, "")):
                break
        return None

    def page_after(self, url: str) -> str | None:
        """The one that this page names as the next."""
        try:
            stored = self._replies.parse_task(self.rows[url], None)
        except DamagedError:
            return None
        if stored.mime_type != PAGE_TYPE:
            return None
        document = parse_html(unpack(stored.packed_body), "utf-8" if stored.rendered else stored.charset)
        link = document.select_one("link[rel~=next i][href], a[rel~=next i][href]")
        return self.page_at(normalize(link.attr("href") or "", base_of(Facts(document, url))) or "") if link else None

    def pages_from(self, root: str) -> Iterator[str]:
        self.placed.add(root)
        children = {}
        queue = deque([root])
        while queue:
            url = queue.popleft()
            free = (link for link in self._links(url) if link not in self.placed)
            children[url] = [link for link in free if self._owners.get(link, url) == url]
            self.placed.update(children[url])
            queue += children[url]
        stack = [root]
        while stack:
            yield (url := stack.pop())
            stack += reversed(children[url])

    def _links(self, url: str) -> list[str]:
        """A page that has been removed since has no stored reply."""
        try:
            return list(dict.fromkeys(filter(None, map(self.page_at, self._replies.scan(url).links))))
        except DamagedError:
            return []
