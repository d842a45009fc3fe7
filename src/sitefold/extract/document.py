"""Turn the bytes of a page into a tree.

Until the tree is changed, `document.select` of a single tag reads an index. Any other search walks the tree.
"""

import turbohtml
from turbohtml import Document, Element


def parse_html(body: bytes, charset: str | None = None) -> Document:
    """Decode by the byte-order mark, then `charset` (the header's), then the page's own word, then detection."""
    try:
        return turbohtml.parse(body, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # a charset that does not exist says nothing
        return parse_html(body)


def body_of(document: Document) -> Element | None:
    """It comes early, so a walk finds it sooner than a changed tree is indexed again."""
    return next(document.iter_elements("body"), None)
