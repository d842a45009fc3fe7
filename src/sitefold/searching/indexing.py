"""Bring a folder's search index up to date with its pages."""

import re
from collections.abc import Callable, Iterator

from sitefold.model.blobs import DamagedError
from sitefold.output.anchors import stored_anchors
from sitefold.searching.sections import HeadingTree, PageSection
from sitefold.searching.words import searchable, visible_text
from sitefold.store import Store
from sitefold.store.search import Columns, IndexedSection, SearchIndex

_PAGES_A_COMMIT = 500
_MANY_PAGES = 1000
# A line that is only a link, as in a table of contents: it names a subject that another page treats.
_LINK_LINE = re.compile(r"(?m)^[ >*\-\d.]*+\[(?>.{0,500}?\]\(http)[^ \n]*+(?<=\))$")
# Code or bold words that begin a line, an item or a row: reference pages define their terms so.
_DEFINED = re.compile(r"(?m)^[ >]*+(?:[-|] ++)?(?:\*\w++\* )?[*\[]*+(?:(`[^`(\n]++`?)|(?<=\*\*)([^*\n]++)\*\*)")


def update_index(index: SearchIndex, store: Store, notify: Callable[[str], None]) -> None:
    """It commits as it goes, so the next search goes on where one was stopped."""
    index.set_version(None)
    count = index.remove_outdated(store.served.versions())
    if count >= _MANY_PAGES:
        notify(f"Indexing {count:,} pages of {store.folder}; later searches need not.")
    for number, (url, row, key) in enumerate(index.missing_pages(), 1):
        try:
            index.add_page(url, key, _sections(store, url, row))
        except DamagedError as error:
            notify(f"Warning: {error}")
        if number % _PAGES_A_COMMIT == 0:
            index.commit()
    index.set_version(store.served.version())
    index.commit()


def _sections(store: Store, url: str, row: int) -> Iterator[tuple[IndexedSection, Columns[str]]]:
    page = store.pages.page(url)
    outline = HeadingTree(page.markdown)
    anchors = stored_anchors(store, row, outline.headings)
    title = searchable(page.title, with_exact=True)
    for path, markdown in list(outline.sections()) or [PageSection([], "")]:  # the title alone can still be found
        headings = [text for place in path if (text := outline.headings[place][1])]
        text = visible_text(_LINK_LINE.sub("", markdown))
        columns = Columns(
            title=title,
            parents=searchable(" ".join(headings[:-1])),
            heading=searchable(" ".join(headings[-1:]), with_exact=True),
            text=searchable(text),
            links=searchable(visible_text("\n".join(_LINK_LINE.findall(markdown)))),
            defined=searchable(" ".join(map("".join, _DEFINED.findall(text))), with_exact=True),
        )
        yield IndexedSection(url, page.title, headings, anchors[path[-1]] if path else None, markdown), columns
