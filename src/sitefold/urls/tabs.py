"""The several addresses that an application has for one record: a tab for each view, and one for each commit."""

import re
from collections.abc import Iterable

from sitefold.urls.languages import is_language
from sitefold.urls.parts import origin_of, path_of

_FIRST_SEGMENT = 3  # of a URL that is split at its slashes
_WORD = r"[a-z][a-z_-]{2,}"
_HASH = r"(?:[0-9a-f]{40}|[0-9a-f]{64})"
_HASH_IN_PATH = rf"/{_HASH}(?=[/?]|$)"
_HASH_IN_QUERY = rf"(?<=[?&;])\w+=({_HASH})(?:[&;]|$)"


def tabs_of(url: str, links: Iterable[str]) -> dict[str, str]:
    """The links that differ from `url` in one word of the path, as /log/a.c does from /tree/a.c.

    Each comes with the folder that the word names in `url`.
    """
    page, _, query = url.partition("?")
    ending = f"?{query}" if query else page[page.rstrip("/").rindex("/") :]
    segments = page.split("/")
    tabs = {}
    for link in links:
        if link.endswith(ending) and len(others := link.partition("?")[0].split("/")) == len(segments):
            place, *more = [n for n, other in enumerate(others) if other != segments[n]] or [0]
            if not more and place >= _FIRST_SEGMENT and _is_a_word(segments[place]) and _is_a_word(others[place]):
                tabs[link] = "/".join([*segments[: place + 1], ""])
    return tabs


def _is_a_word(segment: str) -> bool:
    return bool(re.fullmatch(_WORD, segment)) and not is_language(segment)


def names_commit(url: str) -> bool:
    return len(url) > 40 and bool(re.search(_HASH_IN_QUERY, url) or re.search(_HASH_IN_PATH, url))


def commits_in(url: str) -> set[str]:
    return set(re.findall(_HASH, url))


def without_commit_parameters(url: str) -> str:
    return re.sub(_HASH_IN_QUERY, "", url).rstrip("?&;")


def around_commit(url: str) -> tuple[str, str] | None:
    """What stands before and after a hash in the path, as in /blob/HASH/a.c."""
    found = re.search(_HASH_IN_PATH, path_of(url))
    return (origin_of(url) + found.string[: found.start()], found.string[found.end() :]) if found else None
