"""The posts of a discussion, each whole and under its author's name."""

import re
from collections import Counter
from copy import deepcopy
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold.extract.comments import Talk, follows_an_article, is_blog
from sitefold.extract.dom import outermost, text_size
from sitefold.extract.metadata.dates import read_day
from sitefold.extract.vocabulary import css, entries, regex

MAX_LABEL = 80  # characters
MAX_PROFILE = 300  # characters
MAX_LEVELS = 6  # from a post's text up to the box that holds its author too

_TEXT_NAME = regex("comments.post_text_names", r"(?i)(?:^|[\s_-]){}(?!\S)")
_CLOCK = re.compile(r"\d:\d\d")


class Post(NamedTuple):
    box: Element
    copy: Element  # its author's name, its date and its text


def find_posts(body: Element, talk: Talk) -> list[Post]:
    """The posts, if the page is a discussion. One that gives no other sign of that holds posts alone, all alike."""
    if talk is Talk.COMMENTS or (talk is Talk.NONE and is_blog(body)):
        return []
    texts = _texts(body)
    if talk is Talk.DISCUSSION:
        return _posts_around(texts)
    if len({text.attr("class") for text in texts}) != 1 or follows_an_article(body, texts[0]):
        return []
    return posts if len(posts := _posts_around(texts)) > 1 else []


def _posts_around(texts: list[Element]) -> list[Post]:
    inside = frozenset(texts)
    texts_in = Counter(box for text in texts for box in text.ancestors)
    first_in = {box: text for text in reversed(texts) for box in text.ancestors}
    posts: list[Post] = []
    titles = set()
    for text in texts:
        boxes = [box for box in islice(text.ancestors, MAX_LEVELS) if isinstance(box, Element)]
        # A box may hold the replies to its post as well. Any other post in it would have the wrong author.
        boxes = [box for box in boxes if box.tag not in ("html", "body", "main") and first_in[box] == text]
        if found := next(((box, name) for box in boxes if (name := _author(box, inside))), None):
            box, name = found
            titles.add(_first_words(box.select("h2, h3"), inside).replace(name, "").removeprefix("Re: "))
            copy = _copy(text, name, _day(box, inside))
            posts.append(Post(_with_profile(box, [each for each in boxes if texts_in[each] == 1]), copy))
    is_listing = len(titles) > max(2, len(posts) / 2) or len(titles - {""}) == len(posts) == 2  # each has its own title
    return [] if is_listing else posts


def _with_profile(box: Element, boxes: list[Element]) -> Element:
    """The widest of these that adds little to `box`: the author's picture, rank and number of posts."""
    room, titles = text_size(box) + MAX_PROFILE, len(box.select("h1, h2"))
    wider = boxes[boxes.index(box) :] if box in boxes else []
    return next(
        (each for each in reversed(wider) if text_size(each) <= room and len(each.select("h1, h2")) == titles), box
    )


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
        for element in body.select(f"{css('comments.post_text')}, {css('comments.post_text_sieve')}")
        if (_TEXT_NAME.search(element.attr("class") or "") or element.matches(css("comments.post_text")))
        and not element.closest("blockquote:not([class*=post]), aside, pre")
        and (element.text.strip() or element.find("img"))
    ]
    outer = {ancestor for element in found for ancestor in element.ancestors}
    return [element for element in found if element not in outer]


def _author(box: Element, texts: frozenset[Node]) -> str:
    for selector in entries("comments.post_authors"):
        if name := _first_words(
            [each for each in box.select(selector) if not each.matches(css("comments.no_post_author"))], texts
        ):
            return "" if _CLOCK.search(name) else name
    return ""


def _first_words(elements: list[Element], texts: frozenset[Node]) -> str:
    """Of the first short label outside the texts. Names and dates within one are of the posts that it quotes."""
    for element in elements:
        words = element.attr("content") or next(element.stripped_strings, "")
        if 1 < len(words) <= MAX_LABEL and texts.isdisjoint(element.ancestors):
            return words
    return ""


def _day(box: Element, texts: frozenset[Node]) -> str:
    """Of a `<time>`, or else of a line with a time of day, which the day on which a member joined seldom has."""
    times = (each.attr("datetime") or each.text for each in box.select("time") if texts.isdisjoint(each.ancestors))
    lines = (node for node in box.descendants if isinstance(node, Text) and _CLOCK.search(node.data))
    stamps = (line.data for line in lines if texts.isdisjoint(line.ancestors))
    return next(filter(None, map(read_day, chain(times, stamps))), "")


def _copy(text: Element, name: str, date: str) -> Element:
    label = Element("p", None, [Element("strong", None, [Text(name)]), Text(f", {date}" if date else "")])
    copy = deepcopy(text)
    copy.tag = "div"
    return Element("div", None, [label, copy])
