"""A crawl as its host sees it. Only lower bounds on time are asserted, which a busy machine cannot break."""

import base64
import json
import threading
import time

from support.sites import html_page, redirect, wire


def test_the_rate_holds_for_robots_txt_and_sitemaps_too(site, command):
    site.hub("/a", "/b", "/c", "/d")
    start = time.monotonic()
    command.crawl(site, "--rate", 4)
    assert len(site.log) == 7
    assert all(request.time - start >= number / 4 for number, request in enumerate(site.log))


def test_the_automatic_rate_backs_off_from_a_server_that_weakens_under_load(site, command):
    answered = []

    def answer(request):
        if sum(request.time - earlier < 1 for earlier in answered) >= 5:
            return wire(status=503)
        answered.append(request.time)
        return wire(html_page(request.path, links=[f"/{number}" for number in range(30)]))

    site.fallback = answer
    run = command.run("--url", site.url(), "--no-sitemaps")
    assert (run.status, len(run.pages)) == (0, 31)
    assert len(site.log) - len(answered) <= 6  # ten a second would have half of them refused


def test_crawl_delay_overrides_no_limit(site, command):
    site.text("/robots.txt", "User-agent: mybot\nCrawl-delay: 0.5")
    site.hub("/a", "/b")
    start = time.monotonic()
    command.crawl(site, env={"USER_AGENT": "MyBot/1"})
    assert site.log[-1].time - start >= 2
    assert {request.headers["user-agent"] for request in site.log} == {"MyBot/1"}


def test_retry_after_pauses_the_whole_host(site, command):
    site.fallback = lambda request: (
        wire(status=429, retry_after=2) if len(site.log) == 3 else wire(html_page(request.path))
    )
    site.page("/", links=["/a", "/b"])
    site.text("/robots.txt", "")
    run = command.crawl(site, "--concurrency", 1, "--no-sitemaps")
    assert set(run.pages) == {"/", "/a", "/b"}
    assert site.log[3].time - site.log[2].time >= 2


def test_retry_after_on_a_redirect_delays_the_request_for_its_target(site, command):
    dates = {"date": "Mon, 01 Jan 2024 10:00:00 GMT", "retry_after": "Mon, 01 Jan 2024 10:00:01 GMT"}
    site.routes["/"] = wire(status=302, location="/ready", **dates)
    site.page("/ready")
    assert set(command.crawl(site).pages) == {"/ready"}
    assert site.requests("/ready")[0].time - site.requests("/")[0].time >= 1


def test_only_passing_failures_are_tried_again(site, command):
    answers = [wire(status=502), iter([wire(html_page("cut"))[:-9]]), wire(html_page("/shaky"))]
    site.routes |= {"/shaky": lambda _: answers.pop(0), "/down": wire(status=503), "/missing": site.fallback}
    site.hub("/shaky", "/down", "/missing")
    run = command.crawl(site, "--retries", 2)
    assert (run.status, set(run.pages)) == (3, {"/", "/shaky"})
    assert site.requested == {"/": 1, "/shaky": 3, "/down": 3, "/missing": 1}


def test_concurrency_is_never_exceeded(site, command):
    slots, overrun = threading.Semaphore(3), []

    def slow(request):
        overrun.append(not slots.acquire(blocking=False))
        time.sleep(0.02)
        slots.release()
        return wire(html_page(request.path))

    site.fallback = slow
    site.page("/", links=[f"/{n}" for n in range(30)])
    command.crawl(site, "--concurrency", 3)
    assert len(overrun) == 32
    assert not any(overrun)


def test_an_unreachable_robots_txt_follows_the_setting_or_the_last_copy(site, command):
    site.hub("/open", "/office")
    site.text("/robots.txt", "User-agent: *\nDisallow: /office")
    command.crawl(site)
    site.routes["/robots.txt"] = wire(status=500)

    again = command.crawl(site, "--retries", 0, "--robots-on-error", "deny")
    assert (set(again.pages), again.ending("/open")) == ({"/", "/open"}, ("saved", None))
    denied = command.crawl(site, "--retries", 0, "--robots-on-error", "deny", output="denied")
    assert (denied.status, denied.ending("/")) == (1, ("skipped", "robots-unreachable"))
    assert not site.requested["/office"]
    allowed = command.crawl(site, "--retries", 0, output="allowed")
    assert (allowed.status, "/office" in allowed.pages) == (0, True)
    assert "robots.txt is unreachable" in allowed.stderr


def test_no_link_redirect_or_sitemap_reaches_another_private_address(site, make_site, command):
    inner = make_site("127.0.0.2")
    inner.hub("/a")
    site.text("/robots.txt", f"Sitemap: {inner.url('/map')}")
    site.routes["/hop"] = redirect(inner.url("/a"))
    site.page("/", links=["/hop", inner.url(), f"http://0x7f000002:{inner.server_port}/b"])
    run = command.crawl(site, "--scope", "any")
    assert inner.log == []
    assert {run.ending(inner.url(path)) for path in ("/", "/a", "/b")} == {("skipped", "private-address")}
    assert inner.url("/a") in command.crawl(site, "--scope", "any", "--allow-private").pages


def test_credentials_reach_the_start_host_and_nothing_else(site, make_site, command):
    other = make_site()  # the same address, which a cookie's own rules would not tell apart
    other.fallback = wire(html_page("other"))
    site.routes["/hop"] = redirect(other.url("/landing"), set_cookie="renewed=sesame4")
    site.routes["/"] = wire(html_page("/", '<a href="/hop">On</a>', [other.url()]), set_cookie="fresh=sesame5")
    (command.folder / "jar").write_text(json.dumps([{"domain": "127.0.0.1", "name": "sid", "value": "sesame3"}]))
    flags = ["--header", "X-Key: sesame2", "--cookies", "jar", "--scope", "any", "--debug", "--events", "--rate", 0]
    run = command.run("--url", site.url().replace("//", "//ann:sesame1@"), *flags)

    basic = base64.b64encode(b"ann:sesame1").decode()
    sent = site.requests("/")[0].headers
    assert (sent["authorization"], sent["x-key"], sent["cookie"]) == (f"Basic {basic}", "sesame2", "sid=sesame3")
    assert set(other.requested) == {"/", "/landing"}
    stored = b"".join(file.read_bytes() for file in command.output.rglob("*") if file.is_file()).decode("latin-1")
    for text in (str(other.log), stored, run.stderr, run.stdout):
        assert "sesame" not in text
        assert basic not in text


def test_a_logged_in_crawl_does_not_log_out(site, command):
    site.page("/", '<a href="/bye">Sign out</a> <a href="/account/logout">Leave</a> <a href="/hop">On</a>')
    site.routes["/hop"] = redirect("/logoff")
    run = command.crawl(site, "--header", "Cookie: sid=1")
    assert set(site.requested) == {"/", "/hop"}
    assert run.ending("/bye") == ("skipped", "log-out")


def test_a_crawl_that_lands_on_the_log_in_page_says_so(site, command):
    site.routes |= dict.fromkeys(["/a", "/b", "/c"], redirect("/login"))
    site.routes["/login"] = wire("<title>Log in</title><form>Password <input type=password></form>")
    site.hub("/a", "/b", "/c")
    assert "log-in page" in command.crawl(site).stderr
    site.page("/a")
    site.page("/b")
    assert "log-in page" not in command.crawl(site).stderr
