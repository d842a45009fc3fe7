"""Plain text and Markdown, as they are."""

import re

from turbohtml import unescape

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
_LEADING_HEADING = re.compile(r"\n*+ {0,3}(?:#[ \t]+(.+)|([^\s#>`~<*+-].*)\n {0,3}=+[ \t]*)(?:\n|\Z)")
_EARLY_HEADING = re.compile(r"(?m)^(?:(```|~~~)|#[ \t]+(.+))")
_INLINE_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|`([^`]+)`|!\[[^\]]*\]\([^)]*\)|\[|\]\([^)]*\)|</?[a-zA-Z][^>]*>|\*+")


class PlainText:
    """Plain text as one fenced block, so that its layout is kept and nothing in it is taken for markup."""

    def process(self, document: Document) -> Page:
        text = _readable_text(document).strip("\n")
        markdown = fenced(text, "text") if text.strip() else ""
        return make_page(document.url, title_or_name(_headline(text), document.url), markdown, [], {})


class MarkdownText:
    """Markdown as its author wrote it. A leading heading becomes the title, and front matter a fenced block."""

    def process(self, document: Document) -> Page:
        text = _readable_text(document)
        title = ""
        front = ""
        if matter := _FRONT_MATTER.match(text):
            text = text[matter.end() :]
            front = fenced(matter[2], "yaml" if matter[1] == "---" else "toml") + "\n\n"
            title = _unquoted(stated[1].strip()) if (stated := _STATED_TITLE.search(matter[2])) else ""
        if heading := _LEADING_HEADING.match(text):
            source = heading[1] or heading[2]
            title = title or _plain(source)
            # With a link or a picture in it, the heading holds more than the title can.
            if title == _plain(source) and len(source) <= _MAX_TITLE and not re.search(r"[\[<]", source):
                text = text[heading.end() :]
        title = title_or_name(title or _first_heading(text), document.url)
        return make_page(document.url, title, front + text.lstrip("\n"), [], {})


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _readable_text(document: Document) -> str:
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


def _first_heading(markdown: str) -> str:
    """One that follows badges or a comment. After a fence, `#` may be code."""
    found = _EARLY_HEADING.search(markdown, 0, 4000)
    return _plain(found[2]) if found and found[2] else ""


def _plain(heading: str) -> str:
    words = re.sub(r" #+$", "", heading[:1000].strip())
    return " ".join(unescape(_INLINE_MARKUP.sub(lambda markup: markup[1] or markup[2] or "", words)).split())


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] == value[-1] and value[0] in "\"'" else value
