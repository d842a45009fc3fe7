"""The hosts whose latest requests got no answer. Only memory holds them, so the next run asks each again."""

import time
from collections.abc import Callable

from sitefold.events import Failed, Notice
from sitefold.policy.silence import Silence
from sitefold.urls.parts import origin_of


class SilentHosts:
    def __init__(self, timeout: float, notify: Callable[[Notice], None]) -> None:
        self._timeout = timeout
        self._notify = notify
        self._silences: dict[str, Silence] = {}

    def note(self, host: str, answer: object) -> None:
        """What came of a request for a page."""
        if not (isinstance(answer, Failed) and answer.passing):
            self._silences.pop(host, None)
        elif silence := self._silences.get(host):
            was_given_up = silence.is_given_up
            silence.add(answer, time.monotonic())
            if silence.is_given_up and not was_given_up:
                message = f"it has stopped answering ({answer.detail}) and is given up; the next run asks again"
                self._notify(Notice(origin_of(answer.url), message))
        else:
            self._silences[host] = Silence(answer, time.monotonic(), self._timeout)

    def verdict(self, host: str, url: str) -> Failed | None:
        """Why `url` is not requested."""
        silence = self._silences.get(host)
        return silence.verdict(url, time.monotonic()) if silence else None
