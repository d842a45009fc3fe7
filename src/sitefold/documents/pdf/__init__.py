"""PDF to Markdown. A PDF only places letters on pages, so paragraphs and tables are read from where they stand."""

from importlib.util import find_spec

from sitefold.documents.base import Document, Page
from sitefold.documents.pdf.blocks import PdfBlock, PdfBlockType, find_blocks
from sitefold.documents.pdf.columns import in_reading_order
from sitefold.documents.pdf.line import BROKEN_WORD, PdfTable
from sitefold.documents.pdf.running import without_running_lines
from sitefold.documents.pdf.writer import as_tree
from sitefold.documents.properties import document_page
from sitefold.events import Reason
from sitefold.model.errors import DocumentError


class PdfToMarkdown:
    """The text of a PDF, with its paragraphs, headings, lists, code, tables and links. It needs the extra `pdf`."""

    def process(self, document: Document) -> Page:
        if find_spec("pypdfium2") is None:
            raise DocumentError(Reason.NEEDS_EXTRA, "converting a PDF needs pypdfium2: pip install 'sitefold[pdf]'")
        from sitefold.documents.pdf.pdfium import read_pdf

        pages, stated = read_pdf(document.body)
        if not any(pages):
            raise DocumentError(Reason.CONVERSION_FAILED, "it holds no text; a scan needs OCR first")
        blocks = find_blocks([item for page in without_running_lines(pages) for item in in_reading_order(page)])
        return document_page(document, as_tree(blocks), stated, _largest_heading(blocks))


def _largest_heading(blocks: list[PdfBlock | PdfTable]) -> str:
    """Of the first page. One that is only bold is a section's, unless the document starts with it."""
    texts = [block for block in blocks if isinstance(block, PdfBlock) and block.lines[0].page == 0]
    headings = [block for block in texts if block.kind is PdfBlockType.HEADING]
    largest = max(headings, key=lambda heading: heading.lines[0].size, default=None)
    if largest is None or (largest is not texts[0] and largest.lines[0].size <= texts[0].lines[0].size):
        return ""
    return largest.text.replace(BROKEN_WORD, "-")
