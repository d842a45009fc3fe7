"""A saved page, or one of its sections, as it is now or as a run left it."""

from dataclasses import dataclass, field
from urllib.parse import unquote

from sitefold.library.explaining import spellings_of, with_other_slash
from sitefold.model.errors import NoPageError
from sitefold.output.exports.json_lines import page_line
from sitefold.output.page_text import page_text
from sitefold.store import Store
from sitefold.store.pages import StoredPage


@dataclass(frozen=True, slots=True)
class SavedPage:
    url: str
    title: str
    metadata: dict[str, str]
    markdown: str = field(repr=False)  # of the section, if one was asked for
    text: str = field(repr=False)  # the same under the header of a page's file
    fields: dict[str, str] = field(default_factory=dict, repr=False)

    def as_json(self) -> dict[str, object]:
        """Its line of a `jsonl` export."""
        return page_line(self.url, self.title, self.metadata, self.fields, self.markdown)


def saved_page(store: Store, typed_url: str, run: int | None) -> SavedPage:
    """No `run` is the present. The URL may be a path, a duplicate's or a redirect's, and may end in an anchor."""
    url = _known_url(store, typed_url, run)
    page = _page(store, url, run)
    anchor = "" if "#" in url else unquote(typed_url.partition("#")[2])
    markdown = _section(store, page, anchor) if anchor else page.markdown
    return SavedPage(
        url, page.title, page.metadata, markdown, page_text(page.heading, url, markdown.encode()).decode(), page.fields
    )


def url_with_history(store: Store, typed_url: str) -> str:
    """That of a page which has become a redirect is the page's own, and not that of its target."""
    return next(filter(store.history.versions, spellings_of(store, typed_url)), None) or _known_url(store, typed_url)


def _known_url(store: Store, typed_url: str, run: int | None = None) -> str:
    """That of the page which a user means: one that the folder had in this run, has now, or ever had."""
    spellings = spellings_of(store, typed_url)
    spellings += map(with_other_slash, list(spellings))
    then = (url for url in spellings if run and store.history.version_at(url, run))
    now = filter(None, map(store.served.page_at, spellings))
    if url := next(then, None) or next(now, None) or next(filter(store.history.versions, spellings), None):
        return url
    raise NoPageError(f"{store.folder} has no page {typed_url}; `crawler explain` may say why")


def _page(store: Store, url: str, run: int | None) -> StoredPage:
    if run is None and store.served.page_at(url) == url:
        return store.pages.page(url)
    history = store.history
    if run and (version := history.version_at(url, run)):
        if text := history.text_of(version):
            return text.as_page(url)
        cause = "it is damaged" if version.text else "it is older than the history, or was pruned"
        raise NoPageError(f"the folder has no text of {url} in run {run}: {cause}")
    versions = history.versions(url)
    before = [version for version in versions if run is None or version.run < run]
    if before and (until := before[-1].until):
        hint = f"; --at {until - 1} shows it" if history.has_text(before[-1]) else ""
        raise NoPageError(f"{url} was removed in run {until}{hint}")
    hint = f"; it was added in run {versions[0].run}" if versions else ""
    raise NoPageError(f"{store.folder} had no page {url} in run {run}{hint}")


def _section(store: Store, page: StoredPage, anchor: str) -> str:
    """With its subsections. The anchor is the page's own, GitHub's for the heading, or the heading's text."""
    from sitefold.output.fragments import Slugs, slug_of
    from sitefold.searching.chunks import stored_anchors
    from sitefold.searching.sections import headings_of

    markdown = page.markdown
    headings = headings_of(markdown)
    slugs = list(map(Slugs().next, [page.title, *(heading.text for heading in headings)]))[1:]
    anchors = stored_anchors(store, store.history.row_of(page.url), headings)
    if anchor in anchors:
        place = anchors.index(anchor)
    elif slug_of(anchor) in slugs:
        place = slugs.index(slug_of(anchor))
    elif slug_of(anchor) == slug_of(page.title):
        return markdown
    else:
        known = [own or slug for own, slug in zip(anchors, slugs, strict=True)]
        hint = f"; it has {', '.join(known[:8])}{', ...' * (len(known) > 8)}" if known else ""
        raise NoPageError(f"{page.url} has no section #{anchor}{hint}")
    later = (each.start for each in headings[place + 1 :] if each.level <= headings[place].level)
    return markdown[headings[place].start : next(later, None)].rstrip()
