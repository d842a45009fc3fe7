"""A stored body in; its links and its Markdown out. This is all that a worker process runs."""

from collections.abc import Callable

import msgspec
from turbohtml import Document

from sitefold.events import Failed, Reason
from sitefold.extract import convert, links
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import escape_line
from sitefold.extract.scan import scan_page
from sitefold.model.blobs import digest, unpack
from sitefold.model.pages import Converted, LearnTemplate, LearntTemplate, PageScan, ParsePage, ParseResult

_MAX_SIZE_RATIO = 5  # of a sampled page to the median one
_SMALL_PAGE = 50_000  # bytes, packed; it is sampled whatever the median


class _PageRun:
    """One task on its way through `_PASSES`. The first pass that sets its result ends it."""

    def __init__(self, task: ParsePage) -> None:
        self.task = task
        self.result: ParseResult | Failed | None = None

    def parse(self) -> None:
        if self.task.mime_type == "text/html":
            self._document = _parse(self.task)
            links.encode_queries(self._document)
        else:
            self.result = _read_document(self.task)

    def scan(self) -> None:
        task = self.task
        options = task.scan_options
        scan = self._scan = (
            scan_page(self._document, task.url, options, rendered=task.rendered) if options else PageScan()
        )
        if len(scan.links) > links.MAX_LINKS:
            self.result = Failed(task.url, Reason.TOO_MANY_LINKS, f"more than {links.MAX_LINKS} links")
        elif task.convert_options is None or scan.refresh or scan.needs_browser:
            self.result = ParseResult(scan)
        else:
            self.conversion = convert.Conversion(self._document, task.url, task.convert_options)

    def finish(self) -> None:
        self.result = ParseResult(self._scan, self.conversion.result())


def _on_conversion(run_pass: Callable[[convert.Conversion], None]) -> Callable[[_PageRun], None]:
    return lambda page: run_pass(page.conversion)


_PASSES = (_PageRun.parse, _PageRun.scan, *map(_on_conversion, convert.PASSES), _PageRun.finish)


def parse_page(task: ParsePage) -> ParseResult | Failed:
    return parse_pages([task])[0]


def parse_pages(tasks: list[ParsePage]) -> list[ParseResult | Failed]:
    """All pages take each pass together: the code of one pass fits in a core's cache, and that of all does not."""
    pages = [_PageRun(task) for task in tasks]
    for run_pass in _PASSES:
        for page in pages:
            try:
                if page.result is None:
                    run_pass(page)
            except Exception as error:  # a fault in a parser, or in us, must cost this page alone
                page.result = _failure(page.task.url, error)
    return [page.result for page in pages if page.result]


def learn_template(task: LearnTemplate) -> LearntTemplate | Failed:
    from sitefold.extract.template.learning import learn  # most processes only apply templates

    # A huge page, such as a whole index, costs as much as all the others and shows the same layout.
    median = sorted(len(page.packed_body) for page in task.sample)[len(task.sample) // 2]
    sample = [page for page in task.sample if len(page.packed_body) <= max(_MAX_SIZE_RATIO * median, _SMALL_PAGE)]
    try:
        return LearntTemplate(msgspec.json.encode(learn(_without(_parse(page), task.remove) for page in sample)))
    except Exception as error:  # the pages can still be converted, each alone
        return _failure(task.url, error)


def _read_document(task: ParsePage) -> ParseResult | Failed:
    from io import BytesIO

    from sitefold.documents import base, converters

    document = base.Document(task.url, task.mime_type, BytesIO(unpack(task.packed_body)), task.charset)
    try:
        page = converters.convert_document(document)
    except base.DocumentError as error:
        return Failed(task.url, error.reason, str(error))
    heading = escape_line(page.title)
    markdown = page.markdown.encode(errors="replace")
    fingerprint = digest(heading.encode() + b"\n" + markdown)
    return ParseResult(PageScan(), Converted(page.title, heading, markdown, page.metadata, fingerprint))


def _failure(url: str, error: Exception) -> Failed:
    return Failed(url, Reason.CONVERSION_FAILED, f"{type(error).__name__}: {error}"[:200])


def _parse(task: ParsePage) -> Document:
    return parse_html(unpack(task.packed_body), "utf-8" if task.rendered else task.charset)


def _without(document: Document, selector: str) -> Document:
    convert.remove_matches(document, selector)
    return document
