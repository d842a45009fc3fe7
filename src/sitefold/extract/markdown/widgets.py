"""Controls, icons and embedded media: keep what they say, drop what they only do."""

import re
from collections import defaultdict
from urllib.parse import unquote

from turbohtml import Element, Text

from sitefold.extract.dom import ANY_HEADING, enclosing, first_of, one_line, outermost, parent_of, text_size, texts_in
from sitefold.extract.facts import is_unseen_frame
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree, become_text
from sitefold.extract.vocabulary import css, entries, listed, regex
from sitefold.urls.trackers import is_tracker

OPERATION = re.compile(r"\s*(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\s*/", re.IGNORECASE)  # of an API

_BLOCKS_UNKNOWN_TO_THE_WRITER = ("center", "dialog", "fieldset", "form", "hgroup", "legend", "search")
_SORT_LABEL = regex("markup.sort_label", "(?i){} ?:?")
_COPIES = re.compile(r"\s*cop(?:y|ied)\b", re.IGNORECASE)
_LINK_IN_A_HEADING = f":is({ANY_HEADING}) a"
_SAYS_MORE = re.compile(r"\d|[?？]$")
_MAX_COMMAND = 24
_MAX_FIELD_LABEL = 40
_MAX_BESIDE = 4  # nodes: a title, and white space
_MAX_LABEL = 200  # characters, with the white space of its markup


def rewrite(page: PageTree) -> None:
    _drop_sort_labels(page)
    for form in page.tagged("form"):
        _drop_bare_form(form)
    for element in page.tagged(*entries("markup.silent_tags")) + page.classed(listed("markup.silent_classes")):
        if element.tag != "pre":
            element.extract()
    for element in page.tagged(*_BLOCKS_UNKNOWN_TO_THE_WRITER):
        if element.tag != "pre":
            element.tag = "div"
    _drop_hints(page.classed(listed("styles.screen_reader_classes")), page.resolver)
    for button in dict.fromkeys(page.tagged("button") + page.with_role("button")):
        if button.matches("button, a:not([href])"):
            _rewrite_button(button)
    for label in page.tagged("label"):
        label.append(Text(" "))
    for field in page.tagged("input"):
        if field.tag == "input":
            become_text(field, " ")
    for media in page.tagged("iframe", "frame", "video", "audio"):
        _link_to(media, page.resolver)


def _drop_sort_labels(page: PageTree) -> None:
    for menu in page.tagged("select"):
        label = first_of(menu.previous_siblings)
        if label is not None and len(label.text) < _MAX_LABEL and _SORT_LABEL.fullmatch(label.text.strip()):
            label.extract()


def _drop_bare_form(form: Element) -> None:
    """Without their fields, its labels say nothing. A product's options and a question's answers do."""
    if not form.select_one(css("markup.fields")) or form.select_one(css("markup.content_of_a_form")):
        return
    words = [text for node in texts_in(form) if (text := node.data.strip()) and not enclosing(node, "select, button")]
    is_bare = all(len(text) <= _MAX_FIELD_LABEL and not _SAYS_MORE.search(text) for text in words)
    if not is_bare or len(words) > 2 * len(form.select(css("markup.fields"))) + 1 or form.matches(css("markup.orders")):
        return
    box = parent_of(form)
    form.extract()
    title = box.select_one(":scope > :is(b, strong):only-child") if words and box and len(box) <= _MAX_BESIDE else None
    if box and title and text_size(box) == text_size(title) <= _MAX_COMMAND:
        title.extract()


def _drop_hints(hints: list[Element], resolver: LinkResolver) -> None:
    """Drop "opens in a new window", but keep the word that stands for an icon."""
    by_host: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for hint in outermost(hints):
        by_host[enclosing(hint, f"a, button, summary, {ANY_HEADING}")].append(hint)
    for host, own in by_host.items():
        is_needless = host is not None and (
            text_size(host) > sum(map(text_size, own))
            or host.matches(_LINK_IN_A_HEADING)
            or _leads_here(host, resolver)
        )
        for hint in own:
            if is_needless or hint.matches(css("markup.obvious_hints")):
                hint.extract()
            else:
                hint.insert(0, Text(" "))
                hint.append(Text(" "))


def _leads_here(link: Element, resolver: LinkResolver) -> bool:
    return (href := link.attr("href")) is not None and bool(resolver.fragment_here(href))


def _rewrite_button(button: Element) -> None:
    """The title of a collapsed section is content. "Copy" and "Add to basket" are not."""
    text = one_line(button.text)
    is_title = enclosing(button, f"dt, th, summary, a, {ANY_HEADING}") or button.matches(css("markup.opens_a_section"))
    is_content = is_title or len(text) > _MAX_COMMAND or text.endswith(("?", "？")) or is_in_a_sentence(button)
    is_content = is_content or bool(OPERATION.match(text))
    picture = button.select_one("img")
    label = text or (picture and picture.attr("alt")) or ""
    if button.select_one("pre") or ((is_content or picture) and not _COPIES.match(label)):
        button.insert(0, Text(" "))
        button.append(Text("" if is_in_a_sentence(button) else " "))
    else:
        become_text(button, " ")


def is_in_a_sentence(element: Element) -> bool:
    return all(isinstance(first_of(side), Text) for side in (element.previous_siblings, element.next_siblings))


def _link_to(media: Element, resolver: LinkResolver) -> None:
    inner = media.select_one("source[src]")
    source = media.attr("data-src") or media.attr("src") or (inner.attr("src") if inner else None)
    label = one_line(media.attr("title") or media.attr("aria-label") or "")
    if source and not label and media.tag != "iframe":  # an iframe without a name is an advert or a counter
        label = one_line(unquote(source.partition("?")[0].rstrip("/").rpartition("/")[2]))
    become_text(media, "")
    url = resolver.destination(source) if source and label and not is_unseen_frame(media) else None
    if url and not (url.startswith(("http://", "https://")) and is_tracker(url)):
        media.tag = "div"
        media.append(Element("a", {"href": url}, [Text(label)]))
