"""The types of the lower layers that the library answers with."""

from sitefold.library.history import Change
from sitefold.searching.hits import Hit, breadcrumb
from sitefold.store.reports import UrlChoice

__all__ = ["Change", "Hit", "UrlChoice", "breadcrumb", "passage"]


def passage(hit: Hit, query: str, size: int) -> list[tuple[str, bool]]:
    """The part of a hit that best matches, in pieces, of which the query's words are marked."""
    from sitefold.searching.passage import passage_of

    return passage_of(hit.markdown, query, size)
