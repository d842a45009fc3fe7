"""The contract of each port. Every test runs against the local version and the fleet's."""

import asyncio

import pytest
from msgspec.structs import replace

from sitefold.events import Failed, Moved, Reason, SavePage, Skipped
from sitefold.fetch.reply import Reply
from sitefold.model.blobs import pack, unpack
from sitefold.model.pages import Converted, PageScan, Signs
from sitefold.model.records import Discovery, FeedEntry, PageFacts, RobotsCopy, Source, State, Verdict
from sitefold.pipeline.admission import Admission
from sitefold.pipeline.job import ReadResult
from sitefold.policy import traps
from sitefold.policy.admission import discovered, queued
from sitefold.policy.ending import Waiting
from sitefold.policy.junk import PageKind
from sitefold.policy.progress import fetched, finished, judged, retried
from sitefold.policy.sessions import GroupFacts, facts_of

HOME = "http://a.test/"
URL = "http://a.test/page"
LINK = Discovery(depth=2, referrer=HOME)


async def add(ports, url=URL, found=LINK):
    ((_, record),) = await ports.frontier.add([url], found, lambda _, old: discovered(url, old, found, ports.rules))
    return record


async def finish(ports, record, **result):
    (stored,) = await ports.frontier.update([record], lambda latest: finished(latest, replace(record, **result)))
    return stored


async def save(ports, record, text="Text", words=b"words", signs=None):
    """As the handlers do, from a queued record to a finished one."""
    reply = Reply(record.url, 200, [("content-type", "text/html")], "text/html", None, text.encode())
    facts = await ports.bodies.put(reply)
    (record,) = await ports.frontier.update([record], lambda latest: fetched(latest, facts))
    scan = PageScan([HOME], nofollow=True, exact=text.encode(), words=words)
    page = Converted("Title", "Title", text.encode(), {}, text.encode())
    options = await ports.pages.convert_options(reply)
    is_near_duplicate = await ports.frontier.note_text(record, scan.exact, words)
    record = replace(
        record, page=PageFacts(scan.exact, words, is_near_duplicate, fingerprint=page.fingerprint, signs=signs)
    )
    await ports.pages.save(record, ReadResult(scan, page, None, options, reply, b"", pack(reply.body)))
    return await finish(ports, record)


# Frontier


@pytest.mark.parametrize(
    "found",
    [
        LINK,
        Discovery(Source.SITEMAP, 3, f"{HOME}é", 7, ("one", "two"), embedded=True),
        replace(LINK, suspect=True, indirect=True, nofollow=True, in_prose=True),
        replace(LINK, vouched=True, examined=True, action=Reason.LOG_OUT, entry=FeedEntry("2031-05-03", "Zoë")),
    ],
)
def test_a_discovery_is_read_as_it_was_written(with_ports, found):
    async def work(ports):
        assert await ports.frontier.get(URL) is None
        record = await add(ports, found=found)
        assert (await ports.frontier.get(URL)).found == record.found == replace(found, rank=record.found.rank)

    with_ports(work)


@pytest.mark.parametrize(
    "ending",
    [
        Moved(URL, HOME, 308, permanent=True),
        Moved(URL, HOME, 200, permanent=False),
        Skipped(URL, Reason.NOT_A_PAGE, "text/css"),
        Failed(URL, Reason.SERVER_ERROR, "HTTP 503", 503, passing=True),
    ],
)
def test_an_ending_is_read_as_it_was_written(with_ports, ending):
    async def work(ports):
        await add(ports)
        await finish(ports, await ports.take(URL), ending=ending)
        record = await ports.frontier.get(URL)
        assert (record.state, record.ending, record.page) == (State.DONE, ending, None)

    with_ports(work)


def test_pages_that_find_a_url_at_once_make_one_job_and_the_best_way_holds(with_ports):
    async def work(ports):
        ways = [Discovery(depth=depth, referrer=f"{HOME}{name}") for depth in (3, 1, 2) for name in "bac"]
        jobs = await asyncio.gather(*[Admission(ports.frontier, ports.rules).admit([URL], way) for way in ways])
        assert sum(map(len, jobs)) == 1
        assert (await ports.frontier.get(URL)).found.trail == (Source.START_URL, 1, f"{HOME}a")

    with_ports(work)


