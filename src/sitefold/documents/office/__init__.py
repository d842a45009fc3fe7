"""Word, PowerPoint, Excel and OpenDocument files to Markdown."""

from importlib.util import find_spec

from sitefold.documents.base import Document, Page
from sitefold.documents.properties import document_page
from sitefold.events import Reason
from sitefold.model.errors import DocumentError


class OfficeToMarkdown:
    """The text of a word processor's file, of slides or of a workbook. It needs the extra `office`."""

    def process(self, document: Document) -> Page:
        if find_spec("anydoc") is None:
            detail = "converting an Office file needs firecrawl-anydoc: pip install 'sitefold[office]'"
            raise DocumentError(Reason.NEEDS_EXTRA, detail)
        from sitefold.documents.office.reader import read_office

        root, stated = read_office(document.body)
        if not root.text.strip():
            raise DocumentError(Reason.CONVERSION_FAILED, "it holds no text")
        first = root.select_one(":scope > :is(h1, h2):first-child")
        return document_page(document, root, stated, first.text if first else "")
