"""The one way from bytes to a page. HTML takes the passes of `extract`, and any other body goes to `documents`."""

import zlib
from collections.abc import Generator
from io import BytesIO

from turbohtml import Document

from sitefold.events import Failed, Reason
from sitefold.extract import convert, links
from sitefold.extract.document import links_of
from sitefold.extract.facts import Facts
from sitefold.extract.limits import parse_within_limits
from sitefold.extract.markdown import escape_line
from sitefold.extract.scan import scan_in_passes
from sitefold.extract.style_questions import style_questions
from sitefold.fetch.compression import inflate
from sitefold.fetch.reply import SNIFF_SIZE, actual_type
from sitefold.model.blobs import pack, unpack
from sitefold.model.errors import CrawlError, DocumentError
from sitefold.model.pages import (
    PAGE_TYPE,
    Converted,
    ConvertOptions,
    PageScan,
    ParsePage,
    ParseResult,
    RemovedText,
    content_digest,
)
from sitefold.policy.content_types import OFFICE_TYPES, PDF_TYPE, data_language, file_type


def read(reply: ParsePage) -> ParseResult | Failed:
    """The links and the Markdown of one body. It never raises."""
    return read_all([reply])[0]


def read_all(replies: list[ParsePage]) -> list[ParseResult | Failed]:
    """All pages take each pass together: the code of one pass fits in a core's cache, and that of all does not."""
    results: dict[int, ParseResult | Failed] = {}
    readings = list(enumerate(map(_read_in_passes, replies)))
    while readings := [each for each in readings if each[0] not in results]:
        for number, passes in readings:
            try:
                next(passes)
            except StopIteration as end:
                results[number] = end.value
            except Exception as error:  # a fault in a parser, or in us, must cost this page alone
                results[number] = failure(replies[number].url, error)
    return [results[number] for number in range(len(replies))]


def read_file(
    content: bytes | str, url: str, options: ConvertOptions, max_size: int, name: str = ""
) -> tuple[Converted, list[str]]:
    """The page and the links of what no server sent, and what therefore has no stated type. Raises CrawlError."""
    result = read(file_reply(content, url, options, max_size, name))
    if isinstance(result, Failed):
        raise CrawlError(result.message)
    assert result.page
    return result.page, result.scan.links


def file_reply(content: bytes | str, url: str, options: ConvertOptions, max_size: int, name: str) -> ParsePage:
    charset = "utf-8" if isinstance(content, str) else None
    body = content.encode(errors="replace") if isinstance(content, str) else _unzipped(content, max_size)
    mime_type = file_type(body, name, url, is_text=bool(charset))
    if mime_type == PAGE_TYPE and not charset and (found := actual_type(PAGE_TYPE, body[:SNIFF_SIZE], "")) != PAGE_TYPE:
        raise CrawlError(f"it is not HTML, but {found}")
    return ParsePage(url, mime_type, charset, pack(body), None, options, is_file=True)


def read_removed(reply: ParsePage) -> list[RemovedText]:
    """The text that `read` leaves out. Raises CrawlError."""
    from sitefold.extract.removed import removed_text

    if reply.mime_type != PAGE_TYPE:
        raise CrawlError(f"removed text is listed only for HTML, and this is {reply.mime_type}")
    try:
        facts = Facts(tree_of(reply), reply.url)
        return removed_text(convert.Conversion(facts, reply.convert_options or ConvertOptions(), reply.styles))
    except Exception as error:
        raise CrawlError(failure(reply.url, error).message) from error


def tree_of(reply: ParsePage) -> Document:
    return parse_within_limits(unpack(reply.packed_body), "utf-8" if reply.rendered else reply.charset)


def failure(url: str, error: Exception) -> Failed:
    if isinstance(error, DocumentError):
        return Failed(url, error.reason, str(error))
    if isinstance(error, MemoryError):
        return Failed(url, Reason.CONVERSION_FAILED, "there is not enough memory for it")
    return Failed(url, Reason.CONVERSION_FAILED, f"{type(error).__name__}: {error}"[:200])


def _read_in_passes(reply: ParsePage) -> Generator[None, None, ParseResult | Failed]:
    """It yields after each pass."""
    if reply.mime_type != PAGE_TYPE:
        return ParseResult(PageScan(), _read_document(reply))
    facts = Facts(tree_of(reply), reply.url)
    yield
    if reply.scan_options:
        scan = yield from scan_in_passes(facts, reply.scan_options, rendered=reply.rendered)
        scan.style_questions = style_questions(facts)
        yield
    else:
        scan = PageScan(links=links_of(facts.document, reply.url) if reply.is_file else [])
    if len(scan.links) > links.MAX_LINKS:
        return Failed(reply.url, Reason.TOO_MANY_LINKS, f"more than {links.MAX_LINKS} links")
    if reply.convert_options is None or scan.refresh or scan.needs_browser:
        return ParseResult(scan)
    conversion = convert.Conversion(facts, reply.convert_options, reply.styles)
    yield
    for _, run_pass in convert.PASSES:
        run_pass(conversion)
        yield
    return ParseResult(scan, conversion.result())


def _read_document(reply: ParsePage) -> Converted:
    from sitefold import processors  # most crawls meet no document
    from sitefold.documents.data import data_page

    body = unpack(reply.packed_body)
    document = processors.Document(reply.url, reply.mime_type, BytesIO(body), reply.charset)
    if reply.mime_type == PDF_TYPE:
        page = processors.PdfToMarkdown().process(document)
    elif reply.mime_type in OFFICE_TYPES:
        page = processors.OfficeToMarkdown().process(document)
    elif language := data_language(reply.mime_type):
        page = data_page(document, language)
    elif reply.mime_type == "text/plain":
        page = processors.PlainText().process(document)
    else:
        page = processors.MarkdownText().process(document)
    heading, markdown = escape_line(page.title), page.markdown.encode(errors="replace")
    return Converted(page.title, heading, markdown, page.metadata, content_digest(heading, markdown))


def _unzipped(data: bytes, max_size: int) -> bytes:
    try:
        body = inflate(data, max_size) if data.startswith(b"\x1f\x8b") and len(data) <= max_size else data
    except (EOFError, zlib.error):
        raise CrawlError("its gzip data is damaged") from None
    if len(body) > max_size:
        raise CrawlError(f"{Reason.TOO_LARGE}: it is larger than --max-size, {max_size} bytes")
    return body
