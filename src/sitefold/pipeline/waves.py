"""One wave of a host's held URLs. Each passes the trap guard, its session group and its shape, in that order."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from sitefold.events import Reason
from sitefold.model.pages import PAGE_TYPE
from sitefold.model.records import State, UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.dispatch import change_records, recheck
from sitefold.pipeline.ports import WaitingUrls
from sitefold.policy import probing, sessions, traps
from sitefold.policy.admission import queued, skipped
from sitefold.policy.junk import is_probe
from sitefold.urls.shapes import bases_of


async def release_wave(crawl: Crawl, waiting: WaitingUrls, host: str) -> None:
    """It releases or skips at least one URL."""
    wave = waiting.held(host, suspects=False) or await _past_trap_guard(crawl, waiting, host)
    wave = await _past_session_groups(crawl, waiting, wave)
    released = [record for record in wave if not is_probe(record)]
    if untried := [record for record in wave if is_probe(record)]:
        wants_files = crawl.rules.wanted_types != {PAGE_TYPE}
        probes = probing.next_probes(untried, waiting.probes(host), waiting.productive(), wants_files=wants_files)
        await change_records(crawl, probes.vouched, _vouched_for, silent=True)
        released += probes.probes
        if not (released or probes.vouched):
            released = await _give_up(crawl, probes.doomed)
    await change_records(crawl, released, _released, silent=True)


async def _past_trap_guard(crawl: Crawl, waiting: WaitingUrls, host: str) -> list[UrlRecord]:
    suspects = waiting.held(host, suspects=True)
    wave = traps.next_wave(suspects, waiting.near_duplicates(host))
    if wave.cleared:
        await change_records(crawl, wave.cleared, _cleared, silent=True)
    elif not wave.followed:
        excess = [record for url in wave.excess if (record := await crawl.ports.frontier.get(url))]
        await change_records(crawl, [*suspects, *excess], lambda record: skipped(record, Reason.TRAP))
    return wave.followed


async def _past_session_groups(crawl: Crawl, waiting: WaitingUrls, wave: Sequence[UrlRecord]) -> list[UrlRecord]:
    groups: dict[str | None, list[UrlRecord]] = defaultdict(list)
    for record in wave:
        groups[record.session_group].append(record)
    passed = groups.pop(None, [])
    for group, members in groups.items():
        assert group is not None
        if earlier := waiting.group_members(group, State.DORMANT):  # first, so that a refresh keeps its files
            await recheck(crawl, [earlier])
        elif chosen := sessions.members_to_try(group, members, waiting.group_facts(group)):
            passed += chosen
        else:
            held = waiting.group_members(group, State.HELD)
            await change_records(crawl, held, lambda record: skipped(record, Reason.SESSION_ID))
    return sorted(passed, key=lambda record: record.found.position)


async def _give_up(crawl: Crawl, doomed: Sequence[probing.Doomed]) -> list[UrlRecord]:
    """Return those that have to be asked for after all."""
    spared = [each.record for each in doomed if each.needs_base and not await _has_base(crawl, each.record)]
    evidence = {each.record.url: each.evidence for each in doomed}
    for record in spared:
        del evidence[record.url]
    records = [each.record for each in doomed if each.record.url in evidence]
    await change_records(crawl, records, lambda record: skipped(record, Reason.JUNK_PATTERN, evidence[record.url]))
    return spared


async def _has_base(crawl: Crawl, record: UrlRecord) -> bool:
    for url in bases_of(record.url):
        if (base := await crawl.ports.frontier.get(url)) and base.page:
            return True
    return False


def _released(record: UrlRecord) -> UrlRecord:
    return queued(record) if record.state is State.HELD else record


def _vouched_for(record: UrlRecord) -> UrlRecord:
    return replace(_released(record), found=replace(record.found, vouched=True))


def _cleared(record: UrlRecord) -> UrlRecord:
    """It stays held, for the next wave."""
    return replace(record, found=replace(record.found, suspect=False)) if record.found.suspect else record
