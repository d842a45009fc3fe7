"""Which links of a page are controls, and which show a page. Only a crawl with credentials asks.

urls/actions.py reads a link's address. This adds its words, its markup and the links beside it.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from turbohtml import Document, Element

from sitefold.urls.action_words import LOG_OUT, OBJECTS, ORDERS, VERBS
from sitefold.urls.actions import (
    AddressRisk,
    Risk,
    WordPlace,
    follows_record,
    gives_order,
    is_in_reference,
    may_be_title,
    read_address,
    shows_something,
    words_log_out,
    words_of,
)
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import path_of

# Scripts turn a click on these into a POST or a question, which a crawler's GET would pass by.
_SCRIPTED = """:is([data-method], [data-turbo-method]):not([data-method=get i], [data-turbo-method=get i]),
    [data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*=confirm i], [onclick*=submit i], [data-post],
    [hx-post], [hx-put], [hx-patch], [hx-delete], [data-ajax-method=post i], [up-method], [data-xf-click=switch]"""
_BUTTON = """[role=button], [class*=btn i], [class*=button i], [class*=danger], [class~=action], [class*=-action],
    :is(.actions, .row-actions, .btn-group, .buttons) a, :has(> button)"""
_TAB = "[role=tab], :is([role=tablist], .tabs, .nav-tabs, .nav-pills, .tabnav, .tab-bar, #main-menu) a"
_TITLE = ":is(h1, h2, h3, h4) a, a:has(> :is(h2, h3, h4)), [rel~=bookmark], [class*=title i]"
_IN_A_MENU = ":is(nav, aside, [role=navigation], [class*=sidebar], [class*=toc]) a"
_ASKS_FOR_A_CLICK = ("yes", "click", "please", "permanently", "really")
_LONGEST_LABEL = 6  # words


class LinkKinds(NamedTuple):
    log_out: list[str]
    changing: list[str]  # whatever other links to them say
    controls: list[str]  # unless another link says otherwise
    shown: list[str]  # their address is in doubt, but they show a page


class _ReadLink(NamedTuple):
    element: Element
    url: str
    address: AddressRisk
    name: list[str]  # the words of `address.name`
    text: list[str]  # the words that a reader sees, or else those of its label
    is_icon: bool

    @property
    def repeats_name(self) -> bool:
        """A control is named after what it does, and a link to a record after the record."""
        return bool(self.text) and self.text[0] in self.name and not any(word.isdigit() for word in self.text)

    @property
    def shape(self) -> str:
        return self.address.record.rpartition("/")[0]


def link_kinds(document: Document, url: str, base: str) -> LinkKinds:
    # One that leads to the page itself is a script's business.
    links = [link for each in document.select("a[href]") if (link := _read(each, base)) and link.url != url]
    page = _LinksOfPage(document, url, links)
    kinds = defaultdict[str, dict[str, None]](dict)
    for link in links:
        kinds[page.kind_of(link)][link.url] = None
    controls = [each for each in kinds["control"] if each not in kinds["plain"] and each not in kinds["shown"]]
    return LinkKinds(list(kinds["log-out"]), list(kinds["changing"]), controls, list(kinds["shown"]))


def _read(element: Element, base: str) -> _ReadLink | None:
    if not (url := normalize(element.attr("href") or "", base)):
        return None
    text = words_of(element.text.strip().replace("+", " "))
    labels = (
        each.attr(name)
        for each in ([] if text else [element, *element.select("*")])
        for name in ("aria-label", "title", "alt")
    )
    address = read_address(url)
    label = text or words_of(next(filter(None, labels), ""))
    return _ReadLink(element, url, address, words_of(address.name), label, is_icon=not text)


def _marks(element: Element) -> list[list[str]]:
    """The words of each class and id of a link and of its icon, such as `fa-trash`."""
    parts = [element, *element.select("i, svg, span:empty")]
    return [words_of(name) for part in parts for name in f"{part.attr('class') or ''} {part.attr('id') or ''}".split()]


class _LinksOfPage:
    def __init__(self, document: Document, url: str, links: list[_ReadLink]) -> None:
        self._scripted, self._buttons, self._tabs, self._titles, self._in_menus = (
            set(document.select(selector)) for selector in (_SCRIPTED, _BUTTON, _TAB, _TITLE, _IN_A_MENU)
        )
        self._paths = {path_of(each).rstrip("/") for each in (url, *(link.url for link in links))}
        self._names_by_record = defaultdict[str, set[str]](set)
        self._records_by_name = defaultdict[tuple[str, str], set[str]](set)
        for link in links:
            if link.address.record:
                self._names_by_record[link.address.record].add(link.address.name)
                self._records_by_name[link.shape, link.address.name].add(link.address.record)
        self._shapes_with_titles = {
            path_of(link.url).rstrip("/").rsplit("/", 2)[0]
            for link in links
            if len(link.text) > 1 and may_be_title(path_of(link.url).rstrip("/").rpartition("/")[2])
        }

    def kind_of(self, link: _ReadLink) -> str:
        if self._logs_out(link) and not is_in_reference(link.url):
            return "log-out"
        if link.element in self._scripted:
            return "changing"
        if link.address.risk is Risk.DOUBT and self._shows_page(link):
            return "shown"
        return "control" if self._is_control(link) else "plain"

    def _logs_out(self, link: _ReadLink) -> bool:
        """Its text may go on with the user's name. "How to log out" is a page."""
        text = link.text
        if len(text) <= _LONGEST_LABEL and (words_log_out(text[:2]) or words_log_out(text[:3])):
            return text[0].startswith(("log", "sign")) or "".join(text) in LOG_OUT or len(text[0]) > 5 or len(text) < 3
        if text and text[0] in LOG_OUT and (len(text) == 1 or re.search(r"[(\[@]", link.element.text)):
            return True
        return len(text) < 2 and any(map(words_log_out, _marks(link.element)))

    def _shows_page(self, link: _ReadLink) -> bool:
        place = link.address.place
        if place is WordPlace.AFTER_RECORD:
            is_button = link.element in self._buttons or link.is_icon
            is_tab = link.element in self._tabs and not (is_button or gives_order(link.name) or _is_order(link.text))
            return is_tab or self._is_slug(link)
        if place is WordPlace.PARAMETER or link.is_icon or link.element in self._buttons:
            return False
        if place is WordPlace.BEFORE_RECORD:  # as in /release/5
            return len(link.text) > 1 and not (link.repeats_name or _is_order(link.text))
        if not gives_order(link.name):  # it has a token
            return not _is_order(link.text)
        # The text is about the verb, as "The DELETE statement" is, or names a topic in a manual's menu.
        is_about = any(word.startswith(link.name[0]) for word in link.text[1:] if link.text[0] not in VERBS)
        is_about = (is_about or (len(link.text) > 1 and link.text[0].endswith("ing"))) and not _is_order(link.text)
        is_keyword = link.element.text.isupper() and link.element in self._in_menus
        is_topic = link.element in self._in_menus and ORDERS.isdisjoint(link.name) and place is WordPlace.AFTER_NAME
        return is_about or is_keyword or is_topic

    def _is_slug(self, link: _ReadLink) -> bool:
        """A record has one title, which no other has. What can be done to one can be done to all."""
        record, name = link.address.record, link.address.name
        if len(self._records_by_name[link.shape, name]) > 1 or len(self._names_by_record[record]) > 1:
            return False
        is_named = link.text[: len(link.name)] == link.name or "".join(link.text) == "".join(link.name)
        if is_named and link.element in self._titles and link.element not in self._buttons:
            return True
        if record in self._paths or gives_order(link.name) or link.element in self._buttons or link.is_icon:
            return False
        is_capitalised = name[0].isupper() and record.islower()
        is_among_titles = link.shape in self._shapes_with_titles and not _is_order(link.text)
        return is_among_titles or (is_named and (may_be_title(name) or is_capitalised))

    def _is_control(self, link: _ReadLink) -> bool:
        """For an address that raises no doubt by itself."""
        address, text = link.address, link.text
        is_button = link.element in self._buttons or link.is_icon
        if link.is_icon and any(not ORDERS.isdisjoint(words) for words in _marks(link.element)):
            return True
        if _is_order(text) and self._text_makes_control(link, is_button=is_button):
            return True
        if not address.name or (text and shows_something(text) and not link.repeats_name):
            return False
        if address.place is WordPlace.ALONE:
            return link.is_icon and gives_order(link.name)
        if address.place is WordPlace.BEFORE_RECORD:
            return link.repeats_name and len(text) <= 2 and (is_button or "-" not in address.name)
        if address.place is WordPlace.AFTER_RECORD:  # a title, to which a button or a picture may lead too
            if link.repeats_name and address.record in self._paths:  # the record has an address without it
                return True
            is_button = is_button and link.repeats_name and not link.is_icon
        return is_button or (link.repeats_name and len(self._records_by_name[link.shape, address.name]) > 1)

    def _text_makes_control(self, link: _ReadLink, *, is_button: bool) -> bool:
        """Its text begins with a verb, as many a title does: "Reset passwords"."""
        text = link.text
        is_certain = not ORDERS.isdisjoint((text[0], text[-1]))
        if (is_certain and text[1:2] == ["this"]) or (not link.address.name and _ends_in_view(link)):
            return True
        if is_button:
            return is_certain or "?" in link.url or gives_order(link.name)
        is_label = len(text) == 1 or "this" in text or (len(text) == 2 and text[1].removesuffix("s") in OBJECTS)
        if "?" in link.url:
            subject = re.search(r"[?&](?:q|s|search|tag|title|id|page)=([^&]*)$", link.url)
            return is_label and not (subject and text[0] in words_of(subject[1]))
        return is_certain and len(text) == 1 and bool(re.search(r"/\d+(?:/|$)", path_of(link.url)))


def _ends_in_view(link: _ReadLink) -> bool:
    """As /posts/4/top does, where an order such as "Pin to top" cannot be the title of the page."""
    last = words_of(path_of(link.url).rstrip("/").rpartition("/")[2])
    return follows_record(link.url) and len(last) == 1 and shows_something(last) and link.text[0] not in last


def _is_order(text: list[str]) -> bool:
    """As "Delete this post" is."""
    if not text or len(text) > _LONGEST_LABEL:
        return False
    return gives_order(text) or text[0] in _ASKS_FOR_A_CLICK or (text[0] in VERBS and text[1:2] == ["this"])
