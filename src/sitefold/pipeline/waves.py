"""One wave of a host's held URLs. Each passes the trap guard, its session group and its shape, in that order."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from sitefold.events import Reason
from sitefold.model.pages import PAGE_TYPE
from sitefold.model.records import State, UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.dispatch import change_records, recheck
from sitefold.pipeline.long_runs import is_trap
from sitefold.pipeline.ports import WaitingUrls
from sitefold.policy import probing, sessions, traps
from sitefold.policy.admission import must_follow_again, queued, skipped
from sitefold.policy.junk import is_probe
from sitefold.policy.long_runs import HostRuns
from sitefold.policy.versions import Versions
from sitefold.urls.series import series_of
from sitefold.urls.shapes import bases_of


async def release_wave(crawl: Crawl, waiting: WaitingUrls, host: str) -> None:
    """It releases or skips at least one URL."""
    wave = waiting.held(host, suspects=False) or await _past_trap_guard(crawl, waiting, host)
    wave = await _past_session_groups(crawl, waiting, wave)
    released = [record for record in wave if not is_probe(record)]
    if untried := [record for record in wave if is_probe(record)]:
        versions = Versions(partial(waiting.pages, host))
        evidence = probing.Evidence(waiting.productive(), versions, crawl.rules.wanted_types != {PAGE_TYPE})
        probes = probing.next_probes(untried, waiting.probes(host), evidence)
        await change_records(crawl, probes.vouched, _vouched_for, silent=True)
        released += probes.probes
        if not (released or probes.vouched):
            released = await _give_up(crawl, probes.doomed, versions)
    await change_records(crawl, released, _released, silent=True)


async def _past_trap_guard(crawl: Crawl, waiting: WaitingUrls, host: str) -> list[UrlRecord]:
    suspects = waiting.held(host, suspects=True)
    wave = traps.next_wave(suspects, waiting.near_duplicates(host))
    if wave.cleared:
        await _examine(crawl, waiting, host, [each for each in wave.cleared if traps.is_checkpoint(each.found.depth)])
        await change_records(crawl, wave.cleared, _cleared, silent=True)
    elif not wave.followed:
        known = [await crawl.ports.frontier.get(url) for url in wave.excess]
        excess = [record for record in known if record and record.found.suspect]
        await _examine(crawl, waiting, host, [*suspects, *excess], is_over_budget=True)
    return wave.followed


async def _examine(
    crawl: Crawl, waiting: WaitingUrls, host: str, records: Collection[UrlRecord], *, is_over_budget: bool = False
) -> None:
    """Cut the runs that lead to `records`, or let them go on. The fleet may have fetched some of these early."""
    if not records:
        return
    urls = {record.url for record in records}
    runs = HostRuns(page for page in waiting.pages(host) if page.url not in urls)
    by_series = defaultdict(list)
    for record in sorted(records, key=lambda record: record.found.position):
        if record.found.referrer not in urls:
            by_series[series_of(record.found.referrer)].append(record)
    cut: list[UrlRecord] = []
    trusted: list[UrlRecord] = []
    for links in by_series.values():
        run = runs.ending_in(list(dict.fromkeys(link.found.referrer for link in links)))
        if any(traps.is_too_far(link.found) for link in links):
            cut += links
        elif is_over_budget or run.is_long or any(link.found.examined for link in links):
            (cut if await is_trap(crawl, run) else trusted).extend(links)
    cut = traps.with_descendants((link.url for link in cut), records)
    await change_records(crawl, cut, lambda record: skipped(record, Reason.TRAP))
    await change_records(crawl, trusted, _trusted, silent=True)


async def _past_session_groups(crawl: Crawl, waiting: WaitingUrls, wave: Sequence[UrlRecord]) -> list[UrlRecord]:
    groups: dict[str | None, list[UrlRecord]] = defaultdict(list)
    for record in wave:
        groups[record.session_group].append(record)
    passed = groups.pop(None, [])
    for group, members in groups.items():
        assert group is not None
        known = waiting.group_members(group)
        if earlier := [each for each in known if each.state is State.DORMANT]:  # first, so a refresh keeps its files
            await recheck(crawl, [earlier])
        elif chosen := sessions.members_to_try(group, members, sessions.facts_of(group, known)):
            passed += chosen
        elif named := _named_by_their_token(waiting, group, members):
            passed += named
        else:
            held = [each for each in known if each.state is State.HELD]
            await change_records(crawl, held, lambda record: skipped(record, Reason.SESSION_ID))
    return sorted(passed, key=lambda record: record.found.position)


def _named_by_their_token(waiting: WaitingUrls, group: str, members: Sequence[UrlRecord]) -> list[UrlRecord]:
    return [
        record
        for other, records in sessions.groups_that_may_name(group, members).items()
        if sessions.facts_of(other, waiting.group_members(other)).distinct_texts >= sessions.TEXTS_OF_A_REAL_GROUP
        for record in records
    ]


async def _give_up(crawl: Crawl, doomed: Sequence[probing.Doomed], versions: Versions) -> list[UrlRecord]:
    """Return those that have to be asked for after all."""
    doubted = [each.record for each in doomed if each.needs_base and not versions.without_commit(each.record.url)]
    spared = [record for record in doubted if not await _has_base(crawl, record)]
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
    is_waiting = record.found.suspect and record.state is State.HELD
    return replace(record, found=replace(record.found, suspect=False)) if is_waiting else record


def _trusted(record: UrlRecord) -> UrlRecord:
    trusted = replace(record, found=replace(record.found, suspect=False, examined=True))
    is_followed = record.state is State.DONE and must_follow_again(trusted, record.found)
    return replace(trusted, state=State.FETCHED) if is_followed else trusted
