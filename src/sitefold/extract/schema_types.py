"""The schema.org types in a page's JSON-LD, such as `Product`. They tell the single-page extractor its kind of page."""

import re

from turbohtml import Document

_TYPE = re.compile(r'"@type"\s*:\s*(?:\[\s*)?"(\w+)"')
_ATTRIBUTE = "data-sitefold-types"


def note_schema_types(document: Document) -> None:
    """Note them on the root element, since scripts are removed before the content is chosen."""
    scripts = document.select('script[type="application/ld+json"]')
    if scripts and document.root is not None:
        types = {name for script in scripts for name in _TYPE.findall(script.text)}
        document.root.attrs[_ATTRIBUTE] = " ".join(sorted(types))


def noted_schema_types(document: Document) -> set[str]:
    return set((document.root.attr(_ATTRIBUTE) or "").split()) if document.root is not None else set()
