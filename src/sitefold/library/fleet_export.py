"""Copy a fleet's crawl into a folder, and run the final pass there."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from sitefold.events import Event
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.export import copy_crawl
from sitefold.library.results import CrawlResult, note_end
from sitefold.local.folder_settings import read_kept, write_kept
from sitefold.local.rebuild import run_final_pass
from sitefold.local.replacing import open_folder
from sitefold.model.errors import UsageError
from sitefold.model.records import State
from sitefold.settings import RULE_SETTINGS, Choices, read_choices
from sitefold.settings.kept import CrawlRequest, kept_after
from sitefold.store import open_to_write


async def export_fleet(
    crawl: FleetCrawl, folder: Path, choices: Choices, on_event: Callable[[Event], None], *, is_finished: bool
) -> CrawlResult:
    """The crawl's own settings count as given, unless a flag replaces them. Its rules replace the folder's."""
    if not choices.given.get("fresh"):
        check_replaceable(folder, crawl.plan.start_urls)
    choices = replace(choices, given=read_choices(crawl.plan.settings, {}).given | choices.given)
    kept = read_kept(folder, choices)
    kept = replace(kept, settings={name: value for name, value in kept.settings.items() if name not in RULE_SETTINGS})
    if kept.logged_in and await _was_crawled_as_stranger(crawl):
        raise UsageError(
            f"{folder} was crawled with credentials, and the fleet's workers had none; "
            "give them --cookies or --header and crawl again, or export with --defaults"
        )
    with open_folder(folder, replace=True) as store:
        await copy_crawl(crawl, store)
        request = CrawlRequest(crawl.plan.start_urls, choices)
        write_kept(store, kept_after(kept, request, logged_in=bool(store.run.logged_in), has_filter=False))
        await run_final_pass(store, choices.settings(kept.settings), on_event, complete=is_finished)
        return note_end(store)


async def _was_crawled_as_stranger(crawl: FleetCrawl) -> bool:
    start = await crawl.table.get(crawl.plan.start_urls[0])
    return start is not None and start.state is State.DONE and not start.logged_in


def check_replaceable(folder: Path, start_urls: list[str]) -> None:
    """An earlier export of the same site is; any other crawl only on request."""
    with open_to_write(folder) as store:
        known = store.run.start_urls
        if known and (not store.run.fleet_crawl or set(known).isdisjoint(start_urls)):
            raise UsageError(
                f"{folder} holds a crawl of {known[0]}; choose another --output, or replace it with --fresh"
            )
