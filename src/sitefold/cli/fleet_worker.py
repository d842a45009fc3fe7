"""`crawler-worker` and `parsing-worker`: work until SIGTERM, or until the crawl is finished."""

import asyncio
import signal
import sys
from argparse import ArgumentTypeError, Namespace
from contextlib import AsyncExitStack
from functools import partial

from sitefold.cli.arguments import Parser, settings_from
from sitefold.cli.fleet import DEFAULTS, SERVICES_HELP, add_fleet_settings, find_services
from sitefold.cli.loop import run_until_done
from sitefold.cli.main import run_command
from sitefold.fetch.credentials import Credentials
from sitefold.fleet.config import ServiceConfig
from sitefold.settings import Settings

CRAWLER, PARSER = "crawler-worker", "parsing-worker"
_PURPOSES = {
    CRAWLER: "Fetch the fleet's URLs, each host at its rate, and store the replies.",
    PARSER: "Convert the fleet's stored replies, in a browser if they need one, and queue their links.",
}
_BEHAVIOUR = """

It logs lines of JSON to stderr. On SIGTERM it finishes or hands back its work.
A setting that was given to seed-loader beats the one given here."""


def crawler_main() -> None:
    sys.exit(run_command(CRAWLER, lambda: run(CRAWLER, sys.argv[1:])))


def parsing_main() -> None:
    sys.exit(run_command(PARSER, lambda: run(PARSER, sys.argv[1:])))


def run(program: str, words: list[str]) -> int:
    parser = Parser(program, _PURPOSES[program] + _BEHAVIOUR, epilog=SERVICES_HELP)
    parser.add_argument("--until-done", action="store_true", help="exit once the crawl is finished")
    parser.add_argument(
        "--metrics-port",
        type=_listening_address,
        metavar="[ADDRESS:]PORT",
        help="serve Prometheus metrics (default address: 127.0.0.1)",
    )
    add_fleet_settings(parser, ["workers", "parser"] if program == PARSER else ["workers"])
    arguments = parser.parse(words)
    settings = settings_from(arguments, DEFAULTS)
    Credentials(settings, [])  # a bad cookie file is reported now, and not when a crawl begins
    run_until_done(_work(program, find_services(), settings, arguments))
    return 0


async def _work(program: str, config: ServiceConfig, settings: Settings, arguments: Namespace) -> None:
    from sitefold.fleet import telemetry
    from sitefold.fleet.backends.services import connect
    from sitefold.fleet.consumers import Consumer, CrawlerConsumer
    from sitefold.fleet.worker import Worker
    from sitefold.workers.pool import make_page_parser

    if arguments.metrics_port:
        telemetry.serve_metrics(*arguments.metrics_port)
    async with connect(config, waits_out_outages=True) as services, AsyncExitStack() as stack:
        telemetry.log_to_stderr(debug=settings.debug)
        parser = make_page_parser(0 if program == CRAWLER else settings.workers)
        stack.push_async_callback(parser.close)
        channel, consumer = (services.frontier, CrawlerConsumer) if program == CRAWLER else (services.parsing, Consumer)
        worker = Worker(services, channel, settings, partial(consumer, parser=parser), until_done=arguments.until_done)

        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(worker.stop))
            stack.callback(signal.signal, number, signal.SIG_IGN)  # the rest is short
        telemetry.info("started", program=program)
        await worker.run()
        telemetry.report_totals()


def _listening_address(text: str) -> tuple[str, int]:
    address, _, port = text.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise ArgumentTypeError(f"expected a port such as 9100, or an address and port, not {text!r}")
    return address.strip("[]") or "127.0.0.1", int(port)
