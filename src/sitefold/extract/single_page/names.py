"""What a page's author called each box: the words of its tag, class, id and role."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element

from sitefold.extract.dom import HEADINGS
from sitefold.extract.facts import is_hidden
from sitefold.extract.vocabulary import entries

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_MAX_NAME = 120


class Role(IntEnum):
    """Bits for the parts that a page commonly has. Not an `IntFlag`, whose operators run in Python."""

    MAIN = 1 << 0
    ARTICLE = 1 << 1
    PROSE = 1 << 2
    NAVIGATION = 1 << 3
    HEADER = 1 << 4
    FOOTER = 1 << 5
    ASIDE = 1 << 6
    CONTROL = 1 << 7
    OVERLAY = 1 << 8
    HIDDEN = 1 << 9
    COMMENT = 1 << 10
    PROMOTION = 1 << 11
    BYLINE = 1 << 12
    FIGURE = 1 << 13
    QUOTE = 1 << 14
    ITEM = 1 << 15
    TABLE = 1 << 16
    PRODUCT = 1 << 17
    THREAD = 1 << 18
    FOLDED = 1 << 19
    FORM = 1 << 20
    CARD = 1 << 21
    HEADING = 1 << 22
    LINK = 1 << 23


BOILERPLATE = Role.NAVIGATION | Role.HEADER | Role.FOOTER | Role.ASIDE | Role.OVERLAY
CLUTTER = Role.PROMOTION | Role.COMMENT | Role.CARD | Role.PRODUCT | Role.BYLINE | Role.FORM

_ROLE_OF_WORD = {word: int(role) for role in Role for word in entries(f"model.{role.name.lower()}")}

Name = tuple[str, str, str | None, bool]  # tag, free-form labels, ARIA role, whether it is hidden


def name_of(element: Element) -> Name:
    tag = element.tag
    attr = element.attr
    labels = attr("class") or ""
    if len(element.attrs) == bool(labels):  # most elements have a class at most
        return tag, labels[:_MAX_NAME], None, False
    hidden = is_hidden(element) or attr("aria-hidden") == "true"
    if (identifier := attr("id")) and not _is_anchor(identifier, tag, labels):
        labels = f"{labels} {identifier}"
    if purpose := attr("itemprop") or attr("data-testid"):
        labels = f"{labels} {purpose}"
    return tag, labels[:_MAX_NAME], attr("role"), hidden


def _is_anchor(identifier: str, tag: str, classes: str) -> bool:
    """An id made from a heading or a function's name tells the subject: a manual's `#cookies` is no banner."""
    is_section = classes.startswith(("sect", "refsect")) or (tag == "section" and not classes)
    return is_section or tag in HEADINGS or tag == "dt" or "." in identifier or "(" in identifier


@lru_cache(maxsize=4096)  # a site uses the same few names on every page
def words_of(name: Name) -> tuple[str, ...]:
    """`<div class="postBody">` gives `<div>`, `post` and `body`."""
    tag, labels, role, hidden = name
    words = [f"<{tag}>", *map(str.lower, _WORD.findall(f"{tag} {labels}" if "-" in tag else labels))]
    if role:
        words.append(f"role={role}")
    if hidden:
        words.append("[hidden]")
    return tuple(dict.fromkeys(words))


def roles_of(words: tuple[str, ...]) -> int:
    roles = 0
    for word in words:
        roles |= _ROLE_OF_WORD.get(word, 0)
    return roles
