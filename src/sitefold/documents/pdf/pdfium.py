"""Open a PDF with PDFium, within limits, and read it page by page."""

import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from sitefold.documents.pdf.grids import with_ruled_tables
from sitefold.documents.pdf.line import Flow
from sitefold.documents.pdf.links import read_links
from sitefold.documents.pdf.rules import read_rules
from sitefold.documents.pdf.text import TextPage
from sitefold.documents.properties import Properties
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_PAGES = 20_000
MAX_CHARACTERS = 32_000_000
DAMAGED = "the file is damaged here"

_MAX_LINKS = 2000  # on one page

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads, even with a document each


def read_pdf(body: bytes) -> tuple[list[Flow | str], Properties]:
    """What each page holds, in the order of its drawing, or why it was not read; and what the file says of itself."""
    with _ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(body)) as pdf:
                stated = [_statement(pdf, key) for key in ("Title", "Author", "Subject", "CreationDate")]
                return list(_pages(pdf)), Properties(*stated)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise DocumentError(Reason.ENCRYPTED_DOCUMENT, "it cannot be opened without a key") from None
            detail = "the PDF is broken or cut short" if b"%PDF-" in body[:1024] else "it is not a PDF"
            raise DocumentError(Reason.DAMAGED_DOCUMENT, detail) from None


def _statement(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:  # the pages are still worth having
        return ""


def _pages(pdf: pypdfium2.PdfDocument) -> Iterator[Flow | str]:
    if len(pdf) > MAX_PAGES:
        raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_PAGES} pages")
    room = MAX_CHARACTERS
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                if (room := room - text.count_chars()) < 0:
                    raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_CHARACTERS} characters")
                reader = TextPage(text.raw, number, list(islice(read_links(pdf.raw, page.raw), _MAX_LINKS)))
                angle = reader.usual_angle()
                rules = read_rules(page, angle)
                yield with_ruled_tables(list(reader.lines(rules)), rules, angle)
        except pypdfium2.PdfiumError:
            yield DAMAGED
