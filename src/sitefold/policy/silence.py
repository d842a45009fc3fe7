"""When a host that has stopped answering is given up, and which of its URLs that holds for."""

from sitefold.events import Failed
from sitefold.urls.parts import path_of

# Failures in a row, of so many URLs and over so long, that neither a few bad pages nor a restart explain them.
_MIN_URLS = 20
_MIN_TIMEOUTS = 4  # times --timeout
_MAX_SECONDS = 120.0
# Where requests are far apart, as under a long Retry-After, fewer URLs must do.
_MIN_URLS_IF_LONG = 3
_LONG_SECONDS = 600.0
_MAX_SECTIONS = 10  # once so many have failed, the others are not tried
_EXPIRY_SECONDS = 600.0  # after the last failure; longer than any pause that a host can ask for


class Silence:
    """The requests to one host that have had a time-out, no connection, a 429 or a 5xx since its last answer."""

    def __init__(self, first: Failed, now: float, timeout: float) -> None:
        self._min_seconds = min(_MIN_TIMEOUTS * timeout, _MAX_SECONDS)
        self._began = self._latest_at = now
        self._latest = first
        self._prefix = first.url
        self._urls = {first.url}
        self._sections = {_section_of(first.url)}

    @property
    def is_given_up(self) -> bool:
        seconds = self._latest_at - self._began
        if len(self._urls) >= _MIN_URLS:
            return seconds >= self._min_seconds
        return len(self._urls) >= _MIN_URLS_IF_LONG and seconds >= _LONG_SECONDS

    def add(self, failure: Failed, now: float) -> None:
        self._latest = failure
        self._latest_at = now
        while not failure.url.startswith(self._prefix):  # by characters, since a section may be "/item?id="
            self._prefix = self._prefix[:-1]
        if len(self._urls) < _MIN_URLS:
            self._urls.add(failure.url)
        if len(self._sections) < _MAX_SECTIONS:
            self._sections.add(_section_of(failure.url))

    def verdict(self, url: str, now: float) -> Failed | None:
        """How `url` ends without a request. One unlike those that failed is asked: only a section may be broken."""
        if not self.is_given_up or now - self._latest_at > _EXPIRY_SECONDS or not self._covers(url):
            return None
        return Failed(url, self._latest.reason, f"the host was given up ({self._latest.detail})", passing=True)

    def _covers(self, url: str) -> bool:
        is_section_tried = _section_of(url) in self._sections or len(self._sections) >= _MAX_SECTIONS
        return is_section_tried and url.startswith(self._prefix)


def _section_of(url: str) -> str:
    """The first folder of its path, or "" for a page at the top."""
    folder, _, rest = path_of(url)[1:].partition("/")
    return folder if rest else ""
