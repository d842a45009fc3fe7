"""The value of a Refresh header or a meta refresh."""

import re

from sitefold.events import Moved
from sitefold.urls.normalize import normalize

MAX_REFRESH_DELAY = 30  # seconds; a later one is a session's time-out, not a redirect

_REFRESH = r"""(?is)\s*(\d{0,9})(?:\.[\d.]*)?\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))"""


def refresh_to(value: str, url: str, base: str) -> Moved | None:
    """A page that only reloads itself leads nowhere."""
    if found := re.match(_REFRESH, value):
        seconds = int(found[1] or 0)
        href = (found[2] or found[3] or found[4] or "").strip()
        target = normalize(href, base) if href else None
        if target and target != url.partition("#")[0] and seconds <= MAX_REFRESH_DELAY:
            return Moved(url, target, 200, permanent=not seconds)
    return None
