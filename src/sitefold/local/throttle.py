"""The Throttle port in memory. All crawls and fetches of a process take turns at a host, whatever their threads."""

import threading
import time
from contextlib import AbstractAsyncContextManager, nullcontext

from sitefold.local.sharing import SharedRobots
from sitefold.policy.rate import HostTurns, RateLimiter

_MIN_WAIT = 0.001  # seconds; an event loop rounds a shorter one down to none
_MAX_IDLE_HOSTS = 1000

_lock = threading.RLock()  # the garbage collector may close a crawl while its own thread holds this
_turns: dict[str, HostTurns] = {}


class LocalThrottle:
    def __init__(self, rate: float | None, robots: SharedRobots | None = None) -> None:
        self._rate = rate
        self._robots = robots
        self._limiters: dict[str, RateLimiter] = {}
        self.latest = RateLimiter(rate)  # that of the host which was asked last

    async def take(self, host: str, crawl_delay: float) -> float:
        with _lock:
            limiter = self._limiter(host)
            limiter.crawl_delay = crawl_delay
            if wait := limiter.request(time.monotonic()):
                return max(wait, _MIN_WAIT)
        self.latest = limiter
        return 0

    async def pause(self, host: str, seconds: float) -> None:
        with _lock:
            self._limiter(host).pause(time.monotonic(), seconds)

    def robots_lock(self, origin: str) -> AbstractAsyncContextManager[None]:
        return self._robots.lock(origin) if self._robots else nullcontext()

    def note_sending(self, host: str) -> None:
        """The interval counts from here, or a slow handshake would bring this request and the next together."""
        with _lock:
            self._limiter(host).take(time.monotonic())

    def note_reply(self, host: str, seconds: float, *, overloaded: bool) -> None:
        with _lock:
            self._limiter(host).observe(seconds, overloaded=overloaded)

    def close(self) -> None:
        with _lock:
            while self._limiters:
                self._limiters.popitem()[1].leave()
            if len(_turns) > _MAX_IDLE_HOSTS:
                now = time.monotonic()
                for host in [host for host, turns in _turns.items() if turns.is_idle(now)]:
                    del _turns[host]

    def _limiter(self, host: str) -> RateLimiter:
        if not (limiter := self._limiters.get(host)):
            limiter = self._limiters[host] = RateLimiter(self._rate, _turns.setdefault(host, HostTurns()))
        return limiter
