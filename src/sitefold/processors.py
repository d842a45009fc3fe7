"""The processors that ship, and the types for writing one's own."""

from sitefold.documents.base import Document, Processor
from sitefold.documents.gif import GifInfo, GifStats
from sitefold.documents.html import LinkExtractor, TagCounter
from sitefold.documents.office import OfficeToMarkdown
from sitefold.documents.pdf import PdfToMarkdown
from sitefold.documents.text import MarkdownText, PlainText

__all__ = [
    "Document",
    "GifInfo",
    "GifStats",
    "LinkExtractor",
    "MarkdownText",
    "OfficeToMarkdown",
    "PdfToMarkdown",
    "PlainText",
    "Processor",
    "TagCounter",
]
