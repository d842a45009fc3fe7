"""The parts of rendering that need no browser."""

import asyncio
from collections import Counter
from itertools import count
from pathlib import Path

import pytest

from sitefold.browser.program import find_program, usual_places
from sitefold.browser.requests import MAX_REPEATS, MAX_REQUESTS, PausedRequest, RequestRouter
from sitefold.browser.sender import Sender
from sitefold.browser.stability import PageSample, StabilityCheck
from sitefold.fetch.reply import Reply
from sitefold.fetch.request import Request

ORIGIN = "http://127.0.0.1"


class Server:
    def __init__(self):
        self.seen = Counter()

    async def send(self, request):
        self.seen[path := request.url.removeprefix(ORIGIN)] += 1
        headers = [("cache-control", "no-store")] if path == "/secret" else []
        return Reply(request.url, 500 if path == "/error" else 200, headers, body=bytes(100_000))


def test_the_cache_keeps_the_most_recently_used_files_that_fit():
    server = Server()

    async def ask():
        sender = Sender(server.send, retries=0, cache_size=250_000)
        for path in ["/a", "/b", "/a", "/c", "/a", "/b", "/secret", "/secret", "/error", "/error"]:
            await sender.send_cached(Request(ORIGIN + path, 10**6))

    asyncio.run(ask())

    assert server.seen == {"/a": 1, "/b": 2, "/c": 1, "/secret": 2, "/error": 2}


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        (ORIGIN + "/poll", MAX_REPEATS),
        (ORIGIN + "/poll?_=170000000{:04}", MAX_REPEATS),
        (ORIGIN + "/item?id={}", MAX_REQUESTS),
        ("https://www.googletagmanager.com/{}.js", 0),
        ("ftp://127.0.0.1/{}", 0),
    ],
)
def test_a_page_s_requests_are_bounded(url, sent):
    server = Server()

    async def ask():
        router = RequestRouter(Reply(f"{ORIGIN}/", 200, []), Sender(server.send, retries=0), 10**6, {})
        for number in range(MAX_REQUESTS + 10):
            await router.answer(PausedRequest(url.format(number), "Fetch", "GET", {}, b""))

    asyncio.run(ask())

    assert server.seen.total() == sent


@pytest.mark.parametrize(
    ("text", "busy", "waiting", "replies", "samples"),
    [
        pytest.param(lambda _: 0, False, False, False, 2, id="at rest"),
        pytest.param(lambda _: 0, True, False, False, 21, id="endless timers"),
        pytest.param(lambda _: 0, False, True, False, 51, id="says loading"),
        pytest.param(lambda _: 0, True, False, True, 7, id="polling"),
        pytest.param(lambda sample: sample, True, False, False, 30, id="slide show"),
        pytest.param(lambda sample: sample, True, False, True, None, id="each reply adds text"),
        pytest.param(lambda _: 0, True, True, True, None, id="loading many files"),
    ],
)
def test_when_a_page_has_settled(text, busy, waiting, replies, samples):
    stability = StabilityCheck()
    over = (
        n
        for n in range(1, 200)
        if stability.is_stable(PageSample(text(n), busy, waiting, waiting), had_replies=replies)
    )

    assert next(over, None) == samples


def test_the_usual_places_of_macos_and_windows(monkeypatch):
    monkeypatch.setenv("PROGRAMFILES", "C:/Programs")

    assert Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome") in usual_places("darwin")
    assert Path("C:/Programs/Google/Chrome/Application/chrome.exe") in usual_places("win32")


def test_the_setting_may_name_an_application_bundle(tmp_path):
    program = tmp_path / "Brave.app/Contents/MacOS/Brave"
    program.parent.mkdir(parents=True)
    program.touch(0o755)

    assert find_program(tmp_path / "Brave.app") == str(program)


@pytest.mark.parametrize(
    ("text", "waiting", "unsure", "samples"),
    [
        pytest.param(lambda: 0, False, False, [2, 1], id="at rest"),
        pytest.param(lambda: 0, False, True, [4, 3], id="a worker"),
        pytest.param(lambda: 0, True, False, [51, 1], id="says loading for good"),
        pytest.param(count().__next__, False, False, [30, 3], id="ticker"),
    ],
)
def test_what_never_ended_is_not_awaited_again_after_a_click(text, waiting, unsure, samples):
    stability = StabilityCheck()

    for expected in samples:
        seen = (PageSample(text(), False, waiting, False, unsure) for _ in range(100))
        assert next(n for n, each in enumerate(seen, 1) if stability.is_stable(each, had_replies=False)) == expected
        stability.restart()
