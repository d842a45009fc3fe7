"""Whole crawls of script-built sites, in a real Chromium."""

import asyncio
import json
import os
import signal

import anyio
import psutil
import pytest

from sitefold.browser import Browser
from sitefold.fetch.request import Request
from sitefold.settings import Settings
from sitefold.store import open_to_read
from support.browsers import needs_chromium, script, shell
from support.client import client
from support.command import wait_until
from support.sites import prose, wire

ROUTER = """
async function draw() {
  const route = location.hash.replace(/^#!?/, "") || location.pathname;
  const page = await (await fetch("/api" + route)).json();
  document.title = page.title;
  const links = page.links.map((href) => `<a href="${href}">More</a>`).join(" ");
  root.innerHTML = `<nav>${links}</nav><main><h1>${page.title}</h1><p>${page.text}</p></main>`;
}
draw();
"""
APP = shell(head='<script defer src="/app.js"></script>')


def add_route(site, route, links=()):
    site.text(f"/api{route}", json.dumps({"title": f"Title {route}", "text": prose(route), "links": links}))


@pytest.fixture
def app(site):
    site.routes["/app.js"] = script(ROUTER)
    site.routes["/"] = APP
    add_route(site, "/")
    return site


@needs_chromium
def test_a_client_rendered_site_with_path_and_hash_routes_is_saved_whole(app, command):
    app.routes["/guide"] = APP
    add_route(app, "/", ["/guide", "#/one", "#!/two", "#top"])
    add_route(app, "/guide", ["/"])
    add_route(app, "/one", ["#/deep", "#/"])
    add_route(app, "/two")
    add_route(app, "/deep")

    result = command.crawl(app)

    routes = {"/": "/", "/guide": "/guide", "/#/one": "/one", "/#!/two": "/two", "/#/deep": "/deep"}
    assert result.status == 0
    assert result.pages.keys() == routes.keys()
    for path, route in routes.items():
        assert result.pages[path].startswith(f"# Title {route}\n")
        assert prose(route) in result.pages[path]
    assert app.requested["/app.js"] == app.requested["/guide"] == 1
    assert {request.headers["user-agent"].partition("/")[0] for request in app.log} == {"sitefold"}


@needs_chromium
def test_on_a_mixed_site_only_shells_are_rendered_and_none_is_saved_empty(app, command):
    app.page("/", links=["/plain", "/tiny", "/app", "/broken", "/old", "/leaves"], head='<script src="/a.js"></script>')
    app.page("/plain", f'<p>{prose(1, 200)}</p><div id="app"></div><script src="/b.js"></script>')
    app.routes["/tiny"] = wire('<h1>Thank you</h1><script src="/c.js"></script>')
    app.routes["/app"] = APP
    app.routes["/broken"] = shell(code="root.innerHTML = '<header>Shop</header><main></main>'")
    app.routes["/old"] = shell(code="location.replace('/new')")
    app.routes["/leaves"] = shell(code="location.href = '/private'")
    app.text("/robots.txt", "User-agent: *\nDisallow: /private")
    app.page("/new")
    add_route(app, "/app")

    result = command.crawl(app)

    assert result.pages.keys() == {"/", "/plain", "/tiny", "/app", "/new"}
    assert {path for path in app.requested if path.endswith(".js")} == {"/app.js"}
    assert result.ending("/broken") == ("failed", "render-failed")
    assert result.ending("/old") == ("moved", "temporary-redirect")
    assert result.ending("/private") == ("skipped", "robots")
    assert "/private" not in app.requested


@needs_chromium
def test_a_page_is_saved_although_a_request_failed_and_its_scan_names_the_request(site, command):
    draw = "await fetch('/data{}?token=1').catch(() => 0); root.textContent = '{}'"
    replies = {"/503": wire(status=503), "/403": wire(status=403), "/404": wire(status=404), "/cut": lambda _: iter(())}
    for path, reply in replies.items():
        site.routes[path] = shell(code=draw.format(path, prose(path)))
        site.routes[f"/data{path}?token=1"] = reply
    site.hub(*replies)

    result = command.crawl(site, "--retries", 0)

    assert result.pages.keys() == {"/", *replies}
    with open_to_read(command.output) as store:
        failed = {path: store.replies.scan(site.url(path)).failed_request for path in replies}
    assert failed == {
        "/503": site.url("/data/503 answered 503"),
        "/403": site.url("/data/403 answered 403"),
        "/404": "",
        "/cut": site.url("/data/cut failed: the server hung up"),
    }


@needs_chromium
def test_always_renders_an_ordinary_page_and_keeps_one_that_its_scripts_wipe(site, command):
    site.page("/", "<script>document.querySelector('main p').append(' Added later.')</script>", ["/wiped"])
    site.page("/wiped", "<script>document.body.replaceChildren()</script>")

    result = command.crawl(site, "--render", "always")

    assert "Added later." in result.pages["/"]
    assert prose("/wiped") in result.pages["/wiped"]


