"""`crawler rebuild`: Markdown again from the stored bodies."""

import time

from sitefold.cli.arguments import Parser, choices_from
from sitefold.cli.folders import folder_from
from sitefold.cli.listener import listen
from sitefold.cli.loop import run_until_done
from sitefold.cli.summary import count_lines, say_taken_settings
from sitefold.cli.terminal import say, warn
from sitefold.library.folder import REBUILD_SETTINGS
from sitefold.model.wording import counted

_DESCRIPTION = """Learn the site's template again and convert every stored page, with no network.

The folder keeps each option for later runs; --select '' clears one."""


def run(words: list[str]) -> int:
    parser = Parser("crawler rebuild", _DESCRIPTION)
    parser.add_settings(["output", *REBUILD_SETTINGS])
    parser.add_quiet()
    arguments = parser.parse(words)
    folder, choices = folder_from(arguments), choices_from(arguments)
    start = time.monotonic()
    with listen(None, folder, debug=choices.settings().debug) as on_event:
        result, taken_settings = run_until_done(folder.rebuild(choices, on_event))
    if not arguments.quiet:
        say_taken_settings(taken_settings)
        say(f"Rebuilt {counted(result.files, 'file')} in {time.monotonic() - start:.1f} s in {folder.path}.")
        say(*count_lines(result))
    warn(*result.warnings)
    return 0
