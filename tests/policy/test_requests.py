"""Redirects, retries, robots.txt and the rate."""

import heapq

import pytest

from policy.records import HOME, URL, link, record
from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.records import RobotsCopy
from sitefold.policy.rate import RateLimiter, fair_share, interval_for, window_for
from sitefold.policy.redirects import by_redirect, is_endless, leads_back, revisited, within_limits
from sitefold.policy.retries import back_off, is_worth_retry
from sitefold.policy.robots import header_directives, is_fresh, means_no_rules, robots_verdict

MOVED = Moved(URL, HOME, 302, permanent=False)
BUSY = Failed(URL, Reason.SERVER_ERROR, status=503, passing=True)
MISSING = Failed(URL, Reason.NOT_FOUND, status=404)
REFUSED = Failed(URL, Reason.UNREACHABLE, passing=True)
ENDLESS = Failed(URL, Reason.TOO_MANY_REDIRECTS)


@pytest.mark.parametrize(
    ("hops", "max_length", "reason"), [(9, 100, None), (10, 100, "too-many-redirects"), (0, 5, "too-long")]
)
def test_the_limits_of_a_redirect(hops, max_length, reason):
    ending = within_limits(record(found=link(via=("hop",) * hops)), MOVED, max_length)
    assert getattr(ending, "reason", None) == reason


def test_a_redirect_that_leads_back_has_its_target_asked_again():
    found = by_redirect(record())
    assert (found.position, found.referrer) == (link().position, HOME)
    assert leads_back(URL, found)
    assert not leads_back(HOME, found)
    assert revisited(record(ending=MOVED), found) == record("queued", found)
    assert revisited(record(ending=MISSING), found) == record(ending=MISSING)


@pytest.mark.parametrize(
    ("onward", "endless"),
    [([None], False), ([MISSING], False), ([*[MOVED] * 9, None], False), ([MOVED] * 11, True), ([ENDLESS], True)],
)
def test_which_chains_are_endless(onward, endless):
    assert is_endless(onward) is endless


@pytest.mark.parametrize(
    ("ending", "tries", "robots_failure", "again"),
    [
        (BUSY, 2, None, True),
        (BUSY, 3, None, False),
        (MISSING, 0, None, False),
        (MOVED, 0, None, False),
        (Skipped(URL, Reason.ROBOTS), 0, None, False),
        (REFUSED, 0, BUSY, True),
        (REFUSED, 0, REFUSED, False),
    ],
)
def test_what_is_tried_again(ending, tries, robots_failure, again):
    assert is_worth_retry(ending, tries, 3, robots_failure) is again


def test_back_off_grows_to_a_cap_and_jitters():
    assert back_off(0) < back_off(2) < back_off(5000) < 40
    assert len({back_off(1) for _ in range(5)}) > 1


@pytest.mark.parametrize(
    ("allowed", "failure", "on_error", "reason"),
    [
        (True, None, "deny", None),
        (False, None, "allow", "robots"),
        (True, BUSY, "allow", None),
        (True, BUSY, "deny", "robots-unreachable"),
        (True, REFUSED, "deny", "unreachable"),
        (True, Failed(URL, Reason.PRIVATE_ADDRESS), "deny", "private-address"),
    ],
)
def test_the_verdict_of_robots_txt(allowed, failure, on_error, reason):
    verdict = robots_verdict(HOME, allowed=allowed, failure=failure, on_error=on_error)
    assert (verdict and (verdict.url, verdict.reason)) == (reason and (HOME, reason))


@pytest.mark.parametrize(
    ("failure", "no_rules"),
    [
        (MISSING, True),
        (ENDLESS, True),
        (BUSY, False),
        (REFUSED, False),
        (Failed(URL, Reason.RATE_LIMITED, status=429, passing=True), False),
    ],
)
def test_which_failures_mean_that_a_site_has_no_robots_txt(failure, no_rules):
    assert means_no_rules(failure) is no_rules


@pytest.mark.parametrize(("now", "run_started", "fresh"), [(2000, 500, True), (2000, 1500, False), (90_000, 0, False)])
def test_a_copy_of_robots_txt_holds_for_a_run_and_a_day(now, run_started, fresh):
    assert is_fresh(RobotsCopy(b"", 1000), now, run_started) is fresh


