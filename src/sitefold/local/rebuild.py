"""Make a folder's files from its stored bodies, with no network."""

from collections.abc import Callable

from sitefold.events import Event
from sitefold.local.runs import reopen
from sitefold.output.final_pass import FinalPass
from sitefold.settings import Settings
from sitefold.store import Store
from sitefold.workers.pool import make_page_parser


async def run_final_pass(store: Store, settings: Settings, emit: Callable[[Event], None], *, complete: bool) -> None:
    parser = make_page_parser(settings.workers)
    try:
        await FinalPass(store, settings, parser, emit).run(complete=complete)
    finally:
        await parser.close()


async def rebuild(store: Store, settings: Settings, emit: Callable[[Event], None]) -> None:
    """Learn the templates again and convert every page. An unfinished crawl stays unfinished."""
    complete = bool(store.run.finished or store.run.rebuilding)
    if store.run.finished:
        reopen(store)
    store.run.rebuilding = complete
    store.templates.delete_all()
    store.pages.clear_cache_keys()
    for batch in store.files.entries():  # so that each file is compared with what it should hold
        store.files.mark_written((0, entry.row) for entry in batch)
    await run_final_pass(store, settings, emit, complete=complete)
    store.run.rebuilding = False
    store.commit()
