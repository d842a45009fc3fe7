"""A page that leaves its content to frames."""

from sitefold.extract.facts import Facts, is_unseen_frame
from sitefold.extract.links import base_of
from sitefold.extract.shells import LITTLE_TEXT, ShownContent, is_in_boilerplate
from sitefold.urls.normalize import normalize_all
from sitefold.urls.trackers import is_tracker

_MAX_FRAMES = 10


def content_frames(facts: Facts) -> list[str]:
    """Their addresses, in order, if the page has next to no text of its own. A frameset's text is only a fallback."""
    frames = facts.in_order("frame", "iframe", "embed", "object")
    if not frames or (facts.body.tag == "body" and ShownContent(facts.body).size > LITTLE_TEXT):
        return []
    shown = (each for each in frames if not (is_unseen_frame(each) or is_in_boilerplate(each)))
    sources = [source for each in shown if (source := each.attr("src") or each.attr("data"))]
    return [url for url in normalize_all(sources, base_of(facts)) if not is_tracker(url)][:_MAX_FRAMES]
