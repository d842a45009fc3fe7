"""What follows from a site's robots.txt and its robots directives."""

import re
from functools import lru_cache

from sitefold.events import Failed, Reason, Skipped
from sitefold.model.records import RobotsCopy
from sitefold.policy.retries import as_ending, never_connected

ROBOTS_SECONDS = 24 * 3600  # RFC 9309 §2.4
ROBOTS_RETRY_SECONDS = 600  # before an unreachable one is tried again
_PRODUCT = re.compile(r"(?:mozilla/.*?\bcompatible\s*;)?[/\s(;]*([^/\s();]*)")


def is_fresh(copy: RobotsCopy, now: float, run_started: float) -> bool:
    return copy.fetched >= max(run_started, now - ROBOTS_SECONDS)


def means_no_rules(failure: Failed) -> bool:
    """§2.3.1.3, "unavailable". Stricter than the RFC: a 429 asks for less traffic, and a 407 is not the site's."""
    is_refused = 300 <= (failure.status or 0) < 500 and not failure.passing and failure.reason != Reason.PROXY
    return is_refused or failure.reason == Reason.TOO_MANY_REDIRECTS


def robots_verdict(url: str, *, allowed: bool, failure: Failed | None, on_error: str) -> Skipped | Failed | None:
    """Why `url` may not be requested. With a `failure`, robots.txt was unreachable and there is no earlier copy."""
    if failure is None:
        return None if allowed else Skipped(url, Reason.ROBOTS, "robots.txt forbids it")
    if on_error == "allow":
        return None
    if never_connected(failure):  # robots.txt is not the cause that the user needs to hear
        return as_ending(Failed(url, failure.reason, failure.detail, failure.status, failure.passing))
    return Skipped(url, Reason.ROBOTS_UNREACHABLE, f"robots.txt is unreachable ({failure.detail})")


def header_directives(x_robots_tags: list[str], user_agent: str) -> set[str]:
    """X-Robots-Tag holds directives, perhaps behind the name of the crawler that they are for."""
    found: set[str] = set()
    for value in x_robots_tags:
        for_us = True
        for directive in value.lower().split(","):
            name, colon, rest = (part.strip() for part in directive.partition(":"))
            if colon and not name.startswith(("max-", "unavailable_after")) and " " not in name:
                for_us = name in (product_token(user_agent), "*", "robots")
                name = rest
            if for_us:
                found.update(("nofollow", "noindex") if name == "none" else name.split())
    return found


@lru_cache(8)
def product_token(user_agent: str) -> str:
    """The first word, or `name` in "Mozilla/5.0 (compatible; name/1.0)" (§2.2.1). "*" if there is no word."""
    found = _PRODUCT.match(user_agent.lower())
    return found[1] if found and found[1] else "*"
