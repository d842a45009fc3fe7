"""`crawler changes`: the pages that were added, changed or removed since a run."""

from sitefold.cli.arguments import Parser, output_of, settings_from
from sitefold.cli.terminal import counted, say, show, show_bytes
from sitefold.cli.unfinished import warn_if_unfinished
from sitefold.output.changes import changes_since, resolve_since
from sitefold.output.index import json_line
from sitefold.store import open_to_read

_DESCRIPTION = """List the pages that were added, changed or removed since a run, each once.

Finished runs are numbered from 1, and `crawler status --json` gives the last one as `run`."""


def run(words: list[str]) -> int:
    parser = Parser("crawler changes", _DESCRIPTION)
    parser.add_argument(
        "--since", type=int, metavar="RUN", help="0 lists every page (default: the run before the last)"
    )
    parser.add_settings(["output"], {"output": "the crawl's folder (default: output)"})
    parser.add_argument("--json", action="store_true", help="a line of JSON for each page")
    arguments = parser.parse(words)
    with open_to_read(output_of(settings_from(arguments))) as store:
        since = resolve_since(store, arguments.since)
        warn_if_unfinished(store, "the changes of this run are not listed yet")
        count = 0
        for change in changes_since(store, since):
            count += 1
            if arguments.json:
                show_bytes(json_line(change))
            else:
                show(f"{change.change:<8} {change.url}")
        if not arguments.json:
            say(f"{counted(count, 'change')} from run {since} to run {store.history.runs()[-1]}.")
    return 0
