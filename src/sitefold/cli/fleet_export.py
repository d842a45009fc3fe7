"""`crawler fleet export`: copy the crawl into an output folder, and run the final pass there."""

import time
from argparse import Namespace
from pathlib import Path

from sitefold.cli.arguments import output_of, settings_from
from sitefold.cli.fleet_commands import open_fleet_crawl
from sitefold.cli.listener import listen
from sitefold.cli.main import COULD_NOT_GO_ON, STILL_FAILING
from sitefold.cli.summary import (
    describe_failure,
    kept_files,
    outage_warnings,
    say_outage,
    say_saved,
    selector_warnings,
    skip_warnings,
)
from sitefold.cli.terminal import counted, say, warn
from sitefold.events import Reason
from sitefold.fleet.config import ServiceConfig
from sitefold.fleet.export import copy_crawl
from sitefold.fleet.formats import Phase
from sitefold.local.rebuild import run_final_pass
from sitefold.local.replacing import open_folder
from sitefold.model.errors import UsageError
from sitefold.store import Store, open_to_write


async def export(config: ServiceConfig, arguments: Namespace) -> int:
    start = time.monotonic()
    async with open_fleet_crawl(config, settings_from(arguments)) as (crawl, header):
        settings = settings_from(arguments, crawl.plan.settings)
        if not settings.fresh:
            check_replaceable(output_of(settings), crawl.plan.start_urls)
        with open_folder(output_of(settings), replace=True) as store:
            await copy_crawl(crawl, store)
            with listen(None, debug=settings.debug) as on_event:
                await run_final_pass(store, settings, on_event, complete=header.phase is Phase.FINISHED)
            return _conclude(store, time.monotonic() - start)


def check_replaceable(output: Path, start_urls: list[str]) -> None:
    """An earlier export of the same site is; any other crawl only on request."""
    with open_to_write(output) as store:
        known = store.run.get("start_urls")
        if known and (not store.run.get("fleet crawl") or set(known).isdisjoint(start_urls)):
            raise UsageError(
                f"{output} holds a crawl of {known[0]}; choose another --output, or replace it with --fresh"
            )


def _conclude(store: Store, seconds: float) -> int:
    totals = store.reports.totals()
    if say_outage(store):
        return STILL_FAILING
    if not totals.outcomes["saved"] or store.run.get("not replaced"):
        causes = map(describe_failure, store.reports.failed_starts())
        say(f"crawler: no page was saved: {next(causes, 'see `crawler fleet status`')}{kept_files(totals)}")
        return COULD_NOT_GO_ON
    say_saved(counted(totals.outcomes["saved"], "page"), store, totals, seconds)
    warn(*selector_warnings(store), *outage_warnings(store), *skip_warnings(totals))
    if dead := totals.reasons.get("failed", {}).get(Reason.DEAD_LETTER):
        warn(f"{counted(dead, 'URL')} ended as dead letters; `crawler fleet redrive` tries again.")
    if not store.run.get("finished"):
        warn("the crawl is not finished; export again when it is.")
        return STILL_FAILING
    return STILL_FAILING if totals.passing_failures else 0
