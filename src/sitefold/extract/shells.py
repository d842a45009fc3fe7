"""Detect a shell: a page that leaves its content to a script."""

import re
from functools import lru_cache
from itertools import islice, repeat
from typing import Literal

from turbohtml import Element, Text

from sitefold.extract.dom import children_of, names_of, text_size
from sitefold.extract.facts import BOILERPLATE, Facts, is_hidden, names_consent_notice, speaks_of_cookies
from sitefold.extract.vocabulary import css, entries, listed, regex
from sitefold.urls.normalize import normalize
from sitefold.urls.trackers import is_tracker

Shell = Literal["empty", "likely"]

# Characters, white space aside.
LITTLE_TEXT = 200
_MAX_SHELL_TEXT = 6000  # menus and footer included
_FIXED_TEXT = 1000  # a slogan and a few sentences, as a shell has for search engines
_MAX_SNIPPET = 2000  # a longer script does more than count visitors
_MAX_NOTICE = 400  # a longer <noscript> is the content, and is converted as such
_MAX_NAMES = 500
_MAX_COMPONENTS = 200

MAIN = "main, [role=main], article"
CONTENT_MOUNTS = css("shells.content_mounts")
_APP_MOUNTS = "".join(f"#{name}, " for name in entries("shells.app_ids")) + css("shells.app_mounts")
_NAMES_AN_ID = r"""(?:ById\(["']|\(["']#)([\w-]+)["']"""
# "Loading" and "Loading products…" but not "Loading bays"; a template's unfilled {{ field }}.
_PLACEHOLDER = r"(?i)\W*(?:{}\W*)+$|\W*{}.{0,40}(?:…|\.\.\.)$|\{\{.*\}\}$"


class ShownContent:
    """What an element shows beside its menus, header and footer. The count stops once it is past `limit`."""

    def __init__(self, root: Element, limit: int = LITTLE_TEXT, *, with_boilerplate: bool = False) -> None:
        self.size = self.prose = 0  # prose is in no heading or link
        self.has_media = self.has_placeholder = False
        stack = [(child, True) for child in root]
        while stack and self.size <= limit:
            node, is_prose = stack.pop()
            if isinstance(node, Text):
                if text := node.data.strip():
                    self._count(text, is_prose)
            elif isinstance(node, Element) and _is_content(node, with_boilerplate=with_boilerplate):
                self.has_media |= node.tag in listed("shells.media_tags") and not _is_decoration(node)
                stack += zip(node, repeat(is_prose and node.tag not in ("h1", "h2", "h3", "a")))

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


def shell_of(facts: Facts, *, rendered: bool = False) -> Shell | None:
    """Without a browser an "empty" shell is not saved, so a page with text of its own is at most a "likely" one."""
    body = facts.body
    if body.tag != "body" or not (rendered or facts.tagged("script")):
        return None
    if _plainly_has_content(body, facts.text, LITTLE_TEXT if rendered else _FIXED_TEXT):
        return None
    if rendered:
        return "empty" if _is_blank(body, ShownContent(body)) else None
    limit = _FIXED_TEXT * (3 if _has_bare_app(body) and not body.select_one(f"{MAIN}, noscript p") else 1)
    content = ShownContent(body, limit)
    has_only_notices = _has_only_notices(body)
    if content.size > limit and not has_only_notices:
        return None
    if not (scripts := list(filter(_may_draw, facts.tagged("script")))):
        return None
    has_app = _has_empty(body, _APP_MOUNTS)
    # Headings and a few links may be all there is to a page, so it takes one more sign.
    awaits_content = _has_empty(body, CONTENT_MOUNTS) or any(map(_draws_data, scripts))
    if _is_blank(body, content) or (content.is_bare and (has_app or awaits_content)):
        return "likely" if facts.body_in_data else "empty"
    is_likely = has_app or has_only_notices or content.has_placeholder or _asks_for_scripts(body)
    if _has_empty_component(body):
        return "likely" if content or facts.body_in_data else "empty"
    return "likely" if is_likely or _has_likely_mount(body, scripts) else None


def _plainly_has_content(body: Element, text: str, enough: int) -> bool:
    """Settles most pages without a walk over their tree."""
    if len(text) > 5 * _MAX_SHELL_TEXT or len(text) - text.count(" ") - text.count("\n") > _MAX_SHELL_TEXT:
        # All that text may be a menu or a consent notice, if an application has its usual place beside them.
        return not _has_bare_app(body)
    long = (each for each in body.iter_elements(("p", "pre")) if len(each.text) > LITTLE_TEXT)
    in_main = (each for each in islice(long, 3) if each.closest(MAIN))
    if not any(ShownContent(each).size > LITTLE_TEXT for each in in_main):
        return False
    return enough <= LITTLE_TEXT or (len(text) > enough and body.select_one(_APP_MOUNTS) is None)


def _has_bare_app(body: Element) -> bool:
    return any(child.attr("id") in listed("shells.app_ids") and not len(child) for child in children_of(body))


def _is_blank(body: Element, content: ShownContent) -> bool:
    if content.is_bare and content.has_placeholder:
        return True
    # A header alone can be a whole page, unless something shows that more was to come.
    return not content and (_has_empty(body, f"{_APP_MOUNTS}, {CONTENT_MOUNTS}") or not _shows_anything(body))


def _has_empty(body: Element, mounts: str) -> bool:
    return any(not _shows_anything(mount) for mount in body.select(mounts)[:10])


