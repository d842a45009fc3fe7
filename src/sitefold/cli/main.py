"""The `crawler` command: pick a subcommand, and turn its errors into one line and an exit status."""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from sitefold.cli.terminal import encoding_for, say, write_error
from sitefold.model.errors import CrawlError, UsageError, hide_logins

COULD_NOT_GO_ON = 1
BAD_USAGE = 2
STILL_FAILING = 3
INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
SUBCOMMANDS = (
    "changes",
    "convert",
    "explain",
    "export",
    "fleet",
    "get",
    "mcp",
    "rebuild",
    "refresh",
    "search",
    "serve",
    "show",
    "status",
)


def main() -> None:
    words = sys.argv[1:]
    name = words.pop(0) if words and words[0] in SUBCOMMANDS else "crawl"
    # Start-up time is part of every crawl: load only this subcommand, with no search for garbage among the modules.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    status = run_command("crawler", lambda: import_module(f"sitefold.cli.{name}").run(words))
    # All is closed and written, and taking the modules apart would be a tenth of a short crawl or a search.
    if name in ("crawl", "refresh", "search"):
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def run_command(program: str, command: Callable[[], int]) -> int:
    _prepare_streams()
    try:
        return _run_and_flush(command)
    except CrawlError as error:
        return report_error(program, error)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        return COULD_NOT_GO_ON


def report_error(program: str, error: CrawlError) -> int:
    """Return the exit status."""
    with suppress(OSError):  # stderr may be on the same full disk
        say(f"{program}: {hide_logins(str(error))}")
    return BAD_USAGE if isinstance(error, UsageError) else COULD_NOT_GO_ON


def _prepare_streams() -> None:
    """Python gives None for a stream that was closed. The stand-in for stdout refuses writes, as a full one does."""
    for name, access, mode in (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding_for(stream), errors="backslashreplace")


def _run_and_flush(command: Callable[[], int]) -> int:
    try:
        try:
            status = command()
        except (CrawlError, BrokenPipeError, SystemExit):  # the last one follows --help
            _flush_stdout()
            raise
        if status != INTERRUPTED:
            _flush_stdout()
            return status
    except KeyboardInterrupt:
        pass
    _discard_stdout()  # its reader may have stopped reading
    return INTERRUPTED


def _flush_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        _discard_stdout()
        raise write_error(error) from None


def _discard_stdout() -> None:
    """Python would otherwise try again, as it exits, to write what is in the buffer."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
