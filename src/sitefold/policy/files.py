"""Which URLs end up with a file: the choice among duplicates, and what removes a file."""

from collections.abc import Mapping

from sitefold.events import Reason
from sitefold.model.records import PageClaims
from sitefold.policy.junk import JUNK_REASONS
from sitefold.policy.rules import RULE_REASONS, Rules, has_skip_word, is_excluded, is_not_included, is_too_long
from sitefold.urls.languages import languages_in, without_languages

_GONE = frozenset([Reason.NOT_FOUND, Reason.GONE, Reason.PERMANENT_REDIRECT])
_RULED_OUT = RULE_REASONS | JUNK_REASONS | {Reason.ROBOTS, Reason.TRAP, Reason.SESSION_ID, Reason.NOT_SAVED}


def original_of(copies: Mapping[str, PageClaims], start_url: str) -> str:
    """Of URLs with the same content, the one that is saved."""
    named = {claims.canonical for claims in copies.values()}

    def standing(url: str) -> tuple[bool, ...]:
        return url not in named, copies[url].noindex, not url.startswith("https:")

    best = min(copies, key=lambda url: (standing(url), len(url), url))
    if not languages_in(best):
        return best
    # An untranslated page stands in each language's folder. Its text is in the one language that all copies state.
    stated = {(claims.language or "")[:2].lower() for claims in copies.values()}
    wanted = [stated if len(stated) == 1 else set(), languages_in(start_url), {"en"}]
    alike = [url for url in copies if without_languages(url) == without_languages(best)]
    return min(alike, key=lambda url: (standing(url), [*map(languages_in(url).isdisjoint, wanted)], len(url), url))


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
    return not rules.saves(url) or any(
        rule(url, 0, rules) for rule in (has_skip_word, is_excluded, is_not_included, is_too_long)
    )
