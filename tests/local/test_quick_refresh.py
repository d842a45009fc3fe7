"""`--quick` asks for what the sitemap's dates call for, and tests those dates."""

from datetime import UTC, datetime

import pytest

import sitefold
from sitefold import Crawler
from sitefold.events import Notice
from sitefold.local.quick import is_settled
from support.command import read_files, wait_until
from support.sites import wire

PATHS = [f"/walk/{name}" for name in range(30)]
SAMPLE = 10


def publish(site, dates):
    entries = (f"<url><lastmod>{day}</lastmod><loc>{site.url(path)}</loc></url>" for path, day in dates.items())
    site.text("/sitemap.xml", f"<urlset>{''.join(entries)}</urlset>", "text/xml")


@pytest.fixture
def dates(site):
    site.hub(*PATHS, "/undated")
    publish(site, dates := dict.fromkeys(PATHS, "2020-03-01"))
    return dates


@pytest.fixture
def saved(site, dates, tmp_path):
    Crawler(site.url(), output=tmp_path / "output", rate=0, retries=0).crawl()
    return sitefold.open(tmp_path / "output")


def asked(site, saved, **settings):
    site.log.clear()
    assert saved.refresh(**settings).ok
    assert max(site.requested.values()) == 1
    return set(site.requested) - {"/", "/undated"}


def test_it_asks_for_what_moved_and_leaves_the_files_of_a_full_refresh(site, dates, saved):
    site.page("/walk/7", "<p>The path is flooded.</p>", links=["/notice"])
    site.page("/notice")
    site.page("/walk/new")
    del site.routes["/walk/9"], dates["/walk/9"]
    publish(site, dates | {"/walk/7": "2020-04-01", "/walk/new": "2019-01-01"})
    assert len(asked(site, saved, quick=True) - {"/walk/7", "/notice", "/walk/new", "/walk/9"}) == SAMPLE
    assert site.requested["/undated"] == 1
    assert saved.status().changes == {"added": 2, "changed": 1, "removed": 1, "unchanged": 30}
    assert "quick" not in saved.status().settings
    assert len(asked(site, saved)) == len(PATHS) + 2
    assert saved.changes() == []


def test_the_samples_come_round_to_every_page(site, saved):
    assert sorted(path for _ in range(3) for path in asked(site, saved, quick=True)) == sorted(PATHS)


@pytest.mark.parametrize("change", ["text", "field", "gone"])
def test_dates_that_lie_lead_to_a_full_refresh(site, saved, change):
    sampled = asked(site, saved, quick=True, field="x=meta@content")
    for path in set(PATHS) - sampled:
        site.page(path, "<p>Closed.</p>" * (change == "text"), head='<meta content="7">' * (change == "field"))
        if change == "gone":
            site.routes[path] = wire("", 410)
    events = []
    assert asked(site, saved, quick=True, accept_changes=True, on_event=events.append) == set(PATHS)
    assert len(saved.changes()) == len(PATHS) - SAMPLE
    assert ["date in the sitemap" in event.message for event in events if isinstance(event, Notice)] == [True]


def test_a_new_body_with_the_same_text_is_no_lie(site, saved):
    for path in PATHS:
        site.page(path, head="<script>nonce = 7</script>")
    assert len(asked(site, saved, quick=True)) == SAMPLE


def test_a_moved_date_counts_only_once_its_page_has_answered(site, dates, saved):
    publish(site, dates | {"/walk/7": "2020-04-01"})
    site.routes["/walk/7"] = wire("", 503)
    assert not saved.refresh(quick=True).ok
    site.page("/walk/7", "<p>The path is flooded.</p>")
    assert len(asked(site, saved, quick=True)) == SAMPLE + 1
    assert [change.url for change in saved.changes()] == [site.url("/walk/7")]


def test_without_dates_it_asks_for_all_and_says_so(site, saved):
    del site.routes["/sitemap.xml"]
    site.log.clear()
    assert "no sitemap dates" in saved.refresh(quick=True).notes[0]
    assert set(PATHS) < set(site.requested)


def test_robots_txt_still_holds_for_a_page_that_is_not_asked_for(site, saved):
    site.text("/robots.txt", "User-agent: *\nDisallow: /walk/1")
    assert saved.refresh(quick=True).reasons == {"skipped": {"robots": 11}}


@pytest.mark.parametrize("flags", [["--quick"], []])
def test_a_killed_one_resumes_as_its_flags_say(site, saved, command, flags):
    files = read_files(saved.path)
    site.log.clear()
    with command.start(site, "--quick", "--rate", "5") as process:
        wait_until(lambda: len(site.requested) > 5)
        process.kill()
    run = command.crawl(site, *flags)
    assert (run.status, len(site.requested) - 2) == (0, SAMPLE if flags else len(PATHS))
    assert run.files | {"index.jsonl": b""} == files | {"index.jsonl": b""}


@pytest.mark.parametrize(
    ("lastmod", "expected"),
    [
        ("2020-03-01", True),
        ("2020-03-02", False),  # it is still that day in the far west
        ("2020-03-03T00:00:00+00:00", False),
        ("2020-03-03T05:59:00Z", True),
        ("2020-03-03T05:59:00-01:00", False),
        ("2020-03-03T05:59:00", False),
        ("9999-12-31", False),
        ("yesterday", False),
    ],
)
def test_a_date_holds_only_if_the_page_was_checked_after_it(lastmod, expected):
    assert is_settled(lastmod, datetime(2020, 3, 3, 6, tzinfo=UTC).timestamp()) == expected
