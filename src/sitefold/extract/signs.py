"""What a page shows that may make it junk. Most pages are settled by a look at their head."""

import re
from itertools import takewhile

from turbohtml import Document, Element, Text

from sitefold.extract.outline import FIELDS, content_nodes, content_root
from sitefold.model.pages import Signs
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import host_of, path_of
from sitefold.urls.shapes import names_action, shape_of

# Characters of text outside headings, links and controls.
_MAX_APOLOGY = 500
_MAX_INSTRUCTIONS = 500  # beside a form whose page says that it is one
_MAX_CAPTION = 60  # beside any other
_MAX_PAGE = 30_000  # of all the body's text; no form or apology comes with more
_MAX_SHORT_PAGE = 3000
_MAX_TITLE = 200
_MAX_LINKS = 15  # more make it a list
_MAX_HEADINGS = 3

_MAY_SAY_NOT_FOUND = re.compile(
    r"404|found|find|exist|such|available|gefunden|trouv|encontra|trovata|gevonden|znalez|найден|見つかり|找不到|不存在|未找到|찾을"
)
# The patterns below are compiled at their first use.
_NOT_FOUND = r"""(?x) \W* (?:(?:oops|whoops|sorry|uh[ -]oh|error|fehler|erreur|errore|http|404)\W*)* (?:
      404(?:\ error)? | no\ such\ page
    | (?:(?:the|this|that)\ )?(?:(?:requested\ )?(?:page|file|article|product|item|document|content)\ )?
        (?:you[\w\ '’]{1,24}\ )?
        (?:(?:was\ |is\ )?not|could(?:\ not|n.t)\ be|can(?:\ ?not|.t)\ be)\ found
    | (?:(?:this|that|the)\ )?(?:page|topic)\ (?:you[\w\ '’]{1,24}\ )?
        (?:does(?:\ not|n.t)\ exist(?:\ yet)?|no\ longer\ exists|is(?:\ not|n.t|\ no\ longer)\ available)
    | we\ (?:can(?:\ ?not|.t)|could(?:\ not|n.t))\ find\ (?:(?:that|this|the)\ page|what\ you)[\w\ '’]*
    | nothing\ (?:was\ )?found
    | (?:die\ )?(?:seite\ )?(?:wurde\ )?nicht\ gefunden | page\ (?:non\ trouvée|introuvable)
    | p[áa]gina\ (?:no\ encontrada|não\ encontrada|non\ trovata|niet\ gevonden) | nie\ znaleziono\ strony
    | страница\ не\ найдена | (?:お探しの)?ページ[がは]見つかりません(?:でした)?
    | 找不到[页頁]面 | [页頁]面(?:不存在|未找到) | 페이지를\ 찾을\ 수\ 없습니다 ) (?:\W*(?:error\ )?404)? \W*"""
_TITLE_SEPARATOR = r"\s[-–—|·»:]+\s|:\s(?=page )"
_FORM_TITLE = r"""(?x) \b(?: (?:log|sign)[ -]?(?:in|on|up) | regist(?:er|ration|rieren|ro) | create\ (?:an\ )?account
    | (?:reset|forgot|lost)(?:ten)?(?:\ your)?\ password | password\ (?:reset|recovery) | editing | post\ a\ reply
    | anmeld(?:en|ung) | passwort\ vergessen | connexion | inscription | iniciar\ sesión | accedi
    | inloggen | вход )\b"""
_COMMENT_FORM = "[id*=comment i], [class*=comment i], [id=respond], [id*=newsletter i], [class*=newsletter i]"
_SIGNS_OF_A_POST = ("pre", "time")
_CONTENT_TAGS = frozenset(["img", "video", "audio", "iframe", "object", "embed", *_SIGNS_OF_A_POST])


