"""Turn the bytes of a page into a tree.

Until the tree is changed, `document.select` of a single tag reads an index. Any other search walks the tree:
`find` up to the first match, and `iter_elements` always one match ahead.
"""

import turbohtml
from turbohtml import Document


def parse_html(body: bytes, charset: str | None = None) -> Document:
    """Decode by the byte-order mark, then `charset` (the header's), then the page's own word, then detection."""
    try:
        return turbohtml.parse(body, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # a charset that does not exist says nothing
        return parse_html(body)