@needs_chromium
def test_a_log_in_reaches_the_start_host_and_its_scripts_but_no_other_host(make_site, command, tmp_path):
    site, other_port, private = make_site(), make_site(), make_site("127.0.0.2")
    cookies = "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts3cret\n127.0.0.1\tFALSE\t/\tFALSE\t0\tcsrf\tt0ken\n"
    (tmp_path / "cookies.txt").write_text(cookies)
    site.routes["/api"] = wire(prose("mine"), set_cookie="renewed=1")
    site.routes["/hop"] = wire(status=302, location=other_port.url("/landed"))
    site.routes["/inward"] = wire(status=302, location=private.url("/hop"))
    site.routes["/"] = shell(
        code=f"""
        const seen = document.cookie;
        document.cookie = "theme=dark";
        const text = await (await fetch("/api", {{headers: {{"X-Seen": seen}}}})).text();
        const options = {{mode: "no-cors", credentials: "include"}};
        await Promise.allSettled(["/hop", "/inward", "{private.url("/direct")}"].map((url) => fetch(url, options)));
        root.textContent = text;"""
    )

    result = command.crawl(site, "--cookies", "cookies.txt", "--header", "X-Key: k3y")

    assert prose("mine") in result.pages["/"]
    (api,), (landed,) = site.requests("/api"), other_port.requests("/landed")
    assert (api.headers["x-seen"], api.headers["x-key"]) == ("csrf=t0ken", "k3y")
    assert set(api.headers["cookie"].split("; ")) == {"session=s3cret", "csrf=t0ken", "theme=dark"}
    assert landed.headers["cookie"] == "theme=dark"
    assert "x-key" not in landed.headers
    assert site.requested["/inward"] == 1
    assert private.log == []


@needs_chromium
@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [(os.killpg, 130), (os.kill, -9)], ids=["ctrl-c", "kill-9"])
def test_no_process_outlives_a_stopped_crawl(site, command, stop, status):
    site.routes["/"] = shell(code="await fetch('/started'); while (true);")
    crawl = command.start(site, "--timeout", 100)
    wait_until(lambda: site.requests("/started"))
    children = psutil.Process(crawl.pid).children(recursive=True)
    assert any("chrom" in child.name() for child in children)

    stop(crawl.pid, signal.SIGINT if status == 130 else signal.SIGKILL)

    stderr = crawl.communicate(timeout=60)[1]
    assert crawl.returncode == status
    assert len(stderr.splitlines()) == (2 if status == 130 else 1), stderr
    wait_until(lambda: not any(map(is_alive, children)))


@needs_chromium
@pytest.mark.parametrize("moment", ["launch", "page"])
def test_no_process_outlives_a_rendering_whose_every_wait_is_cancelled(site, moment):
    site.routes["/"] = shell(code="await fetch('/started'); while (true);")
    earlier = set(psutil.Process().children(recursive=True))

    def started():
        return [each for each in psutil.Process().children(recursive=True) if each not in earlier and is_alive(each)]

    async def cancel_and_go_on():
        async with client() as http, anyio.create_task_group() as group:
            browser = Browser(Settings(timeout=100), http.send)
            group.start_soon(browser.render, await http.send(Request(site.url(), 9999)))
            await asyncio.to_thread(wait_until, started if moment == "launch" else lambda: site.requests("/started"))
            group.cancel_scope.cancel()
        await asyncio.to_thread(wait_until, lambda: not started())
        await browser.close()

    asyncio.run(cancel_and_go_on())


@needs_chromium
def test_get_gives_the_hash_route_and_follows_a_redirect_that_is_not_ascii(app, command):
    add_route(app, "/caf%C3%A9")
    app.routes["/api/guide"] = wire(status=302, location="/api/café".encode().decode("latin-1"))

    assert prose("/caf%C3%A9") in command.run("get", app.url("/#/guide")).stdout


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_ordinary_site_never_loads_playwright(site, command):
    site.page("/", '<script src="/site.js"></script>')

    result = command.crawl(site, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert result.pages.keys() == {"/"}
    assert "sitefold.browser" in result.stderr
    assert "playwright" not in result.stderr


def test_without_playwright_a_shell_is_reported_with_the_command_that_installs_it(app, command, tmp_path):
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / "playwright.py").write_text("raise ImportError")
    app.routes["/app"] = APP
    app.hub("/app")

    result = command.crawl(app, env={"PYTHONPATH": str(tmp_path / "hidden")})

    assert (result.status, result.pages.keys()) == (0, {"/"})
    assert result.ending("/app") == ("failed", "needs-browser")
    assert "pip install playwright" in result.stderr
    assert f"a browser is needed for {app.url('/app')}" in result.stderr


