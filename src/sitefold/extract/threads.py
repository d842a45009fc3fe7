"""The posts of a discussion, each whole and under its author's name."""

import re
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold.extract.comments import Talk, follows_an_article, is_blog
from sitefold.extract.markdown.tree import outermost, text_size

MAX_LABEL = 80  # characters
MAX_LEVELS = 6  # from a post's text up to the box that holds its author too

_MAYBE_TEXT = """
    [class*=post i], [class*=message i], [class*=comm i], [class*=answer i], [class*=reply i], [class*=usertext]
"""
_TEXT_NAME = re.compile(
    r"(?:^|[\s_-])(?:post|message|comment|comm|answer|reply|usertext)[_-]{0,2}(?:body|content|text|copy|message)(?!\S)",
    re.IGNORECASE,
)
_TEXT = """
    [itemprop=text], [data-role=commentContent], [component="post/content"], .cooked, .userContent, .bbp-reply-content,
    .bbp-topic-content, :is(.post, .postbody, .comment, .message) > :is(.content, .text, .body, .inner),
    .postbody > div > .content
"""
_AUTHORS = (  # best first
    "[itemprop=author] [itemprop=name], [itemprop=author][itemprop=name]",
    """[class*=username i], [class*=user-name], [class*=authorname i], [class*=author-name], [class*=profile-name],
    .comment-user, .hnuser""",
    """a:is([href*="/user/"], [href*="/users/"], [href*="/u/"], [href*="/member"], [href*="profile"], [href^="/~"])""",
    "[class*=author i], .poster, .user, .postleft dt",
)
_NO_AUTHOR = "[class*=badge i], [href*=login], [href*=signin]"
_CLOCK = re.compile(r"\d:\d\d")


class Post(NamedTuple):
    box: Element
    copy: Element  # its author's name, its date and its text


def find_posts(body: Element, talk: Talk) -> list[Post]:
    """The posts, if the page is a discussion. One that gives no other sign of that holds posts alone, all alike."""
    if talk is Talk.COMMENTS or (talk is Talk.NONE and is_blog(body)):
        return []
    texts = _texts(body)
    if len(texts) < 2:
        return []
    if talk is Talk.NONE and (len({text.attr("class") for text in texts}) > 1 or follows_an_article(body, texts[0])):
        return []
    return _posts_around(texts)


def _posts_around(texts: list[Element]) -> list[Post]:
    inside = frozenset(texts)
    posts: dict[Element, Post] = {}
    titles = set()
    for text in texts:
        for box in islice(text.ancestors, MAX_LEVELS):
            if not isinstance(box, Element) or box.tag in ("body", "main") or box in posts:
                break
            if name := _author(box, inside):
                posts[box] = Post(box, _copy(text, name, _first_words(box.select("time"), inside)))
                titles.add(_first_words(box.select("h2, h3"), inside).replace(name, "").removeprefix("Re: "))
                break
    is_listing = len(titles) > max(2, len(posts) / 2) or len(titles - {""}) == len(posts) == 2  # each has its own title
    return list(posts.values()) if len(posts) > 1 and not is_listing else []


def with_posts(root: Element, posts: list[Post]) -> Element:
    """Put the posts in the place of what the choice of content has left of them."""
    if not posts:
        return root
    thread = Element("div", None, [post.copy for post in posts])
    boxes = outermost([post.box for post in posts])
    if not {root, *root.ancestors}.isdisjoint(boxes):
        return thread if 2 * text_size(thread) >= text_size(root) else root
    left = [box for box in boxes if root in box.ancestors]
    if 2 * text_size(thread) < sum(map(text_size, left)):  # the boxes hold more than posts
        return root
    if not left:
        root.append(thread)
        return root
    left[0].insert_before(thread)
    for box in left:
        if title := box.select_one("h1"):
            thread.insert_before(title)
        box.extract()
    return root


def _texts(body: Element) -> list[Element]:
    """The innermost boxes that are named as a post's text. One in a quotation is part of the post that quotes it."""
    found = [
        element
        for element in body.select(f"{_TEXT}, {_MAYBE_TEXT}")
        if (_TEXT_NAME.search(element.attr("class") or "") or element.matches(_TEXT))
        and not element.closest("blockquote:not([class*=post]), aside, pre")
        and (element.text.strip() or element.find("img"))
    ]
    outer = {ancestor for element in found for ancestor in element.ancestors}
    return [element for element in found if element not in outer]


def _author(box: Element, texts: frozenset[Node]) -> str:
    for selector in _AUTHORS:
        if name := _first_words([each for each in box.select(selector) if not each.matches(_NO_AUTHOR)], texts):
            return "" if _CLOCK.search(name) else name
    return ""


def _first_words(elements: list[Element], texts: frozenset[Node]) -> str:
    """Of the first short label outside the texts. Names and dates within one are of the posts that it quotes."""
    for element in elements:
        words = element.attr("content") or next(element.stripped_strings, "")
        if 1 < len(words) <= MAX_LABEL and texts.isdisjoint(element.ancestors):
            return words
    return ""


def _copy(text: Element, name: str, date: str) -> Element:
    label = Element("p", None, [Element("strong", None, [Text(name)]), Text(f", {date}" if date else "")])
    copy = deepcopy(text)
    copy.tag = "div"
    return Element("div", None, [label, copy])
