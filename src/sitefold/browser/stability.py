"""When has a page finished drawing itself? No I/O: time is counted in samples, so a busy machine waits longer."""

from msgspec import Struct

POLL_SECONDS = 0.1

# Samples without a change, after which the page is taken as it is.
_WHEN_IDLE = 1
_WHEN_UNSURE = 3
_WHEN_BUSY = 20  # some timers and requests never end
_WHEN_WAITING = 50
_MAX_FRUITLESS_ROUNDS = 6  # of requests that changed nothing: polling
_MAX_UNPROMPTED_CHANGES = 30  # with no request between them: a ticker or a slide show


class PageSample(Struct):
    """What page.js sees."""

    text: int  # a hash
    busy: bool  # loading, or a short timer is running
    waiting: bool  # it says "Loading", or is empty
    empty: bool
    unsure: bool = False  # it has little text yet, or work whose end cannot be seen, such as a worker's


class StabilityCheck:
    def __init__(self) -> None:
        self.pause = POLL_SECONDS  # before the next sample
        self._text: int | None = None
        self._quiet = self._fruitless_rounds = self._unprompted_changes = 0
        self._max_changes = _MAX_UNPROMPTED_CHANGES
        self._heeds_waiting = True

    def restart(self) -> None:
        """After a scroll or a click. A ticker, or a "Loading" that stays, is not awaited in full again."""
        if self._unprompted_changes >= self._max_changes:
            self._max_changes = _WHEN_UNSURE
        self._heeds_waiting &= self._quiet < _WHEN_WAITING
        self.pause = self._quiet = self._fruitless_rounds = self._unprompted_changes = 0

    def is_stable(self, sample: PageSample, *, had_replies: bool) -> bool:
        """`had_replies` since the last sample."""
        changed = sample.text != self._text
        waiting = sample.waiting and self._heeds_waiting
        self.pause = POLL_SECONDS
        self._text = sample.text
        self._quiet = 0 if changed or had_replies else self._quiet + 1
        self._fruitless_rounds = 0 if changed or waiting else self._fruitless_rounds + had_replies
        self._unprompted_changes = 0 if had_replies or waiting else self._unprompted_changes + changed
        at_rest = _WHEN_UNSURE if sample.unsure else _WHEN_IDLE
        return (
            self._quiet >= (_WHEN_WAITING if waiting else _WHEN_BUSY if sample.busy else at_rest)
            or self._fruitless_rounds >= _MAX_FRUITLESS_ROUNDS
            or self._unprompted_changes >= self._max_changes
        )
