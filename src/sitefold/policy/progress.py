"""How a queued record becomes a finished one.

Meanwhile the URL may be found again, or another worker may do the same job. So each function is given the `latest`
form of the record, and returns that unchanged if the step is no longer needed.
"""

from msgspec.structs import replace

from sitefold.model.records import ReplyFacts, State, UrlRecord, Verdict
from sitefold.policy.admission import must_follow_again, queued, scope_root_of


def fetched(latest: UrlRecord, reply: ReplyFacts) -> UrlRecord:
    return replace(latest, state=State.FETCHED, reply=reply) if latest.state is State.QUEUED else latest


def retried(latest: UrlRecord, failed: UrlRecord) -> UrlRecord:
    return replace(queued(latest), tries=failed.tries + 1) if _is_same_attempt(latest, failed) else latest


def with_result(latest: UrlRecord, result: UrlRecord) -> UrlRecord | None:
    """The latest discovery, with the page or ending of `result`. None if another worker was first."""
    return replace(latest, page=result.page, ending=result.ending) if _is_same_attempt(latest, result) else None


def finished(latest: UrlRecord, result: UrlRecord) -> UrlRecord:
    """What `result` leads to has been followed, at the depth that it has."""
    if (record := with_result(latest, result)) is None:
        return latest
    state = State.FETCHED if must_follow_again(record, result.found) else State.DONE
    return replace(record, state=state, found=replace(record.found, scope_root=scope_root_of(record)))


def judged(latest: UrlRecord, verdict: Verdict) -> UrlRecord:
    page = latest.page
    return replace(latest, page=replace(page, verdict=verdict)) if page and not page.verdict else latest


def _is_same_attempt(latest: UrlRecord, ours: UrlRecord) -> bool:
    return (latest.state, latest.reply, latest.tries) == (ours.state, ours.reply, ours.tries)
