"""Our own routes: crawls, their pages and changes, schedules, feeds and MCP."""

import asyncio
import json
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from mcp import Client
from support.command import Command, wait_until
from support.sites import prose, wire

ATOM = "{http://www.w3.org/2005/Atom}"


def posts_to(receiver):
    return [json.loads(request.body) for request in receiver.log]


def test_a_crawl_is_an_ordinary_folder_with_pages_versions_and_exports(served, site):
    site.hub("/a", "/b", "/staff")
    crawl = served.add(site.url(), "town", exclude="/staff", layout="tree")
    assert (crawl["state"], crawl["run"], crawl["settings"]) == (
        "finished",
        1,
        {"exclude": ["/staff"], "layout": "tree"},
    )
    site.page("/a", "<p>The zeppelin leaves at noon.</p>")
    served.refresh("town")

    first = served.get("/api/crawls/town/pages?limit=2")
    assert [page["url"] for page in first["pages"] + served.get(first["next"])["pages"]] == list(
        map(site.url, ["/", "/a", "/b"])
    )
    assert [page["reason"] for page in served.get("/api/crawls/town/pages?outcome=skipped")["pages"]] == ["excluded"]
    page = f"/api/crawls/town/page?{urlencode({'url': site.url('/a')})}"
    assert ["noon" in served.get(page + at)["markdown"] for at in ("", "&at=1")] == [True, False]
    (change,) = served.get("/api/crawls/town/changes?diff=true")["changes"]
    assert (change["url"], "+The zeppelin leaves at noon." in change["diff"]) == (site.url("/a"), True)
    assert len(served.get(served.get("/api/crawls/town/changes?since=0&limit=2")["next"])["changes"]) == 1
    assert served.get("/api/crawls/town/export?format=jsonl").splitlines()[1] == json.dumps(
        served.get(page), separators=",:"
    )
    assert [(hit["crawl"], hit["url"]) for hit in served.get("/api/search?q=zeppelin&crawl=town")["hits"]] == [
        ("town", site.url("/a"))
    ]
    assert prose("/b") in Command(served.folder).run("show", "/b", "--output", "library/town").stdout
    assert "/staff" not in site.requested
    wait_until(lambda: not list(served.library.glob(".service/scratch/*")))


def test_settings_can_be_changed_and_a_deletion_spares_the_users_files(served, site):
    site.page("/", '<p class="ad">Buy now</p>')
    served.add(site.url(), "shop", max_pages=5, include="x")
    assert served.ask("PATCH", "/api/crawls/shop", {"remove": ".ad", "include": None, "every": "1d"}).status == 200
    crawl = served.idle("shop")

    assert (crawl["settings"], crawl["every"], site.requested["/"]) == ({"remove": ".ad"}, "1d", 1)
    assert "Buy now" not in served.get("/api/crawls/shop/page?url=/")["markdown"]
    (served.library / "shop/notes.txt").write_text("Mine")
    assert served.ask("DELETE", "/api/crawls/shop").status == 200
    assert [file.name for file in (served.library / "shop").iterdir()] == ["notes.txt"]
    assert served.ask("GET", "/api/crawls/shop").status == 404


def test_a_crawl_can_be_stopped_and_resumed_and_has_one_writer(served, site):
    site.hub(*(f"/{letter}" for letter in "abcdefghijklmnop"))
    name = served.ask("POST", "/api/crawls", {"url": site.url(), "rate": 0.5}).body["name"]
    wait_until(lambda: site.log)

    second = Command(served.folder).run("refresh", "--output", f"library/{name}")
    assert (second.status, "another crawl is writing" in second.stderr) == (1, True)
    assert Command(served.folder).run("status", "--output", f"library/{name}").status == 0
    assert served.ask("POST", f"/api/crawls/{name}/refresh").status == 409
    assert served.ask("POST", "/api/crawls", {"url": site.url(), "name": name}).status == 409
    assert served.ask("POST", f"/api/crawls/{name}/stop").body["state"] == "unfinished"
    assert served.refresh(name, rate=0)["files"] == 17


