"""How often one host may be asked, and how many requests it may have in flight."""

import math
from typing import NamedTuple

from sitefold.events import Reason

_AUTO_START = 4.0  # requests a second
AUTO_MAX = 10.0
_AUTO_MIN = 0.5
_SHARED_RATE = 1.0  # the default for workers that share a limit, which follows no replies
_CLIMB = 1.15  # from 4 to 10 in seven replies
_CAUTIOUS_CLIMB = 1.025  # near a rate at which the host has had trouble
_MARGIN = 1.02  # requests do not all take equally long to arrive
_SLOW_REPLY = 2.0  # seconds
_JITTER = 0.2  # seconds by which replies may get slower and mean nothing
_PLACE_KEPT = 0.25  # seconds that a run may be late for its turn
_LOOK_AGAIN = 0.002  # seconds
_IDLE_SECONDS = 300
SIGNS_OF_OVERLOAD = (Reason.TIMEOUT, Reason.RESET, Reason.UNREACHABLE, Reason.RATE_LIMITED, Reason.SERVER_ERROR)


class Window(NamedTuple):
    requests: int
    seconds: float


def interval_for(rate: float | None, crawl_delay: float, auto_rate: float = _SHARED_RATE) -> float:
    """Seconds between requests. A Crawl-delay is the least pause that a site asks for, so it can only slow."""
    rate = auto_rate if rate is None else rate
    return max(1 / rate if rate else 0, crawl_delay)


def window_for(rate: float | None, crawl_delay: float) -> Window:
    """The same limit for workers that share it: a second, or as long as whole requests need."""
    if not (interval := interval_for(rate, crawl_delay)):
        return Window(1, 0)
    requests = 1 if crawl_delay else math.ceil(rate or 1)  # a Crawl-delay is a gap, and allows no burst
    return Window(requests, requests * interval)


def fair_share(concurrency: int, busy_hosts: int) -> int:
    """The slots that one host may hold, so that a stalled host holds up no other."""
    return max(concurrency // max(busy_hosts, 1), 1)


class HostTurns:
    """What the limiters of one host share."""

    def __init__(self) -> None:
        self.last_request = self.paused_until = -math.inf
        self.line: dict[RateLimiter, float] = {}  # those that wait, the first first, and when each is due
        self.limiters = 0

    def is_idle(self, now: float) -> bool:
        return not self.limiters and now > max(self.last_request + _IDLE_SECONDS, self.paused_until)


class RateLimiter:
    """One run's limit for one host. Its interval counts from the last request of any run that shares its `turns`."""

    def __init__(self, rate: float | None, turns: HostTurns | None = None) -> None:
        """`rate` is in requests a second: 0 for no limit, None to follow how the host copes."""
        self.crawl_delay = 0.0
        self._rate = rate
        self._auto_rate = _AUTO_START
        self._safe_rate = AUTO_MAX
        self._is_coping = True
        self._recent = self._usual = math.inf  # seconds for a reply: a quick and a slow moving average
        self._turns = turns or HostTurns()
        self._turns.limiters += 1

    @property
    def interval(self) -> float:
        return interval_for(self._rate, self.crawl_delay, self._auto_rate)

    def wait(self, now: float) -> float:
        """Seconds until the next request may start."""
        return max(self._turns.last_request + self.interval * _MARGIN - now, self._turns.paused_until - now, 0)

    def request(self, now: float) -> float:
        """0 if a request may start, which is then counted; else the wait. A fast run never shuts a slow one out."""
        line, wait = self._turns.line, self.wait(now)
        for gone in [other for other, due in line.items() if other is not self and now > due + _PLACE_KEPT]:
            del line[gone]
        if (first := next(iter(line), self)) is not self:
            wait = max(wait, line[first] - now, 0) + _LOOK_AGAIN
        if wait:
            line[self] = now + wait
        else:
            line.pop(self, None)
            self.take(now)
        return wait

    def leave(self) -> None:
        self._turns.line.pop(self, None)
        self._turns.limiters -= 1

    def take(self, now: float) -> None:
        self._turns.last_request = now

    def pause(self, now: float, seconds: float) -> None:
        self._turns.paused_until = max(self._turns.paused_until, now + seconds)

    def observe(self, seconds: float, *, overloaded: bool) -> None:
        """Learn from one reply, which took `seconds`."""
        if not overloaded:  # a refusal is quick, and says nothing of the time that a page takes
            is_first = self._usual == math.inf
            self._recent = seconds if is_first else self._recent + (seconds - self._recent) / 3
            self._usual = seconds if is_first else self._usual + (seconds - self._usual) / 50
        is_rising = min(seconds, self._recent) > 2 * self._usual + _JITTER
        was_coping, self._is_coping = self._is_coping, not (overloaded or is_rising or seconds > _SLOW_REPLY)
        if not self._is_coping:
            if was_coping:  # further bad replies in a row are to requests that were already on their way
                self._safe_rate = 0.7 * self._auto_rate
            factor = 0.5 if overloaded else 0.8
        else:
            factor = _CLIMB if self._auto_rate < self._safe_rate else _CAUTIOUS_CLIMB
        self._auto_rate = min(max(self._auto_rate * factor, _AUTO_MIN), AUTO_MAX)
