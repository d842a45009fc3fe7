"""The Python API: the engine of the command, behind two classes and a few functions."""

from sitefold.api.crawler import Crawler
from sitefold.api.functions import aget, changes, get, open, search
from sitefold.api.saved_crawl import SavedCrawl
from sitefold.api.single_page import convert
from sitefold.documents.base import Page
from sitefold.library.answers import Change, Hit
from sitefold.library.explaining import Explanation
from sitefold.library.results import CrawlResult
from sitefold.library.status import Status
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.pages import RemovedText

__all__ = [
    "Change",
    "CrawlError",
    "CrawlResult",
    "Crawler",
    "Explanation",
    "Hit",
    "Page",
    "RemovedText",
    "SavedCrawl",
    "Status",
    "UsageError",
    "aget",
    "changes",
    "convert",
    "get",
    "open",
    "search",
]
