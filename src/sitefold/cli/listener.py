"""What the command does with events: warnings, the debug log, and JSON lines."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from sitefold.cli.terminal import say, warn, write_error
from sitefold.events import Event, Failed, Moved, Notice, QueueUrl, SavePage, Skipped
from sitefold.library.folder import Folder
from sitefold.model.errors import CrawlError
from sitefold.model.escapes import json_line


@contextmanager
def listen(events_file: str | None, folder: Folder | None, *, debug: bool) -> Iterator[Callable[[Event], None]]:
    with ExitStack() as stack:
        stream: BinaryIO | None = sys.stdout.buffer if events_file == "-" else None
        if events_file and not stream and folder:
            folder.check_not_overwritten(Path(events_file), "--events")
            try:
                stream = stack.enter_context(Path(events_file).open("wb", buffering=0))
            except OSError as error:
                raise CrawlError(f"cannot write to {events_file}: {error.strerror}") from None

        def on_event(event: Event) -> None:
            if type(event) is Notice:
                warn(f"{event.url}: {event.message}")
            elif debug and (line := _log_line(event)):
                say(line)
            if stream:
                try:
                    stream.write(json_line(event))
                    stream.flush()
                except OSError as error:  # else it would pass for a fault of the crawl's folder
                    raise write_error(error, "stdout" if events_file == "-" else str(events_file)) from None

        yield on_event


def _log_line(event: Event) -> str | None:
    match event:
        case QueueUrl():
            return f"queued   {event.url}"
        case Skipped():
            return f"skipped  {event.url} ({event.reason})"
        case Failed():
            return f"failed   {event.url} ({event.message})"
        case Moved():
            return f"moved    {event.url} to {event.to}"
        case SavePage():
            return f"saved    {event.url} as {event.file}"
    return None
