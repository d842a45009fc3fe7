"""Plain text and Markdown, as they are."""

import re
from itertools import pairwise
from unicodedata import normalize

from sitefold.documents.base import Document, Page, make_page
from sitefold.events import Reason
from sitefold.extract.metadata import title_or_name
from sitefold.model.errors import DocumentError

_MAX_TITLE = 120

_LINE_END = re.compile(r"\r\n?|[\f\v\x85\u2028\u2029]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")
_RULE = re.compile(r"[-=*#~_+^ \t]*")  # an underline, or a blank line

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n((?:#.*\n)*+[\w\"'-]+[ \t]*[:=](?s:.*?))\n\1[ \t]*(?:\n|\Z)")
_STATED_TITLE = re.compile(r"(?m)^title[ \t]*[:=][ \t]*+([^|>\s].*)")


class PlainText:
    """Plain text as one fenced block, so that its layout is kept and nothing in it is taken for markup."""

    def process(self, document: Document) -> Page:
        text = readable_text(document).strip("\n")
        markdown = fenced(text, "text") if text.strip() else ""
        return make_page(document.url, title_or_name(_headline(text), document.url), markdown, [], {})


class MarkdownText:
    """Markdown as its author wrote it. A leading heading becomes the title, and front matter a fenced block."""

    def process(self, document: Document) -> Page:
        text = readable_text(document)
        title = front = ""
        if matter := _FRONT_MATTER.match(text):
            text = text[matter.end() :]
            front = fenced(matter[2], "yaml" if matter[1] == "---" else "toml") + "\n\n"
            title = _unquoted(stated[1].strip()) if (stated := _STATED_TITLE.search(matter[2])) else ""
        text = text.lstrip("\n")
        heading, lines = _first_heading(text)
        title = title or heading
        body = text.split("\n", lines)[lines:] if normalize("NFC", title) == normalize("NFC", heading) else [text]
        return make_page(document.url, title_or_name(title, document.url), front + "".join(body).lstrip("\n"), [], {})


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def readable_text(document: Document) -> str:
    """Lines end in a line feed, and nothing is left that would steer a terminal."""
    text = _TERMINAL_COLOUR.sub("", _LINE_END.sub("\n", document.text))
    readable = _CONTROL.sub("", text)
    if "\0" in text and len(readable) < 0.95 * len(text):
        raise DocumentError(Reason.DAMAGED_DOCUMENT, "it is not text, but binary data")
    return readable


def _headline(text: str) -> str:
    """The first line, if it is short, stands alone and is no sentence."""
    lines = [*text.split("\n", 20)[:20], ""]
    first = next((number for number, line in enumerate(lines) if not _RULE.fullmatch(line)), None)
    if first is None or not _RULE.fullmatch(lines[first + 1]):
        return ""
    line = lines[first].strip("#=* \t")
    return line if len(line) <= _MAX_TITLE and not line.endswith((".", ",", ":", ";", "。")) else ""


def _first_heading(markdown: str) -> tuple[str, int]:
    """Its words, and how many lines it takes at the start of the text, if it holds no more than a title can."""
    from markdown_it import MarkdownIt

    for index, (token, inline) in enumerate(pairwise(MarkdownIt().parse(markdown[:4000]))):
        if token.tag == "h1" and token.map and "\n" not in inline.content:
            words = [each.content for each in inline.children or () if each.type in ("text", "code_inline")]
            is_plain = not index and len(inline.content) <= _MAX_TITLE and not re.search(r"[\[<]", inline.content)
            return " ".join("".join(words).split()), token.map[1] if is_plain else 0
    return "", 0


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] == value[-1] and value[0] in "\"'" else value