def read_signs(document: Document, url: str, base: str, title: str, text: str, *, noindex: bool) -> Signs | None:
    """`text` is all that of the body."""
    link = document.select_one("head > link[rel~=canonical i]")
    canonical = normalize((link.attr("href") or "").strip(), base) if link else None
    if not canonical or canonical == url.partition("#")[0] or host_of(canonical) != host_of(url):
        canonical = ""
    root = document.root
    is_amp = bool(canonical and root and ("amp" in root.attrs or "⚡" in root.attrs))
    is_form = is_not_found = False
    if len(text) <= _MAX_PAGE:
        headings = [" ".join(heading.text.split()) for heading in _first_headings(document)]
        titles = [each.lower() for each in (title, *headings) if len(each) < _MAX_TITLE]
        is_not_found = _says_not_found(document, url, titles + _opening(document, text))
        is_form = _is_only_a_form(document, url, titles[:2])
    if noindex or is_form or is_not_found or canonical:
        return Signs(noindex, is_form, is_not_found, is_amp, canonical)
    return None


def _first_headings(document: Document) -> list[Element]:
    """The first may be the site's name."""
    headings = document.select("h1")[:_MAX_HEADINGS]
    return headings if len(headings) > 1 else headings + document.select("h2")[:1]


def _opening(document: Document, text: str) -> list[str]:
    """Under a heading such as "Oops!", the first paragraph has the apology."""
    first = document.select_one("h1 + p") if len(text) <= _MAX_SHORT_PAGE else None
    said = " ".join(first.text.lower().split()) if first else ""
    return [said] if "page" in said and len(said) < _MAX_TITLE else []


def _says_not_found(document: Document, url: str, titles: list[str]) -> bool:
    if not any(map(_MAY_SAY_NOT_FOUND.search, titles)):
        return False
    # One end of a title is the site's name. A bare number may be that of an issue or a room.
    said = [part for title in titles for part in re.split(_TITLE_SEPARATOR, title) if re.fullmatch(_NOT_FOUND, part)]
    is_its_subject = bool(re.search(r"(?i)/.+/.*(?:404|not.?found)", path_of(url)))  # as in /errors/not-found
    if not said or is_its_subject or ("404" in url and all(part.strip() == "404" for part in said)):
        return False
    size, tags = _measure(content_root(document))
    return size <= _MAX_APOLOGY and tags.isdisjoint(_SIGNS_OF_A_POST)


def _is_only_a_form(document: Document, url: str, titles: list[str]) -> bool:
    """A short post with a form for comments is none, nor is a short page with a log-in box in its margin."""
    if not (forms := [form for form in document.select("form") if form.select_one(FIELDS)]):
        return False
    is_action = bool((shape := shape_of(url)) and names_action(shape))
    if not (forms := [form for form in forms if is_action or (form.attr("method") or "").lower() == "post"]):
        return False
    root = content_root(document)
    nodes = list(content_nodes(root))
    if not (forms := [node for node in nodes if isinstance(node, Element) and node.tag == "form" and node in forms]):
        return False
    size, tags = _measure(root)
    is_short_of_links = sum(isinstance(node, Element) and node.tag == "a" for node in nodes) <= _MAX_LINKS
    if is_action or any(re.search(_FORM_TITLE, title) for title in titles):
        # "Registration" may also head the terms of an event.
        is_certain = is_action or any(form.select_one("[type=password i]") for form in forms)
        limit = _MAX_INSTRUCTIONS if is_certain else 2 * _MAX_CAPTION
        return _opens_with_editor(nodes, forms) or (
            size <= limit and tags.isdisjoint(_SIGNS_OF_A_POST) and is_short_of_links
        )
    own = [form for form in forms if len(form.select(FIELDS)) > 1 or form.select_one("input[name=email i]")]
    own = [form for form in own if not form.closest(_COMMENT_FORM)]
    is_alone = bool(own) and not _measure(root, frozenset(own))[0] and tags.isdisjoint(_CONTENT_TAGS)
    return is_alone and size <= _MAX_CAPTION and is_short_of_links


def _opens_with_editor(nodes: list[Text | Element], forms: list[Element]) -> bool:
    """What follows it, such as the thread that is replied to or a licence, is there for whoever writes."""
    editors = [form for form in forms if form.matches("[method=post i]") and not form.closest(_COMMENT_FORM)]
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
