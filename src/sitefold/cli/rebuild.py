"""`crawler rebuild`: Markdown again from the stored bodies."""

import time

from sitefold.cli.arguments import Parser, output_of, settings_from
from sitefold.cli.listener import listen
from sitefold.cli.loop import run_until_done
from sitefold.cli.summary import count_lines, selector_warnings
from sitefold.cli.terminal import counted, say, warn
from sitefold.local.lasting_options import given_names, keep_options
from sitefold.local.rebuild import rebuild
from sitefold.store import open_to_write

_DESCRIPTION = """Learn the site's template again and convert every stored page, with no network.

An option that is not given keeps the value that the folder has; --select '' clears one.
One that is given holds for later crawls too, until a crawl gives it."""


def run(words: list[str]) -> int:
    parser = Parser("crawler rebuild", _DESCRIPTION)
    parser.add_settings(["output", "content", "select", "remove", "layout", "front_matter", "workers", "debug"])
    arguments = parser.parse(words)
    output = output_of(settings_from(arguments))
    start = time.monotonic()
    with open_to_write(output, create=False) as store:
        settings = settings_from(arguments, store.run.get("look") or {})
        keep_options(store, settings, given_names(vars(arguments)))
        with listen(None, debug=settings.debug) as on_event:
            run_until_done(rebuild(store, settings, on_event))
        totals = store.reports.totals()
        say(f"Rebuilt {counted(totals.files, 'file')} in {time.monotonic() - start:.1f} s in {output}.")
        say(*count_lines(totals))
        warn(*selector_warnings(store))
    return 0
