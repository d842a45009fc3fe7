"""Who may call the service, and what it may be made to call."""

import socket

import pytest

from support.command import Command
from support.service import Served
from support.sites import prose

TOKEN = "weir-4417-lantern"


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "pages.example"},
        {"host": "localhost.pages.example:80"},
        {"origin": "http://pages.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec_fetch_site": "cross-site", "sec_fetch_dest": "image"},
    ],
    ids=str,
)
def test_a_foreign_page_is_refused(served, site, headers):
    assert served.ask("POST", "/v2/scrape", {"url": site.url()}, **headers).status == 403
    assert (served.ask("GET", "/api/crawls", **headers).status, site.log) == (403, [])


def test_its_own_pages_and_links_from_others_are_welcome(served):
    assert served.ask("GET", "/api/crawls", origin=served.origin, sec_fetch_site="same-origin").status == 200
    assert served.ask("GET", "/api/crawls", sec_fetch_site="cross-site", sec_fetch_dest="document").status == 200
    assert served.ask("GET", "/api/crawls", host=f"[::1]:{served.port}").status == 200


@pytest.mark.parametrize(
    "framing",
    ["Content-Length: 10000001\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n989681\r\n" + " " * 10_000_001],
    ids=len,
)
def test_a_body_has_a_limit(served, framing):
    with socket.create_connection(("127.0.0.1", served.port)) as connection:
        connection.sendall(f"POST /v2/scrape HTTP/1.1\r\nHost: localhost\r\n{framing}".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_token_guards_all_but_health_and_a_feeds_own_address(tmp_path, site):
    site.page("/")
    with Served(tmp_path, token=TOKEN) as served:
        feed = served.add(site.url(), "wiki", header="Authorization: Bearer for-the-site")["feed"]
        key = feed.partition("?")[2]
        closed = ["/api/crawls", "/openapi.json", "/mcp", "/v1/crawl/active", "/api/crawls/wiki/changes.atom"]
        for target in (*closed, f"/api/crawls/wiki/pages?{key}", f"/api/crawls/other/changes.atom?{key}"):
            for wrong in (None, f"Bearer {TOKEN[:-1]}", "Bearer ü", f"Basic {TOKEN}"):
                assert served.ask("GET", target, authorization=wrong, cookie="sitefold_session=9.x").status == 401
        assert [served.ask("GET", target, authorization=None).status for target in ("/health", feed)] == [200, 200]
        assert served.ask("GET", "/api/crawls", host="host.docker.internal").status == 200
        assert served.ask("PATCH", "/api/crawls/wiki", {"every": "1d"}).status == 400
        assert served.ask("POST", "/api/crawls/wiki/refresh").status == 400
    assert "GET /api/crawls 401" in served.log.read_text()
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert [secret for secret in (TOKEN, key[4:], "for-the-site") if secret.encode() in written] == []


def test_without_a_token_or_allow_private_nothing_private_is_served_or_asked(tmp_path, site):
    site.page("/")
    Command(tmp_path).crawl(site, "--header", "Authorization: Bearer x", output="library/wiki")
    Command(tmp_path).crawl(site, "--allow-private", output="library/open")
    site.log.clear()
    with Served(tmp_path, private=False) as served:
        assert [crawl["name"] for crawl in served.get("/api/crawls")["crawls"]] == ["open"]
        assert [served.ask(method, "/api/crawls/wiki").status for method in ("GET", "DELETE")] == [404, 404]
        assert {hit["crawl"] for hit in served.get(f"/api/search?q={prose('/').split()[3]}")["hits"]} == {"open"}

        for route in ("/v1/scrape", "/v2/map", "/v2/crawl", "/api/crawls"):
            answer = served.ask("POST", route, {"url": site.url()})
            assert (answer.status, "private" in answer.body["error"]) == (403, True)
        assert served.ask("PATCH", "/api/crawls/open", {"webhook": site.url()}).status == 403
        batch = served.job("batch/scrape", urls=[site.url()])
        assert (served.ended(batch)["data"], served.get(f"{batch}/errors")["errors"][0]["code"]) == (
            [],
            "private-address",
        )
        assert "private" in served.refresh("open")["error"]

        second = Command(tmp_path).run("serve", "--library", "library", "--port", 0)
        assert (second.status, "another `crawler serve`" in second.stderr) == (1, True)
        taken = Command(tmp_path).run("serve", "--library", "other", "--port", served.port)
        assert (taken.status, "address already in use" in taken.stderr) == (1, True)
    assert site.log == []


def test_it_needs_a_token_beyond_loopback(command):
    result = command.run("serve", "--host", "0.0.0.0", "--library", "library", env={"SITEFOLD_TOKEN": ""})
    assert (result.status, "--token" in result.stderr, list(command.folder.iterdir())) == (2, True, [])
