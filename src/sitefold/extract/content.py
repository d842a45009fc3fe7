"""Choose the part of a page that becomes Markdown."""

from collections.abc import Sequence
from copy import deepcopy

from turbohtml import Document, Element, Node

from sitefold.extract.comments import drop_comments
from sitefold.extract.template.clutter import find_pagers, is_cluttered, is_dated, is_index
from sitefold.extract.template.matching import cut, find_boilerplate
from sitefold.extract.template.model import Template


def choose_content(
    document: Document, templates: Sequence[Template], is_forum: bool = False
) -> tuple[Element, int | None]:
    """Return the content's root, and the index of the first template that the page fits, if any."""
    body = document.find("body")
    if body is None:
        return _main_content(document), None
    is_manual = not is_forum and all(each.is_manual for each in templates)
    if is_manual and (fitted := _by_template(document, body, templates)):
        return fitted
    from sitefold.extract.threads import find_posts, with_posts  # a manual needs none of the late imports

    posts = find_posts(body, drop_comments(body, is_forum))
    root, fit = _by_template(document, body, () if is_manual else templates) or (_main_content(document), None)
    return with_posts(root, posts), fit


def _by_template(document: Document, body: Element, templates: Sequence[Template]) -> tuple[Element, int] | None:
    for index, template in enumerate(templates):
        if (boilerplate := find_boilerplate(body, template)) is None:
            continue
        if not template.is_manual and (extras := _shop_extras(body, boilerplate)) is not None:
            boilerplate += extras
        elif is_cluttered(body, boilerplate, template):
            return _kept_by_both(document, boilerplate, template), index
        cut(boilerplate)
        return body, index
    return None


def _kept_by_both(document: Document, boilerplate: list[Node], template: Template) -> Element:
    """The extractor sees the whole page, as it would alone, so the template can only make its choice cleaner."""
    original = deepcopy(document)
    pagers = find_pagers(document)
    root = _main_content(document)
    chosen = len(root.text)
    is_in_boilerplate = not {root, *root.ancestors}.isdisjoint(boilerplate)
    cut(boilerplate + pagers)
    kept = 0 if is_in_boilerplate else len(root.text)

    body = original.find("body") or Element("body")
    cut(find_boilerplate(body, template) or ())
    if 2 * kept < len(body.text) and is_index(body) and not is_dated(body):  # it took a page of links for a menu
        return body
    if 2 * kept < chosen:  # it took the boilerplate for the content, such as a long legal notice under a short post
        return _main_content(original)
    return root


def _shop_extras(body: Element, boilerplate: list[Node]) -> list[Node] | None:
    from sitefold.extract.shops import find_shop_extras

    return find_shop_extras(body, boilerplate)


def _main_content(document: Document) -> Element:
    from sitefold.extract.single_page import main_content

    return main_content(document)
