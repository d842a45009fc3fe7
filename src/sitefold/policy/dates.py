"""When a sitemap's `lastmod` can stand in for a request, and how many pages are asked for to test that."""

from datetime import UTC, datetime, time, timedelta
from math import isqrt

_LATEST_ZONE = timedelta(hours=12)  # behind UTC
_SAMPLE_SIZES = 10, 50


def is_settled(lastmod: str, checked: float) -> bool:
    """Was the page checked after the time that `lastmod` names? Until a day is over, an edit does not move its date."""
    try:
        moment = datetime.fromisoformat(lastmod)
        if moment.time() == time():  # many sites give a day as its midnight
            moment += timedelta(days=1)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC) + _LATEST_ZONE
        return moment.timestamp() <= checked
    except (ValueError, OverflowError):
        return False


def sample_size(pages: int) -> int:
    least, most = _SAMPLE_SIZES
    return min(max(isqrt(pages), least), most)
