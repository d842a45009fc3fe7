"""`crawler convert PATH...`: HTML files and documents to Markdown, each alone, with no network."""

from pathlib import Path

from sitefold.cli.arguments import Parser, settings_from
from sitefold.cli.explain import REMOVED_HELP, removed_lines
from sitefold.cli.main import COULD_NOT_GO_ON
from sitefold.cli.terminal import say, show, show_bytes, warn
from sitefold.cli.termination import clean_up_on_termination
from sitefold.library.disk_files import InputFile, find_files
from sitefold.library.results import UNMATCHED
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.wording import counted
from sitefold.settings import Settings

_DESCRIPTION = """Convert HTML, PDF, Office, text and Markdown files, each alone, with no network.

NAME.html or NAME.html.gz becomes DIR/NAME.md, or goes to stdout without --output. The path - is stdin.
A folder is searched for HTML files, with --documents for PDF and Office files too, and its layout kept."""


def run(words: list[str]) -> int:
    parser = Parser("crawler convert", _DESCRIPTION)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--output", metavar="DIR", help="where the files go (default: stdout)")
    parser.add_argument("--removed", action="store_true", help=f"in place of the Markdown, {REMOVED_HELP}")
    parser.add_argument("--base-url", metavar="URL", help="the address of the one file, or of the folder that has them")
    parser.add_settings(["content", "select", "remove", "front_matter", "documents", "max_size"])
    arguments = parser.parse(words)
    settings = settings_from(arguments)
    files = find_files(arguments.paths, arguments.base_url, settings)
    if arguments.removed:
        if arguments.output:
            raise UsageError("--removed prints a list and writes no file, so it takes no --output")
        return _list_removed(files, settings)

    unmatched = {name for name in UNMATCHED if getattr(settings, name)}
    done = 0
    for file in files:
        try:
            page = file.read(settings)
        except CrawlError as error:
            say(f"crawler: {file.path}: {error}")
            continue
        unmatched -= {name for name in unmatched if getattr(page, f"{name}_matched")}
        text = file.text(page, settings)
        if settings.output:
            with clean_up_on_termination():
                file.write(text, settings.output)
        else:
            show_bytes(b"\n" + text if done else text)
        done += 1
    if done:
        warn(*(UNMATCHED[name] for name in sorted(unmatched)))
    if settings.output and done:
        say(f"Converted {counted(done, 'file')} to {settings.output}.")
    return 0 if done == len(files) else COULD_NOT_GO_ON


def _list_removed(files: list[InputFile], settings: Settings) -> int:
    status = 0
    for file in files:
        try:
            lines = removed_lines(file.removed(settings))
        except CrawlError as error:
            say(f"crawler: {file.path}: {error}")
            status = COULD_NOT_GO_ON
        else:
            show(*([f"{file.path}:", *lines, ""] if len(files) > 1 else lines))
    return status
