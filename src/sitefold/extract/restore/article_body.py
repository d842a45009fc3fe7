"""An article whose body is only in its JSON-LD, from which a script would draw it."""

import re
from typing import cast

import turbohtml
from turbohtml import Document, Element, Text

from sitefold.extract import json_ld
from sitefold.extract.dom import letters, texts_in

MIN_BODY = 200  # characters
_PROBES = 40  # runs of the body that are looked for in the page
_PROBE_SIZE = 16
_MAX_SENTENCES_SHOWN = 50
_MARKUP = r"</(?:p|div|h[1-6]|li|a|b|strong|em)>|<(?:p|br ?/?)>"
_AFTER_A_SENTENCE = r"(?<=[.!?。])(?=\s)"
_SHOWN_TEXT = "//body//text()[not(parent::script or parent::style)]"
_BODY_BOX = ":is(div, section):is([itemprop=articleBody], [class*=body i], [class*=content i], [id*=body i])"


def fill_in(document: Document, sources: list[str]) -> None:
    things = (thing for source in sources if '"articleBody"' in source for thing in json_ld.things_in(source))
    articles = [thing for thing in things if isinstance(thing.get("articleBody"), str)]
    # Several articles are a list of teasers, and a body that is not free is not shown to this visitor.
    if len({article["articleBody"] for article in articles}) != 1 or _is_paid(articles[0]):
        return
    content = parse_body(cast("str", articles[0]["articleBody"]))
    shown = letters("".join(cast("list[str]", document.xpath(_SHOWN_TEXT))))
    headline = letters(turbohtml.unescape(str(articles[0].get("headline") or "")))
    is_this_page = headline in shown or headline in letters("".join(each.text for each in document.select("title")))
    if is_this_page and len(content.text) >= MIN_BODY and not is_shown(letters(content.text), shown):
        _drop_lead(content, shown)
        insert(document, content)


def _is_paid(article: dict[str, object]) -> bool:
    return str(article.get("isAccessibleForFree")).lower().endswith("false")


def parse_body(body: str) -> Element:
    """The body is plain text with a paragraph on each line, or HTML, which may be escaped once more."""
    body = json_ld.without_surrogates(body)
    text = turbohtml.unescape(body)
    if markup := next((each for each in (body, text) if re.search(_MARKUP, each)), None):
        return turbohtml.parse_fragment(markup, positions=False).remove("script, style, title, base, meta, link")
    return Element("div", None, [Element("p", None, [Text(line)]) for line in text.splitlines() if line.strip()])


def is_shown(body: str, shown: str) -> bool:
    starts = range(0, len(body), len(body) // _PROBES + 1)
    return 2 * sum(body[start : start + _PROBE_SIZE] in shown for start in starts) >= len(starts)


def _drop_lead(content: Element, shown: str) -> None:
    """The page may have the first sentences already."""
    sentences = [(node, sentence) for node in texts_in(content) for sentence in re.split(_AFTER_A_SENTENCE, node.data)]
    for node, sentence in sentences[:_MAX_SENTENCES_SHOWN]:
        probe = letters(sentence)
        if probe not in shown or 0 < len(probe) < _PROBE_SIZE:
            return
        node.data = node.data.removeprefix(sentence)


def insert(document: Document, content: Element) -> None:
    """Into the empty box that waits for it, or else at the end of the headline's part of the page."""
    headline = document.select_one("article h1, main h1") or document.select_one("h1")
    part = (headline and headline.closest("article, main")) or document.select_one("main") or document.find("body")
    if part is None:
        return
    after = set(headline.following) if headline else set(part.descendants)
    boxes = (box for box in part.select(_BODY_BOX) if box in after and next(box.stripped_strings, None) is None)
    next(boxes, part).append(content)
