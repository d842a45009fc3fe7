"""When nothing is queued or under way: what is decided next, and when the crawl is over."""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from sitefold.model.records import UrlRecord

_MIN_DUPLICATES = 500
_DUPLICATES_A_PAGE = 5


class PageCount(NamedTuple):
    distinct: int
    duplicates: int = 0


class Waiting(IntEnum):
    """The kinds of URL that wait until the crawl is idle, so that each decision rests on the same facts in any run."""

    NEWLY_IN_SCOPE = 1  # found before another start URL had answered
    DOUBTFUL = 2  # pages that may be junk, which is the evidence for the next wave
    HELD = 3
    DORMANT = 4  # after those, which may yet link to them
    PARKED = 5  # last, since only then is it known how many pages are duplicates


def next_to_decide(waiting: Collection[Waiting]) -> Waiting | None:
    """None ends the crawl."""
    return min(waiting, default=None)


def counts_as_page(record: UrlRecord) -> bool:
    """Does it take room under the page limit, as far as is known?"""
    verdict = record.page and record.page.verdict
    is_for_links = record.page and record.page.is_for_links
    return not (record.ending or record.found.embedded or is_for_links or (verdict and verdict.reason))


def room_left(max_pages: int | None, count: PageCount) -> int:
    """For parked URLs. With 0, the crawl ends. Duplicates take no room, but the limit must end a run of them too."""
    if not max_pages or count.duplicates >= max(_MIN_DUPLICATES, _DUPLICATES_A_PAGE * max_pages):
        return 0
    return max(max_pages - count.distinct, 0)
