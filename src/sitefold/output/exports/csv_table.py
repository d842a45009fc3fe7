"""The format `csv`: a row for each page, with its metadata and its fields."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from sitefold.model.fields import DECLARED_FIELDS, selectors_by_name
from sitefold.store import Store

_METADATA = ("language", "description", "author", "date", "canonical", "site")
_FORMULA = re.compile(r"[\s\ufeff]*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")  # the wide signs count in East Asia
_NUMBER = re.compile(r"[-+]?[$€£¥]?(?:[0-9]+(?:[., ][0-9]+)*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? ?[%$€£¥]?")
# A spreadsheet that expects another separator begins a cell there, whatever our quotes say.
_FORMULA_AFTER_A_SEMICOLON = re.compile(r"""(?<=;)(?="*(?:[=@]|[-+](?![0-9]+(?:[.,][0-9]+)?(?:;|$))))""")


def csv_rows(store: Store) -> Iterator[bytes]:
    """As RFC 4180 has it, in UTF-8. Excel reads that only after a byte-order mark."""
    given = selectors_by_name(store.run.look.get("field", ()))
    found = {name for url, _ in store.pages.exported() for name in store.pages.page(url).fields}
    fields = [*(name for name in DECLARED_FIELDS if name in found and name not in given), *given]
    fields += sorted(found.difference(fields))  # those of an earlier run
    columns = list(dict.fromkeys(["url", "title", *_METADATA, *fields]))
    yield "\ufeff".encode() + _row(columns)
    for url, _ in store.pages.exported():
        page = store.pages.page(url)
        cells = {"url": url, "title": page.title, **page.metadata} | dict.fromkeys(given, "") | page.fields
        yield _row(as_cell(cells.get(name, "")) for name in columns)


def as_cell(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run."""
    text = _FORMULA_AFTER_A_SEMICOLON.sub("'", text) if ";" in text else text
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _row(cells: Iterable[str]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().encode(errors="replace")
