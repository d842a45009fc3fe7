"""JSON, YAML and TOML as code, and CSV as a table."""

import csv
from io import StringIO

from sitefold.documents.base import Document, Page, make_page
from sitefold.documents.text import fenced, readable_text
from sitefold.extract.markdown import escape_line
from sitefold.extract.metadata import title_or_name

_SEPARATORS = ",;\t|"
_MAX_TABLE = 2_000_000  # characters; cells take far more memory than their text


def data_page(document: Document, language: str) -> Page:
    text = readable_text(document).strip("\n")
    table = _table(text) if language in ("csv", "tsv") and len(text) <= _MAX_TABLE else None
    markdown = table or (fenced(text, language) if text.strip() else "")
    return make_page(document.url, title_or_name("", document.url), markdown, [], {})


def _table(text: str) -> str | None:
    """None unless some separator gives all rows the same width. The text is then better kept as it is."""
    rows = max((_rows(text, separator) for separator in _SEPARATORS), key=lambda rows: len(rows[0]) if rows else 0)
    if not rows or len(rows[0]) < 2:
        return None
    cells = [[_cell(value) for value in row] for row in rows]
    cells.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        for row in csv.reader(StringIO(text), delimiter=separator, strict=True):
            if any(value.strip() for value in row):
                if rows and len(row) != len(rows[0]):
                    return []
                rows.append(row)
    except csv.Error:
        return []
    return rows


def _cell(value: str) -> str:
    return escape_line(value).replace("|", "\\|") if value.strip() else ""
