"""A page's JSON-LD, read as templates really write it, and what it says about the page itself."""

import json
import re
from collections.abc import Iterable, Iterator

from turbohtml import unescape

from sitefold.extract.dom import one_line
from sitefold.extract.vocabulary import entries, listed

_WRAPPING = " \t\r\n/*;<!->"  # comments of HTML and of JavaScript
_LAST_COMMA = r",\s*+(?=[\]}])"
_STRING = r'"(?:[^"\\]++|\\.)*+"?'  # one that never closes still matches, or each quote in it would start a new scan
MAX_VALUE = 1000  # characters
MAX_NAMES = 20


Thing = dict[str, object]


def parse(source: str) -> object:
    """None if it is no JSON. It may have CDATA or a comment around it, raw line breaks, and commas after last items."""
    source = source.strip(_WRAPPING)
    if source.startswith("[CDATA["):
        source = source.removeprefix("[CDATA[").removesuffix("]]").strip(_WRAPPING)
    if re.search(_LAST_COMMA, source):
        source = re.sub(f"({_STRING})|{_LAST_COMMA}", r"\1", source, flags=re.DOTALL)
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return None


def without_surrogates(text: str) -> str:
    """JSON can spell half a surrogate pair, which no file can hold."""
    return text.encode(errors="ignore").decode()


class LinkedData:
    def __init__(self, sources: Iterable[str], addresses: Iterable[str]) -> None:
        """`addresses` are the page's own."""
        things = [thing for source in sources for thing in things_in(source)]
        self._by_id = {key: thing for thing in reversed(things) if isinstance(key := thing.get("@id"), str)}
        self._sites = [thing for thing in things if "WebSite" in types_of(thing)]
        own = [thing for thing in things if listed("metadata.other_types").isdisjoint(types_of(thing))]
        here = {_path(address) for address in addresses} - {""}
        posts = _own_posts([thing for thing in own if is_post(thing)], here)
        self._own = posts + [thing for thing in own if not is_post(thing)]
        is_called_listing = any(kind in listed("metadata.listing_types") for thing in own for kind in types_of(thing))
        self.is_listing = is_called_listing and not any(_path(address_of(post)) in here for post in posts)

    def values(self, key: str) -> list[str]:
        """What the page's own things give for a property, the article's first."""
        return [text for thing in self._own if key in thing and (text := self._text(thing[key]))]

    def site_names(self) -> list[str]:
        return [self._text(site.get("name")) for site in self._sites] + self.values("publisher")

    def _text(self, value: object) -> str:
        """A value as text: a string, a named thing, a reference to one, or a list of these."""
        names = []
        for item in as_list(value)[:MAX_NAMES]:
            if isinstance(item, dict):
                named = self._by_id.get(key, {}) if isinstance(key := item.get("@id"), str) else {}
                parts = (part for key in ("givenName", "familyName") if isinstance(part := item.get(key), str))
                item = item.get("name") or item.get("@value") or named.get("name") or " ".join(parts)
            if isinstance(item, str) and (name := one_line(unescape(without_surrogates(item[:MAX_VALUE])))):
                names.append(name)
        return ", ".join(dict.fromkeys(names))


def things_in(source: str) -> Iterator[Thing]:
    for item in _dicts(parse(source)):
        for thing in _dicts(item.get("@graph", item)):
            yield thing
            yield from _dicts(thing.get("mainEntity"))[:1]


def as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _dicts(value: object) -> list[Thing]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def types_of(thing: Thing) -> list[str]:
    return [kind.rpartition("/")[2] for kind in as_list(thing.get("@type")) if isinstance(kind, str)]


def is_post(thing: Thing) -> bool:
    return any(kind.endswith(entries("metadata.post_type_endings")) for kind in types_of(thing))


def _own_posts(posts: list[Thing], here: set[str]) -> list[Thing]:
    """Not those that a listing or a teaser describes. Two plug-ins may describe one post, but give it one date."""
    if placed := [post for post in posts if _path(address_of(post)) in here]:
        return placed + [post for post in posts if not _path(address_of(post)) and len(posts) == len(placed) + 1]
    days = {str(post["datePublished"])[:10] for post in posts if "datePublished" in post}
    paths = {_path(address_of(post)) for post in posts} - {""}
    return posts if len(days) <= 1 and len(paths) <= 1 else []


def _path(address: str) -> str:
    return address.partition("#")[0].split("//", 1)[-1].partition("/")[2].strip("/")


def address_of(thing: Thing) -> str:
    page = thing.get("mainEntityOfPage")
    stated = (thing.get("url"), page.get("@id") if isinstance(page, dict) else page, thing.get("@id"))
    return next((each for each in stated if isinstance(each, str)), "")
