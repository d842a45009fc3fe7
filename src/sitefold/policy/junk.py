"""Which fetched pages are junk: those that say so, forms, "not found" pages, and views of other pages."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sitefold.events import Failed, Reason, Skipped
from sitefold.model.pages import Outline, Signs
from sitefold.model.records import Source, State, UrlRecord, Verdict
from sitefold.urls.shapes import (
    adds_filter,
    bases_of,
    names_copy,
    names_file,
    names_filter,
    names_page_number,
    names_post_of,
    orders_action,
    pages_of_tool,
    parameters_of,
)
from sitefold.urls.tabs import commits_in, names_commit

PAGE_REASONS = frozenset([Reason.NOINDEX, Reason.FORM, Reason.SOFT_404, Reason.VIEW])
JUNK_REASONS = PAGE_REASONS | {Reason.JUNK_PATTERN}
REAL = Verdict()

_NOINDEX_A_PAGE = 10  # with this many for each page that lacks it, noindex is the site's default
_MAX_LIST_TEXT = 200  # characters that a filter adds to a list, such as "12 results for red"
_MAX_LABEL = 100  # one text in a list, such as a product's name
_MAX_FORM_TEXT = 80
_MIN_TITLE = 3  # words; fewer may be only the name of the site
_MIN_TWIN_TEXT = 200
_MAX_TWIN_EXTRA = 0.1  # of the text that a twin shares with its page


class PageKind(NamedTuple):
    """What a host's pages are counted by."""

    says_noindex: bool
    is_start: bool
    has_shape: bool


def is_doubtful(record: UrlRecord) -> bool:
    """Does it wait for a verdict? A start URL is what the user asked for, and so is never junk."""
    page = record.page
    if page is None or page.verdict or record.ending or record.found.is_start:
        return False
    return page.signs is not None or is_probe(record)


def is_probe(record: UrlRecord) -> bool:
    """Is its reply evidence about the other URLs of its shape?"""
    return record.shape is not None and not record.found.vouched


def tab_of(record: UrlRecord) -> str:
    return record.page.signs.tab if record.page and record.page.signs else ""


def may_repeat(record: UrlRecord) -> bool:
    """Is it compared with its relatives? Then the links that only it has may be junk too."""
    return is_probe(record) or bool(tab_of(record))


def is_likely_junk(record: UrlRecord, *, start_says_noindex: bool) -> bool:
    """Then its file waits for the verdict. A canonical link alone seldom makes a page junk."""
    signs = (record.page and record.page.signs) or Signs()
    is_marked = signs.form or signs.not_found or signs.amp or (signs.noindex and not start_says_noindex)
    return is_doubtful(record) and (is_marked or may_repeat(record))


def is_noindex_default(counts: Mapping[PageKind, int]) -> bool:
    """As on a staging copy or an intranet, where it does not tell one page from another."""
    with_it = sum(count for kind, count in counts.items() if kind.says_noindex and not kind.has_shape)
    without_it = sum(count for kind, count in counts.items() if not kind.says_noindex)
    return any(kind.says_noindex and kind.is_start for kind in counts) or with_it >= without_it * _NOINDEX_A_PAGE


def verdict_on_signs(record: UrlRecord, *, noindex_is_default: bool, is_article: bool = False) -> Verdict:
    signs = record.page and record.page.signs
    if signs and signs.not_found and not is_article:
        return Verdict(Reason.SOFT_404, 'it says "not found", although its status is 200')
    if signs and signs.noindex and (not noindex_is_default or orders_action(record.url)):
        return Verdict(Reason.NOINDEX, "it says noindex")
    if signs and signs.form:
        return Verdict(Reason.FORM, "it holds a form and next to no text")
    return REAL


def junk_ending(record: UrlRecord) -> Skipped | Failed | None:
    """What the final pass will make of a page that was judged to be junk."""
    verdict = record.page and record.page.verdict
    if not (verdict and verdict.reason and verdict.reason in PAGE_REASONS):
        return None
    if verdict.reason == Reason.SOFT_404 and record.found.source is Source.EARLIER_RUN:  # so it is gone for certain
        return Failed(record.url, Reason.NOT_FOUND, verdict.detail)
    return Skipped(record.url, verdict.reason, verdict.detail)


