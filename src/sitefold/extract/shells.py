"""Detect a shell: a page that leaves its content to a script."""

import re
from itertools import islice
from typing import Literal

from turbohtml import Document, Element

from sitefold.extract.dom import children_of, text_size
from sitefold.extract.shown_content import (
    CONTENT_MOUNTS,
    LITTLE_TEXT,
    MAIN,
    ShownContent,
    is_hidden,
    is_in_boilerplate,
    is_placeholder,
)
from sitefold.urls.normalize import normalize
from sitefold.urls.trackers import is_tracker

Shell = Literal["empty", "likely"]

# Characters, white space aside.
_MAX_SHELL_TEXT = 6000  # menus and footer included
_FIXED_TEXT = 1000  # a slogan and a few sentences, as a shell has for search engines
_MAX_SNIPPET = 2000  # a longer script does more than count visitors

_APP_IDS = (
    *("root", "app", "__next", "__nuxt", "___gatsby", "__docusaurus", "q-app", "svelte"),
    *("react-root", "app-root", "swagger-ui"),
)
_APP_MOUNTS = f"""{", ".join(f"#{name}" for name in _APP_IDS)},
    app-root, redoc, rapi-doc, router-view, router-outlet, ui-view, ng-view,
    [ng-view], [data-ng-view], [ui-view], [data-reactroot], [data-app]"""
_OTHER_MOUNTS = """#application, #react-app, #vue-app, #main-app, #spa, #mount, #elm, #redoc-container,
    [id$=-root], [id$=_root], [id$=-app], [data-react-class], [ng-app], [data-page], .app, .root,
    #results, #products, #posts, #items, #list, #page, #container, [id$=-list], [aria-busy=true], [class*=skeleton i]"""
# Astro, Next.js, htmx, Turbo and GitHub mark what only the browser will draw or fetch.
_LEFT_TO_THE_BROWSER = """astro-island[client=only], main template[data-dgst], turbo-frame[src], include-fragment[src],
    [hx-get]:is([hx-trigger^=load], [hx-trigger^=revealed])"""
_NO_APP = r"(?i)^fb-|modal|portal|toast|tooltip|overlay|dialog|popup|drawer|chat|search|comment|consent|cookie|widget"
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_COUNTS_VISITORS = r"(?i)analytics|gtag|\bgtm\b|datalayer|matomo|piwik|_paq|plausible|umami|fbq\(|hotjar|\bstats?\.js"
_DRAWS = r"innerHTML|document\.write|\.append(?:Child)?\(|\.html\(|\.render\(|\.mount\(|textContent"
_NAMES_AN_ID = r"""(?:ById\(["']|\(["']#)([\w-]+)["']"""
_BRINGS_DATA = r"fetch\(|XMLHttpRequest|\.getJSON\(|\.ajax\(|\[\s*\{"


def shell_of(document: Document, text: str, *, rendered: bool = False) -> Shell | None:
    """Without a browser an "empty" shell is not saved, so a page with text of its own is at most a "likely" one."""
    if rendered:
        return "empty" if _is_still_empty(document, text) else None
    body = document.find("body")
    if body is None or document.select_one("script") is None or _plainly_has_content(body, text, _FIXED_TEXT):
        return None
    limit = _FIXED_TEXT * (3 if _has_bare_app(body) and not body.select_one(f"{MAIN}, noscript p") else 1)
    content = ShownContent(body, limit)
    has_only_notices = _has_only_notices(body)
    if content.size > limit and not has_only_notices:
        return None
    if not (scripts := [script for script in document.select("script") if _may_draw(script)]):
        return None
    has_app = _has_empty(document, _APP_MOUNTS)
    # Headings and a few links may be all there is to a page, so it takes one more sign.
    awaits_content = _has_empty(document, CONTENT_MOUNTS) or any(map(_draws_data, scripts))
    if _is_blank(document, body, content) or (content.is_bare and (has_app or awaits_content)):
        return "empty"
    is_likely = has_app or has_only_notices or content.has_placeholder or _asks_for_scripts(body)
    return "likely" if is_likely or _has_likely_mount(document, scripts) else None


def _is_still_empty(document: Document, text: str) -> bool:
    """Has a page nothing to show, now that its scripts have run?"""
    body = document.find("body")
    if body is None or _plainly_has_content(body, text, LITTLE_TEXT):
        return False
    return _is_blank(document, body, ShownContent(body))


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
    return any(child.attr("id") in _APP_IDS and not len(child) for child in children_of(body))


def _is_blank(document: Document, body: Element, content: ShownContent) -> bool:
    if content.is_bare and content.has_placeholder:
        return True
    # A header alone can be a whole page, unless something shows that more was to come.
    return not content and (
        _has_empty(document, f"{_APP_MOUNTS}, {CONTENT_MOUNTS}") or not ShownContent(body, with_boilerplate=True)
    )


def _has_empty(document: Document, mounts: str) -> bool:
    return any(not ShownContent(mount, with_boilerplate=True) for mount in document.select(mounts)[:10])


def _has_only_notices(body: Element) -> bool:
    """Does all its text ask for consent, beside an empty box? Such a notice may have any name and length."""
    boxes = children_of(body)
    if not any(box.tag == "div" and box.attr("id") and not len(box) for box in boxes) or body.select_one(MAIN):
        return False
    shown = [box for box in boxes if box.tag in ("div", "section", "p") and ShownContent(box).prose]
    return bool(shown) and all(map(_asks_for_consent, shown))


def _asks_for_consent(box: Element) -> bool:
    about_cookies = sum(len(text) for text in box.stripped_strings if "cookie" in text.lower())
    return 2 * about_cookies > text_size(box) and box.select_one("button, a, input") is not None


def _asks_for_scripts(body: Element) -> bool:
    """An application that says so will replace the text in its mount point."""
    pleas = (child for child in children_of(body) if child.tag == "noscript" and is_placeholder(child.text.strip()))
    return next(pleas, None) is not None and body.select_one(_APP_MOUNTS) is not None


def _has_likely_mount(document: Document, scripts: list[Element]) -> bool:
    mounts = document.select(f"div:is({_OTHER_MOUNTS}, {CONTENT_MOUNTS}), main, {_LEFT_TO_THE_BROWSER}")[:10]
    mounts += [each for each in document.select("body > *") if each.tag.endswith(("-app", "-root", "-shell"))]
    fetching = " ".join(script.text for script in scripts if _draws_data(script))
    if named := set(re.findall(_NAMES_AN_ID, fetching)):
        mounts += [each for each in document.select(":is(div, section, ul, tbody)[id]") if each.attr("id") in named]
    return any(
        not (is_hidden(mount) or is_in_boilerplate(mount) or re.search(_NO_APP, mount.attr("id") or ""))
        and not ShownContent(mount, with_boilerplate=True)
        for mount in mounts[:20]
    )


def _may_draw(script: Element) -> bool:
    if (script.attr("type") or "").strip().lower() not in _SCRIPT_TYPES:
        return False
    if source := script.attr("src"):
        url = normalize(re.sub("^//", "https://", source))  # None if it is on the page's own host
        return not ((url and is_tracker(url)) or re.search(_COUNTS_VISITORS, source))
    code = script.text.strip()
    return bool(code) and (len(code) > _MAX_SNIPPET or not re.search(_COUNTS_VISITORS, code))


def _draws_data(script: Element) -> bool:
    return bool(re.search(_DRAWS, script.text) and re.search(_BRINGS_DATA, script.text))
