"""The lines of our own Markdown that are no code, and the links and pictures in them."""

import re
from collections.abc import Callable, Iterator

from sitefold.urls.normalize import normalize

MARKERS = r"(?:[ >]|[-+*] (?:\[[ x]\] )?|\d+[.)] |\[\^[^\]]+\]: )*+"  # of the lists, quotes and notes around a line

_FENCE = re.compile(rf"{MARKERS}(`{{3,}})[^`]*$|[ >]*(~{{3,}})")
# Escapes and code spans come first, so that a link which they only show is passed over.
_ESCAPE_OR_CODE = r"\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)"
_DESTINATION = r"\]\((?P<url>https?://(?:[^\s()\\]|\\.|\([^\s()]*\))++)(?=[ )])"
_LINK = re.compile(f"{_ESCAPE_OR_CODE}|{_DESTINATION}")
_PICTURE = re.compile(rf"{_ESCAPE_OR_CODE}|!\[(?:\\.|[^\[\]\\])*+{_DESTINATION}")


def outside_code(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each with its place."""
    fence = ""
    for number, line in enumerate(lines):
        if fence:
            mark = line.strip(" >")
            fence = "" if mark.startswith(fence) and not mark.strip(fence[0]) else fence
        elif ("```" in line or "~~~" in line) and (opening := _FENCE.match(line)):
            fence = opening[1] or opening[2]
        else:
            yield number, line


def rewrite_links(markdown: str, destination: Callable[[str], str | None]) -> str:
    """Replace the URL of each inline link and image for which `destination` has another. Code is left alone."""

    def replace(found: re.Match[str]) -> str:
        local = destination(_unescaped(found["url"])) if found["url"] else None
        return found[0] if local is None else f"]({local}"

    lines = markdown.split("\n")
    for number, line in outside_code(lines):
        if "](http" in line:
            lines[number] = _LINK.sub(replace, line)
    return "\n".join(lines)


def pictures_in(markdown: bytes) -> list[str]:
    """Their distinct URLs, as a crawl knows them."""
    lines = outside_code(markdown.decode().split("\n")) if b"![" in markdown else ()
    found = (each["url"] for _, line in lines if "![" in line for each in _PICTURE.finditer(line))
    urls = (normalize(_unescaped(url)) for url in found if url)
    return list(dict.fromkeys(filter(None, urls)))


def _unescaped(url: str) -> str:
    return re.sub(r"\\(\W)", r"\1", url)
