"""A post whose body is only in the JSON from which the page's scripts would draw it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import turbohtml
from turbohtml import Element, Text

from sitefold.extract.dom import letters
from sitefold.extract.facts import Facts
from sitefold.extract.json_ld import without_surrogates
from sitefold.extract.restore.article_body import MIN_BODY, is_shown, parse_body
from sitefold.extract.vocabulary import listed, regex

_ASSIGNMENT = re.compile(r"\s*(?:(?:var|let|const) )?[\w.$]{1,60}\s*=\s*(?=\{)")
_MARKDOWN = re.compile(r"^(?:#{1,6} |```|[-*] )|\]\(|\*\*", re.MULTILINE)
_MIN_TITLE = 4  # letters


def body_in_data(facts: Facts) -> Element | None:
    """That of the record with the page's title, unless the page shows it or it is not free."""
    sources = [text for script in facts.tagged("script") if len(text := script.text) > MIN_BODY]
    names = [facts.title, *(heading.text for heading in facts.tagged("h1"))]
    titles = {letters(part) for name in names for part in (name, *re.split(r" [-–—|·] ", name)[:1])}
    records = (record for source in sources for record in _records(_data_in(source)) if _title_of(record) in titles)
    bodies = []
    for record in records:
        if any(regex("data.paid", "(?i){}").fullmatch(f"{key}={value}") for key, value in _flags(record)):
            return None
        bodies += [_as_html(value) for key, value in record.items() if letters(key) in listed("data.body_keys")]
    body = max(bodies, key=lambda each: len(each.text), default=None)
    if body is None or len(body.text) < MIN_BODY or is_shown(letters(body.text), letters(facts.text)):
        return None
    return body


def _data_in(source: str) -> object:
    assignment = _ASSIGNMENT.match(source)
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(source[assignment.end() if assignment else 0 :].lstrip())[0]
    return None


def _records(data: object) -> Iterator[dict[str, object]]:
    """In the order of the source."""
    stack = [data]
    while stack:
        if isinstance(value := stack.pop(), dict):
            yield value
            stack += reversed(value.values())
        elif isinstance(value, list):
            stack += reversed(value)


def _flags(record: dict[str, object]) -> Iterator[tuple[str, object]]:
    return ((letters(key), value) for key, value in record.items() if isinstance(value, (bool, str)))


def _title_of(record: dict[str, object]) -> str | None:
    title = _unwrapped(record.get("title") or record.get("headline") or record.get("name"))
    name = letters(turbohtml.unescape(title)) if isinstance(title, str) else ""
    return name if len(name) >= _MIN_TITLE else None


def _unwrapped(value: object) -> object:
    """Of `{"rendered": ...}` and the like."""
    keys = (key for key in ("rendered", "html", "json") if isinstance(value, dict) and key in value)
    return value[key] if isinstance(value, dict) and (key := next(keys, None)) else value


def _as_html(value: object) -> Element:
    """The body is HTML, Markdown, plain text, or an editor's tree, of which each top block becomes a paragraph."""
    value = _unwrapped(value)
    if isinstance(value, str):
        if _MARKDOWN.search(value) and "</" not in value:
            from markdown_it import MarkdownIt

            value = MarkdownIt().enable("table").render(value)
        return parse_body(value)
    lists = (each for record in _records(value) for each in record.values() if isinstance(each, list) and each)
    paragraphs = []
    for block in value if isinstance(value, list) else next(lists, []):
        texts = (text for leaf in _records(block) if isinstance(text := leaf.get("text", leaf.get("value")), str))
        paragraphs.append(Element("p", None, [Text(without_surrogates(_joined(texts)))]))
    return Element("div", None, paragraphs)


def _joined(runs: Iterator[str]) -> str:
    """The runs of a sentence bring their own spaces, and the items of a list do not."""
    return re.sub(r"(?<=[\w.!?])\0(?=\w)", " ", "\0".join(runs)).replace("\0", "")