@pytest.mark.parametrize(
    "fields",
    [
        *({"name": name} for name in ("../out", ".service", "a/b", "nul", "x" * 200, 7)),
        *({name: "x"} for name in ("output", "cookies", "browser", "events", "model", "scope", "every", "webhook")),
        {"proxy": "http://127.0.0.1:9"},
        {"allow_private": True},
        {"ignore_robots": True},
        {"workers": 64},
        {"max_size": 10**12},
        {"select": "p["},
        {"include": [7]},
        {"header": "Authorization: Bearer x"},
        {"url": None},
    ],
    ids=lambda fields: str(fields)[:30],
)
def test_a_caller_can_neither_name_a_file_nor_lower_a_guard(served, site, fields):
    before = set(served.folder.glob("*")) | set(served.library.glob("*"))
    answer = served.ask("POST", "/api/crawls", {"url": site.url()} | fields)
    assert (answer.status, answer.body["error"].partition(":")[0]) == (400, next(iter(fields)))
    assert (site.log, set(served.folder.glob("*")) | set(served.library.glob("*"))) == ([], before)


def test_bad_parameters_get_one_line(served, site):
    site.page("/")
    served.add(site.url(), "plain")
    routes = (
        "pages?limit=0",
        "pages?outcome=x",
        "page",
        "page?url=/&at=x",
        "changes?since=x",
        "changes?since=9",
        "export?format=x",
    )
    answers = [served.ask("GET", f"/api/crawls/plain/{route}") for route in (*routes, "page?url=/none", "none")]
    assert [answer.status for answer in answers] == [400, 400, 400, 400, 400, 404, 400, 404, 404]
    assert all(answer.body["error"] and "\n" not in answer.body["error"] for answer in answers)


def test_a_schedule_posts_changes_and_failures_and_fills_the_feed(served, site, make_site):
    site.hub("/fares")
    receiver = make_site()
    receiver.fallback = wire()
    served.ask(
        "POST",
        "/api/crawls",
        {"url": site.url(), "name": "ferry", "every": "1s", "webhook": receiver.url(), "retries": 0},
    )
    wait_until(lambda: served.get("/api/crawls/ferry")["run"] >= 2, pause=0.1)
    assert receiver.log == []

    site.page("/fares", "<p>Now 5 pounds &amp; &lt;b&gt;more\x08&lt;/b&gt;.</p>")
    wait_until(lambda: receiver.log)
    site.routes, site.fallback = {}, wire(status=503)
    wait_until(lambda: len(receiver.log) > 1)
    served.ask("PATCH", "/api/crawls/ferry", {"every": None})

    changed, failed = posts_to(receiver)[:2]
    assert (changed["type"], changed["crawl"], changed["total"]) == ("crawl.changed", "ferry", 1)
    assert "+Now 5 pounds" in changed["changes"][0]["diff"]
    assert (failed["type"], failed["success"], bool(failed["error"])) == ("crawl.failed", False, True)
    (entry,) = ElementTree.fromstring(served.get("/api/crawls/ferry/changes.atom").encode()).findall(f"{ATOM}entry")
    assert entry.find(f"{ATOM}link").get("href") == site.url("/fares")
    assert "&lt;b" in entry.findtext(f"{ATOM}content")


def test_an_assistant_has_the_same_tools_over_http(served, site):
    site.page("/", "<p>The funicular runs hourly.</p>")
    served.add(site.url(), "hill")
    site.page("/", "<p>The funicular runs daily.</p>")
    served.refresh("hill")

    async def use_tools():
        async with Client(f"{served.origin}/mcp") as client:
            calls = {"search": {"query": "funicular"}, "changes": {"crawl": "hill"}, "fetch": {"url": site.url()}}
            return [(await client.call_tool(name, arguments)).content[0].text for name, arguments in calls.items()]

    found, changes, fetched = asyncio.run(use_tools())
    assert ("runs daily" in found, "runs daily" in fetched) == (True, True)
    assert "-The funicular runs hourly.\n+The funicular runs daily." in changes


def test_the_routes_are_described(served):
    paths = served.get("/openapi.json")["paths"]
    assert {"/health", "/api/crawls", "/api/crawls/{name}/changes.atom", "/api/search", "/v2/scrape"} <= paths.keys()
    fields = paths["/api/crawls"]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert ({"url", "every", "scope"} <= fields.keys(), "proxy" in fields) == (True, False)