def _has_only_notices(body: Element) -> bool:
    """Does all its text ask for consent, beside an empty box? Such a notice may have any name and length."""
    boxes = children_of(body)
    if not any(box.tag == "div" and box.attr("id") and not len(box) for box in boxes) or body.select_one(MAIN):
        return False
    shown = [box for box in boxes if box.tag in ("div", "section", "p") and ShownContent(box).prose]
    return bool(shown) and all(map(_asks_for_consent, shown))


def _asks_for_consent(box: Element) -> bool:
    about_cookies = sum(len(text) for text in box.stripped_strings if speaks_of_cookies(text))
    return 2 * about_cookies > text_size(box) and box.select_one("button, a, input") is not None


def _asks_for_scripts(body: Element) -> bool:
    """An application that says so will replace the text in its mount point."""
    pleas = (child for child in children_of(body) if child.tag == "noscript" and is_placeholder(child.text.strip()))
    return next(pleas, None) is not None and body.select_one(_APP_MOUNTS) is not None


def _has_likely_mount(body: Element, scripts: list[Element]) -> bool:
    mounts = body.select(css("shells.likely_mounts"))[:10]
    fetching = " ".join(script.text for script in scripts if _draws_data(script))
    if named := set(re.findall(_NAMES_AN_ID, fetching)):
        mounts += [each for each in body.select(":is(div, section, ul, tbody)[id]") if each.attr("id") in named]
    mounts = [each for each in mounts[:20] if not regex("shells.no_app", "(?i){}").search(each.attr("id") or "")]
    return any(not (is_hidden(each) or is_in_boilerplate(each) or _shows_anything(each)) for each in mounts)


def _has_empty_component(body: Element) -> bool:
    """A custom element that stands as a block of the content. An icon or a date stands in a line."""
    no_app = regex("shells.no_app", "(?i){}").search
    custom = (each for each in body.iter_elements() if "-" in each.tag and not no_app(each.tag))
    return any(
        not (each.closest(css("shells.no_mount_inside")) or each.select_one("template[shadowrootmode]"))
        and not (is_hidden(each) or is_in_boilerplate(each) or _shows_anything(each))
        for each in islice(custom, _MAX_COMPONENTS)
    )


def _may_draw(script: Element) -> bool:
    if (script.attr("type") or "").strip().lower() not in listed("shells.script_types"):
        return False
    counts_visitors = regex("shells.counts_visitors", "(?i){}").search
    if source := script.attr("src"):
        url = normalize(re.sub("^//", "https://", source))  # None if it is on the page's own host
        return not ((url and is_tracker(url)) or counts_visitors(source))
    code = script.text.strip()
    return bool(code) and (len(code) > _MAX_SNIPPET or not counts_visitors(code))


def _draws_data(script: Element) -> bool:
    return bool(regex("shells.draws").search(script.text) and regex("shells.brings_data").search(script.text))


def is_placeholder(text: str) -> bool:
    return 0 < len(text) < LITTLE_TEXT and _reads_as_placeholder(text)


def _shows_anything(element: Element) -> bool:
    return bool(ShownContent(element, with_boilerplate=True))


def is_in_boilerplate(element: Element) -> bool:
    boxes = (each for each in element.ancestors if isinstance(each, Element) and each.tag != "body")
    return any(_is_boilerplate(box, names_of(box)[:_MAX_NAMES]) for box in boxes)


def _is_content(element: Element, *, with_boilerplate: bool) -> bool:
    names = names_of(element)[:_MAX_NAMES]
    return _is_shown(element, names) and (with_boilerplate or not _is_boilerplate(element, names))


def _is_shown(element: Element, names: str) -> bool:
    if element.tag == "noscript":
        return len(element.text.strip()) >= _MAX_NOTICE and element.select_one("style") is None
    if element.tag in ("script", "style", "template", "svg"):
        return False
    # A consent notice asks for a click. A page about cookies may have the same name, but has a title.
    is_named = _may_name_consent(names) or element.attr("role") == "alertdialog"
    return not (is_named and element.select_one(css("consent.buttons")) and not element.select_one(f"h1, {MAIN}"))


def _is_boilerplate(element: Element, names: str) -> bool:
    if element.matches(f"header, {BOILERPLATE}") and not element.closest(MAIN):
        return element.select_one(MAIN) is None or element.tag != "div"
    # A wrapper of the whole page may be called "sidebar-left" too.
    return _may_name_boilerplate(names) and element.select_one(f"article, {CONTENT_MOUNTS}") is None


@lru_cache(1024)  # these three meet the same layout on every page of a site
def _may_name_boilerplate(names: str) -> bool:
    return bool(regex("shells.boilerplate_names", r"(?i)(?:^|\s){}").search(names))


@lru_cache(1024)
def _may_name_consent(names: str) -> bool:
    return bool(regex("consent.subjects").search(names.lower())) or names_consent_notice(names)


@lru_cache(1024)
def _reads_as_placeholder(text: str) -> bool:
    return bool(regex("shells.wait", _PLACEHOLDER).match(text) or regex("shells.plea", "(?i){}").search(text))


def _is_decoration(media: Element) -> bool:
    names = " ".join(media.attr(name) or "" for name in ("src", "class", "id", "alt"))[:_MAX_NAMES].lower()
    return media.attr("type") == "hidden" or (media.tag == "img" and bool(regex("shells.spinners").search(names)))
