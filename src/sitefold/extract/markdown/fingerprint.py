"""A digest that is equal for two URLs that hold the same page."""

import re

from blake3 import blake3

from sitefold.extract.markdown.tree import PageTree

_MEDIA = ("img", "iframe", "source", "video", "audio")
_MEDIA_ATTRIBUTES = ("src", "srcset", "data-src", "data-lazy-src", "data-original")

_FRAGMENT = re.compile(r"#[^\0]*")
_PARAMETERS = re.compile(r"[?;][^\0]*")
_SESSION_FOLDER = re.compile(r"/\(S\(\w+\)\)")  # ASP.NET
_PARAMETER = re.compile(r"[^?&;]+")
_OF_THE_VISIT = (
    r"(?:[\w-]{0,40}(?:sess|token|nonce|csrf|clid)\w{0,40}|(?:utm|mc|pk)_\w+|sid|oscsid|zenid|cfid|ref|_\w*)="
)
_NAMED_FOR_THE_VISIT = re.compile(rf"[?&;]{_OF_THE_VISIT}[^&;\s]*", re.IGNORECASE)
# In a link, so is a random value, and the address to come back to.
_ABOUT_THE_VISIT = re.compile(rf"{_OF_THE_VISIT}|[^=]*+=(?:(?=[\w-]*\d)[\w-]{{16,}}+$|.*(?:/|%2F))", re.IGNORECASE)


def fingerprint(page: PageTree) -> bytes:
    """Made of the words and of the references as written, since `/a` and `/a/` resolve them differently."""
    links = _FRAGMENT.sub("", "\0".join([href for link in page.tagged("a") if (href := link.attr("href"))]))
    if "?" in links or ";" in links or "(" in links:
        links = _SESSION_FOLDER.sub("", _PARAMETERS.sub(lambda match: _lasting(match[0]), links))
    media = [
        _NAMED_FOR_THE_VISIT.sub("", source) if "=" in source else source
        for element in page.tagged(*_MEDIA)
        for source in filter(None, map(element.attr, _MEDIA_ATTRIBUTES))
    ]
    digest = blake3()
    # One by one: joined, a single wide character would widen them all.
    for part in (page.title, page.text, links, *media):
        digest.update(part.encode(errors="replace"))
        digest.update(b"\0")
    return digest.digest(16)


def _lasting(parameters: str) -> str:
    """The parameters that say which page is meant."""
    return "".join(f"&{each}" for each in _PARAMETER.findall(parameters) if not _ABOUT_THE_VISIT.match(each))
