"""Tell a manual's current pages from the copies that it keeps for other versions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sitefold.store.search import Place

# A folder of a URL's path. A plain number, or a word such as "dev", may as well be a chapter or a product.
_VERSION = re.compile(
    r"""(?ix) (?<=[^/]/) (?: (?P<current>current|latest|stable) | (?P<coming>dev|devel|next|nightly|master|main)
        | (?:v|version-|(?=\d++\.)) (?P<number>\d{1,4}+(?:\.(?:\d{1,4}+|x))*+) (?:[-.]?[a-z]++\d*+)?
        | (?P<plain>\d{1,4}) ) /"""
)
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
# How well the current page must match, as a share of the copy's score. Below that, the copy has other things to say.
_LEAST_SHARE = 0.3
_LEAST_SHARE_IF_UNSURE = 0.75


class _Copy(NamedTuple):
    standing: tuple[int, ...]  # the highest is current
    is_sure: bool  # that it is a version
    url: str


def current_copies(pages: Mapping[str, tuple[Place, float]], query: str) -> dict[str, str]:
    """The current page for each of `pages` that is a copy of one. They come by URL, each with its score.

    A version that the query names counts as the current one.
    """
    asked = set(_NUMBER.findall(query))
    copies = defaultdict(list)
    for url, (place, _) in pages.items():
        for rest, copy in _readings(place, asked):
            copies[rest].append(copy)
        is_asked_for = not asked.isdisjoint(map(_number_of, _VERSION.finditer(url)))
        named = pages.get(place.canonical or url)
        if named and named[0].url != url and _may_be_same(place, named[0]) and not is_asked_for:
            copies[url, "canonical"] = [_Copy((0,), True, url), _Copy((1,), True, named[0].url)]
    current = {}
    for group in sorted(copies, key=lambda rest: rest[1] == "canonical"):  # the site's own word comes last, and holds
        best = max(copies[group])
        for copy in copies[group]:
            least = _LEAST_SHARE if copy.is_sure else _LEAST_SHARE_IF_UNSURE
            if copy.url != best.url and pages[best.url][1] >= least * pages[copy.url][1]:
                current[copy.url] = best.url
    return current


def _readings(place: Place, asked: set[str]) -> Iterator[tuple[tuple[str, str], _Copy]]:
    """The URL without a version, and the title without numbers, which the copies of a page share."""
    url = place.url
    title = "titled " + " ".join(_NUMBER.sub("", place.title).split())
    for evidence in ("", title):  # many sites leave the version out of the current page's URL
        yield (url, evidence), _Copy((3,), False, url)
    for found in _VERSION.finditer(url):
        if found["plain"] and not re.search(r"[^\W\d]", url[found.end() :]):
            continue
        if (number := _number_of(found)) in asked:
            standing: tuple[int, ...] = (4,)
        elif number:
            standing = (1, *(int(part) if part.isdigit() else 10**4 for part in number.split(".")))
        else:
            standing = (2,) if found["current"] else (0,)
        is_sure = bool(found["current"] or found["number"])
        yield (url[: found.start()] + url[found.end() :], "" if is_sure else title), _Copy(standing, is_sure, url)
        if is_sure:
            yield (url[: found.start()] + url[found.end() :], title), _Copy(standing, is_sure, url)


def _number_of(version: re.Match[str]) -> str:
    return version["number"] or version["plain"] or ""


def _may_be_same(one: Place, other: Place) -> bool:
    """Some sites name their home page as the canonical one of every page."""
    return one.title == other.title or one.url.rstrip("/").split("/")[-1] == other.url.rstrip("/").split("/")[-1]
