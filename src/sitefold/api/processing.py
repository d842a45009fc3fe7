"""Run the user's processors, and keep what they return."""

import inspect
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sitefold.documents.base import Document, Processor
from sitefold.events import Failed, Reason
from sitefold.fetch.reply import Reply, declared_type
from sitefold.model.errors import DocumentError, UsageError
from sitefold.urls.extensions import type_matches

Process = Callable[[Document], object]
Processors = Mapping[str, Processor | Process | Sequence[Processor | Process]]

_TYPE_PATTERN = re.compile(r"\*/\*|[\w.+-]+/(?:\*|[\w.+-]+)", re.ASCII)


class Processing:
    def __init__(self, processors: Processors) -> None:
        if not isinstance(processors, Mapping):
            raise TypeError("processors: expected a mapping from MIME types, such as {'text/html': TagCounter()}")
        self._registered = [
            (_pattern(name), _process_of(processor))
            for name, given in processors.items()
            for processor in (given if isinstance(given, list | tuple) else [given])
        ]
        self.types = frozenset(pattern for pattern, _ in self._registered)
        self.results: dict[str, list[Any]] = {}
        self.errors: dict[str, str] = {}

    def forget(self) -> None:
        self.results.clear()
        self.errors.clear()

    def process(self, reply: Reply) -> Failed | None:
        """Every processor for the type has its turn, whichever fails. Return the first failure."""
        results: list[object] = []
        failures = []
        for pattern, process in self._registered:
            if type_matches(reply.mime_type, [pattern]):
                try:
                    results.append(process(_document(reply)))
                except Exception as error:  # the user's code may raise anything, and the crawl goes on
                    results.append(None)
                    failures.append(_failure(reply, process, error))
        self.results[reply.url] = results
        if not failures:
            self.errors.pop(reply.url, None)
            return None
        self.errors[reply.url] = "; ".join(failure.message for failure in failures)
        return failures[0]


def _pattern(name: object) -> str:
    pattern, _ = declared_type(str(name))
    if not _TYPE_PATTERN.fullmatch(pattern):
        raise UsageError(f"processors: expected a MIME type such as 'image/gif' or 'image/*', not {name!r}")
    return pattern


def _process_of(processor: object) -> Process:
    if isinstance(processor, type):
        raise TypeError(f"processors: expected an instance, {processor.__name__}(), not the class")
    process = getattr(processor, "process", processor)
    if not callable(process):
        raise TypeError(f"processors: expected a function, or an object with process(document), not {processor!r}")
    if inspect.iscoroutinefunction(process):
        raise TypeError("processors: expected a plain function, not async; it runs on a thread of its own")
    return process


def _document(reply: Reply) -> Document:
    """A stream for each processor, so that none finds it read, changed or closed by another."""
    headers = {name: ", ".join(reply.every_header(name)) for name, _ in reply.headers}
    return Document(reply.url, reply.mime_type, io.BytesIO(reply.body), reply.charset, headers)


def _failure(reply: Reply, process: Process, error: Exception) -> Failed:
    if isinstance(error, DocumentError):
        return Failed(reply.url, error.reason, str(error), reply.status)
    owner = getattr(process, "__self__", process)
    name = getattr(owner, "__name__", type(owner).__name__)
    detail = " ".join(f"{name} raised {type(error).__name__}: {error}".removesuffix(": ").split())
    return Failed(reply.url, Reason.PROCESSOR_FAILED, detail.encode(errors="replace").decode()[:500], reply.status)
