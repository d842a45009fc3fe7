"""Icons that are a cell's value, an item's verdict, a rating or a word: ticks, crosses, and whatever has a label."""

import re
from functools import lru_cache

from turbohtml import Element, Text

from sitefold.extract.dom import one_line, outermost, parent_of
from sitefold.extract.markdown.tree import PageTree, become_text
from sitefold.extract.markdown.widgets import is_in_a_sentence
from sitefold.extract.vocabulary import css, entries, listed, regex

TICK, CROSS = "✓", "✗"

_CELL = "td, th, [role=cell], [role=gridcell]"
_HOLDER = f"{_CELL}, li, a, button, summary, label"  # in the last four, an icon is part of a control
_NOT_AN_ICON = ("input", "img", "a", "li", "tr", "br", "button", "label", "p")
_SIGNS = dict.fromkeys(listed("icons.ticks"), TICK) | dict.fromkeys(listed("icons.crosses"), CROSS)
_OUTLINES = {TICK: entries("icons.tick_outlines"), CROSS: entries("icons.cross_outlines")}
_MAX_LABEL = 60
_STAND_IN = "sitefold-icon"


def stand_in_for(svg: Element) -> Element | None:
    """An empty element that keeps what a drawing means. The choice of content then sees no new text."""
    holder = svg.closest(_HOLDER)
    is_word = svg.attr("role") == "img" and (is_in_a_sentence(svg) or _is_rating(svg))
    if not (holder.matches(f"{_CELL}, li") if holder else is_word):
        return None
    title = svg.select_one("title, desc")
    label = _label(svg) or (one_line(title.text) if title else "")
    if is_word and label:
        return Element("span", {"role": "img", "aria-label": label})
    sign = _sign_of(svg) or _sign_of_drawing(svg)
    if not sign and not svg.closest(_CELL):
        return None
    return Element("span", {"class": _STAND_IN, "aria-label": label, "data-sign": sign})


def rewrite(page: PageTree) -> None:
    for picture in page.with_role("img"):
        is_word = _is_rating(picture) or (is_in_a_sentence(picture) and _is_icon(picture))
        if is_word and _label(picture) and picture.tag != "img" and not any(map(str.isalnum, picture.text)):
            _write(picture, _label(picture))
    if page.tagged("table"):
        _rewrite_images(page)
    if page.tagged("table", "li"):
        _rewrite_values(page)


def _rewrite_images(page: PageTree) -> None:
    """By their files' names. Without a tick in the page, `x.gif` is only a spacer."""
    unlabelled = [image for image in page.tagged("img") if not image.attr("alt") and image.closest(_CELL)]
    files = {image: (image.attr("src") or "").partition("?")[0].rpartition("/")[2] for image in unlabelled}
    signs = {image: _sign_named(file.partition(".")[0][:_MAX_LABEL]) for image, file in files.items()}
    for image, sign in signs.items() if TICK in signs.values() else ():
        if sign and not image.closest("a"):
            image.replace_with(Text(f" {sign} "))


def _rewrite_values(page: PageTree) -> None:
    icons = page.classed(frozenset(filter(_may_name_an_icon, page.classes)))
    icons += page.with_role("img")
    icons += [icon for table in outermost(page.tagged("table")) for icon in table.select(css("icons.without_a_class"))]
    cell_texts: dict[Element, str] = {}
    in_lists: dict[Element | None, list[tuple[Element, str]]] = {}
    for icon in dict.fromkeys(icons):
        if icon.tag in _NOT_AN_ICON or not _is_icon(icon) or not (holder := icon.closest(_HOLDER)):
            continue
        sign = icon.attr("data-sign") or _sign_of(icon)
        if holder.matches(_CELL):
            if holder not in cell_texts:
                cell_texts[holder] = holder.text.strip()
            is_alone = cell_texts[holder] == icon.text.strip()
            if meaning := (_label_within(holder, icon) if is_alone else "") or sign:
                _write(icon, meaning)
        elif holder.tag == "li" and sign:
            in_lists.setdefault(parent_of(holder), []).append((icon, sign))
    for signed in in_lists.values():
        if any(sign == CROSS for _, sign in signed):  # ticks alone are only bullets
            for icon, sign in signed:
                _write(icon, sign)


@lru_cache(4096)
def _may_name_an_icon(name: str) -> bool:
    return (
        name.replace("-", "_").isidentifier() and not name.startswith("-") and bool(regex("icons.classes").search(name))
    )


def _is_icon(element: Element) -> bool:
    """It shows no text of its own, and is not the wrapper of another icon."""
    if next(element.iter_elements(), None) is not None:
        return False
    return not any(map(str.isprintable, element.text.strip())) or element.matches(css("icons.ligatures"))


def _is_rating(picture: Element) -> bool:
    """Its label gives a number, such as "4.5 out of 5 stars"."""
    label = _label(picture)
    return any(map(str.isdecimal, label)) and bool(re.search(r"(?i)\b(?:stars?|rated|rating)\b|\D(?:5|10)\b", label))


def _write(icon: Element, meaning: str) -> None:
    become_text(icon, "", icon.tag if icon.tag in ("td", "th") else "span")
    if icon.tag == "span":
        icon.attrs.clear()
    icon.append(Text(f" {meaning} "))


def _label(element: Element) -> str:
    label = one_line(element.attr("aria-label") or element.attr("title") or "")
    return label if len(label) <= _MAX_LABEL else ""


def _label_within(cell: Element, icon: Element) -> str:
    element: Element | None = icon
    while element and not _label(element) and element != cell:
        element = parent_of(element)
    return _label(element) if element else ""


def _sign_of(icon: Element) -> str:
    names = [*(icon.attr("class") or "").split()]
    names += [name for each in ("data-icon", "data-testid", "icon", "name") if (name := icon.attr(each))]
    if icon.matches(css("icons.ligatures")):
        names.append(icon.text.strip())
    return next(filter(None, map(_sign_named, names)), "")


def _sign_of_drawing(svg: Element) -> str:
    for part in svg.select("use, path, polyline"):
        if reference := part.attr("href") or part.attr("xlink:href"):
            return _sign_named(reference.rpartition("#")[2])
        outline = part.attr("d") or part.attr("points") or ""
        if sign := next((sign for sign, starts in _OUTLINES.items() if outline.startswith(starts)), ""):
            return sign
    return ""


@lru_cache(1024)
def _sign_named(name: str) -> str:
    words = [
        word for word in map(str.lower, re.findall(r"[A-Z]?[a-z\d]+", name)) if word not in listed("icons.fillers")
    ]
    return _SIGNS.get(words[0], "") if len(words) == 1 else ""
