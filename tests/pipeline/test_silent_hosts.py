"""Whole crawls of a host that stops answering."""

import time

import pytest

from support.sites import html_page, wire

PATHS = [f"/p/{number}" for number in range(300)]
QUICK = ("--timeout", 0.25, "--retries", 0, "--rate", 50)


def never(_):
    time.sleep(1)
    yield b""


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (never, "timeout"),
        (lambda _: iter(()), "reset"),
        (wire(status=502), "server-error"),
        (wire(status=429), "rate-limited"),
    ],
)
def test_a_dead_host_is_given_up_and_the_next_run_asks_again(site, command, fault, reason):
    site.hub(*PATHS)
    healthy = dict(site.routes)
    site.routes |= dict.fromkeys(PATHS, fault)

    result = command.crawl(site, *QUICK)

    unasked = [path for path in PATHS if path not in site.requested]
    assert result.status == 3
    assert result.stderr.count("has stopped answering") == 1
    assert len(unasked) > 150
    assert {result.ending(path) for path in unasked} == {("failed", reason)}
    assert all("given up" in result.index[path]["detail"] for path in unasked)

    site.routes = healthy
    result = command.crawl(site, "--defaults")

    assert (result.status, len(result.pages)) == (0, 301)


def test_the_pages_behind_a_broken_section_are_saved(site, command):
    others = [f"/guide/{number}" for number in range(5)]
    site.routes |= dict.fromkeys(PATHS, wire(status=503))
    site.routes |= {path: wire(html_page(path)) for path in others}
    site.hub(*PATHS)
    site.text("/sitemap.xml", "\n".join(map(site.url, others)))

    assert command.crawl(site, *QUICK).pages.keys() == {"/", *others}


@pytest.mark.parametrize("status", [503, 429])
def test_a_host_that_answers_now_and_then_is_asked_for_every_url(site, command, status):
    site.routes |= {path: wire(status=status) for number, path in enumerate(PATHS[:100]) if number % 3}
    site.hub(*PATHS[:100])

    assert "given up" not in command.crawl(site, *QUICK).stderr
    assert site.requested.keys() == {"/", *PATHS[:100]}
