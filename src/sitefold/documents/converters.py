"""Which processor makes a page of each type under `--documents`."""

from sitefold.documents.base import Document, Page
from sitefold.documents.office import OfficeToMarkdown
from sitefold.documents.pdf import PdfToMarkdown
from sitefold.documents.text import MarkdownText, PlainText
from sitefold.policy.content_types import OFFICE_TYPES, PDF_TYPE


def convert_document(document: Document) -> Page:
    """Raises DocumentError. Release 0.1.0 stored a PDF that was served as plain text under that type."""
    if document.mime_type == PDF_TYPE or document.body.startswith(b"%PDF-"):
        return PdfToMarkdown().process(document)
    if document.mime_type in OFFICE_TYPES:
        return OfficeToMarkdown().process(document)
    return (PlainText() if document.mime_type == "text/plain" else MarkdownText()).process(document)
