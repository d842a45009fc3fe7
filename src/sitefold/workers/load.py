"""How much of a core the main process uses."""

import time
from collections.abc import Callable

_FIRST_WINDOW, _MAX_WINDOW = 0.4, 10.0  # seconds
_LIGHT = 0.5  # of a core


class OwnLoad:
    def __init__(self, cpu_time: Callable[[], float] = time.thread_time) -> None:
        self._cpu_time = cpu_time  # a system call, so it is made once a window
        self._window = _FIRST_WINDOW
        self._start: tuple[float, float] | None = None

    def is_light(self, now: float) -> bool:
        """Answers once for each window, and is False in between. The first window begins with the first question."""
        start, cpu_at_start = self._start = self._start or (now, self._cpu_time())
        if now - start < self._window:
            return False
        self._window = min(2 * self._window, _MAX_WINDOW)  # or in a long crawl, one wait for the disk would tell
        self._start = now, (cpu := self._cpu_time())
        return cpu - cpu_at_start < _LIGHT * (now - start)