@needs_chromium
@pytest.mark.skipif(not psutil.LINUX, reason="elsewhere a browser is found without PATH")
def test_without_chromium_a_shell_is_reported_with_the_command_that_installs_it(app, command, tmp_path):
    result = command.crawl(app, env={"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})

    assert (result.status, result.pages) == (1, {})
    assert "playwright install chromium" in result.stderr.splitlines()[-1]


@needs_chromium
@pytest.mark.parametrize(("program", "cause"), [("nowhere", "is not a program"), ("false", "did not start")])
def test_a_wrong_browser_setting_gets_one_line(app, command, program, cause):
    result = command.crawl(app, "--browser", program)

    assert result.status == 1
    assert cause in result.stderr.splitlines()[1]
    assert len(result.stderr.splitlines()) == 2


BLURB = f"<h1>Regatta</h1><p>{prose('blurb')}</p>"


@needs_chromium
def test_a_page_with_a_little_fixed_text_is_saved_with_or_without_a_browser(site, command):
    site.routes["/"] = shell(code=f"root.textContent = '{prose('drawn', 200)}'", body=BLURB)

    without = command.crawl(site, "--browser", "nowhere")
    assert (without.status, without.pages.keys()) == (0, {"/"})
    assert f"{site.url()}: saved as it was sent" in without.stderr
    assert prose("blurb") in without.pages["/"]

    assert prose("drawn", 200) in command.crawl(site).pages["/"]
    assert prose("drawn", 200) in command.crawl(site, "--browser", "nowhere").pages["/"]


def test_never_saves_a_page_with_a_little_fixed_text_and_points_it_out(site, command):
    site.routes["/"] = shell(code="draw()", body=BLURB)

    result = command.crawl(site, "--render", "never")

    assert prose("blurb") in result.pages["/"]
    assert "see --render" in result.stderr


@needs_chromium
@pytest.mark.parametrize(
    "otherwise",
    ["`<p>We looked for ${location.pathname} in vain.`", "views['/']", "location.replace('/')"],
    ids=["own words", "home page", "goes home"],
)
def test_routes_that_answer_404_with_the_application_are_pages_and_dead_links_are_not(site, command, otherwise):
    views = {"/guide": prose("guide"), "/docs/short": "Call us.", "/users/9": "<h1>Page not found</h1>"}
    views["/"] = prose("/") + "".join(f"<a href={path}>Link</a>" for path in [*views, "/dead", "/docs/dead"])
    site.routes["/"] = shell(f"const views = {views}; root.innerHTML = views[location.pathname] ?? {otherwise}")
    site.fallback = site.routes["/"].replace(b" 200 ", b" 404 ", 1)

    result = command.crawl(site)

    assert (result.status, result.pages.keys()) == (0, {"/", "/guide", "/docs/short"})
    assert {result.ending(path) for path in ("/dead", "/docs/dead", "/users/9")} == {("failed", "not-found")}
    assert site.requested.keys() == {*views, "/dead", "/docs/dead"}
    assert command.crawl(site, "--browser", "nowhere").pages == result.pages


@needs_chromium
def test_a_404_that_hands_its_route_to_the_application_is_followed(site, command):
    site.page("/", links=["/guide"])
    site.page("/?/guide")
    site.fallback = wire("<title>App</title><script>location.replace('/?' + location.pathname)</script>", 404)

    assert command.crawl(site).pages.keys() == {"/", "/?/guide"}


def test_an_ordinary_404_needs_no_browser(site, command):
    app = '<div id="root"></div><script src="/app.js"></script>'
    site.routes["/named"] = wire(f"<title>404 | Shop</title>{app}", 404)
    site.routes["/text"] = wire('<h1>Oops</h1><p>Try the search.</p><script src="/a.js"></script>', 404)
    site.routes["/cut"] = lambda _: iter([wire(app, 404, content_length=1000)])
    site.routes["/damaged"] = wire(b"\x1f\x8b\x08 junk", 404, content_encoding="gzip")
    site.page("/", links=(paths := ["/named", "/text", "/cut", "/damaged"]))

    result = command.crawl(site, "--browser", "nowhere")

    assert {result.ending(path) for path in paths} == {("failed", "not-found")}


def test_a_challenge_for_bots_is_not_attempted(site, command):
    site.routes["/"] = wire('<title>Just a moment...</title><script src="/puzzle.js"></script>')

    result = command.crawl(site)

    assert result.ending("/") == ("failed", "forbidden")
    assert "challenge for bots" in result.stderr
    assert site.requested == {"/": 1}


def test_never_skips_a_shell_and_follows_its_links(site, command):
    site.routes["/"] = shell(code="draw()", body='<nav><a href="/plain">Plain</a></nav>')
    site.page("/plain")

    result = command.crawl(site, "--render", "never")

    assert result.ending("/") == ("skipped", "needs-browser")
    assert result.pages.keys() == {"/plain"}
