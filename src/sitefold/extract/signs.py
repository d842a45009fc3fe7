"""What a page shows that may make it junk, or a wall in front of the real page."""

import re
from collections import Counter
from itertools import takewhile

from turbohtml import Element, Text

from sitefold.extract.dom import one_line
from sitefold.extract.facts import Facts
from sitefold.extract.outline import FIELDS, content_nodes
from sitefold.extract.vocabulary import css, listed, regex
from sitefold.model.pages import Signs
from sitefold.urls.normalize import normalize, normalize_all
from sitefold.urls.parts import host_of, path_of
from sitefold.urls.shapes import names_action, shape_of
from sitefold.urls.tabs import tabs_of

# Characters of text outside headings, links and controls.
_MAX_APOLOGY = 500
_MIN_EXPLANATION = 80
_MAX_INSTRUCTIONS = 500  # beside a form whose page says that it is one
_MAX_CAPTION = 60  # beside any other
_MAX_PAGE = 30_000  # of all the body's text; no form or apology comes with more
_MAX_SHORT_PAGE = 3000
_MAX_TITLE = 200
_MAX_LINKS = 15  # more make it a list
_MAX_HEADINGS = 3
_MAX_WALL = 2000

_TITLE_SEPARATOR = r"\s[-–—|·»:]+\s|:\s(?=page )"
_SIGNS_OF_A_POST = ("pre", "time")


def wall_of(facts: Facts) -> str | None:
    """Is it a "log-in" form or a "challenge", and not what its visitor came for?"""
    if len(facts.text) > 10 * _MAX_WALL:
        return None
    has_password = bool(facts.matching("input", "[type=password i]"))
    is_wall = has_password or regex("junk.challenge").search(facts.title.lower())
    if is_wall and len(" ".join(facts.text.split())) < _MAX_WALL:
        return "log-in" if has_password else "challenge"
    return None


def read_signs(facts: Facts, base: str, links: list[str], *, noindex: bool) -> Signs | None:
    url = facts.url
    link = next(iter(facts.matching("link", "head > [rel~=canonical i]")), None)
    canonical = normalize((link.attr("href") or "").strip(), base) if link else None
    if not canonical or canonical == url.partition("#")[0] or host_of(canonical) != host_of(url):
        canonical = ""
    root = facts.document.root
    is_amp = bool(canonical and root and ("amp" in root.attrs or "⚡" in root.attrs))
    is_form = is_not_found = False
    if len(facts.text) <= _MAX_PAGE:
        first = facts.tagged("h1")[:_MAX_HEADINGS]  # the first may be the site's name
        headings = [" ".join(each.text.split()) for each in first + facts.tagged("h2")[: len(first) < 2]]
        titles = [each.lower() for each in (facts.title, *headings) if len(each) < _MAX_TITLE]
        is_not_found = _says_not_found(facts, titles + _opening(facts))
        is_form = _is_only_a_form(facts, titles[:2])
    tab = _tab_of(url, links)
    if noindex or is_form or is_not_found or canonical or tab:
        return Signs(noindex, is_form, is_not_found, is_amp, canonical, tab)
    return None


def _tab_of(url: str, links: list[str]) -> str:
    if "?" in url or "/index." in url:
        return ""
    return next((folder for folder, count in Counter(tabs_of(url, links).values()).items() if count > 1), "")


def _opening(facts: Facts) -> list[str]:
    """Under a heading such as "Oops!", the first paragraph has the apology."""
    first = facts.body.select_one("h1 + p") if len(facts.text) <= _MAX_SHORT_PAGE else None
    said = " ".join(first.text.lower().split()) if first else ""
    return [said] if "page" in said and len(said) < _MAX_TITLE else []


def links_about_errors(facts: Facts, base: str) -> frozenset[str]:
    """They lead to articles, since a link to a missing page is named for what was meant to be there."""
    names = [(link, one_line(link.text).lower()) for link in facts.document.select("a[href]")]
    named = [link for link, name in names if len(name) < _MAX_TITLE and set(_not_found_parts([name])) - {"404"}]
    return frozenset(normalize_all([link.attr("href") or "" for link in named], base))


