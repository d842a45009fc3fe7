"""XHTML, in which `<title/>` is a whole element and CDATA is text."""

import re
from importlib import import_module

import turbohtml
from turbohtml import Document, HTMLParseError

_READ_OTHERWISE_AS_XML = ("non-void-html-element-start-tag-with-trailing-solidus", "cdata-in-html-content")
_ENTITY_OR_CDATA = re.compile(r"(&\w{1,32};)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def reread(document: Document, body: bytes) -> None:
    """Read the page again as XML, if it calls itself that, is well-formed, and would then have another tree.

    The markup decides and not the content type, so a file on disk is read as the served page is.
    """
    root = document.root
    if root is None or not (root.attr("xmlns") or body.startswith(b"<?xml")):
        return
    if not any(error.code in _READ_OTHERWISE_AS_XML for error in document.errors):
        return
    import_module("turbohtml.detect")  # registers the whatwg- codecs
    source = body.decode(f"whatwg-{document.encoding}", "replace").lstrip("\ufeff \t\r\n")
    try:
        xml = turbohtml.parse_xml(_ENTITY_OR_CDATA.sub(_as_plain_text, source))
    except HTMLParseError:
        return
    # An XML tree has no HTML semantics, so it is written out with end tags. HTML takes </br> for one more break.
    html = turbohtml.parse(
        xml.html.replace("</br>", ""), positions=False, scripting=True, allow_declarative_shadow_roots=False
    )
    for raw in html.select("script, style"):
        raw.set_text(turbohtml.unescape(raw.text))
    if html.root:
        root.replace_with(html.root)


def _as_plain_text(match: re.Match[str]) -> str:
    """The XML parser does not know HTML's entities, and HTML does not know CDATA."""
    entity, cdata = match.groups()
    if entity is None:
        return turbohtml.escape(cdata)
    return "".join(f"&#{ord(character)};" for character in turbohtml.unescape(entity))
