"""The schema.org types in a page's JSON-LD, such as `Product`. They tell the single-page extractor its kind of page."""

import re

from turbohtml import Document

from sitefold.extract import json_ld

_TYPE = re.compile(r'"@type"\s*:\s*(?:\[\s*)?"(\w+)"')
_ATTRIBUTE = "data-sitefold-types"


def note_schema_types(document: Document) -> None:
    """Note them on the root element, since scripts are removed before the content is chosen."""
    sources = json_ld.sources_in(document)
    if sources and document.root is not None:
        types = {name for source in sources for name in _TYPE.findall(source)}
        document.root.attrs[_ATTRIBUTE] = " ".join(sorted(types))


def noted_schema_types(document: Document) -> set[str]:
    return set((document.root.attr(_ATTRIBUTE) or "").split()) if document.root is not None else set()
