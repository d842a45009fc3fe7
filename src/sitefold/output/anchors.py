"""The anchors of a stored page. They are found when they are asked for, so a crawl pays nothing for them."""

from sitefold.extract.anchors import Heading, anchors_of
from sitefold.extract.document import parse_html
from sitefold.model.blobs import DamagedError, unpack
from sitefold.model.pages import PAGE_TYPE
from sitefold.store import Store


def stored_anchors(store: Store, row: int, headings: list[Heading]) -> list[str | None]:
    """A document has none, and neither has a page whose stored body is damaged."""
    try:
        stored = store.replies.parse_task(row, None) if headings else None
    except DamagedError:
        stored = None
    if stored is None or stored.mime_type != PAGE_TYPE:
        return [None] * len(headings)
    return anchors_of(parse_html(unpack(stored.packed_body), "utf-8" if stored.rendered else stored.charset), headings)
