"""`crawler fleet export`: write the fleet's crawl to a folder."""

import time
from argparse import Namespace

from sitefold.cli.arguments import choices_from
from sitefold.cli.fleet_commands import open_fleet_crawl
from sitefold.cli.folders import folder_from
from sitefold.cli.listener import listen
from sitefold.cli.summary import conclude
from sitefold.fleet.config import ServiceConfig
from sitefold.fleet.formats import Phase
from sitefold.library.fleet_export import export_fleet


async def export(config: ServiceConfig, arguments: Namespace) -> int:
    start = time.monotonic()
    folder, choices = folder_from(arguments), choices_from(arguments)
    async with open_fleet_crawl(config, choices.settings()) as (crawl, header):
        with listen(None, folder, debug=choices.settings().debug) as on_event:
            result = await export_fleet(
                crawl, folder.path, choices, on_event, is_finished=header.phase is Phase.FINISHED
            )
    return conclude(result, folder.path, time.monotonic() - start)
