"""Open a PDF with PDFium, within limits, and read it page by page."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from sitefold.documents.pdf.forms import with_values
from sitefold.documents.pdf.grids import with_ruled_tables
from sitefold.documents.pdf.letters import Letters
from sitefold.documents.pdf.line import Flow, Line, turned
from sitefold.documents.pdf.links import read_links
from sitefold.documents.pdf.rules import page_matrix, read_rules
from sitefold.documents.pdf.text import TextPage
from sitefold.documents.properties import Properties
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_PAGES = 20_000
MAX_CHARACTERS = 32_000_000
DAMAGED = "the file is damaged here"
SCANNED = "a scan or picture has no text without OCR"

_MANY_SHAPES = 100  # as when letters are drawn as outlines
_MAX_LINKS = 2000  # on one page

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads, even with a document each


class PageContent(NamedTuple):
    flow: Flow  # in the order of its drawing
    loss: str = ""  # why it may hold more than that


def read_pdf(body: bytes) -> tuple[list[PageContent], Properties]:
    """The pages, and what the file states about itself."""
    with _ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(body)) as pdf, _form(pdf) as form:
                stated = [_statement(pdf, key) for key in ("Title", "Author", "Subject", "CreationDate")]
                return list(_pages(pdf, form)), Properties(*stated)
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


@contextmanager
def _form(pdf: pypdfium2.PdfDocument) -> Iterator[object]:
    """`init_forms` would miss fields that the catalogue does not list, and warn of XFA. No script is run."""
    settings = raw.FPDF_FORMFILLINFO(version=2)  # PDFium keeps a pointer to it
    form = raw.FPDFDOC_InitFormFillEnvironment(pdf, settings)
    try:
        yield form
    finally:
        raw.FPDFDOC_ExitFormFillEnvironment(form)


def _pages(pdf: pypdfium2.PdfDocument, form: object) -> Iterator[PageContent]:
    if len(pdf) > MAX_PAGES:
        raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_PAGES} pages")
    room = MAX_CHARACTERS
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                if (room := room - text.count_chars()) < 0:
                    raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_CHARACTERS} characters")
                reader = TextPage(Letters(text.raw), number, list(islice(read_links(pdf.raw, page.raw), _MAX_LINKS)))
                angle = reader.usual_angle()
                rules = read_rules(page, angle)
                lines = with_values(list(reader.lines(rules)), form, page.raw, Line("", "", number, angle, size=10))
                loss = SCANNED if _is_picture(page, lines) else ""
            yield PageContent(with_ruled_tables(lines, rules, angle), loss)
        except pypdfium2.PdfiumError:
            yield PageContent([], DAMAGED)


def _is_picture(page: pypdfium2.PdfPage, lines: list[Line]) -> bool:
    """It has no text but a stamp or a number at its edge, and yet it is not blank."""
    left, bottom, right, top = page.get_bbox()
    for line in lines:
        x, y = turned((line.left + line.right) / 2, line.baseline, -line.angle)
        if abs(2 * x - left - right) < 0.8 * (right - left) and abs(2 * y - bottom - top) < 0.8 * (top - bottom):
            return False
    drawn = list(islice(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]), _MANY_SHAPES))
    area = sum(abs(m.a * m.d - m.b * m.c) for m in (page_matrix(x) for x in drawn if x.type == raw.FPDF_PAGEOBJ_IMAGE))
    return bool(len(drawn) == _MANY_SHAPES or area > (right - left) * (top - bottom) / 5)
