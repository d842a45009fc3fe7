"""Tell the pages whose content still holds clutter once the template is cut.

Blogs, shops, forums and news sites put teasers and share bars among the content. These differ from page
to page, so only the single-page extractor can find them. A manual has none, and that extractor could only lose some
of its text. A marker of clutter removes nothing: it calls in the extractor.
"""

from collections.abc import Collection, Sequence

from turbohtml import Element, Node

from sitefold.extract.dom import text_size
from sitefold.extract.template.blocks import MIN_PAGES, prose_size
from sitefold.extract.template.model import Clutter, Template

# Open Graph, schema.org and HTML's own link types, then the words that themes use.
DATED = 'meta[property="article:published_time"]'
POST_OR_PRODUCT = f"""
    {DATED}, meta[property^="product:"],
    meta[property="og:type"]:is([content*="product"], [content="article"])
"""
MADE_FOR_SHARING = 'meta[property="og:image"], meta[name="twitter:image"], link[rel="pingback"]'
MARKERS = """
    [itemtype$="Product"], [itemtype$="Posting"], [itemtype$="NewsArticle"], [itemtype$="Comment"],
    a:is([rel~="tag"], [rel~="author"], [href*="facebook.com/share"], [href*="/intent/tweet"]), form textarea,
    :is(div, section, aside, ul, ol):is(
        [class*="comments"], [class~="comment"], [class*="related"], [class*="share"]:not([class*="shared"]),
        [class*="social"], [class*="newsletter"], [class*="promo"], [class*="advert"], [class*="reviews"],
        [class*="widget"], [class*="avatar"]
    ), :is(div, section)#comments, :is(div, p)[class*="price"]
"""
# Manuals use these too. A form that is only a button edits a section of a wiki.
WEAK_MARKERS = f"""
    {MARKERS}, time, aside, form :is(select, input:not([type=hidden], [type=submit])), article + :is(div, section)
"""
MIN_CODE_SHARE = 0.15  # of a manual's pages, at least, show code
MAX_INDEX_PROSE = 0.1


def has_marker(body: Element, boilerplate: Collection[Node]) -> bool:
    return _shows(MARKERS, body, boilerplate)


def is_dated(body: Element) -> bool:
    return _head_has(DATED, body)


def classify_clutter(pages: Sequence[Element], marked: int) -> Clutter:
    """Judge a layout by the sampled pages' bodies, of which `marked` have a marker outside their boilerplate."""
    is_shared = 2 * sum(_head_has(MADE_FOR_SHARING, body) for body in pages) > len(pages)
    code = "pre" if is_shared else "pre, code"  # news sites offer <code> for embedding their players
    if sum(body.select_one(code) is not None for body in pages) >= MIN_CODE_SHARE * len(pages):
        return Clutter.MARKED if marked >= max(MIN_PAGES, len(pages) / 8) else Clutter.NONE
    # The sample is shallow, and a shop's products may lie deeper than any page of it: so never NONE.
    return Clutter.ALL if is_shared or 2 * marked > len(pages) else Clutter.SUSPECT


def is_cluttered(body: Element, boilerplate: Collection[Node], template: Template) -> bool:
    """Should the single-page extractor see this page as well?"""
    match template.clutter:
        case Clutter.NONE:  # a blog's sample may hold little but its lists, and so teach nothing of its posts
            return template.has_markers and is_dated(body)
        case Clutter.MARKED:
            return is_dated(body) or has_marker(body, boilerplate)
        case Clutter.SUSPECT:
            return _head_has(POST_OR_PRODUCT, body) or _shows(WEAK_MARKERS, body, boilerplate)
        case Clutter.ALL:
            return True


def find_pagers(page: Node) -> list[Node]:
    """The links to the previous and the next post. A sample of listings shows too few of them to be learnt."""
    return [nav for nav in page.select("nav:has(a[rel~=prev], a[rel~=next])") if nav.select_one("h1") is None]


def is_index(content: Element) -> bool:
    """Is this next to nothing but links?"""
    return prose_size(content) <= MAX_INDEX_PROSE * text_size(content)


def _shows(selector: str, body: Element, boilerplate: Collection[Node]) -> bool:
    cut = frozenset(boilerplate)
    return any(marker not in cut and cut.isdisjoint(marker.ancestors) for marker in body.select(selector))


def _head_has(selector: str, body: Element) -> bool:
    head = body.parent.find("head") if body.parent else None
    return head is not None and head.select_one(selector) is not None
