"""Turn the bytes of a page into a tree.

`document.select` of one selector that ends in a tag reads an index, which takes a walk to build after each change of
the tree's shape. Any other search walks the tree: `find` up to the first match, and `iter_elements` always one match
ahead. A selector is compiled once for each document, which on a small page costs about half a walk.
"""

import re

import turbohtml
from turbohtml import Document, Element

from sitefold.extract.facts import Facts, json_ld_in
from sitefold.extract.links import HeadLinks, base_of, encode_queries, hrefs_of
from sitefold.extract.restore import article_body, embedded, streaming, xhtml
from sitefold.urls.normalize import normalize_all

_XML_ENCODING = re.compile(rb"""<\?xml [^>]{0,40}encoding=["'](?!(?i:utf))([\w.-]{1,30})""")
_MAY_HOLD_CONTENT = ("noscript", "template", "iframe", "script")
_META_REACH = 1024  # bytes in which a browser looks for a meta charset


def parse_html(body: bytes, charset: str | None = None) -> Document:
    """The tree that a browser with scripts would show, as far as the markup alone tells it.

    Decode by the byte-order mark, then `charset` (the header's), then the page's own word, then detection.
    """
    document = _parse(body, charset or _xml_encoding(body))
    xhtml.reread(document, body)
    if found := list(document.iter_elements(_MAY_HOLD_CONTENT)):
        _open_holders(document, found)
    if b"data-cfemail" in body or b"/email-protection#" in body:
        embedded.unmask_addresses(document)
    if sources := json_ld_in(_tagged(found, "script")):
        article_body.fill_in(document, sources)
    encode_queries(document)
    return document


def links_of(document: Document, url: str) -> list[str]:
    """Absolute, distinct, and in the page's order."""
    facts = Facts(document, url)
    return normalize_all(hrefs_of(facts) + HeadLinks(facts).pages, base_of(facts))


def _open_holders(document: Document, found: list[Element]) -> None:
    """Those that a `noscript` holds are added to `found`."""
    for noscript in _tagged(found, "noscript"):
        embedded.open_noscript(document, noscript)
        found += noscript.iter_elements(_MAY_HOLD_CONTENT)
    templates = _tagged(found, "template")
    streaming.put_in_place(document, templates, _tagged(found, "script"))
    if embedded.open_frames(_tagged(found, "iframe")) or templates:
        embedded.flatten_shadow_roots(document)


def _tagged(elements: list[Element], tag: str) -> list[Element]:
    return [element for element in elements if element.tag == tag]


def _parse(body: bytes, charset: str | None) -> Document:
    try:
        return turbohtml.parse(
            body,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            scripting=True,
            allow_declarative_shadow_roots=False,  # as templates, they can be found without a walk
        )
    except LookupError:  # a charset that does not exist says nothing
        return _parse(body, None)


def _xml_encoding(body: bytes) -> str | None:
    declared = _XML_ENCODING.match(body)
    return declared[1].decode() if declared and b"charset" not in body[:_META_REACH].lower() else None
