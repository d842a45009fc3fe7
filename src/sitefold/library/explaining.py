"""How one URL was found, and the rule, reply or file that it ended in."""

from dataclasses import dataclass

from sitefold.events import Reason
from sitefold.library.history import PageVersion, versions_of
from sitefold.model.errors import CrawlError
from sitefold.model.pages import ConvertOptions, ParsePage, RemovedText
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.policy.rules import RULES
from sitefold.store import Store
from sitefold.store.reports import Entry
from sitefold.urls.normalize import normalize, resolve
from sitefold.urls.parts import host_of
from sitefold.urls.start_urls import start_url, urls_to_request

_WHY = {rule.reason: rule.explanation for rule in RULES} | {
    Reason.TRAP: "it continues an endless-looking run of pages; see --no-trap-guard",
    Reason.SESSION_ID: "it differs from a fetched URL only in a session id",
    Reason.NOT_SAVED: "it matches no --save, so it was read only for its links",
    Reason.SITEMAP: "it is a list of pages, which were queued",
    Reason.PAGE_LIMIT: "the crawl reached --max-pages first",
    Reason.UNFINISHED: "the crawl has not come to it yet",
}


@dataclass(frozen=True, slots=True)
class Explanation:
    """A URL's line of the index, with the way to it and the way on."""

    url: str
    outcome: str
    reason: str | None
    detail: str | None  # the reason in words
    status: int | None
    depth: int | None
    file: str | None
    title: str | None
    change: str | None
    trail: list[str]  # the pages that lead to it, nearest to the start first
    redirected_from: list[str]
    same_as: "Explanation | None"  # what it redirects to, or repeats
    versions: list[PageVersion]  # the oldest first


def explain(store: Store, text: str) -> Explanation:
    spellings = spellings_of(store, text)
    if entry := next(filter(None, map(store.reports.entry, spellings)), None):
        return _explanation(store, entry, MAX_REDIRECTS + 1)
    url = spellings[0]
    similar = store.reports.entry(with_other_slash(normalize(url) or url))
    hint = f"; did you mean {similar['url']}?" if similar else ""
    if versions := next(filter(None, map(store.history.versions, spellings)), None):
        hint = f" any more; `crawler show --at {versions[-1].run}` has its last version"
    raise CrawlError(f"no page or sitemap of the crawl in {store.folder} leads to {url}{hint}")


def removed_from(store: Store, text: str) -> list[RemovedText]:
    from sitefold.read import read_removed

    return read_removed(stored_task(store, text))


def stored_task(store: Store, text: str) -> ParsePage:
    """To convert the page that a URL is, repeats or redirects to again, as the folder's last run did."""
    found = explain(store, text)
    while found.same_as:
        found = found.same_as
    if not store.pages.has_file(found.url):
        raise CrawlError(f"{found.url} has no saved page, so no text was removed from it")
    look = store.run.look
    templates = tuple(store.templates.of_host(host_of(found.url)))
    options = ConvertOptions(look.get("content", "main"), look.get("select", ""), look.get("remove", ""), templates)
    return store.replies.parse_task(store.urls.row_of(found.url), options)


def spellings_of(store: Store, text: str) -> list[str]:
    """What a user may mean by a URL or a path, the likeliest first. As typed, it may be a hash route."""
    if text.startswith("/") and not text.startswith("//"):  # on the hosts where the start URLs led, or else their own
        roots = [*sorted(store.run.scope_roots()), *store.run.start_urls]
        urls = [resolve(text, root) or text for root in roots] or [text]
    else:
        url = urls_to_request([start_url(text)])[-1]
        urls = [url] if "://" in text else [url, url.replace("https:", "http:", 1)]
    return list(dict.fromkeys(spelling for url in urls for spelling in (url, normalize(url) or url)))


def with_other_slash(url: str) -> str:
    return url.removesuffix("/") if url.endswith("/") else f"{url}/"


def _explanation(store: Store, entry: Entry, hops: int) -> Explanation:
    url = entry["url"]
    onward = store.reports.entry(entry["same_as"]) if hops and "same_as" in entry else None
    return Explanation(
        url=url,
        outcome=entry["outcome"],
        reason=entry.get("reason"),
        detail=entry.get("detail") or _WHY.get(entry.get("reason", "")),
        status=entry.get("status"),
        depth=entry.get("depth"),
        file=entry.get("file"),
        title=entry.get("title"),
        change=entry.get("change"),
        trail=store.reports.trail_to(url),
        redirected_from=store.reports.redirects_to(url),
        same_as=_explanation(store, onward, hops - 1) if onward else None,
        versions=versions_of(store, url),
    )
