"""Duplicates, session ids, traps and templates: decided by rule, and not by the order of replies."""

import calendar
import json
import random
import re
import secrets
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from support.sites import html_page, prose, wire


def shuffle_replies(site, seed):
    routes, chance = dict(site.routes), random.Random(seed)
    site.routes = {path: lambda r: time.sleep(chance.random() / 30) or routes[r.path] for path in routes}


def test_one_of_each_set_of_duplicates_is_saved(site, command):
    canonical = wire(html_page("story", head='<link rel="canonical" href="/story/the-long-name">'))
    site.routes |= dict.fromkeys(["/s", "/story/the-long-name", "/s?utm=x"], canonical)
    site.routes |= dict.fromkeys(["/b/", "/b", "/a", "/b/index.html"], wire(html_page("plain", links=["child"])))
    site.page("/b/child")
    site.hub(*(path for path in site.routes if "child" not in path))
    run = command.crawl(site)

    assert set(run.pages) == {"/", "/story/the-long-name", "/a", "/b/child"}
    assert run.index["/b/"] | {"outcome": "duplicate", "same_as": site.url("/a")} == run.index["/b/"]


def test_the_same_replies_give_the_same_folder_in_any_order(site, command):
    chance = random.Random(1)
    for n in range(90):
        links = "".join(f'<a href="/{chance.randrange(90)}">{prose(n, 2)}</a> ' for _ in range(4))
        frame = f'<div><a href="/">Home</a> <a href="/1">Shop</a> <a href="/2">Help</a></div><div><h1>{n % 80}</h1>'
        body = f"{frame}<p>{prose(n % 80)}</p></div><div>Next: {links}</div><div>{prose('imprint', 20)}</div>"
        site.routes[f"/{n}" if n else "/"] = wire(f"<title>Page {n % 80}</title>{body}")
    first = command.crawl(site, "--concurrency", 1, "--workers", 0, output="first")
    shuffle_replies(site, 2)
    second = command.crawl(site, "--concurrency", 32, output="second")

    assert len(first.pages) > 70
    assert not any(prose("imprint", 20) in text for text in first.pages.values())
    assert first.files == second.files


@pytest.fixture
def two_layouts(site):
    menu = "".join(f'<a href="/{n}">{prose(n, 1)}</a> ' for n in range(5))
    for n in range(600):
        story = f"<h1>{prose(n, 3)}</h1><p>{prose(n)}</p><pre>run {n}</pre>"
        manual = f'<div id="top">{menu}</div><div id="text">{story}</div><div id="end">{prose("imprint", 20)}</div>'
        forum = f"<section>{story}</section><form>{menu}</form><center>{prose('rules', 20)}</center>"
        site.routes[f"/{n}"] = wire(f"<title>Page {n}</title>{manual if n < 100 else forum}")
    site.page("/", links=[f"/{n}" for n in range(100)])
    site.routes["/0"] = wire(html_page("forum", links=[f"/{n}" for n in range(100, 600)]))
    return site


def test_a_second_layout_is_learnt_during_the_crawl_as_it_would_be_after_it(two_layouts, command):
    run = command.crawl(two_layouts, "--events")
    saves = Counter(event["url"] for event in map(json.loads, run.stdout.splitlines()) if event["event"] == "SavePage")
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite")) as state:
        fits = dict(state.execute("SELECT fit, count(*) FROM pages GROUP BY fit"))

    assert fits[1] >= 500
    assert sum(count > 1 for count in saves.values()) < 250
    assert command.run("rebuild", origin=two_layouts.origin).pages == run.pages


def titled_site(site, pages):
    for n in range(pages):
        text = f"<main><p>{prose(n)}</p></main><div>{prose('imprint', 20)}</div>"
        menu = "".join(f'<a href="/{k}">Page {k}</a> ' for k in range(1, pages))
        site.routes[f"/{n or ''}"] = wire(f"<title>Page {n} - Larder</title><div>{menu}</div>{text}")


