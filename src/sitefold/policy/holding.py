"""How long a change that looks like an error is held back before it is taken for real."""

from typing import NamedTuple

DAYS_FOR_A_PAGE = 3
DAYS_FOR_A_HOST = 6  # more is at stake, and an outage may last over the holidays
_MAX_DAYS = 14  # for a page that never shows the same twice
_DAY = 86_400.0
_SLACK = 3600.0  # a nightly run does not end at the same minute each night


class Hold(NamedTuple):
    """What is remembered of a URL that earlier runs held back."""

    since: float
    reply: bytes  # a digest of what it showed last
    same_since: float


def held_again(hold: Hold | None, reply: bytes, now: float) -> Hold:
    if hold is None:
        return Hold(now, reply, now)
    return hold if hold.reply == reply else Hold(hold.since, reply, now)


def has_lasted(hold: Hold, now: float, *, in_outage: bool) -> bool:
    days = DAYS_FOR_A_HOST if in_outage else DAYS_FOR_A_PAGE
    return now + _SLACK >= min(hold.same_since + days * _DAY, hold.since + _MAX_DAYS * _DAY)
