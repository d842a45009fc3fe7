"""What a page's file holds: front matter if it is asked for, a header, and the Markdown."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from sitefold.model.escapes import safe_json
from sitefold.output.source_line import as_source

_FILE_TEXT = re.compile(rb"(---\n(?:\w+: .*\n)+---\n\n)?# (.*)\n\n\*\*Source:\*\* (?:<(.*)>|(.*))\n\n---\n\n")


class FileText(NamedTuple):
    front_matter: bytes
    heading: str
    url: str
    markdown: bytes


class Described(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def heading(self) -> str: ...
    @property
    def metadata(self) -> Mapping[str, str]: ...


def file_text(page: Described, url: str, markdown: bytes, *, with_front_matter: bool) -> bytes:
    text = page_text(page.heading, url, markdown)
    return front_matter_of(page, url) + text if with_front_matter else text


def parse_file_text(data: bytes) -> FileText | None:
    """The reverse of `file_text`. None if the header is not ours."""
    if not (header := _FILE_TEXT.match(data)):
        return None
    heading, url = (part.decode(errors="replace") for part in (header[2], header[3] or header[4] or b""))
    return FileText(header[1] or b"", heading, url, data[header.end() :].removesuffix(b"\n"))


def front_matter_of(page: Described, url: str) -> bytes:
    return front_matter({"url": url, "title": page.title, **page.metadata})


def page_text(heading: str, url: str, markdown: bytes) -> bytes:
    body = markdown.strip(b"\n")
    return f"# {heading}\n\n**Source:** {as_source(url)}\n\n---\n\n".encode() + body + (b"\n" if body else b"")


def front_matter(fields: Mapping[str, str]) -> bytes:
    """Every value is quoted, so that none is read as a number, a date or markup."""
    lines = b"".join(b"%s: %s\n" % (name.encode(), safe_json(text)) for name, text in fields.items())
    return b"---\n%s---\n\n" % lines
