"""The site's name, which titles repeat at their end or their start."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from sitefold.extract.dom import letters

MIN_TITLES = 3
MIN_SHARE = 0.7  # of the sampled titles; the home page's often has another form
MIN_SHARE_OF_LONGER = 0.95  # of those with the name, for a motto or a version to count as part of it

_SEPARATOR = re.compile(r" (?:[-–—|·•»«‹›<>/~]{1,2}|::?) |: | ?[|｜] ?| \((?=[^()]*\)$)| \[(?=[^\[\]]*\]$)")
_SIGN = re.compile(r"[-–—|｜·•»«‹›<>/~:(\[]")  # quicker to search for
_BRACKETS = (" (", " [")
_SIGNS = " -–—|｜·•»«‹›<>/~:"


def learn_affixes(titles: Iterable[str]) -> tuple[str, ...]:
    """The ends that these titles share, or else their starts: longest first, each with its separator."""
    distinct = set(titles) - {""}
    for split in (suffixes, prefixes):
        counts = Counter(affix for title in distinct for affix in split(title))
        most = max(counts.values(), default=0)
        if most >= max(MIN_TITLES, MIN_SHARE * len(distinct)):
            shared = (affix for affix, count in counts.items() if count >= MIN_SHARE_OF_LONGER * most)
            return tuple(sorted(shared, key=lambda affix: (-len(affix), affix)))
    return ()


def choose_name(title: str, stated: Sequence[str]) -> str:
    """Of the names that a page gives its site, the one in its title, or else the first."""
    in_title = {letters(affix) for affix in suffixes(title) + prefixes(title)}
    return min(filter(None, stated), key=lambda name: letters(name) not in in_title, default="")


def split_title(title: str, affixes: Sequence[str], stated: str, url: str) -> tuple[str, str]:
    """The page's own title and the site's name. `stated` is the name that the page gives, if any."""
    for affix in affixes:
        own = title.removesuffix(affix) if affix[0] in _SIGNS else title.removeprefix(affix)
        if own != title and own.strip(_SIGNS):
            return own.strip(), name_in(affix)
    if _SIGN.search(title) and (ends := suffixes(title)):
        host = (urlsplit(url).hostname or "").removeprefix("www.")
        names = set(map(letters, (stated, host, *host.split(".")[-2:-1]))) - {""}
        # Where the name comes last on other pages, "Name - Motto" is the home page's own title.
        for affix in ends + ([] if affixes else prefixes(title)):
            if letters(affix) in names:
                return title.removesuffix(affix) if affix in ends else title.removeprefix(affix), name_in(affix)
    return title, name_in(affixes[0]) if affixes else stated


def suffixes(title: str) -> list[str]:
    return [title[mark.start() :] for mark in _separators(title)]


def prefixes(title: str) -> list[str]:
    return [title[: mark.end()] for mark in _separators(title) if mark[0] not in _BRACKETS]


def name_in(affix: str) -> str:
    name = affix.strip(_SIGNS)
    return name[1:-1] if affix.startswith(_BRACKETS) else name


def _separators(title: str) -> list[re.Match[str]]:
    return [mark for mark in _SEPARATOR.finditer(title) if mark.start() and mark.end() < len(title)]
