"""Get one page, search a folder, and list its changes."""

import os
from pathlib import Path
from typing import Unpack

from sitefold.api.background import result_of
from sitefold.api.crawler import read_options, start_urls
from sitefold.api.keywords import Options
from sitefold.documents.base import Page, make_page
from sitefold.local.one_page import SETTINGS, get_page
from sitefold.model.errors import UsageError
from sitefold.output.changes import Change, changes_since, resolve_since
from sitefold.searching.ranking import DEFAULT_LIMIT, Hit, scored_hits
from sitefold.store import open_to_read


def get(url: str, **settings: Unpack[Options]) -> Page:
    """One page or document, as `crawler get` prints it. If there is none, CrawlError names the reason.

    `settings` are the flags of that command, as in `render="never"`.
    """
    checked = read_options(settings)
    for name in sorted(settings.keys() - set(SETTINGS)):
        raise TypeError(f"{name!r} is a setting of a crawl, not of one page")
    typed_url = start_urls([url])[0]
    found = result_of(lambda: get_page(typed_url, checked))
    return make_page(found.page.url, found.page.title, found.page.markdown, found.links, found.page.metadata)


def search(query: str, output: str | os.PathLike[str] = "output", *, limit: int = DEFAULT_LIMIT) -> list[Hit]:
    """The sections of the crawl in `output` that best match any text, the best first. It uses no network."""
    if not isinstance(query, str):
        raise TypeError(f"expected a query as str, not {type(query).__name__}")
    if limit < 1:
        raise UsageError(f"limit: expected a whole number of 1 or more, not {limit!r}")
    return [hit for _, hit in scored_hits(Path(output).expanduser(), query, limit)]


def changes(output: str | os.PathLike[str] = "output", *, since: int | None = None) -> list[Change]:
    """The net change of each page since a run, by URL. The default is the run before the last; 0 lists every page."""
    with open_to_read(Path(output).expanduser()) as store:
        return list(changes_since(store, resolve_since(store, since)))
