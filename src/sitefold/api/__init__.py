"""The library: the engine of the command, behind one class and a few functions."""

from sitefold.api.asking import changes, get, search
from sitefold.api.crawler import Crawler
from sitefold.api.single_page import convert
from sitefold.documents.base import Page
from sitefold.model.errors import CrawlError, UsageError
from sitefold.output.changes import Change
from sitefold.searching.ranking import Hit

__all__ = ["Change", "CrawlError", "Crawler", "Hit", "Page", "UsageError", "changes", "convert", "get", "search"]
