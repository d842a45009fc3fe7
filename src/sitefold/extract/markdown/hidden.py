"""Hidden text that no reader misses: a copy of what is shown, and a message that waits for a click.

All other hidden text stays, since tabs and collapsed sections are content.
"""

from itertools import islice
from typing import cast

from turbohtml import Element, Text

from sitefold.extract.dom import ANY_HEADING, first_of, fits, names_of, outermost, texts_in
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import css, listed, regex

MAX_COMPARED = 300  # hidden elements that are looked for in the page's whole text

_MIN_COPY = 30  # characters; a shorter text is a copy only of its neighbour
_MAX_GAP = 5  # nodes of white space between neighbours
_MAX_MESSAGE = 300
_UNREAD = "[aria-hidden=true]"
_FOR_SCREEN_READERS = ", ".join(f".{name}" for name in listed("styles.screen_reader_classes"))


def rewrite(page: PageTree) -> None:
    unseen = page.hidden + page.classed(listed("styles.screen_reader_classes"))
    dialogs = page.tagged("dialog") + page.classed({"modal"})
    unseen += [dialog for dialog in dialogs if not dialog.matches(css("styles.open_dialogs"))]
    unread = page.marked(_UNREAD)
    if not unseen and not unread:
        return
    controlled = set(" ".join(cast("list[str]", page.root.xpath(".//@aria-controls"))).split())
    hidden = outermost([each for each in dict.fromkeys(unseen) if _may_go(each, controlled)])
    rest = []
    for element in hidden:
        if _is_message(element) or _leads_a_cell(element) or _spells_out_neighbour(element):
            element.extract()
        else:
            rest.append(element)
    _drop_copies(page.root, rest)
    for element in rest:  # shown, it would have taken its neighbour's place
        if element.tag == "span" and isinstance(element.previous_sibling, Element) and element.text[:1].isupper():
            element.insert_before(Text(" "))
    for element in unread:
        if _may_go(element, controlled) and (_repeats_neighbour(element, set()) or element.matches(css("styles.live"))):
            element.extract()


def _may_go(element: Element, controlled: set[str]) -> bool:
    if next(element.stripped_strings, None) is None or element.attr("id") in controlled:
        return False
    return not element.matches(css("styles.opened_by_the_reader")) and not element.closest("pre, code")


def _is_message(element: Element) -> bool:
    text = " ".join(element.text.split())
    if len(text) > _MAX_MESSAGE or element.select_one("pre, code, table"):
        return False
    if element.matches("dialog, .modal") and not element.select_one("img, p + p, li"):
        return True
    live = element if element.matches(css("styles.live")) else element.select_one(css("styles.live"))
    if live and " ".join(live.text.split()) == text:
        return True
    is_named = regex("styles.message_names", "(?i)(?<![a-z]){}(?![a-z])").search(names_of(element))
    return bool((is_named and not element.select_one(ANY_HEADING)) or regex("styles.message", r"(?i)\W*{}").match(text))


def _leads_a_cell(element: Element) -> bool:
    """A key to sort by, or the column's title for a narrow screen."""
    cell, text = element.parent, element.text.strip()
    if not (isinstance(cell, Element) and cell.tag == "td" and first_of(cell) == element and len(text) < _MIN_COPY):
        return False
    return not element.matches(_FOR_SCREEN_READERS) and cell.text.strip() != text


def _spells_out_neighbour(element: Element) -> bool:
    """Such as "Original price was: £18", after a price that is hidden from screen readers."""
    shown = first_of(islice(element.previous_siblings, _MAX_GAP))
    if not (isinstance(shown, Element) and shown.matches(":is(del, ins)[aria-hidden=true]")):
        return False
    return element.matches(_FOR_SCREEN_READERS) and _squeezed(shown.text) in _squeezed(element.text)


def _drop_copies(root: Element, hidden: list[Element]) -> None:
    members = set(hidden)
    long = []
    for element in hidden:
        if _repeats_neighbour(element, members):
            element.extract()
        elif len(text := _squeezed(element.text)) >= _MIN_COPY:
            long.append((element, text))
    if not long:
        return
    unseen = {node for element in hidden for node in texts_in(element)}
    shown = _squeezed("".join([node.data for node in texts_in(root) if node not in unseen]))
    for element, text in long[:MAX_COMPARED]:
        if text in shown:
            element.extract()


def _repeats_neighbour(element: Element, hidden: set[Element]) -> bool:
    text = _squeezed(element.text)
    for side in (element.previous_siblings, element.next_siblings):
        neighbour = first_of(islice(side, _MAX_GAP))
        if neighbour is None or neighbour in hidden or _squeezed(neighbour.text) != text:
            continue
        # A row of stars, or of the digits of a counter, is hidden from screen readers as a whole.
        is_row = fits(neighbour, _UNREAD) and fits(element, _UNREAD)
        if not is_row or len(text) >= _MIN_COPY:
            return True
    return False


def _squeezed(text: str) -> str:
    return "".join(text.split())
