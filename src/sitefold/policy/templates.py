"""Which pages each host's templates are learnt from.

The first template comes from a host's first pages in the order of the queue, which owes nothing to their arrival. Each
further one comes, in the same way, from the pages that fit none so far.
"""

from collections.abc import Iterable
from typing import NamedTuple

SAMPLE_SIZE = 40
MIN_SAMPLE_SIZE = 10
MIN_FOR_TITLES = 3  # a sample below MIN_SAMPLE_SIZE teaches only what the titles share
MAX_TEMPLATES = 4


class SampleCandidate(NamedTuple):
    row: int
    exact: bytes
    position: tuple[int, ...]


def choose_sample(pages: Iterable[SampleCandidate], before: tuple[int, ...] | None = None) -> list[int]:
    """The rows of the first pages whose texts differ; if given, only of those `before` a position in the queue."""
    chosen: dict[bytes, int] = {}
    for page in pages:
        if len(chosen) == SAMPLE_SIZE or (before and page.position >= before):
            break
        chosen.setdefault(page.exact, page.row)
    return list(chosen.values())