@pytest.mark.parametrize(
    ("value", "forbids"),
    [("noindex, NoFollow", True), ("none", True), ("bot: nofollow", True), ("other: noindex, nofollow", False)],
)
def test_x_robots_tag(value, forbids):
    assert ("nofollow" in header_directives([value], "Bot/1")) is forbids


@pytest.mark.parametrize(
    ("rate", "crawl_delay", "interval", "window"),
    [
        (None, 0, 1, (1, 1)),
        (5, 0, 0.2, (5, 1)),
        (2.5, 0, 0.4, (3, 1.2)),
        (0.1, 0, 10, (1, 10)),
        (0, 0, 0, (1, 0)),
        (None, 0.01, 1, (1, 1)),
        (None, 3, 3, (1, 3)),
        (0, 7, 7, (1, 7)),
        (50, 0.5, 0.5, (1, 0.5)),
        (0.1, 2, 10, (1, 10)),
        (10, 0.05, 0.1, (1, 0.1)),
    ],
)
def test_the_rate_and_the_crawl_delay(rate, crawl_delay, interval, window):
    assert interval_for(rate, crawl_delay) == pytest.approx(interval)
    assert window_for(rate, crawl_delay) == pytest.approx(window)


def test_a_short_crawl_delay_caps_auto_and_does_not_raise_it():
    limiter = RateLimiter(None)
    limiter.crawl_delay = 0.2
    assert limiter.interval == 0.25
    for _ in range(20):
        limiter.observe(0.1, overloaded=False)
    assert limiter.interval == 0.2
    limiter.observe(0.1, overloaded=True)
    limiter.observe(0.1, overloaded=True)
    assert limiter.interval == 0.4


def test_auto_climbs_from_four_to_ten_and_falls_under_overload():
    limiter = RateLimiter(None)
    assert limiter.interval == 0.25
    for _ in range(7):
        limiter.observe(0.1, overloaded=False)
    assert limiter.interval == 0.1
    limiter.observe(0.1, overloaded=True)
    assert limiter.interval == 0.2
    limiter.observe(5, overloaded=False)
    assert limiter.interval > 0.2


def simulate(capacity, longest_queue):
    """The waits of 600 requests to a server that answers `capacity` a second in turn. None stands for a 503."""
    limiter, now, free_at, on_their_way, waits = RateLimiter(None), 0, 0, [], []
    while len(waits) < 600:
        now += 0.01
        while on_their_way and on_their_way[0][0] <= now:
            waits.append(wait := heapq.heappop(on_their_way)[1] or None)
            limiter.observe(wait or 0.01, overloaded=not wait)
        if not limiter.wait(now) and len(on_their_way) < 16:
            limiter.take(now)
            is_refused = free_at - now > longest_queue / capacity
            free_at = free_at if is_refused else max(free_at, now) + 1 / capacity
            heapq.heappush(on_their_way, (now, 0) if is_refused else (free_at, free_at - now))
    return waits, len(waits) / now


@pytest.mark.parametrize("capacity", [2, 3, 6])
def test_auto_settles_near_what_a_weak_server_can_take(capacity):
    waits, rate = simulate(capacity, longest_queue=1)
    assert waits.count(None) < len(waits) / 12
    assert rate > capacity / 2

    waits, rate = simulate(capacity, longest_queue=100)  # it never refuses, and only gets slower
    assert sum(waits) / len(waits) < 8 / capacity  # all 16 slots would give twice that
    assert rate > capacity / 2


def test_one_slow_page_among_quick_ones_hardly_slows_the_rate():
    limiter = RateLimiter(None)
    for number in range(200):
        limiter.observe(0.05 if number % 10 != 5 else 0.6, overloaded=False)
    assert limiter.interval == 0.1


def test_a_request_waits_for_the_interval_and_for_the_longest_pause():
    limiter = RateLimiter(0.5)
    limiter.take(now=100)
    assert 1.5 <= limiter.wait(now=100.5) < 1.6
    limiter.pause(100, 30)
    limiter.pause(101, 2)
    assert limiter.wait(110) == 20


@pytest.mark.parametrize(("hosts", "share"), [(0, 16), (1, 16), (3, 5), (200, 1)])
def test_hosts_share_the_slots(hosts, share):
    assert fair_share(16, hosts) == share
