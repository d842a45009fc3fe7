"""How much a page shows beside its menus, placeholders and consent notice."""

import re
from functools import lru_cache

from turbohtml import Element, Text

LITTLE_TEXT = 200  # characters
MAIN = "main, [role=main], article"
CONTENT_MOUNTS = "main, [role=main], #main, #content, #main-content, #view"

_MAX_NOTICE = 400  # a longer <noscript> is the content, and is converted as such
_MAX_NAMES = 500
_UNSEEN = ("script", "style", "noscript", "template", "svg")
_MEDIA = ("img", "video", "audio", "iframe", "frame", "object", "embed", "input", "textarea")
_HEADINGS = ("h1", "h2", "h3")
_BOILERPLATE_TAGS = ("header", "footer", "nav", "aside", "dialog")
_BOILERPLATE_ROLES = ("banner", "contentinfo", "navigation", "dialog")
_BOILERPLATE_NAME = r"(?i)(?:^|\s)(?:(?:site|page|main|top)[-_]?)?(?:header|footer|nav|navbar|menu|sidebar|cookie)\b"
_CONSENT_NAME = (
    r"(?i)consent|cookie|gdpr|ccpa|onetrust|didomi|usercentrics|truste|iubenda|osano|klaro|tarteaucitron"
    r"|\bcc[-_](?:window|banner|main)|\bcmp(?:\b|box)|qc-cmp|privacy[-_]?(?:banner|notice|bar|popup)"
)
_BUTTON = "button, [role=button], input[type=button], input[type=submit], a:not([href]), a[href='#'], a[onclick]"
_SPINNER = r"(?i)load|spin|splash|logo"
_WAIT = (
    "loading|please wait|one moment|redirecting|initiali[sz]ing|chargement|cargando|carregando|caricamento"
    "|wird geladen|laden|lädt|загрузка|正在加载|加载中|読み込み中|로딩 ?중"
)
# "Loading" and "Loading products…" but not "Loading bays"; a template's unfilled {{ field }}; a plea for scripts.
_PLACEHOLDER = (
    rf"(?i)^\W*(?:(?:{_WAIT})\W*)+$|^\W*(?:{_WAIT}).{{0,40}}(?:…|\.\.\.)$|^\{{\{{.*\}}\}}$"
    r"|\b(?:enable|requires?|turn on)\b.{0,30}\bjavascript|\bjavascript is (?:disabled|required)"
)


class ShownContent:
    """What an element shows beside its menus, header and footer. The count stops once it is past `limit`."""

    def __init__(self, root: Element, limit: int = LITTLE_TEXT, *, with_boilerplate: bool = False) -> None:
        self.size = self.prose = 0  # prose is in no heading or link
        self.has_media = self.has_placeholder = False
        stack = [(child, True) for child in root]
        while stack and self.size <= limit:
            node, is_prose = stack.pop()
            if isinstance(node, Text):
                self._count(node.data.strip(), is_prose)
            elif isinstance(node, Element) and _is_shown(node) and (with_boilerplate or not _is_boilerplate(node)):
                self.has_media |= node.tag in _MEDIA and not _is_decoration(node)
                stack += [(child, is_prose and node.tag not in (*_HEADINGS, "a")) for child in node]

    def __bool__(self) -> bool:
        return self.size > 0 or self.has_media

    @property
    def is_bare(self) -> bool:
        return self.size <= LITTLE_TEXT and not (self.prose or self.has_media)

    def _count(self, text: str, is_prose: bool) -> None:
        if is_placeholder(text):
            self.has_placeholder = True
        else:
            self.size += len(text)
            self.prose += len(text) * is_prose


def is_placeholder(text: str) -> bool:
    return 0 < len(text) < LITTLE_TEXT and _reads_as_placeholder(text)


def is_hidden(element: Element) -> bool:
    return element.attr("hidden") is not None or "display:none" in (element.attr("style") or "").replace(" ", "")


def is_in_boilerplate(element: Element) -> bool:
    return any(isinstance(each, Element) and each.tag != "body" and _is_boilerplate(each) for each in element.ancestors)


def _is_shown(element: Element) -> bool:
    if element.tag == "noscript":
        return len(element.text.strip()) >= _MAX_NOTICE and element.select_one("style") is None
    return element.tag not in _UNSEEN and not _is_consent_notice(element)


def _is_consent_notice(element: Element) -> bool:
    """It asks for a click. A page about cookies may have the same name, but has a title."""
    is_named = _has_consent_name(_names(element)) or element.attr("role") == "alertdialog"
    return is_named and element.select_one(_BUTTON) is not None and element.select_one(f"h1, {MAIN}") is None


def _is_boilerplate(element: Element) -> bool:
    if element.tag in _BOILERPLATE_TAGS or element.attr("role") in _BOILERPLATE_ROLES:
        return element.closest(MAIN) is None
    # A wrapper of the whole page may be called "sidebar-left" too.
    return _has_boilerplate_name(_names(element)) and element.select_one(f"article, {CONTENT_MOUNTS}") is None


def _names(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:_MAX_NAMES]


@lru_cache(1024)  # these three meet the same layout on every page of a site
def _has_boilerplate_name(names: str) -> bool:
    return bool(re.search(_BOILERPLATE_NAME, names))


@lru_cache(1024)
def _has_consent_name(names: str) -> bool:
    return bool(re.search(_CONSENT_NAME, names))


@lru_cache(1024)
def _reads_as_placeholder(text: str) -> bool:
    return bool(re.search(_PLACEHOLDER, text))


def _is_decoration(media: Element) -> bool:
    names = " ".join(media.attr(name) or "" for name in ("src", "class", "id", "alt"))
    return media.attr("type") == "hidden" or (media.tag == "img" and bool(re.search(_SPINNER, names[:_MAX_NAMES])))