def possible_bases(record: UrlRecord, with_same_words: Iterable[str]) -> list[str]:
    """The URLs whose pages it may be a view of. A link to one post of a thread may show any of the thread's pages."""
    canonical = record.page and record.page.signs and record.page.signs.canonical
    bases = [canonical] if canonical else []
    if is_probe(record):
        path = f"{record.url.partition('?')[0]}?"
        bases += sorted(url for url in with_same_words if url.startswith(path) and not parameters_of(url))[:1]
        bases += pages_of_tool(record.url) + bases_of_page(record)
    return [url for url in dict.fromkeys(bases) if url != record.url]


def bases_of_page(record: UrlRecord) -> list[str]:
    """/commit/ shows the latest commit only for now, and so does not stand in for that commit's own page."""
    return [url for url in bases_of(record.url) if names_commit(url) or not is_own_page_of_commit(record)]


def is_own_page_of_commit(record: UrlRecord) -> bool:
    """As opposed to a file or a folder at that commit, which the commit's page links to."""
    url = record.url
    return names_commit(url) and not names_file(url) and commits_in(url).isdisjoint(commits_in(record.found.referrer))


def can_be_base(base: UrlRecord, view: UrlRecord, *, noindex_is_default: bool) -> bool:
    """Only a page that is kept can stand in for another. Of two that name each other, that is the shorter URL."""
    page = base.page
    if base.state is not State.DONE or base.ending or page is None:
        return False
    if base.found.is_start:
        return True
    if page.signs and page.signs.canonical and (len(base.url), base.url) > (len(view.url), view.url):
        return False
    return verdict_on_signs(base, noindex_is_default=noindex_is_default) == REAL


def verdict_as_view(record: UrlRecord, page: Outline, base_url: str, base: Outline) -> Verdict:
    """Does `page` show nothing that `base`, or the pages which it lists, do not?"""
    if (page.title, page.digest) == (base.title, base.digest):
        return Verdict(Reason.SAME_CONTENT, f"it is the same as {base_url}")  # the final pass makes it a duplicate
    if base_url in pages_of_tool(record.url):
        return Verdict(Reason.VIEW, f"its address names a tool for {base_url}, such as its history or its source")
    signs = (record.page and record.page.signs) or Signs()
    is_named = signs.canonical == base_url
    own, shared = _length(page.texts - base.texts), _length(page.texts & base.texts)
    adds_little = shared >= _MIN_TWIN_TEXT and own <= shared * _MAX_TWIN_EXTRA
    has_own_prose = not page.is_list and any(len(text) > _MAX_LABEL for text in page.texts - base.texts)
    goes_on = has_own_prose and names_page_number(record.url)  # as a question's answers do at ?page=2&sort=votes
    if is_named and page.title == base.title and names_filter(record.url) > names_filter(base_url) and not goes_on:
        return Verdict(Reason.VIEW, f"it filters or sorts {base_url}, which it names as canonical")
    if signs.amp or names_copy(record.url) > names_copy(base_url):  # it may have other menus and pictures
        is_view = adds_little or (shared > 0 and not own)
    elif page.fields > base.fields and page.title == base.title:  # the page again, with a form to review it or reply
        is_view = own <= _MAX_FORM_TEXT < shared
    elif base.is_list:
        may_be_empty = names_filter(record.url) or (is_named and not own)
        is_same_list = base.entry_kinds[0] in page.entry_kinds or may_be_empty
        is_related = is_named or has_title_of(page, base) or bool(parameters_of(base_url))
        if is_same_list and is_related and own <= _MAX_LIST_TEXT and adds_filter(record.url, base_url):
            return Verdict(Reason.VIEW, f"it filters or sorts the list at {base_url}")
        return REAL
    else:
        # Text that only adds to the page is a notice. Text in place of other text is another record or version.
        is_most_of_it = not own and 2 * shared > _length(base.texts)  # a post is a part of the blog's front page
        is_one_post = not own and shared > 0 and is_named and names_post_of(record.url, base_url)
        has_same_text = is_most_of_it or is_one_post or (is_named and adds_little and base.texts <= page.texts)
        is_related = is_named or page.title == base.title
        is_view = is_related and has_same_text and page.pictures <= base.pictures and not page.is_list
    return Verdict(Reason.VIEW, f"it shows the text of {base_url}") if is_view else REAL


def has_title_of(page: Outline, base: Outline) -> bool:
    """A list may add its order or filter, as "Town: sights: 12 rows sorted by name" does."""
    ours, theirs = (re.findall(r"[^\W\d]+", each.title) for each in (page, base))
    is_extended = page.is_list and len(theirs) >= _MIN_TITLE and ours[: len(theirs)] == theirs
    return is_extended or page.title == base.title


def _length(texts: frozenset[str]) -> int:
    return sum(map(len, texts))
