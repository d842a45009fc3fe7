"""Try the fleet, as real processes on the emulators: faults, rate, many hosts, one busy host, and what a page costs.

It needs the development environment: sh scripts/setup dev && .venv/bin/python benchmarks/fleet_trials.py [TRIAL]...
"""

import argparse
import random
import sys
import tempfile
import time
from bisect import bisect_left
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
from sites import SITES, nginx

sys.path.extend(str(Path(__file__).parents[1] / folder) for folder in ("tests", "scripts"))

from emulators import emulators
from fleet.harness import CRAWLER, PARSER, Fleet
from support.command import Command, wait_until
from support.sites import Site, html_page, wire

SMALL_FLEET = (CRAWLER, CRAWLER, CRAWLER, PARSER, PARSER)
# US East list prices, in dollars a million.
PRICES = {"S3 puts": 5.0, "S3 gets": 0.4, "SQS calls": 0.4, "write units": 0.625, "read units": 0.125}


def faults(fleet: Fleet, stack: ExitStack, site: str) -> bool:
    """Kills, repeated messages, partial batches, throttling and Redis restarts; then compare with one machine."""
    url = f"{stack.enter_context(nginx(SITES[site].folder()))}/{SITES[site].start}"
    chance, kills, restarts = random.Random(1), 0, 0
    flags = ("--rate", 0, "--max-size", 32_000_000)
    fleet.init()
    fleet.seed(url, *flags)
    fleet.proxy.fail_every = 20
    workers = [fleet.start(program) for program in SMALL_FLEET]
    while kills < 24 and not fleet.is_finished():
        victim = chance.randrange(len(workers))
        wait_until(lambda: workers[victim].events("joined crawl"))  # noqa: B023
        time.sleep(chance.uniform(0.5, 2))
        workers[victim].kill()
        workers[victim] = fleet.start(SMALL_FLEET[victim])
        kills += 1
        if kills % 8 == 4:
            fleet.servers.redis.stop()
            time.sleep(2)
            fleet.servers.redis.start()
            restarts += 1
    fleet.wait_until_finished(1500)
    fleet.proxy.fail_every = 0
    exported, alone = fleet.export(), Command(fleet.folder).run("--url", url, *flags)
    differing = sum(exported.files.get(name) != alone.files.get(name) for name in exported.files | alone.files)
    print(f"{len(exported.pages)} pages; {kills} kills; {restarts} Redis restarts; {dict(fleet.proxy.faults)}")
    print(f"{differing} files differ from one machine's, index included; {fleet.dead_letters()} dead letters")
    return kills >= 20 and not differing and not fleet.dead_letters()


def ending(fleet: Fleet, stack: ExitStack, _: str) -> bool:
    """How long --until-done goes on after the last page, when a worker is killed with messages in hand."""
    site = stack.enter_context(closing(Site()))
    site.hub(*(f"/{number}" for number in range(100)))
    fleet.init()
    fleet.seed(site.url(), "--rate", 10)
    victim, *others = [fleet.start(program, "--until-done") for program in SMALL_FLEET]
    wait_until(lambda: len(site.requested) >= 50)
    victim.kill()
    killed = time.monotonic()
    statuses = {worker.wait(300) for worker in others}
    ended = time.monotonic()
    print(f"ended {ended - site.log[-1].time:.0f} s after the last page, and {ended - killed:.0f} s after the kill")
    return statuses == {0} and len(site.requested) == 101 and ended - site.log[-1].time < 120


def rate(fleet: Fleet, stack: ExitStack, _: str) -> bool:
    """4 crawler workers on one host at 5 requests a second, by the server's log."""
    site = stack.enter_context(closing(Site()))
    site.hub(*(f"/{number}" for number in range(200)))
    _start(fleet, crawlers=4)
    fleet.seed(site.url(), "--rate", 5)
    fleet.wait_until_finished()
    times = sorted(request.time for request in site.log)
    most = max(bisect_left(times, start + 1) - number for number, start in enumerate(times))
    counts = Counter(request.path for request in site.log)
    print(f"{len(times)} requests for {len(counts)} URLs, over {len({r.client_port for r in site.log})} connections")
    print(f"{len(times) / (times[-1] - times[0]):.1f} a second on average, and at most {most} in any one second")
    return most <= 5 and len(times) == len(counts)


def hosts(fleet: Fleet, stack: ExitStack, _: str) -> bool:
    """40 hosts that take 3 seconds to answer: 1 crawler worker against 4, each at --concurrency 4."""

    def slowly(request):
        time.sleep(3)
        return wire(html_page(request.path))

    sites = [stack.enter_context(closing(Site(f"127.0.1.{number}"))) for number in range(1, 41)]
    speeds = []
    for added in (1, 3):
        for site in sites:
            site.text("/robots.txt", "")
            site.fallback, site.log = slowly, []
        _start(fleet, "--concurrency", 4, crawlers=added, parsers=int(added == 1))
        fleet.seed(*(site.url(f"/{number}") for site in sites for number in range(6)), "--no-sitemaps")
        fleet.wait_until_finished(400)
        times = sorted(request.time for site in sites for request in site.log if request.path != "/robots.txt")
        speeds.append(len(times) / (times[-1] + 3 - times[0]))
        print(f"{len(fleet.workers) - 1} crawler workers: {len(times)} pages, {speeds[-1]:.2f} a second")
    print(f"{speeds[1] / speeds[0]:.2f} times as fast")
    return speeds[1] >= 3 * speeds[0]