@pytest.mark.parametrize(("pages", "flags"), [(4, ()), (4, ("--select", "main")), (50, ("--select", "main"))])
def test_titles_lose_the_name_of_a_small_site_and_under_a_selector(site, command, pages, flags):
    titled_site(site, pages)

    assert {row["title"] for row in command.crawl(site, *flags).index.values()} == {f"Page {n}" for n in range(pages)}


def test_a_small_site_that_grows_still_gets_a_template(site, command):
    titled_site(site, 4)
    command.crawl(site)
    titled_site(site, 50)

    assert command.crawl(site).pages == command.crawl(site, output="new").pages


def test_the_final_pass_replaces_templates_that_came_from_other_samples(two_layouts, command):
    run = command.crawl(two_layouts)
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite", isolation_level=None)) as state:
        learnt = state.execute("SELECT position, template FROM templates").fetchall()
        state.execute("INSERT INTO templates SELECT host, position + 2, sample, template FROM templates")
        state.execute("UPDATE templates SET sample = x'00', template = CAST('{}' AS BLOB)")
        state.execute("DELETE FROM meta WHERE name = 'finished'")

        assert command.crawl(two_layouts).pages == run.pages
        assert state.execute("SELECT position, template FROM templates").fetchall() == learnt


@pytest.mark.parametrize("days", [0, 30])
def test_a_calendar_is_cut_and_the_rest_of_the_site_is_not(site, command, days):
    def month(request):
        if not (found := re.fullmatch(r"/cal\?m=(-?\d+)(&d=\d+)?", request.path)):
            return wire(status=404)
        number = int(found[1])
        links = [f"/cal?m={number + step}" for step in (-1, 1)] + [f"/cal?m={number}&d={day}" for day in range(days)]
        text = f"{calendar.month_name[number % 12 + 1]} {2000 + number // 12}: no events" + (found[2] or "")
        nonce = f"<script>token = '{secrets.token_urlsafe()}'</script>"
        return wire(html_page("calendar", f"<p>{text}</p>{nonce}", links))

    site.fallback = month
    site.page("/", links=["/cal?m=0", "/about"])
    site.page("/about")
    run = command.crawl(site)

    assert 200 < len(site.requested) < 1000
    assert ("skipped", "trap") in map(run.ending, run.index)
    assert "--no-trap-guard" in run.stderr
    assert command.crawl(site).pages == run.pages  # a refresh does not wander further
    assert len(command.crawl(site, "--no-trap-guard", "--max-pages", 1100).pages) == 1100


def test_a_long_list_whose_words_differ_is_followed_to_its_end(site, command):
    for n in range(1100):
        site.page(f"/list?page={n}", links=[f"/list?page={n + 1}"])
    assert len(command.crawl(site, start="/list?page=0").pages) == 1100


def test_many_look_alike_pages_that_form_no_run_are_all_saved(site, command):
    for n in range(600):
        site.routes[f"/part/{n}"] = wire(html_page("part", f"<p>Number {n}</p>", [f"/part/{n}/stock"]))
        site.routes[f"/part/{n}/stock"] = wire(html_page("stock", f"<p>{n} left</p>"))
    site.hub(*(f"/part/{n}" for n in range(600)))
    assert len(command.crawl(site).pages) == 1201


@pytest.mark.parametrize("form", ["{}?sid={}", "{};jsessionid={}", "{}?x={}"])
def test_session_ids_do_not_multiply_pages(site, command, form):
    paths = ["/", *(f"/room/{name}" for name in "abcde")]

    def room(request):
        path, token = re.split("[?;]", request.path)[0], secrets.token_hex(15) + "a1"
        return wire(html_page(path, links=[form.format(each, token) for each in paths]), 200 if path in paths else 404)

    site.fallback = room
    run = command.crawl(site)
    assert sorted(re.split("[?;]", path)[0] for path in run.pages) == paths
    assert len(site.requested) < 45
    assert command.crawl(site).pages == run.pages


def test_ids_that_only_look_like_sessions_lose_nothing(site, command):
    paths = [f"/story?sid={n:032x}" for n in range(40)]
    site.hub(*paths)
    assert set(command.crawl(site).pages) == {"/", *paths}
