"""Get one page, and open a folder."""

import os
from pathlib import Path
from typing import Unpack

from sitefold.api.arguments import read_keywords, start_urls
from sitefold.api.keywords import Options, Texts
from sitefold.api.saved_crawl import SavedCrawl, search_in
from sitefold.documents.base import Page
from sitefold.library.answers import Change, Hit
from sitefold.library.background import awaited_result_of, result_of
from sitefold.library.folder import DEFAULT_HITS, require_folders_in
from sitefold.library.moments import Moment
from sitefold.library.one_page import SETTINGS, get_page
from sitefold.model.errors import UsageError

_SETTINGS = (*SETTINGS, "field")  # the command prints no fields


def get(url: str, **settings: Unpack[Options]) -> Page:
    """One page or document, as `crawler get` prints it. If there is none, CrawlError names the reason.

    `settings` are the flags of that command, as in `render="never"`.
    """
    choices, typed_url = read_keywords(settings, _SETTINGS, "one page"), start_urls([url])[0]
    return result_of(lambda: get_page(typed_url, choices)).page()


async def aget(url: str, **settings: Unpack[Options]) -> Page:
    """`get`, without blocking the event loop."""
    choices, typed_url = read_keywords(settings, _SETTINGS, "one page"), start_urls([url])[0]
    return (await awaited_result_of(lambda: get_page(typed_url, choices))).page()


def open(output: str | os.PathLike[str] = "output") -> SavedCrawl:
    """The crawl in a folder. If there is none, CrawlError says so."""
    return SavedCrawl(output)


def search(
    query: str,
    output: str | os.PathLike[str] | None = None,
    *,
    library: str | os.PathLike[str] | None = None,
    limit: int = DEFAULT_HITS,
    meaning: bool | None = None,
    model: str | os.PathLike[str] | None = None,
) -> list[Hit]:
    """Short for `open(output).search(query)`. With `library`, one ranking over every crawl in that folder."""
    if library is None:
        return open("output" if output is None else output).search(query, limit=limit, meaning=meaning, model=model)
    if output is not None:
        raise UsageError("give output or library, not both")
    return search_in(require_folders_in(Path(library).expanduser()), query, limit, meaning, model)


def changes(
    output: str | os.PathLike[str] = "output",
    *,
    since: Moment | None = None,
    diff: bool = False,
    field: Texts = (),
) -> list[Change]:
    """Short for `open(output).changes()`."""
    return open(output).changes(since=since, diff=diff, field=field)