def test_a_change_is_applied_to_the_latest_record(with_ports):
    async def work(ports):
        await add(ports)
        stale = await ports.take(URL)
        await add(ports, found=replace(LINK, depth=1))
        (record,) = await ports.frontier.update([stale], lambda latest: retried(latest, stale))
        assert (record.state, record.tries, record.found.depth) == (State.QUEUED, 1, 1)
        assert await ports.frontier.get(URL) == record
        assert await ports.frontier.update([stale], lambda latest: retried(latest, stale)) == []

    with_ports(work)


def test_the_page_limit_parks_what_has_no_room_and_a_failure_gives_its_room_back(with_ports):
    async def work(ports):
        async def try_to_start(name):
            url = f"{HOME}{name}"
            if (await add(ports, url)).state is State.QUEUED and await ports.frontier.reserve_room(
                record := await ports.take(url)
            ):
                return record
            assert (await ports.frontier.get(url)).state is State.PARKED
            return None

        await finish(ports, await try_to_start("gone"), ending=Failed(f"{HOME}gone", Reason.GONE))
        await save(ports, await try_to_start("saved"))
        assert await try_to_start("parked") is None

        waiting = await ports.waiting()
        assert Waiting.PARKED in waiting.kinds()
        assert await waiting.count_pages() == (1, 0)

    with_ports(work, max_pages=1)


def test_only_the_later_pages_with_a_hosts_words_are_near_duplicates(with_ports):
    async def work(ports):
        await ports.frontier.add_scope_root("http://b.test/", reached=True)
        found = []
        for url, words in ((f"{HOME}1", b"a"), (f"{HOME}2", b"a"), (f"{HOME}3", b"b"), ("http://b.test/1", b"a")):
            await add(ports, url)
            await save(ports, await ports.take(url), url, words)
            found.append((await ports.frontier.get(url)).page.is_near_duplicate)
        assert found == [False, True, False, False]

    with_ports(work)


# WaitingUrls


def test_a_link_that_a_later_scope_root_lets_in_is_waiting(with_ports):
    async def work(ports):
        assert (await add(ports, "http://b.test/page")).ending.reason == Reason.OUT_OF_SCOPE
        await ports.frontier.add_scope_root("http://b.test/", reached=True)
        waiting = await ports.waiting()
        assert waiting.kinds() == {Waiting.NEWLY_IN_SCOPE}
        assert [record.url for batch in waiting.newly_in_scope() for record in batch] == ["http://b.test/page"]

    with_ports(work)


def test_held_urls_come_in_order_with_the_facts_that_decide_on_them(with_ports, monkeypatch):
    monkeypatch.setattr(traps, "TRAP_BUDGET", 0)  # so that none is queued early

    async def work(ports):
        suspect = replace(LINK, suspect=True)
        urls = [f"{URL}?sid={number}" for number in range(4)]
        records = [await add(ports, url, replace(suspect, depth=depth)) for depth, url in enumerate(urls, 1)]
        for record in records[:2]:
            await ports.frontier.update([record], queued)
            await save(ports, await ports.take(record.url))

        waiting = await ports.waiting()
        group = records[0].session_group
        assert Waiting.HELD in waiting.kinds()
        assert waiting.held_hosts() == ["a.test"]
        assert [record.url for record in waiting.held("a.test", suspects=True)] == urls[2:]
        assert {record.url for record in waiting.group_members(group)} == set(urls)
        assert facts_of(group, waiting.group_members(group)) == GroupFacts(tried=2, answered=2, distinct_texts=1)
        assert sorted(page.url for page in waiting.near_duplicates("a.test")) == urls[:2]
        assert sorted(waiting.pages("a.test")) == sorted(waiting.near_duplicates("a.test"))
        assert list(waiting.dormant()) == []

    with_ports(work)


