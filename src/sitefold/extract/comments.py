"""Readers' comments are left out under an article. Where the discussion is the page, each post is kept whole."""

import re
from collections import Counter
from copy import deepcopy
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold.extract.dom import HEADINGS, enclosing, first_of, is_or_holds, names_of, outermost, text_size, texts_in
from sitefold.extract.facts import Facts
from sitefold.extract.metadata.dates import read_day
from sitefold.extract.vocabulary import css, entries, listed, regex

MIN_ARTICLE = 200  # characters of prose above the comments
MIN_PROSE = 41  # characters: anything shorter is a label
MAX_FORM = 400  # characters: a reply form with no comments yet
MAX_LABEL = 80  # characters
MAX_PROFILE = 300  # characters
MAX_LEVELS = 6  # from a post's text up to the box that holds its author too

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TEXT_NAME = regex("comments.post_text_names", r"(?i)(?:^|[\s_-]){}(?!\S)")
_CLOCK = re.compile(r"\d:\d\d")


class Talk(Enum):
    """What readers have written on a page."""

    NONE = auto()  # nothing that is named as comments
    COMMENTS = auto()  # under an article
    DISCUSSION = auto()  # the page itself


class Post(NamedTuple):
    box: Element
    copy: Element  # its author's name, its date and its text


def drop_comments(facts: Facts) -> Talk:
    """Remove the comments and the reply form, unless the discussion is the page."""
    if facts.is_forum or facts.is_ticket:
        return Talk.DISCUSSION
    sections = outermost(list(filter(_is_of_readers, facts.body.select(css("comments.boxes")))))
    if not sections:
        return Talk.NONE
    largest = max(sections, key=text_size)
    is_bare_form = largest.select_one("textarea") is not None and text_size(largest) <= MAX_FORM
    if not (facts.is_blog or is_bare_form or _follows_an_article(facts.body, largest)):
        return Talk.DISCUSSION
    for section in sections:
        if isinstance(heading := first_of(section.previous_siblings), Element) and heading.tag in HEADINGS[1:]:
            heading.extract()
        section.extract()
    return Talk.COMMENTS


def _is_of_readers(element: Element) -> bool:
    """A name is not enough: manuals have sections called "Comments", and call a function's description one."""
    count = _count_named(element)
    if not count or element.closest("pre, code") or is_or_holds(element, css("comments.article")):
        return False
    if element.select_one("form textarea") or (element.tag == "form" and element.select_one("textarea")):
        return True
    has_reader = element.select_one(css("comments.of_a_reader")) is not None
    if count == 1:
        return has_reader and element.select_one("h2") is None
    if _has_anchor_name(element):
        return element.select_one(css("comments.surely_of_a_reader")) is not None
    inner = element.select(css("comments.boxes"))
    return has_reader or any(_count_named(each) == 1 and not each.closest("pre, code") for each in inner)


def _count_named(element: Element) -> int:
    """2 for a box that is named for comments, 1 for one that is named for a comment, or else 0."""
    return max([(element.attr("itemtype") or "").endswith("/Comment"), *map(_count_in, names_of(element).split())])


def _count_in(name: str) -> int:
    words = [word.lower() for word in _WORD.findall(name)]
    if not listed("comments.of_the_article").isdisjoint(words):
        return 0
    if not listed("comments.one").isdisjoint(words):
        return 1 if listed("comments.holders").isdisjoint(words) else 2
    return 2 * any(map(regex("comments.many").fullmatch, words))


def _has_anchor_name(element: Element) -> bool:
    """Is its id made from its heading, as that of a manual's section is?"""
    heading = next(element.iter_elements(HEADINGS), None)
    if heading is None or any(map(_count_in, (element.attr("class") or "").split())):
        return False
    return _WORD.findall(heading.text.lower()) == _WORD.findall((element.attr("id") or "").lower())


def _follows_an_article(body: Element, box: Element) -> bool:
    around = frozenset(box.ancestors)  # their names describe the layout: `has-sidebar` is no sidebar
    prose = 0
    for node in body.descendants:
        if node == box or prose >= MIN_ARTICLE:
            break
        if isinstance(node, Text) and len(text := node.data.strip()) >= MIN_PROSE:
            aside = enclosing(node, css("comments.beside_the_article"))
            prose += len(text) * (aside is None or aside in around)
    return prose >= MIN_ARTICLE


def find_posts(facts: Facts, talk: Talk) -> list[Post]:
    """The posts, if the page is a discussion. One that gives no other sign of that holds posts alone, all alike."""
    if talk is Talk.COMMENTS or (talk is Talk.NONE and facts.is_blog):
        return []
    texts = _texts(facts.body)
    if talk is Talk.DISCUSSION:
        return _posts_around(texts)
    if len({text.attr("class") for text in texts}) != 1 or _follows_an_article(facts.body, texts[0]):
        return []
    return posts if len(posts := _posts_around(texts)) > 1 else []


def _posts_around(texts: list[Element]) -> list[Post]:
    inside = frozenset(texts)
    held = Counter(box for text in texts for box in text.ancestors)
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
            posts.append(Post(_with_profile(box, [each for each in boxes if held[each] == 1]), copy))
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
        named = [each for each in box.select(selector) if not each.matches(css("comments.no_post_author"))]
        if name := _first_words(named, texts):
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
    lines = (node for node in texts_in(box) if _CLOCK.search(node.data))
    stamps = (line.data for line in lines if texts.isdisjoint(line.ancestors))
    return next(filter(None, map(read_day, chain(times, stamps))), "")


def _copy(text: Element, name: str, date: str) -> Element:
    label = Element("p", None, [Element("strong", None, [Text(name)]), Text(f", {date}" if date else "")])
    copy = deepcopy(text)
    copy.tag = "div"
    return Element("div", None, [label, copy])
