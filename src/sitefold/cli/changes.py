"""`crawler changes`: the pages that were added, changed or removed since a run."""

from dataclasses import asdict

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import for_each_folder
from sitefold.cli.terminal import say, show, show_json
from sitefold.library.folder import Folder
from sitefold.model.wording import counted

_DESCRIPTION = """List the pages that were added, changed or removed since a run, each once.

Finished runs are numbered from 1, and `crawler status --json` gives the last one as `run`."""


def run(words: list[str]) -> int:
    parser = Parser("crawler changes", _DESCRIPTION)
    parser.add_argument(
        "--since", type=int, metavar="RUN", help="0 lists every page (default: the run before the last)"
    )
    parser.add_output()
    parser.add_library()
    parser.add_argument("--json", action="store_true", help="a line of JSON for each page")
    arguments = parser.parse(words)

    def list_changes(folder: Folder) -> int:
        count = 0
        with folder.changes(arguments.since) as feed:
            for change in feed.changes:
                count += 1
                if arguments.json:
                    show_json({"crawl": folder.name, **asdict(change)} if arguments.library else change)
                else:
                    show(f"{change.change:<8} {change.url}")
        if not arguments.json:
            place = f" of {folder.name}" if arguments.library else ""
            say(f"{counted(count, 'change')} from run {feed.since} to run {feed.run}{place}.")
        return 0

    return for_each_folder(arguments, list_changes)
