"""The processors that ship, and the types for writing one's own."""

from sitefold.extract.processors.base import Document, Processor
from sitefold.extract.processors.gif import GifInfo, GifStats
from sitefold.extract.processors.html import LinkExtractor, TagCounter
from sitefold.extract.processors.office import OfficeToMarkdown
from sitefold.extract.processors.pdf import PdfToMarkdown
from sitefold.extract.processors.text import MarkdownText, PlainText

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
