"""Tell session ids from the ids of records.

URLs that differ only in what looks like a session id form a session group, which is followed until a few of its
members have given the same text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sitefold.events import Reason, Skipped
from sitefold.model.records import State, UrlRecord
from sitefold.policy.rules import RULE_REASONS
from sitefold.urls.sessions import is_guessed, session_group, shares_token

TEXTS_OF_A_REAL_GROUP = 2  # once that many differ, the value is no session id, and all members will be followed


class GroupFacts(NamedTuple):
    """What the members of a session group have come to."""

    tried: int
    answered: int  # with a page
    distinct_texts: int


def text_in_group(group: str, exact: bytes, words: bytes) -> bytes:
    """What has to differ. Under a session id's own name, a clock or a counter on the page is no difference."""
    return exact if is_guessed(group) else words


def facts_of(group: str, members: Iterable[UrlRecord]) -> GroupFacts:
    unasked = (Reason.SESSION_ID, *RULE_REASONS)
    done = [record for record in members if record.state is State.DONE]
    tried = [record for record in done if not (isinstance(record.ending, Skipped) and record.ending.reason in unasked)]
    pages = [record.page for record in tried if record.page]
    texts = [text_in_group(group, page.exact, page.words) for page in pages if page.exact and page.words]
    return GroupFacts(len(tried), len(texts), len(set(texts)))


def groups_that_may_name(group: str, held: Iterable[UrlRecord]) -> dict[str, list[UrlRecord]]:
    """Members by the group of a referrer that has the same token. If that group is real, the token names a record.

    A file is the same in most commits, and only the commits' own pages show that their hashes matter.
    """
    by_group = defaultdict(list)
    for record in held if is_guessed(group) else ():
        referrer = record.found.referrer
        if shares_token(record.url, referrer) and (other := session_group(referrer)) and other != group:
            by_group[other].append(record)
    return by_group


def members_to_try(group: str, held: Sequence[UrlRecord], facts: GroupFacts) -> list[UrlRecord]:
    """If there are none, the others differ only in a session id."""
    probes = 5 if is_guessed(group) else 2
    if facts.answered < probes or facts.distinct_texts >= TEXTS_OF_A_REAL_GROUP:
        return list(held[: facts.tried if facts.tried >= probes else probes - facts.tried])
    # A visitor has one session, so ids that a page lists side by side name records.
    listed = Counter(record.found.referrer for record in held if not record.found.suspect)
    return [record for record in held if listed[record.found.referrer] > 1]
