"""Where a crawl of the library stands, in words for a model."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from sitefold.events import Reason
from sitefold.mcp.library import Library
from sitefold.model.errors import CrawlError
from sitefold.store import NoCrawlError, Store, open_to_read


def describe(library: Library, crawl: Path) -> str:
    is_running = library.is_running(crawl)  # first: a crawl that ends meanwhile must not pass for a stopped one
    state = "running" if is_running else "unfinished"
    lines = []
    try:
        with open_to_read(crawl) as store:
            if not is_running and (finished := store.run.get("finished")):
                state = f"finished at {datetime.fromtimestamp(finished, UTC):%Y-%m-%d %H:%M} UTC"
            lines = list(_facts(store, is_running=is_running))
    except NoCrawlError:  # it is about to begin
        pass
    except CrawlError as error:
        lines.append(str(error))
    if error_text := library.errors.get(crawl.name):
        lines.append(f"Its last run could not go on: {error_text}")
    return "\n  ".join([f"{crawl.name}: {state}", *lines])


def _facts(store: Store, *, is_running: bool) -> Iterator[str]:
    totals = store.reports.totals()
    yield f"Start URL: {next(iter(store.run.get('start_urls') or []), 'none')}"
    yield "Pages: " + ", ".join(
        f"{count} {name}" for name, count in totals.outcomes.items() if count or name == "saved"
    )
    if is_running:
        return
    for entry in store.reports.failed_starts()[:1]:
        yield f"{entry['url']} gave no page: {entry['reason']}" + (f" ({entry['detail']})" if "detail" in entry else "")
    if outage := store.run.get("outage"):
        yield f"The site seemed to be down, so the earlier pages were kept: {outage}"
    if not store.run.get("finished"):
        yield "Call `crawl` with this URL to resume it."
    elif totals.reasons.get("pending", {}).get(Reason.PAGE_LIMIT):
        yield "It reached its page limit. For the pending pages, call `crawl` with a larger max_pages."
