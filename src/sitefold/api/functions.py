"""Get one page, and open a folder."""

import os
from typing import Unpack

from sitefold.api.arguments import read_keywords, start_urls
from sitefold.api.keywords import Options
from sitefold.api.saved_crawl import SavedCrawl
from sitefold.documents.base import Page
from sitefold.library.answers import Change, Hit
from sitefold.library.background import awaited_result_of, result_of
from sitefold.library.folder import DEFAULT_HITS
from sitefold.library.one_page import SETTINGS, get_page


def get(url: str, **settings: Unpack[Options]) -> Page:
    """One page or document, as `crawler get` prints it. If there is none, CrawlError names the reason.

    `settings` are the flags of that command, as in `render="never"`.
    """
    choices, typed_url = read_keywords(settings, SETTINGS, "one page"), start_urls([url])[0]
    return result_of(lambda: get_page(typed_url, choices)).page()


async def aget(url: str, **settings: Unpack[Options]) -> Page:
    """`get`, without blocking the event loop."""
    choices, typed_url = read_keywords(settings, SETTINGS, "one page"), start_urls([url])[0]
    return (await awaited_result_of(lambda: get_page(typed_url, choices))).page()


def open(output: str | os.PathLike[str] = "output") -> SavedCrawl:
    """The crawl in a folder. If there is none, CrawlError says so."""
    return SavedCrawl(output)


def search(query: str, output: str | os.PathLike[str] = "output", *, limit: int = DEFAULT_HITS) -> list[Hit]:
    """Short for `open(output).search(query)`."""
    return open(output).search(query, limit=limit)


def changes(output: str | os.PathLike[str] = "output", *, since: int | None = None) -> list[Change]:
    """Short for `open(output).changes()`."""
    return open(output).changes(since=since)
