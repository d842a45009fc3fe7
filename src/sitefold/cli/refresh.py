"""`crawler refresh`: the last crawl of a folder again, or that of each folder in a library."""

from sitefold.cli.arguments import Parser, choices_from
from sitefold.cli.crawling import crawl_and_report
from sitefold.cli.folders import for_each_folder
from sitefold.library.folder import Folder
from sitefold.model.errors import UsageError
from sitefold.settings.headers import is_secret

_DESCRIPTION = """Run the folder's last crawl again, with its start URLs, its settings and its page limit.

It also repeats --allow-private and --ignore-robots. Credentials are never stored, so give those again."""


def run(words: list[str]) -> int:
    parser = Parser("crawler refresh", _DESCRIPTION, usage="crawler refresh [--output DIR | --library DIR] [options]")
    parser.add_library()
    parser.add_events()
    parser.add_quiet()
    parser.add_settings()
    arguments = parser.parse(words)
    choices = choices_from(arguments)
    if arguments.library:
        if arguments.cookies or any(map(is_secret, choices.settings().header)):
            raise UsageError("credentials belong to one site; refresh its folder with --output, not --library")
        if arguments.events not in (None, "-"):
            raise UsageError("with --library, --events goes to stdout")

    def refresh(folder: Folder) -> int:
        return crawl_and_report(folder, folder.last_crawl(choices), arguments.events, quiet=arguments.quiet)

    return for_each_folder(arguments, refresh)
