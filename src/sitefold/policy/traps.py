"""The trap guard: tell endless runs of pages from long ones.

Pages of a host that have the same words, numbers and dates aside, are near-duplicates. A chain is a row of them, each
the referrer of the next. An archive by year, month and day has short chains, however many pages it has, and a trap has
ever longer ones. A link that only near-duplicates hold is a suspect, and waits for a wave. Random text hides such a
chain, so every link at certain depths, the checkpoints, is a suspect too.

Neither cuts a run: they only say when `long_runs.py` is to examine it.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from blake3 import blake3

from sitefold.model.records import Discovery, UrlRecord
from sitefold.urls.parts import target_of
from sitefold.urls.series import MONTHS, series_of

SHORT_CHAIN = 4
TRAP_BUDGET = 500  # pages of a host that lie further along a chain
ARCHIVE_BUDGET = 50_000  # and those that do not, from the third of a chain on
MAX_DEPTH = 50_000  # links; the end of any run

_EARLY_CHECKPOINTS = frozenset([8, 12, 16, 24, 32, 48, 64, 96, 128, 192])  # for a run that branches, and so grows fast
_CHECKPOINT_INTERVAL = 256
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATE_NAMES = f"{MONTHS} {_WEEKDAYS}".encode().split()
_DATE_WORDS = frozenset([*_DATE_NAMES, *(name[:3] for name in _DATE_NAMES), *b"sept st nd rd th am pm".split()])
_LETTERS_ONLY = bytes(ord(chr(byte).lower()) if chr(byte).isalpha() else 32 for byte in range(128))
_LETTERS_ONLY += bytes(range(128, 256))
_HEX_ID = re.compile(rb"\b[0-9a-f][0-9a-f-]{7,}\b")
_HEX_AS_ZEROS = bytes.maketrans(b"123456789abcdef-", b"0" * 16)
_CAN_COUNT = re.compile(r"[0-9?;]")


class FetchedPage(NamedTuple):
    position: tuple[int, int, int]
    url: str
    referrer: str
    words: bytes = b""
    noindex: bool = False


class TrapWave(NamedTuple):
    """With nothing cleared or followed, the budgets are spent, and the suspects' runs are to be examined."""

    cleared: list[UrlRecord]  # they continue no chain, or one that was examined before
    followed: list[UrlRecord]
    excess: list[str]  # the pages that were fetched although they lie beyond the budgets


def can_count(url: str) -> bool:
    """A run of pages needs URLs that do."""
    return bool(_CAN_COUNT.search(target_of(url)))


def text_digests(url: str, text: str) -> tuple[bytes, bytes]:
    """Digests of a page's exact text, and of its words without numbers and dates."""
    data = text.encode(errors="replace")
    exact = blake3(data).digest(8)
    if not can_count(url):  # the words cost time
        return exact, exact
    if b"0" * 8 in data.translate(_HEX_AS_ZEROS):  # far quicker than the search
        data = _HEX_ID.sub(b"", data)
    words = filterfalse(_DATE_WORDS.__contains__, data.translate(_LETTERS_ONLY).split())
    return exact, blake3(b" ".join(words)).digest(8)


def wording_of(line: str) -> str:
    """With a 0 for each number, id, month and weekday."""
    data = re.sub(rb"-?\d+(?:[.,]\d+)*(?:st|nd|rd|th)?", b" 0 ", _HEX_ID.sub(b"0", line.encode().lower()))
    words = re.findall(rb"0|[a-z\x80-\xff]+", data)
    return b" ".join(b"0" if word in _DATE_WORDS else word for word in words).decode()


def is_checkpoint(depth: int) -> bool:
    return depth in _EARLY_CHECKPOINTS or (depth > 0 and depth % _CHECKPOINT_INTERVAL == 0)


def makes_suspects(parent: UrlRecord, links: Iterable[str]) -> bool:
    """Of two pages with new words, only the later one knows that it is a near-duplicate. So a wave has to tell."""
    found = parent.found
    if parent.page is None:
        return False
    depth = found.depth + 1
    if is_checkpoint(depth) and (depth % _CHECKPOINT_INTERVAL == 0 or _branches(parent, links)):
        return True
    return not found.examined and (parent.page.is_near_duplicate or found.suspect)


def _branches(page: UrlRecord, links: Iterable[str]) -> bool:
    """A plain row of pages need not wait for a wave so soon, which a slow host may hold up."""
    own = {page.url, page.found.referrer or page.url}
    series = set(map(series_of, own))
    return sum(series_of(url) in series for url in links if url not in own) > 1


def hands_on_trust(parent: UrlRecord) -> bool:
    """Only within the series that was examined, since one of its pages may link to a trap."""
    return parent.found.examined and series_of(parent.url) == series_of(parent.found.referrer or parent.url)


def is_too_far(found: Discovery) -> bool:
    return found.depth > MAX_DEPTH


def with_descendants(urls: Iterable[str], records: Iterable[UrlRecord]) -> list[UrlRecord]:
    """Those of `records` that have one of these URLs, or were found by way of one."""
    chosen = set(urls)
    ordered = sorted(records, key=lambda record: record.found.position)
    for record in ordered:
        if record.found.referrer in chosen:
            chosen.add(record.url)
    return [record for record in ordered if record.url in chosen]


def next_wave(suspects: Sequence[UrlRecord], near_duplicates: Iterable[FetchedPage]) -> TrapWave:
    """Those of a host's suspects that are to be followed now. They are in the order of the queue.

    Each budget goes to the pages that come first in the queue, whichever were fetched first.
    """
    pages = sorted(near_duplicates)
    chains: dict[str, int] = {}
    for page in pages:  # a referrer is less deep, and so comes earlier
        chains[page.url] = chains.get(page.referrer, 0) + 1

    def budget_of(referrer: str) -> int | None:
        length = chains.get(referrer, 0) + 1
        return TRAP_BUDGET if length > SHORT_CHAIN else ARCHIVE_BUDGET if length > 2 else None

    if cleared := [record for record in suspects if record.found.examined or record.found.referrer not in chains]:
        return TrapWave(cleared, [], [])
    followed = [record for record in suspects if budget_of(record.found.referrer) is None]
    excess = []
    for budget in (ARCHIVE_BUDGET, TRAP_BUDGET):
        waiting = [record for record in suspects if budget_of(record.found.referrer) == budget]
        fetched = [page for page in pages if budget_of(page.referrer) == budget]
        if waiting and not followed:
            shallowest = [each for each in waiting if each.found.distance == waiting[0].found.distance]
            places = sorted([*(page.position for page in fetched), *(each.found.position for each in shallowest)])
            followed = [each for each in shallowest if each.found.position <= places[:budget][-1]]
            excess += [page.url for page in fetched[budget:]]
    return TrapWave([], followed, [] if followed else excess)
