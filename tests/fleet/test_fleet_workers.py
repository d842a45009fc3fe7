"""Workers that are killed, stopped, or let down by their services."""

import random
import threading

from emulators import free_port
from fleet.harness import CRAWLER, PARSER, open_directly
from support.command import wait_until
from support.sites import html_page, wire


def test_kills_repeats_and_a_redis_restart_lose_nothing(bare_fleet, site, command):
    fleet, chance = bare_fleet, random.Random(1)
    paths = ["/", *(f"/{number}" for number in range(1, 80))]
    for number, path in enumerate(paths):
        site.page(path, links=[*paths[4 * number + 1 : 4 * number + 5], *chance.sample(paths, 2)])
    fleet.init(visibility=3)
    fleet.seed(site.url(), "--rate", 10, "--max-pages", 100)
    fleet.proxy.fail_every = 20
    workers = [(program, fleet.start(program, "--until-done")) for program in (CRAWLER, PARSER) * 2]

    for number, (program, worker) in enumerate(workers, 1):
        wait_until(lambda: len(site.requested) >= 12 * number, 120)  # noqa: B023
        worker.kill()
        fleet.start(program, "--until-done")
        if number == 2:
            fleet.servers.redis.stop()
            fleet.servers.redis.start()
    fleet.wait_until_finished()

    assert [worker.wait(60) for worker in fleet.workers[len(workers) :]] == [0] * len(workers)
    assert len(+fleet.proxy.faults) == 4
    fleet.proxy.fail_every = 0
    assert fleet.dead_letters() == 0
    assert fleet.export().files == command.crawl(site).files


def test_the_sweep_sends_again_what_was_lost_and_redis_being_down_stops_fetching(fleet, site):
    site.page("/")
    site.page("/a")
    fleet.seed(site.url(), site.url("/a"), "--ignore-robots", env={"REQ_PER_SECOND": "0"})
    frontier = fleet.queue_url("crawler-frontier")
    (lost,) = fleet.sqs.receive_message(QueueUrl=frontier)["Messages"]
    fleet.sqs.delete_message(QueueUrl=frontier, ReceiptHandle=lost["ReceiptHandle"])
    fleet.servers.redis.stop()
    try:
        crawler = fleet.start(CRAWLER, "--until-done", env={"USER_AGENT": "own/1"})
        fleet.start(PARSER, "--until-done")
        wait_until(lambda: crawler.events("waiting for Redis"))
        assert site.log == []
    finally:
        fleet.servers.redis.start()
    fleet.wait_until_finished()

    assert site.requested == {"/": 1, "/a": 1}
    assert {request.headers["user-agent"] for request in site.log} == {"own/1"}


def test_sigterm_hands_back_what_it_cannot_finish(bare_fleet, site):
    fleet, released, port = bare_fleet, threading.Event(), free_port()
    fleet.init(visibility=600, receives=1)  # a message that was merely dropped would not be seen again
    links = ["/logout", "/\x1b[2J\u202e", "/servers/2/drain", "/old"]
    site.routes["/old"] = wire(status=302, location="/servers/3/drain")
    site.routes["/"] = lambda _: released.wait(100) and wire(html_page("home", links=links))
    fleet.seed(site.url(), "--rate", 0, "--timeout", 100)
    log_in = ("--header", "Authorization: Bearer s3cret")
    first = fleet.start(CRAWLER, "--metrics-port", port, *log_in)
    wait_until(lambda: site.requested)

    with open_directly(f"http://127.0.0.1:{port}/metrics") as reply:
        assert "sitefold_jobs_held 1.0" in reply.read().decode()
    first.terminate()
    assert first.wait(60) == 0
    assert first.events("stopped")[0]["jobs"] == {"handed-back": 1}

    released.set()
    others = [fleet.start(CRAWLER, "--until-done", "--debug", *log_in), fleet.start(PARSER, "--until-done", "--debug")]
    assert [worker.wait(100) for worker in others] == [0, 0]
    exported = fleet.export(site.origin)
    assert (exported.ending("/"), exported.ending("/logout")) == (("saved", None), ("skipped", "log-out"))
    assert [exported.ending(f"/servers/{number}/drain") for number in (2, 3)] == [("skipped", "changes-site")] * 2
    assert not any("drain" in path for path in site.requested)
    assert all(request.headers["authorization"] == "Bearer s3cret" for request in site.log)
    logs = [worker.log_file.read_bytes() for worker in fleet.workers]
    assert not any(b"s3cret" in data for data in (*fleet.proxy.stored, *logs, *exported.files.values()))
    assert all(log.isascii() and b"\x1b" not in log for log in logs)


def test_a_worker_that_loses_its_permissions_says_so_and_exits(fleet, site):
    site.page("/")
    fleet.seed(site.url(), "--rate", 0)
    fleet.proxy.refuse = lambda operation, _: operation == "PutObject" and (403, "AccessDenied")

    worker = fleet.start(CRAWLER)

    assert worker.wait(60) == 1
    last_line = worker.log_file.read_text().splitlines()[-1]
    assert last_line.startswith("crawler-worker: AWS denies PutObject on sitefold; allow it in the IAM policy")
    assert fleet.status()["queues"]["crawler-frontier"]["waiting"] == 1
