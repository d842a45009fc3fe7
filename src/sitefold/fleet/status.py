"""Where the current crawl stands."""

from collections import Counter

from msgspec import Struct

from sitefold.events import Failed, Outcome, Reason, Skipped
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import CrawlHeader, Phase
from sitefold.fleet.rows import is_sitemaps_record
from sitefold.model.records import State, UrlRecord, outcome_of
from sitefold.policy.junk import junk_ending


class FleetStatus(Struct):
    start_urls: list[str]
    state: Phase
    finished: bool
    outcomes: dict[str, int]  # duplicates count as saved, as they are known only on export
    reasons: dict[str, dict[str, int]]  # by outcome
    queues: dict[str, dict[str, int]]


async def status_of(crawl: FleetCrawl, header: CrawlHeader) -> FleetStatus:
    """It costs one scan of the table."""
    outcomes = Counter({str(outcome): 0 for outcome in Outcome if outcome is not Outcome.DUPLICATE})
    reasons: dict[str, Counter[str]] = {}
    async for records in crawl.table.scan():
        for outcome, reason in (_standing(record) for record in records if not is_sitemaps_record(record)):
            if reason != Reason.OUT_OF_SCOPE:
                outcomes[outcome] += 1
                if reason:
                    reasons.setdefault(outcome, Counter())[reason] += 1
    queues = [queue for channel in crawl.services.channels for queue in (channel.queue, channel.dead_letters)]
    return FleetStatus(
        start_urls=crawl.plan.start_urls,
        state=header.phase,
        finished=header.phase is Phase.FINISHED,
        outcomes=dict(outcomes),
        reasons={outcome: dict(counts.most_common()) for outcome, counts in reasons.items()},
        queues={queue.name: (await queue.depth())._asdict() for queue in queues},
    )


def _standing(record: UrlRecord) -> tuple[Outcome, str | None]:
    if record.state is not State.DONE:
        return Outcome.PENDING, Reason.PAGE_LIMIT if record.state is State.PARKED else record.state
    ending = record.ending or junk_ending(record)
    return outcome_of(ending), ending.reason if isinstance(ending, Skipped | Failed) else None
