"""What the fleet stores, and what it keeps in Redis."""

import asyncio
import json
import zipfile
from contextlib import aclosing
from pathlib import Path

import pytest

from fleet.harness import CRAWLER, PARSER
from policy.records import URL, link, record
from sitefold.events import Moved, Reason
from sitefold.fleet import throttle
from sitefold.fleet.backends.items import from_item, to_item
from sitefold.fleet.backends.redis_client import RedisClient
from sitefold.fleet.formats import CrawlJob, from_json, to_json
from sitefold.fleet.overflow import OverflowQueue
from sitefold.fleet.quotas import Quotas
from sitefold.fleet.rows import record_of, row_of
from sitefold.fleet.throttle import FleetThrottle
from sitefold.model.pages import Signs
from sitefold.model.records import Discovery, FeedEntry, PageFacts, ReplyFacts, Source, State, UrlRecord, Verdict
from store.stored_site import ORIGIN, crawl, serve_unlinked


@pytest.fixture
def on_redis(servers):
    async def run(work):
        async with aclosing(RedisClient(f"redis://127.0.0.1:{servers.redis.port}")) as redis:
            await redis.do("FLUSHALL")
            return await work(redis)

    return lambda work: asyncio.run(run(work))


def test_a_window_allows_as_many_requests_at_once_as_the_rate(on_redis, monkeypatch):
    monkeypatch.setattr(throttle, "_MARGIN", 1000)  # so that the window outlasts a slow test

    async def work(redis):
        return await asyncio.gather(*[FleetThrottle(redis, 3).take("busy", 0) for _ in range(40)])

    waits = on_redis(work)
    assert waits.count(0) == 3


def test_no_room_is_given_between_losing_redis_and_rebuilding(on_redis):
    async def work(redis):
        quotas = Quotas(redis, 1, max_pages=2)
        states = [(await quotas.apply(None, record("queued"))).state]
        await quotas.rebuild(["an earlier page"], {})
        return states + [(await quotas.apply(None, record("queued", url=url))).state for url in (URL, URL, f"{URL}2")]

    assert on_redis(work) == ["parked", "queued", "queued", "parked"]


def test_an_overflow_queue_holds_each_url_once_and_gives_the_shallowest_first(on_redis):
    messages = [CrawlJob(1, f"{URL}{depth}", depth) for depth in (1_000_000_000, 2, 1, 2)]

    async def work(redis):
        await OverflowQueue(redis, 1).put("host", messages)
        return await OverflowQueue(redis, 1).take("host", 10)

    assert on_redis(work) == messages[2::-1]


def test_a_message_of_format_1_stays_readable():
    message = '{"format":1,"job":"CrawlJob","crawl":5,"url":"http://site.invalid/\\u00e9","depth":2}'
    assert from_json(message, CrawlJob) == CrawlJob(5, "http://site.invalid/é", 2)
    assert to_json(from_json(message, CrawlJob)) == message.replace('"format":1', '"format":2')


def test_a_row_of_format_1_stays_readable():
    fields = {
        "format": 1,
        "url": URL,
        "crawl": 5,
        "state": "done",
        "revision": 3,
        "found_at": 10,
        "family": "group",
        "depth": 1_000_000_002,
        "rank": 7,
        "referrer": "page",
        "anchor": "root",
        "via": ("hop",),
        "embedded": True,
        "suspect": True,
        "after_suspect": True,
        "after_words": "YQ==",
        "tries": 1,
        "logged_in": True,
        "status": 200,
        "content_type": "text/html",
        "charset": "koi8-r",
        "headers": (("a", "b"),),
        "content_hash": "body",
        "fetched_at": 11,
        "parsed": True,
        "exact": "Yg==",
        "words": "Yw==",
        "echo": True,
        "wall": "log-in",
        "fingerprint": "ZA==",
        "rendering_hash": "rendering",
    }
    expected = UrlRecord(
        URL,
        State.DONE,
        Discovery(Source.SITEMAP, 2, "page", 7, ("hop",), embedded=True, suspect=True, scope_root="root"),
        "group",
        page=PageFacts(b"b", b"c", True, "log-in", b"d", "rendering"),
        reply=ReplyFacts(200, "text/html", "koi8-r", (("a", "b"),), "body", 11),
        tries=1,
        revision=3,
        found_at=10,
        logged_in=True,
    )
    assert record_of(fields) == expected
    assert row_of(expected, 5) == {name: value for name, value in fields.items() if "after_" not in name} | {
        "format": 2
    }


def test_a_row_survives_dynamodbs_types():
    found = link(suspect=True, action=Reason.LOG_OUT, entry=FeedEntry("2031-05-03"))
    stored = record(
        found=found,
        ending=Moved(URL, f"{URL}/", 301, True),
        page=PageFacts(b"\xff\0", signs=Signs(form=True), verdict=Verdict()),
        shape="a.test/*",
    )
    assert record_of(from_item(to_item(row_of(stored, 1)))) == stored


def restore(fleet, archive):
    """What a release left in the tables, the bucket and the queues. Redis has lost all."""
    stored = json.loads(zipfile.Path(Path(__file__).parents[1] / f"formats/{archive}.zip", "fleet.json").read_bytes())
    for table, items in stored["tables"].items():
        for item in items:
            fleet.dynamodb.put_item(TableName=table, Item=item)
    for key, body in stored["objects"].items():
        fleet.s3.put_object(Bucket="sitefold", Key=key, Body=body.encode())
    for queue, bodies in stored["messages"].items():
        for body in bodies:
            fleet.sqs.send_message(QueueUrl=fleet.queue_url(queue), MessageBody=body)


@pytest.mark.parametrize("archive", ["1/fleet_finished", "3/fleet_finished"])
def test_a_crawl_that_a_release_finished_is_exported(fleet, site, command, archive):
    restore(fleet, archive)
    serve_unlinked(site, second_night=True)

    assert fleet.export().files == crawl(command, site).files


@pytest.mark.parametrize("archive", ["1/fleet", "3/fleet"])
def test_a_crawl_that_a_release_left_half_done_is_finished(fleet, site, command, archive):
    """Its rows are queued, fetched, done and moved, and one is known from the sitemap alone."""
    restore(fleet, archive)
    serve_unlinked(site, second_night=True)

    for program in (CRAWLER, PARSER):
        fleet.start(program, "--until-done", "--proxy", site.origin)
    fleet.wait_until_finished()

    assert {ORIGIN + path for path in ("/", "/a", "/old", "/listed", "/sitemap.xml")}.isdisjoint(site.requested)
    assert fleet.export().files == crawl(command, site).files
