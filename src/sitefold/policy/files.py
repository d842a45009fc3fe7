"""Which URLs end up with a file: the choice among duplicates, and what removes a file."""

from collections.abc import Mapping

from sitefold.events import Reason
from sitefold.policy.junk import JUNK_REASONS
from sitefold.policy.rules import RULE_REASONS, Rules, has_skip_word, is_excluded, is_not_included, is_too_long

_GONE = frozenset([Reason.NOT_FOUND, Reason.GONE, Reason.PERMANENT_REDIRECT])
_RULED_OUT = RULE_REASONS | JUNK_REASONS | {Reason.ROBOTS, Reason.TRAP, Reason.SESSION_ID}


def original_of(canonicals: Mapping[str, str | None]) -> str:
    """Of URLs with the same content, each with the canonical URL that it states: the one that is saved."""
    named = set(canonicals.values())
    return min(canonicals, key=lambda url: (url not in named, not url.startswith("https:"), len(url), url))


def loses_file(reason: Reason, *, prune: bool, is_earlier: bool, is_down: bool) -> bool:
    """For a URL that has a file, and now has this reason. `is_earlier` means that a finished run wrote the file."""
    if is_earlier and is_down:  # a site that is down, or misconfigured for a night, must not empty the folder
        return False
    if not is_earlier and (reason in JUNK_REASONS or reason == Reason.TRAP):  # written before that was known
        return True
    return reason in _GONE or reason == Reason.SAME_CONTENT or (prune and reason in _RULED_OUT)


def is_ruled_out(reason: str | None) -> bool:
    """By our rules or the user's, and not by the site."""
    return reason in _RULED_OUT and reason != Reason.ROBOTS


def is_users_choice(url: str, reason: str | None, rules: Rules) -> bool:
    """Do the user's own rules exclude it? `reason` is that of the crawl, which may no longer know the URL."""
    if reason in (Reason.TOO_DEEP, Reason.URL_FILTER) or (reason == Reason.OUT_OF_SCOPE and url not in rules.scope):
        return True
    return any(rule(url, 0, rules) for rule in (has_skip_word, is_excluded, is_not_included, is_too_long))
