"""Which of the cookies that a page sets are sent with later requests.

A cookie that lists the pages seen so far would make each page depend on the order of the requests. So an ordinary page
can set only what a session needs.
"""

import re

_OF_A_SESSION = r"(?i)sess|sid\b|csrf|xsrf|token|auth|login|consent|verif|clearance"
_REFRESH = rb"(?i)http-equiv\W{0,4}refresh|location(?:\.href)?\s?=|location\.re(?:place|load)\("
_MAX_WAYPOINT = 4000  # bytes


def is_ordinary_page(status: int, body: bytes, *, has_refresh: bool) -> bool:
    """As opposed to a redirect, an error or a short page that leads on, whose cookies may be the way in."""
    return status in (200, 304) and not has_refresh and not (len(body) <= _MAX_WAYPOINT and re.search(_REFRESH, body))


def is_session_cookie(name: str) -> bool:
    return bool(re.search(_OF_A_SESSION, name))
