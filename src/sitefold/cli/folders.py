"""The folder, or the library of folders, that a command's flags name."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from sitefold.cli.main import BAD_USAGE, COULD_NOT_GO_ON, INTERRUPTED, STILL_FAILING, report_error
from sitefold.cli.terminal import warn
from sitefold.library.folder import Folder, require_folders_in
from sitefold.model.errors import CrawlError, UsageError
from sitefold.settings import load_settings


def folder_from(arguments: Namespace) -> Folder:
    return Folder(load_settings({"output": arguments.output}, {}, as_flags=True).output or Path("output"), warn)


def library_from(arguments: Namespace) -> list[Folder]:
    if arguments.output:
        raise UsageError("give --output or --library, not both")
    return require_folders_in(Path(arguments.library).expanduser(), warn)


def for_each_folder(arguments: Namespace, command: Callable[[Folder], int]) -> int:
    """In a library, one folder's error does not stop the others. Return the gravest exit status."""
    if not arguments.library:
        return command(folder_from(arguments))
    statuses = set()
    for folder in library_from(arguments):
        try:
            statuses.add(command(folder))
        except CrawlError as error:
            statuses.add(report_error("crawler", error))
        if INTERRUPTED in statuses:
            break
    return next((each for each in (INTERRUPTED, COULD_NOT_GO_ON, BAD_USAGE, STILL_FAILING) if each in statuses), 0)
