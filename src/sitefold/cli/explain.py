"""`crawler explain URL`: how it was found, and the rule, reply or file that it ended in."""

from collections.abc import Iterator

from sitefold.cli.arguments import Parser, output_of, settings_from
from sitefold.cli.terminal import show
from sitefold.events import Reason
from sitefold.model.errors import CrawlError
from sitefold.policy.junk import JUNK_REASONS
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.policy.rules import RULES
from sitefold.store import Store, open_to_read
from sitefold.store.reports import Entry
from sitefold.urls.normalize import normalize, resolve
from sitefold.urls.start_urls import start_url, urls_to_request

_EXPLANATIONS = {rule.reason: rule.explanation for rule in RULES} | {
    Reason.TRAP: "it continues an endless-looking run of pages; see --no-trap-guard",
    Reason.SESSION_ID: "it differs from a fetched URL only in a session id",
    Reason.SITEMAP: "it is a list of pages, which were queued",
    Reason.PAGE_LIMIT: "the crawl reached --max-pages first",
    Reason.UNFINISHED: "the crawl has not come to it yet",
}


def run(words: list[str]) -> int:
    parser = Parser("crawler explain", "How one URL was found, and the rule, reply or file that it ended in.")
    parser.add_argument("url", metavar="URL", help="or a path on the crawled site, such as /docs/x")
    parser.add_settings(["output"])
    arguments = parser.parse(words)
    is_path = arguments.url.startswith("/") and not arguments.url.startswith("//")
    url = arguments.url if is_path else urls_to_request([start_url(arguments.url)])[-1]
    output = output_of(settings_from(arguments))
    with open_to_read(output) as store:
        if is_path:  # on the hosts where the start URLs led, or else their own
            roots = [*sorted(store.run.scope_roots()), *(store.run.get("start_urls") or [])]
            spellings = list(dict.fromkeys(resolve(url, root) or url for root in roots)) or [url]
            url = spellings[0]
        else:  # without a scheme, the user may mean either
            spellings = [url] if "://" in arguments.url else [url, url.replace("https:", "http:", 1)]
        entry = next(filter(None, (_entry_for(store, each) for each in spellings)), None)
        if entry is None:
            raise CrawlError(f"no page or sitemap of the crawl in {output} leads to {url}{_hint(store, url)}")
        show(entry["url"])
        for label, text in _facts(store, entry):
            show(f"  {label:<9}{text}")
    return 0


def _entry_for(store: Store, url: str) -> Entry | None:
    return store.reports.entry(url) or store.reports.entry(normalize(url) or url)


def _facts(store: Store, entry: Entry) -> Iterator[tuple[str, str]]:
    trail = store.reports.trail_to(entry["url"])
    if "depth" in entry:
        yield "found", f"at depth {entry['depth']}, by way of" if trail else "as a start URL"
    else:
        yield "found", "by way of" if trail else "in an earlier run; no page links to it now"
    yield from (("", f"  {url}") for url in trail)
    yield from (("", f"by a redirect from {url}") for url in store.reports.redirects_to(entry["url"]))
    yield from _result(store, entry)
    for _ in range(MAX_REDIRECTS + 1):  # to where a redirect or a duplicate ends up
        if not (onward := _entry_for(store, entry.get("same_as", ""))):
            break
        yield "leads to" if entry["outcome"] == "moved" else "same as", onward["url"]
        yield from _result(store, entry := onward)


def _result(store: Store, entry: Entry) -> Iterator[tuple[str, str]]:
    if "status" in entry:
        yield "reply", f"HTTP {entry['status']}"
    why = entry.get("detail") or _EXPLANATIONS.get(entry.get("reason", ""))
    yield "outcome", ": ".join(filter(None, [entry["outcome"], entry.get("reason")])) + (f" ({why})" if why else "")
    if entry.get("reason") in JUNK_REASONS:
        yield "", "--all-pages saves it"
    if "file" in entry:
        yield "file", str(store.folder / entry["file"])
    yield from ((name, entry[name]) for name in ("title", "change") if name in entry)


def _hint(store: Store, url: str) -> str:
    page = normalize(url) or url
    similar = _entry_for(store, page.removesuffix("/") if page.endswith("/") else f"{page}/")
    return f"; did you mean {similar['url']}?" if similar else ""
