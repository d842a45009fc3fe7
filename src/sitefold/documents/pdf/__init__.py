"""PDF to Markdown. A PDF only places letters on pages, so paragraphs and tables are read from where they stand."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import groupby

from sitefold.documents.base import Document, Page
from sitefold.documents.pdf.blocks import PdfBlock, find_blocks
from sitefold.documents.pdf.columns import in_reading_order
from sitefold.documents.pdf.line import BROKEN_WORD, Line
from sitefold.documents.pdf.running import without_line_numbers, without_running_lines
from sitefold.documents.pdf.writer import PdfWriter
from sitefold.documents.properties import document_page
from sitefold.events import Reason
from sitefold.model.errors import DocumentError


class PdfToMarkdown:
    """The text of a PDF, with its paragraphs, headings, lists, code, tables and links. It needs the extra `pdf`."""

    def process(self, document: Document) -> Page:
        if find_spec("pypdfium2") is None:
            raise DocumentError(Reason.NEEDS_EXTRA, "converting a PDF needs pypdfium2: pip install 'sitefold[pdf]'")
        from sitefold.documents.pdf.pdfium import DAMAGED, read_pdf

        pages, stated = read_pdf(document.body)
        flows, losses = [page.flow for page in pages], [page.loss for page in pages]
        if not any(flows) and DAMAGED in losses:
            raise DocumentError(Reason.DAMAGED_DOCUMENT, "the PDF is broken or cut short")
        if not any(flows):
            raise DocumentError(Reason.CONVERSION_FAILED, "it holds no text; a scan needs OCR first")
        flows = without_running_lines(without_line_numbers(flows))
        blocks = find_blocks([item for page in flows for item in in_reading_order(page)])
        whole = sorted([*blocks, *_remarks(losses)], key=lambda block: block.lines[0].page)
        return document_page(document, PdfWriter(whole).root, stated, _largest_heading(blocks))


def _remarks(losses: list[str]) -> Iterator[PdfBlock]:
    """One in the place of each run of pages that were not read, so that the rest does not pass for the whole."""
    for cause, run in groupby(range(len(losses)), losses.__getitem__):
        if cause:
            first, *others = run
            text = f"(Pages {first + 1} to {others[-1] + 1} are" if others else f"(Page {first + 1} is"
            text += f" missing: {cause}.)"
            yield PdfBlock("paragraph", [Line(text, text, first)])


def _largest_heading(blocks: list[PdfBlock]) -> str:
    """Of the first page. One that is only bold is a section's, unless the document starts with it."""
    texts = [block for block in blocks if not block.rows and block.lines[0].page == 0]
    headings = [block for block in texts if block.kind == "heading"]
    largest = max(headings, key=lambda heading: heading.lines[0].size, default=None)
    if largest is None or (largest is not texts[0] and largest.lines[0].size <= texts[0].lines[0].size):
        return ""
    return largest.text.replace(BROKEN_WORD, "-")
