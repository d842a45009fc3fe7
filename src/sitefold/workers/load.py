"""How much of a core the main process uses."""

_WINDOW = 0.4  # seconds
_LIGHT = 0.5  # of a core


class OwnLoad:
    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def is_light(self, now: float, cpu_time: float) -> bool:
        """Answers once for each window, and is False in between. The first window begins with the first question."""
        start, cpu_at_start = self._start = self._start or (now, cpu_time)
        if now - start < _WINDOW:
            return False
        self._start = now, cpu_time
        return cpu_time - cpu_at_start < _LIGHT * (now - start)