def _not_found_parts(titles: list[str]) -> list[str]:
    """One end of a title is the site's name."""
    if not any(map(regex("junk.not_found_sieve").search, titles)):
        return []
    opening = regex("junk.apology").pattern
    is_said = regex("junk.not_found", rf"\W*(?:{opening}\W*)*{{}}(?:\W*(?:error )?404)?\W*").fullmatch
    return [part.strip() for title in titles for part in re.split(_TITLE_SEPARATOR, title) if is_said(part)]


def _says_not_found(facts: Facts, titles: list[str]) -> bool:
    if not (said := _not_found_parts(titles)):
        return False
    is_its_subject = bool(re.search(r"(?i)/.+/.*(?:404|not.?found)", path_of(facts.url)))  # as in /errors/not-found
    if is_its_subject or ("404" in facts.url and set(said) == {"404"}):  # the number of an issue or a room
        return False
    size, tags = _measure(facts.main)
    # Programs say that of a file too, and a help article then explains it without an apology.
    if size >= _MIN_EXPLANATION and all(map(regex("junk.program_error").fullmatch, said)):
        prose = " ".join(each.text for each in facts.main.select("p")).lower()
        if not regex("junk.lost_visitor", r"\b{}\b").search(prose):
            return False
    return size <= _MAX_APOLOGY and tags.isdisjoint(_SIGNS_OF_A_POST)


def _is_only_a_form(facts: Facts, titles: list[str]) -> bool:
    """A short post with a form for comments is none, nor is a short page with a log-in box in its margin."""
    if not (forms := [form for form in facts.tagged("form") if form.select_one(FIELDS)]):
        return False
    is_action = bool((shape := shape_of(facts.url)) and names_action(shape))
    if not (forms := [form for form in forms if is_action or (form.attr("method") or "").lower() == "post"]):
        return False
    root = facts.main
    nodes = list(content_nodes(root))
    if not (forms := [node for node in nodes if isinstance(node, Element) and node.tag == "form" and node in forms]):
        return False
    size, tags = _measure(root)
    is_short_of_links = sum(isinstance(node, Element) and node.tag == "a" for node in nodes) <= _MAX_LINKS
    if is_action or any(map(regex("junk.form_title", r"\b{}\b").search, titles)):
        # "Registration" may also head the terms of an event.
        is_certain = is_action or any(form.select_one("[type=password i]") for form in forms)
        limit = _MAX_INSTRUCTIONS if is_certain else 2 * _MAX_CAPTION
        return _opens_with_editor(nodes, forms) or (
            size <= limit and tags.isdisjoint(_SIGNS_OF_A_POST) and is_short_of_links
        )
    own = [form for form in forms if len(form.select(FIELDS)) > 1 or form.select_one("input[name=email i]")]
    own = [form for form in own if not form.closest(css("junk.side_forms"))]
    is_alone = bool(own) and not _measure(root, frozenset(own))[0] and tags.isdisjoint(listed("junk.content_tags"))
    return is_alone and size <= _MAX_CAPTION and is_short_of_links


def _opens_with_editor(nodes: list[Text | Element], forms: list[Element]) -> bool:
    """What follows it, such as the thread that is replied to or a licence, is there for whoever writes."""
    editors = [form for form in forms if form.matches("[method=post i]") and not form.closest(css("junk.side_forms"))]
    fields = [field for form in editors for field in form.select("textarea")]
    before = takewhile(lambda node: node not in fields, nodes)
    is_first = sum(len(node.data.strip()) for node in before if isinstance(node, Text)) <= _MAX_INSTRUCTIONS
    return bool(fields) and (is_first or any(len(field.text.strip()) > _MAX_CAPTION for field in fields))


def _measure(root: Element, left_out: frozenset[Element] = frozenset()) -> tuple[int, set[str]]:
    """The length of its text, and the tags in it."""
    size = 0
    tags = set()
    for node in content_nodes(root, left_out.union(root.select("h1, h2, h3"))):
        if isinstance(node, Text):
            size += len(node.data.strip())
        else:
            tags.add(node.tag)
    return size, tags
