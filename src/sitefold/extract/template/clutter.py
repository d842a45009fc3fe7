"""Tell the pages whose content still holds clutter once the template is cut.

Blogs, shops, forums and news sites put teasers and share bars among the content. These differ from page
to page, so only the single-page extractor can find them. A manual has none, and that extractor could only lose some
of its text. A marker of clutter removes nothing: it calls in the extractor.
"""

from collections.abc import Collection, Sequence

from turbohtml import Element, Node

from sitefold.extract.dom import text_size
from sitefold.extract.facts import Facts
from sitefold.extract.template.blocks import MIN_PAGES, prose_size
from sitefold.extract.template.model import Clutter, Template
from sitefold.extract.vocabulary import css

MIN_CODE_SHARE = 0.15  # of a manual's pages, at least, show code
MAX_INDEX_PROSE = 0.1


def has_marker(body: Element, boilerplate: Collection[Node], selector: str = "") -> bool:
    cut = frozenset(boilerplate)
    markers = body.select(selector or css("kinds.clutter"))
    return any(marker not in cut and cut.isdisjoint(marker.ancestors) for marker in markers)


def classify_clutter(pages: Sequence[Facts], marked: int) -> Clutter:
    """Judge a layout by the sampled pages, of which `marked` have a marker outside their boilerplate."""
    is_shared = 2 * sum(page.is_made_for_sharing for page in pages) > len(pages)
    code = "pre" if is_shared else "pre, code"  # news sites offer <code> for embedding their players
    if sum(page.body.select_one(code) is not None for page in pages) >= MIN_CODE_SHARE * len(pages):
        return Clutter.MARKED if marked >= max(MIN_PAGES, len(pages) / 8) else Clutter.NONE
    # The sample is shallow, and a shop's products may lie deeper than any page of it: so never NONE.
    return Clutter.ALL if is_shared or 2 * marked > len(pages) else Clutter.SUSPECT


def is_cluttered(facts: Facts, boilerplate: Collection[Node], template: Template) -> bool:
    """Should the single-page extractor see this page as well?"""
    match template.clutter:
        case Clutter.NONE:  # a blog's sample may hold little but its lists, and so teach nothing of its posts
            return template.has_markers and facts.is_dated
        case Clutter.MARKED:
            return facts.is_dated or has_marker(facts.body, boilerplate)
        case Clutter.SUSPECT:
            hints = f"{css('kinds.clutter')}, {css('kinds.possible_clutter')}"
            return facts.says_post_or_product or has_marker(facts.body, boilerplate, hints)
        case Clutter.ALL:
            return True


def find_pagers(page: Node) -> list[Node]:
    """The links to the previous and the next post. A sample of listings shows too few of them to be learnt."""
    return [nav for nav in page.select("nav:has(a[rel~=prev], a[rel~=next])") if nav.select_one("h1") is None]


def is_index(content: Element) -> bool:
    """Is this next to nothing but links?"""
    return prose_size(content) <= MAX_INDEX_PROSE * text_size(content)
