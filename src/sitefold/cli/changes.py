"""`crawler changes`: the pages that were added, changed or removed since a run."""

import sys

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import for_each_folder
from sitefold.cli.terminal import has_styles, say, show, show_json, show_styled, show_text
from sitefold.library.folder import Folder
from sitefold.library.history import Change
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.wording import counted

_DESCRIPTION = """List the pages that were added, changed or removed since a run or a date, each once.

Finished runs are numbered from 1, and `crawler status --json` gives the last one as `run`.
A DATE is such as 2026-12-23 or 2026-12-23T18:30, or an age such as 7d or 12h."""
_COLOURS = {"-": "red", "+": "green", " ": ""}


def run(words: list[str]) -> int:
    parser = Parser("crawler changes", _DESCRIPTION)
    parser.add_argument("urls", nargs="*", metavar="URL", help="only these pages; also a path such as /docs/x")
    parser.add_argument("--since", metavar="RUN|DATE", help="0 lists every page (default: the run before the last)")
    parser.add_argument("--until", metavar="RUN|DATE", help="an earlier end than the last run")
    parser.add_argument("--diff", action="store_true", help="also how each page changed, as a unified diff")
    text = "only pages where this field changed, with its old and new value; repeatable"
    parser.add_argument("--field", action="append", default=[], metavar="NAME", help=text)
    parser.add_output()
    parser.add_quiet()
    parser.add_library()
    parser.add_argument("--json", action="store_true", help="a line of JSON for each page")
    arguments = parser.parse(words)
    unseen = dict.fromkeys(arguments.urls)
    unknown = dict.fromkeys(arguments.field)

    def list_changes(folder: Folder) -> int:
        urls, fields = arguments.urls, arguments.field
        if arguments.library and fields and not (fields := [name for name in folder.field_names() if name in fields]):
            return 0
        for name in fields:
            unknown.pop(name, None)
        if arguments.library and urls and not (urls := list(filter(folder.has_had, urls))):
            return 0
        for url in urls:
            unseen.pop(url, None)
        count = 0
        with folder.changes(arguments.since, arguments.until, urls=urls, diff=arguments.diff, fields=fields) as feed:
            for change in feed.changes:
                count += 1
                if arguments.json:
                    line = change.as_json(with_diff=arguments.diff)
                    show_json({"crawl": folder.name, **line} if arguments.library else line)
                else:
                    _show_change(change, fields, with_diff=arguments.diff)
        if not (arguments.json or arguments.quiet):
            place = f" of {folder.name}" if arguments.library else ""
            say(f"{counted(count, 'change')} from run {feed.since} to run {feed.run}{place}.")
        return 0

    status = for_each_folder(arguments, list_changes)
    if unknown:
        raise UsageError(f"--field: no crawl in {arguments.library} has a field {next(iter(unknown))!r}")
    if unseen:
        raise CrawlError(f"no crawl in {arguments.library} has a page {next(iter(unseen))}")
    return status


def _show_change(change: Change, fields: list[str], *, with_diff: bool) -> None:
    show(f"{change.change:<8} {change.url}")
    for name, values in change.fields.items():
        if name in fields or (not fields and change.change == "changed"):
            show(f"  {name}: {' -> '.join(value or '(none)' for value in values)}")
    if not with_diff:
        return
    if change.cause == "conversion":
        show("(by our options or release, and not by the site)")
    if change.diff is None or change.hunks is None:
        show("(no diff: a text was pruned, or is older than the history)")
    elif has_styles(sys.stdout):
        for hunk in change.hunks:
            show_styled([(hunk.header, False)], "cyan")
            for sign, pieces in hunk.lines:
                is_whole = all(is_changed for _, is_changed in pieces)  # then the colour says it all
                show_styled([(sign, False), *((text, new and not is_whole) for text, new in pieces)], _COLOURS[sign])
    else:
        show_text(change.diff)
    show("")
