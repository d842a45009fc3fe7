"""Start URLs, as people type them and as they save lists of them."""

import re
from collections.abc import Iterator

from sitefold.model.errors import UsageError, hide_logins
from sitefold.urls.normalize import as_typed, hash_route, normalize

_QUOTES = "\"'`“”‘’„«»<> \t\xa0\u200b"
_URL_HEADINGS = (r"(?:(?:page|start|full|source)[ _-]?)?ur[li]s?", r".*\bur[li]s?\b.*|links?|address|loc|href|website")
_MAX_HEADER_LINE = 20  # lines
_MORE_THAN_A_URL = r"""^[^?]*[,;]https?://|\shttps?://|\t|[,;].*\s|/[,;]|[,;]"|",|\.html?[,;](?!\w+=)"""
_ADDRESS = r"(?i)(?:https?://|//|localhost\b|\[|[^\s/,;.]+\.[^\s/,;.]|[\w-]+:\d+(?:/|$))"


def start_url(text: str, source: str = "") -> str:
    try:
        return as_typed(text)
    except ValueError as error:
        raise UsageError(f"{source}cannot crawl {hide_logins(text.strip())[:200]!r}: {error}") from None


def urls_to_request(typed: list[str]) -> list[str]:
    """Without log-ins and fragments. A hash route comes beside its page, which may be whole without a browser."""
    return list(
        dict.fromkeys(filter(None, (each for url in typed for each in (normalize(url) or url, hash_route(url)))))
    )


def read_url_list(text: str, name: str) -> list[str]:
    """One URL a line, or a column of a CSV table. Blank lines and `#` comments do not count."""
    urls = []
    for number, cell in _cells(text):
        cell = re.sub(r"\s+#.*", "", cell).rstrip(",;").strip(_QUOTES)
        source = f"{name}, line {number}: "
        if cell and (not re.match(_ADDRESS, cell) or re.search(_MORE_THAN_A_URL, cell)):
            hint = "; a table needs a header with a column called url" if re.search("[,;\t]", cell) else ""
            raise UsageError(f"{source}expected one URL, not {hide_logins(cell)[:200]!r}{hint}")
        if cell:
            urls.append(start_url(cell, source))
    if not urls:
        raise UsageError(f"{name} holds no URL")
    return urls


def _cells(text: str) -> Iterator[tuple[int, str]]:
    import csv

    lines = ["" if line.strip(_QUOTES).startswith("#") else line.strip(" ") for line in text.split("\n")]
    header_row, delimiter, column = _find_header(lines)
    lines[:header_row] = [""] * header_row
    if not delimiter:  # then a comma is part of the URL
        yield from enumerate(lines, 1)
        return
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            if any(row):
                yield rows.line_num, row[column] if column < len(row) else delimiter.join(row)
    except csv.Error:  # a quote that never closes
        yield rows.line_num, lines[rows.line_num - 1]


def _find_header(lines: list[str]) -> tuple[int, str, int]:
    """Its line's number, its delimiter and the URLs' column; nothing for a plain list. A title may stand above it."""
    found = (0, "", 0)
    for number, line in enumerate(lines[:_MAX_HEADER_LINE], 1):
        delimiter = max(",;\t", key=line.count)
        headings = [cell.strip(_QUOTES).lower() for cell in line.split(delimiter)]
        if "://" in line or re.match(_ADDRESS, headings[0]):
            break
        columns = (n for pattern in _URL_HEADINGS for n, cell in enumerate(headings) if re.fullmatch(pattern, cell))
        if (column := next(columns, None)) is not None:
            found = number, delimiter if len(headings) > 1 else "", column
            if found[1]:
                break
    return found
