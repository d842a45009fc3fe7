"""The flags of `crawler fleet`, and what it shares with the fleet's other commands.

The fleet's libraries are an extra, so they are imported only once the flags are read.
"""

from importlib.util import find_spec

from sitefold.cli.arguments import Parser, read_variables
from sitefold.cli.loop import run_until_done
from sitefold.fleet.config import VARIABLES, ServiceConfig
from sitefold.model.errors import CrawlError
from sitefold.settings import BY_NAME

SERVICES_HELP = """The services are named by variables, read from the environment and then from .env:
  S3_BUCKET (required), REDIS_URL, AWS_REGION, AWS_ENDPOINT_URL,
  FRONTIER_QUEUE_URL, PARSING_QUEUE_URL, FRONTIER_DLQ_URL"""
DEFAULTS = {"max_size": 2_000_000}
_HELPS = {
    "rate": "requests a second to one host, from all workers together; 0 is no limit (default: 1)",
    "max_size": f"of one body after decompression (default: {DEFAULTS['max_size']})",
}
_COMMANDS = {
    "init": "create or check the queues, tables and bucket; safe to repeat",
    "status": "counts, queue depths, and whether the crawl is finished",
    "export": "write the crawl to a folder, as a one-machine crawl would",
    "redrive": "queue the URLs of dead letters again, and empty the dead-letter queues",
}
_DESCRIPTION = """The same crawl on SQS, S3, DynamoDB and Redis.

`seed-loader URL` starts a crawl; any number of `crawler-worker` and `parsing-worker` run it.

commands (each has its own --help):
""" + "\n".join(f"  {name:<9} {purpose}" for name, purpose in _COMMANDS.items())


def run(words: list[str]) -> int:
    parser = Parser("crawler fleet", _DESCRIPTION, epilog=SERVICES_HELP)
    parser.add_argument("command", choices=_COMMANDS, metavar="|".join(_COMMANDS))
    name = parser.parse(words[:1]).command
    parser = Parser(f"crawler fleet {name}", f"{_COMMANDS[name].capitalize()}.", epilog=SERVICES_HELP)
    if name == "status":
        parser.add_argument("--json", action="store_true", help="one JSON object")
    if name == "export":
        files = ["content", "select", "remove", "layout", "front_matter", "keep_history"]
        parser.add_settings(["output", *files, "defaults", "fresh", "accept_changes", "workers", "debug"])
    arguments = parser.parse(words[1:])
    config = find_services()
    if name == "export":  # only this one loads the final pass
        from sitefold.cli.fleet_export import export

        return run_until_done(export(config, arguments))
    from sitefold.cli.fleet_commands import init, redrive_dead_letters, show_status

    command = {"init": init, "status": show_status, "redrive": redrive_dead_letters}[name]
    return run_until_done(command(config, arguments))


def add_fleet_settings(parser: Parser, commands: list[str]) -> None:
    """The settings whose `fleet` is one of these, or "all"."""
    parser.add_settings([option.name for option in BY_NAME.values() if option.fleet in (*commands, "all")], _HELPS)


def find_services() -> ServiceConfig:
    if not all(map(find_spec, ("boto3", "redis", "prometheus_client"))):
        raise CrawlError("the fleet needs its extra; run: pip install 'sitefold[fleet]'")
    return ServiceConfig.from_variables(read_variables(VARIABLES))
