"""Which replies are redirects, how far they are followed, and what a target inherits."""

from collections.abc import Sequence

from msgspec.structs import replace

from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.blobs import url_hash
from sitefold.model.records import Discovery, Ending, Look, UrlRecord
from sitefold.policy.actions import look_of_redirect
from sitefold.policy.admission import queued, scope_root_of

MAX_REDIRECTS = 10
PERMANENT_STATUSES = (301, 308)
REDIRECT_STATUSES = (*PERMANENT_STATUSES, 300, 302, 303, 307)


def by_redirect(record: UrlRecord, *, logged_in: bool = False) -> Discovery:
    """The target stands in for the redirect: it has the same depth, referrer and place in the queue."""
    ending = record.ending
    look = look_of_redirect(record.url, ending.to) if logged_in and isinstance(ending, Moved) else Look.PLAIN
    via = (*record.found.via, url_hash(record.url))
    return replace(record.found, via=via, look=look, scope_root=scope_root_of(record))


def within_limits(record: UrlRecord, ending: Ending, max_url_length: float) -> Ending:
    """`max_url_length` is the most that the frontier can store."""
    if isinstance(ending, Moved) and len(record.found.via) >= MAX_REDIRECTS:
        return too_many_redirects(record.url, ending.status)
    if isinstance(ending, Moved) and len(ending.to) > max_url_length:
        return Skipped(record.url, Reason.TOO_LONG, f"it redirects to a URL of {len(ending.to)} characters")
    return ending


def too_many_redirects(url: str, status: int | None = None) -> Failed:
    return Failed(url, Reason.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects", status)


def leads_back(url: str, found: Discovery) -> bool:
    """Is `url` one of the redirects that led to it?"""
    return bool(found.via) and url_hash(url) in found.via


def revisited(latest: UrlRecord, found: Discovery) -> UrlRecord:
    """A redirect leads back to this URL, which may answer now that cookies were set on the way."""
    if not isinstance(latest.ending, Moved):
        return latest
    return replace(queued(latest), found=replace(latest.found, via=found.via))


def is_endless(onward: Sequence[Ending | None]) -> bool:
    """`onward` has the ending of a redirect's target, of that one's target, and so on."""
    last = onward[-1]
    return len(onward) > MAX_REDIRECTS or (isinstance(last, Failed) and last.reason == Reason.TOO_MANY_REDIRECTS)
