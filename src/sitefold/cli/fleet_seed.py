"""`seed-loader`: store a crawl's rules, queue its start URLs, and exit."""

import sys
from typing import Any

import msgspec

from sitefold.cli.arguments import Parser, choices_from, start_urls_from
from sitefold.cli.fleet import SERVICES_HELP, add_fleet_settings, find_services
from sitefold.cli.loop import run_until_done
from sitefold.cli.main import run_command
from sitefold.cli.terminal import say
from sitefold.fleet.config import ServiceConfig
from sitefold.model.errors import UsageError
from sitefold.model.wording import counted
from sitefold.urls.normalize import login_of
from sitefold.urls.scope import Scope
from sitefold.urls.start_urls import urls_to_request

_DESCRIPTION = """Start a crawl on the fleet: store its rules where all workers read them, and queue its URLs.

One crawl runs at a time. A setting given here, by flag or variable, beats a worker's own."""


def main() -> None:
    sys.exit(run_command("seed-loader", lambda: run(sys.argv[1:])))


def run(words: list[str]) -> int:
    parser = Parser("seed-loader", _DESCRIPTION, epilog=SERVICES_HELP)
    parser.add_argument("url", nargs="*", metavar="URL", help="where to start; no scheme means https")
    parser.add_argument("--urls", action="append", default=[], metavar="FILE", help="a list or CSV table; - is stdin")
    parser.add_argument("--fresh", action="store_true", dest="replace", help="replace a crawl that is not finished")
    add_fleet_settings(parser, ["seed"])
    arguments = parser.parse(words)
    if not (arguments.url or arguments.urls):
        parser.error("give a start URL, as in: seed-loader example.com")
    typed = start_urls_from(arguments.url, arguments.urls)
    choices = choices_from(arguments)
    settings = choices.settings()
    if any(map(login_of, typed)):
        raise UsageError("the fleet stores no password; give the workers --header 'Authorization: ...' instead")
    urls = urls_to_request(typed)
    given = msgspec.json.decode(msgspec.json.encode(choices.variables | choices.given))  # as they are stored
    is_new = run_until_done(_seed(find_services(), urls, given, fresh=arguments.replace))
    line = f"Queued {counted(len(urls), 'start URL')}" if is_new else "The same crawl is under way, and goes on"
    others = ", and likewise for the others" if len(urls) > 1 and settings.scope != "any" else ""
    say(f"{line}. Scope: {Scope(settings.scope).describe(urls[0])}{others}.")
    return 0


async def _seed(config: ServiceConfig, urls: list[str], given: dict[str, Any], *, fresh: bool) -> bool:
    from sitefold.fleet.backends.services import connect
    from sitefold.fleet.seeding import seed

    async with connect(config) as services:
        return await seed(services, urls, given, fresh=fresh)