def busy(fleet: Fleet, stack: ExitStack, _: str) -> bool:
    """One host with a long queue of broken links, at 10 requests a second, and 5 small hosts queued behind it."""
    fleet.init()
    resends = []
    for size in (500, 2000):
        big, *small = (stack.enter_context(closing(Site(f"127.0.2.{number}"))) for number in range(1, 7))
        for site in small:
            site.hub(*(f"/{number}" for number in range(20)))
        fleet.proxy.reset()
        urls = [*(big.url(f"/{number}") for number in range(size)), *(site.url() for site in small)]
        fleet.seed(*urls, "--rate", 10, "--no-sitemaps")
        workers = [fleet.start(program, "--until-done") for program in (CRAWLER, *SMALL_FLEET)]  # on a full queue
        assert {worker.wait(1500) for worker in workers} == {0}
        sends = sum(job["job"] == "CrawlJob" and job["url"].startswith(big.origin) for job in fleet.proxy.sent)
        resends.append(sends / size - 1)
        times = sorted(request.time for site in small for request in site.log)
        share = sum(request.time < times[-1] for request in big.log) / len(big.log)
        print(
            f"{size} URLs in {big.log[-1].time - big.log[0].time:.0f} s: {resends[-1]:.2f} re-sends each. "
            f"The small hosts took {times[-1] - times[0]:.0f} s, and were done when it was {share:.0%} through"
        )
    return max(resends) < 2 and share < 0.5


def cost(fleet: Fleet, stack: ExitStack, site: str) -> bool:
    """Calls and DynamoDB's units for each saved page of a real site, export included."""
    log = fleet.folder / "access.log"
    url = f"{stack.enter_context(nginx(SITES[site].folder(), log))}/{SITES[site].start}"
    _start(fleet, crawlers=3, parsers=2)
    fleet.proxy.reset()
    before = [_cpu(worker) for worker in fleet.workers]
    fleet.seed(url, "--rate", 0)
    fleet.wait_until_finished(1500)
    spent = [_cpu(worker) - earlier for worker, earlier in zip(fleet.workers, before, strict=True)]
    for worker in fleet.workers:
        worker.kill()
    pages, calls, units = len(fleet.export().pages), fleet.proxy.calls, fleet.proxy.units
    sqs = sum(count for name, count in calls.items() if "Message" in name or "Queue" in name)
    used = dict(zip(PRICES, (calls["PutObject"], calls["GetObject"], sqs, units["write"], units["read"]), strict=True))
    for name, count in used.items():
        print(f"{name:<12} {count / pages:6.2f} a page  ${count / pages * PRICES[name]:5.2f} a million pages")
    print(f"${sum(count / pages * PRICES[name] for name, count in used.items()):.2f} a million pages; {dict(calls)}")
    print(
        f"CPU a page: {1000 * sum(spent[:3]) / pages:.0f} ms crawling, {1000 * sum(spent[3:]) / pages:.0f} ms parsing"
    )
    requests = Counter(log.read_text().splitlines())
    print(f"{pages} pages; {requests.total()} requests for {len(requests)} URLs")
    repeated = {line: count for line, count in requests.items() if count > 1}
    print(f"asked for again: {repeated}")
    # Each of the two parsing workers reads a style sheet for itself.
    return all(line.endswith(".css") and count == 2 for line, count in repeated.items())


def _start(fleet: Fleet, *flags: object, crawlers: int, parsers: int = 2) -> None:
    fleet.init()
    workers = [fleet.start(CRAWLER, *flags) for _ in range(crawlers)] + [fleet.start(PARSER) for _ in range(parsers)]
    wait_until(lambda: all(worker.events("started") for worker in workers))


def _cpu(worker) -> float:
    process = psutil.Process(worker.pid)
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def main() -> None:
    trials = {trial.__name__: trial for trial in (faults, ending, rate, hosts, busy, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(trials), help="default: all")
    parser.add_argument("--site", choices=SITES, default="postgresql", help="for faults and cost")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - trials.keys():
        parser.error(f"no trial is called {unknown.pop()}")
    missed = []
    with emulators() as servers:
        for name in arguments.names or trials:
            print(f"== {name}: {trials[name].__doc__}", flush=True)
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                fleet = stack.enter_context(closing(Fleet(servers, folder, direct=name in ("ending", "rate", "hosts"))))
                missed += [] if trials[name](fleet, stack, arguments.site) else [name]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