def test_doubtful_pages_wait_for_a_verdict_which_is_then_evidence(with_ports):
    async def work(ports):
        probe, marked, found_by_probe = f"{URL}?do=edit", f"{HOME}private", f"{HOME}orphan"
        await ports.frontier.update([await add(ports, probe)], queued)
        await save(ports, await ports.take(probe), "Editing")
        await add(ports, marked)
        await save(ports, await ports.take(marked), "Private", signs=Signs(noindex=True))
        await add(ports, found_by_probe, replace(LINK, referrer=probe, indirect=True))
        await save(ports, await ports.take(found_by_probe))

        waiting = await ports.waiting()
        doubtful = {record.url: record for batch in waiting.doubtful() for record in batch}
        assert (waiting.kinds() - {Waiting.NEWLY_IN_SCOPE}, doubtful.keys()) == ({Waiting.DOUBTFUL}, {probe, marked})
        assert waiting.page_kinds("a.test") == {
            PageKind(says_noindex, is_start=False, has_shape=has_shape): 1
            for says_noindex, has_shape in ((False, True), (True, False), (False, False))
        }
        assert unpack((await ports.pages.parse_task(doubtful[probe])).packed_body) == b"Editing"

        verdict = Verdict(Reason.FORM, "it holds a form")
        await ports.frontier.update(list(doubtful.values()), lambda latest: judged(latest, verdict))
        waiting = await ports.waiting()
        assert Waiting.DOUBTFUL not in waiting.kinds()
        assert [(each.url, each.page.verdict) for each in waiting.probes("a.test")] == [(probe, verdict)]
        assert waiting.productive() == {probe}

    with_ports(work)


# Bodies and Pages


def test_a_reply_comes_back_whole(with_ports):
    async def work(ports):
        reply = Reply(URL, 203, [("x-robots-tag", "none"), ("x-robots-tag", "é")], "text/html", "koi8-r", b"\xff\0")
        facts = await ports.bodies.put(reply)
        assert (facts.status, facts.mime_type) == (203, "text/html")
        assert await ports.bodies.get(replace(await add(ports), reply=facts)) == reply

    with_ports(work)


def test_a_saved_page_is_announced_with_its_file_and_keeps_its_scan(with_ports):
    async def work(ports):
        await add(ports)
        await save(ports, await ports.take(URL))
        await ports.flush()

        (event,) = ports.heard
        assert (type(event), event.url, event.title) == (SavePage, URL, "Title")
        assert event.file
        nearer = await add(ports, found=replace(LINK, depth=1))
        assert nearer.state is State.FETCHED
        assert await ports.pages.scan(nearer) == PageScan([HOME], nofollow=True, exact=b"Text", words=b"words")

    with_ports(work)


# Throttle and robots.txt


def test_each_host_has_its_own_rate_however_many_ask_at_once(with_ports):
    async def work(ports):
        waits = await asyncio.gather(*[ports.throttle.take("busy", 0) for _ in range(20)])
        assert waits.count(0) == 1
        assert min(filter(None, waits)) > 900
        assert await ports.throttle.take("other", 0) == 0

    with_ports(work, rate=0.001)


def test_a_crawl_delay_and_the_longest_pause_hold_without_a_rate(with_ports):
    async def work(ports):
        take = ports.throttle.take
        await ports.throttle.pause("paused", 500)
        await ports.throttle.pause("paused", 1)
        assert [await take("free", 0), await take("free", 0), await take("slow", 1000)] == [0, 0, 0]
        assert await take("slow", 1000) > 900
        assert await take("paused", 0) > 400

    with_ports(work, rate=0)


def test_a_copy_of_robots_txt_is_kept_by_origin(with_ports):
    async def work(ports):
        for body in (b"old", b"Disallow: /\xff"):
            async with ports.throttle.robots_lock("http://a.test"):
                await ports.robots.save_robots("http://a.test", RobotsCopy(body, 1000))
        assert await ports.robots.load_robots("http://a.test") == RobotsCopy(b"Disallow: /\xff", 1000)
        assert await ports.robots.load_robots("https://a.test") is None

    with_ports(work)
