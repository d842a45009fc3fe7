"""Readers' comments are left out under an article, and kept where the discussion is the page."""

import re
from enum import Enum, auto

from turbohtml import Document, Element, Node, Text

from sitefold.extract import json_ld
from sitefold.extract.dom import HEADINGS, enclosing, first_of, outermost, text_size

MIN_ARTICLE = 200  # characters of prose above the comments
MAX_LABEL = 40  # characters: anything longer is prose
MAX_FORM = 400  # characters: a reply form with no comments yet

_BOXES = ("div", "section", "aside", "footer", "article", "form", "ol", "ul", "li", "dl", "details")
_NAMED = f""":is({", ".join(_BOXES)}):is(
    [class*=omment i], [id*=omment i], [class*=oment i], [id*=oment i], [itemtype$=Comment],
    #respond, #disqus_thread, #isso-thread, #usernotes, .giscus, .utterances, .webmentions
)"""
# Compiled at their first use, which the crawl of a manual may never make.
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_MANY = (
    r"comments\w*|comment(?:list|area|box|form|wrap|section|thread)\w*|commentaires|kommentare|comentarios|commenti"
    r"|komentarze|respond|disqus|isso|usernotes|giscus|utterances|webmentions"
)
_ONE = frozenset({"comment", "commentaire", "kommentar", "comentario", "commento", "komentarz"})
_HOLDER = frozenset({"list", "area", "section", "form", "thread", "wrap", "wrapper", "container", "box"})
# `has-comments` and `tag-comments` describe the article.
_OF_THE_ARTICLE = frozenset({"has", "no", "with", "and", "tag", "category", "open", "closed", "testimonials"})
_ARTICLE = "h1, main, .hentry, [itemprop=articleBody]"
_SURELY_OF_A_READER = "time, img[class*=avatar i], [itemprop=author], li.comment, div.comment"
_OF_A_READER = """
    time, img[class*=avatar i], [itemprop=author], cite,
    [class*=author i], [class*=autor i], [class*=user i], [class*=reply i], [class*=date]
"""
# On these, even a picture or a line is an article.
_OF_A_BLOG = """
    #commentform, .hentry, [itemtype$=BlogPosting], [itemtype$=NewsArticle], [itemtype$=Product], a[href="#comments"]
"""
_OF_A_FORUM = """
    [itemtype$=DiscussionForumPosting], [itemtype$=QAPage], body#phpbb, #bbpress-forums, .lemmy-site,
    :is(body, main):is(.forum, .thread, .viewtopic, .question-page, .comments-page)
"""
_FORUM_TYPES = ('DiscussionForumPosting"', 'QAPage"')
_FORUM_ADDRESS = re.compile(
    r"//(?:forums?|discuss(?:ions?)?|boards?)\.|/(?:forums?|foros?|threads?|discussions?)/."
    r"|/(?:topic|questions?|issues|pull)/\d|/t/[^/]+/\d|\b(?:viewtopic|showthread)\.php|[?&]topic=\d|/r/\w+/comments/",
)


class Talk(Enum):
    """What readers have written on a page."""

    NONE = auto()  # nothing that is named as comments
    COMMENTS = auto()  # under an article
    DISCUSSION = auto()  # the page itself


def drop_comments(body: Element, is_forum: bool = False) -> Talk:
    """Remove the comments and the reply form, unless the discussion is the page."""
    page = body.parent or body
    if is_forum or page.select_one(_OF_A_FORUM) or _has_forum_address(page):
        return Talk.DISCUSSION
    sections = outermost([element for element in body.select(_NAMED) if _is_of_readers(element)])
    if not sections:
        return Talk.NONE
    largest = max(sections, key=text_size)
    if not (is_blog(body) or _is_bare_form(largest) or follows_an_article(body, largest)):
        return Talk.DISCUSSION
    for section in sections:
        if isinstance(heading := first_of(section.previous_siblings), Element) and heading.tag in HEADINGS[1:]:
            heading.extract()
        section.extract()
    return Talk.COMMENTS


def is_blog(body: Element) -> bool:
    return body.select_one(_OF_A_BLOG) is not None


def says_forum(document: Document, url: str) -> bool:
    """By its address or its JSON-LD, which are not at hand when the content is chosen."""
    sources = json_ld.sources_in(document)
    return is_forum_address(url) or any(kind in source for source in sources for kind in _FORUM_TYPES)


def is_forum_address(url: str) -> bool:
    return bool(_FORUM_ADDRESS.search(url.lower()))


def _has_forum_address(page: Node) -> bool:
    head = page.find("head")
    stated = head.select('link[rel=canonical], meta[property="og:url"]') if head else []
    return any(is_forum_address(each.attr("href") or each.attr("content") or "") for each in stated)


def _is_of_readers(element: Element) -> bool:
    """A name is not enough: manuals have sections called "Comments", and call a function's description one."""
    count = _count_named(element)
    if not count or element.closest("pre, code") or element.matches(_ARTICLE) or element.select_one(_ARTICLE):
        return False
    if element.select_one("form textarea") or (element.tag == "form" and element.select_one("textarea")):
        return True
    if count == 1:
        return element.select_one(_OF_A_READER) is not None and element.select_one("h2") is None
    if _has_anchor_name(element):
        return element.select_one(_SURELY_OF_A_READER) is not None
    has_items = any(_count_named(inner) == 1 and not inner.closest("pre, code") for inner in element.select(_NAMED))
    return has_items or element.select_one(_OF_A_READER) is not None


def _count_named(element: Element) -> int:
    """2 for a box that is named for comments, 1 for one that is named for a comment, or else 0."""
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}".split()
    return max(int((element.attr("itemtype") or "").endswith("/Comment")), 0, *map(_count_in, names))


def _count_in(name: str) -> int:
    words = [word.lower() for word in re.findall(_WORD, name)]
    if not _OF_THE_ARTICLE.isdisjoint(words):
        return 0
    if not _ONE.isdisjoint(words):
        return 1 if _HOLDER.isdisjoint(words) else 2
    return 2 * any(re.fullmatch(_MANY, word) for word in words)


def _has_anchor_name(element: Element) -> bool:
    """Is its id made from its heading, as that of a manual's section is?"""
    heading = next(element.iter_elements(HEADINGS), None)
    if heading is None or any(map(_count_in, (element.attr("class") or "").split())):
        return False
    return re.findall(_WORD, heading.text.lower()) == re.findall(_WORD, (element.attr("id") or "").lower())


def _is_bare_form(section: Element) -> bool:
    return section.select_one("textarea") is not None and text_size(section) <= MAX_FORM


def follows_an_article(body: Element, box: Element) -> bool:
    around = frozenset(box.ancestors)  # their names describe the layout: `has-sidebar` is no sidebar
    prose = 0
    for node in body.descendants:
        if node == box or prose >= MIN_ARTICLE:
            break
        if isinstance(node, Text) and len(text := node.data.strip()) > MAX_LABEL:
            aside = enclosing(node, "a, nav, aside, form, h1, h2, .side, .sidebar, #sidebar")
            prose += len(text) * (aside is None or aside in around)
    return prose >= MIN_ARTICLE
