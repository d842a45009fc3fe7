"""What a page's file holds: front matter if it is asked for, a header, and the Markdown."""

from collections.abc import Mapping
from typing import Protocol

from sitefold.model.escapes import safe_json
from sitefold.output.source_line import as_source


class Described(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def heading(self) -> str: ...
    @property
    def metadata(self) -> Mapping[str, str]: ...


def file_text(page: Described, url: str, markdown: bytes, *, with_front_matter: bool) -> bytes:
    text = page_text(page.heading, url, markdown)
    return front_matter({"url": url, "title": page.title, **page.metadata}) + text if with_front_matter else text


def page_text(heading: str, url: str, markdown: bytes) -> bytes:
    body = markdown.strip(b"\n")
    return f"# {heading}\n\n**Source:** {as_source(url)}\n\n---\n\n".encode() + body + (b"\n" if body else b"")


def front_matter(fields: Mapping[str, str]) -> bytes:
    """Every value is quoted, so that none is read as a number, a date or markup."""
    lines = b"".join(b"%s: %s\n" % (name.encode(), safe_json(text)) for name, text in fields.items())
    return b"---\n%s---\n\n" % lines
