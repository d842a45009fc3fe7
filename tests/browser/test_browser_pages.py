"""Single pages in one shared Chromium."""

import gzip
import json
import select
import socket
import threading
from contextlib import suppress

import psutil
import pytest

from sitefold.browser import MAX_TABS
from sitefold.fetch.reply import FetchError
from support.browsers import needs_chromium, script, shell
from support.command import wait_until
from support.sites import wire

pytestmark = needs_chromium


def test_requests_of_every_usual_kind_are_answered(render, make_site):
    site, api = make_site(), make_site()
    allowed = {"access_control_allow_origin": "*", "access_control_allow_headers": "content-type"}
    api.routes["/graphql"] = lambda request: wire(request.body, **allowed)
    site.routes["/latest.js"] = wire(status=302, location="/v2/main.js")
    site.routes["/v2/main.js"] = script("export {word} from './word.js'")
    site.routes["/v2/word.js"] = script(gzip.compress(b"export const word = 'module'"), content_encoding="gzip")
    site.routes["/worker.js"] = script("fetch('/for-worker').then((reply) => reply.text()).then(postMessage)")
    site.routes["/for-worker"] = wire("worker")
    site.routes["/missing"] = wire("error body", 404)
    replies = iter([wire(status=503), wire("retried")])
    site.routes["/flaky"] = lambda _: next(replies)
    site.routes["/"] = shell(
        code=f"""
        const text = async (...request) => (await fetch(...request)).text();
        const query = {{method: "POST", body: "posté", headers: {{"Content-Type": "application/json"}}}};
        root.textContent = (await Promise.all([
          import("/latest.js").then((module) => module.word),
          new Promise((resolve) => new Worker("/worker.js").onmessage = (event) => resolve(event.data)),
          text("{api.url("/graphql")}", query), text("/missing"), text("/flaky"),
        ])).join();"""
    )

    assert render(site) == "module,worker,posté,error body,retried"
    assert site.requested["/"] == 1


def test_what_adds_no_text_or_would_change_the_site_is_not_requested(render, site):
    site.routes["/"] = shell(
        head="""<link rel="icon" href="/icon.png"><link rel="prefetch" href="/next"><link rel="manifest" href="/m.json">
            <style>@font-face {font-family: a; src: url(/a.ttf)} * {font-family: a; background: url(/b.png)}</style>""",
        body="""<img src="/c.png"><video src="/d.mp4" autoplay></video><iframe src="/frame"></iframe>
            <form method="post" action="/order"></form>""",
        code="""
        navigator.sendBeacon("/beacon");
        new EventSource("/events");
        await fetch("/account", {method: "DELETE"}).catch(() => {});
        alert("Hello");
        root.textContent = "drawn";
        document.forms[0].submit();""",
    )

    assert render(site) == "drawn"
    assert site.requested == {"/": 1}


def test_chromium_has_no_way_out_of_its_own(render, site):
    with socket.create_server(("127.0.0.2", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.2", 0))
        by_tcp, by_udp = (f"127.0.0.2:{each.getsockname()[1]}" for each in (tcp, udp))
        site.routes["/service.js"] = script(f"fetch('http://{by_tcp}/')")
        site.routes["/worker.js"] = script(f"new WebSocket('ws://{by_tcp}/').onerror = () => postMessage(0)")
        site.routes["/"] = shell(
            head=f"""<link rel="preconnect" href="http://{by_tcp}">
                <script type="speculationrules">{{"prefetch": [{{"urls": ["http://{by_tcp}/"]}}]}}</script>""",
            code=f"""
            window.open("http://{by_tcp}/");
            navigator.serviceWorker.register("/service.js");
            const peer = new RTCPeerConnection({{iceServers: [
              {{urls: "stun:{by_udp}"}}, {{urls: "turn:{by_tcp}?transport=tcp", username: "a", credential: "b"}},
            ]}});
            peer.createDataChannel("");
            await peer.setLocalDescription();
            await Promise.allSettled([
              new Promise((resolve) => new WebSocket("ws://{by_tcp}/").onerror = resolve),
              new Promise((resolve) => new Worker("/worker.js").onmessage = resolve),
              new Promise((resolve) => setTimeout(resolve, 1000)),
              new WebTransport("https://{by_udp}/").ready,
            ]);
            root.textContent = "tried all";""",
        )

        assert render(site) == "tried all"
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_open_shadow_roots_are_read_as_they_are_shown(render, site):
    site.routes["/"] = shell(
        code="""
        root.innerHTML = "<x-card><b slot='title'>Title</b><i slot='nowhere'>Unseen</i></x-card>";
        const card = root.firstChild.attachShadow({mode: "open"});
        card.innerHTML = "<h2><slot name='title'>None</slot></h2><slot>Fallback</slot><noscript>No</noscript>";"""
    )

    title = '<h2><slot name="title"><b slot="title">Title</b></slot></h2>'
    assert render(site) == f"<x-card>{title}<slot>Fallback</slot></x-card>"


def test_links_start_from_where_a_router_has_moved(render, site):
    site.routes["/"] = shell(code="history.replaceState(0, '', '/docs/intro'); root.textContent = 'Intro'")

    assert f'<base href="{site.url("/docs/intro")}">' in render.start(site.url()).result()


def test_a_page_that_reloads_itself_is_fetched_again_with_its_cookie(render, site):
    first = shell(code="document.cookie = 'language=en'; location.reload()")
    second = shell(code="root.textContent = 'English'")
    site.routes["/"] = lambda request: second if request.headers.get("cookie") == "language=en" else first

    assert render(site) == "English"


@pytest.mark.parametrize(("encoding", "declared"), [("utf-8", ""), ("koi8-r", "; charset=koi8-r")])
def test_the_text_keeps_its_encoding(render, site, encoding, declared):
    html = '<div id="root">Привет</div><script>root.append(", мир")</script>'
    site.routes["/"] = wire(html.encode(encoding), content_type=f"text/html{declared}")

    assert render(site) == "Привет, мир"


def test_text_that_comes_late_is_awaited_and_polling_is_not(render, site):
    site.routes["/"] = shell(
        code="""
        root.textContent = "Welcome";
        await new Promise((resolve) => setTimeout(resolve, 900));
        root.append(" back");
        let count = 0;
        setInterval(() => fetch(`/poll?count=${count++}`), 50);"""
    )

    assert render(site) == "Welcome back"
    assert 0 < len(site.log) < 200


@pytest.mark.parametrize("policy", ["sandbox", "sandbox allow-scripts", "script-src 'none'"])
def test_a_page_that_restricts_its_scripts_is_read(render, site, policy):
    site.routes["/"] = wire('<div id="root">Text</div><script></script>', content_security_policy=policy)

    assert [render(site), render(site)] == ["Text", "Text"]


def test_an_empty_page_names_the_request_that_failed(render, site):
    site.routes["/api?token=s3cret"] = wire(status=503)
    site.routes["/"] = shell(code="root.textContent = 'Loading…'; await fetch('/api?token=s3cret')")

    with pytest.raises(FetchError, match=r"still empty.*/api: HTTP 503$") as failure:
        render(site)

    assert failure.value.passing


def test_a_rendering_past_the_size_limit_fails(render, site):
    site.routes["/"] = shell(code="root.textContent = 'word '.repeat(30000)")

    with pytest.raises(FetchError) as failure:
        render(site)

    assert failure.value.reason == "too-large"


def test_tabs_are_bounded_and_share_scripts_but_not_storage(render, site):
    go_on = threading.Event()
    site.routes["/wait"] = lambda _: go_on.wait(60) and wire()
    site.routes["/app.js"] = script("localStorage.visits = (localStorage.visits ?? '') + 'I'")
    code = "await fetch('/wait'); root.textContent = localStorage.visits"
    site.routes["/"] = shell(code, head='<script src="/app.js"></script>')

    renderings = [render.start(site.url()) for _ in range(MAX_TABS + 1)]
    wait_until(lambda: site.requested["/wait"] >= MAX_TABS)
    open_at_once = site.requested["/wait"]
    go_on.set()

    assert all('"root">I<' in rendering.result() for rendering in renderings)
    assert (open_at_once, site.requested["/app.js"]) == (MAX_TABS, 1)


LEAVES_TRACES = """
    const database = await indexedDB.databases();
    indexedDB.open("notes");
    const found = {
      local: localStorage.length, session: sessionStorage.length, name, cookies: document.cookie,
      sent: await (await fetch("/cookies")).text(), global: window.trace ?? null, state: history.state,
      history: history.length, referrer: document.referrer, caches: await caches.keys(), height: innerHeight,
      files: await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
      workers: (await navigator.serviceWorker.getRegistrations()).length,
      database,
    };
    const store = () => localStorage.a = sessionStorage.a = window.name = window.trace = document.cookie = "a=1";
    store();
    for (const type of ["beforeunload", "pagehide", "unload"]) addEventListener(type, store);
    setInterval(store, 5);
    history.pushState({a: 1}, "");
    const writer = `setInterval(() => indexedDB.open("n" + Math.random()), 20)`;
    new Worker(URL.createObjectURL(new Blob([writer])));
    await caches.open("files");
    await (await navigator.storage.getDirectory()).getFileHandle("a", {create: true});
    await navigator.serviceWorker.register("/service.js");
    ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/service.js").catch(() => {});
    root.textContent = JSON.stringify(found);"""


@pytest.mark.parametrize(
    ("more", "opener_policy"),
    [("", None), ("window.open().sessionStorage.b = 1", None), ("", "same-origin")],
    ids=["alone", "with a pop-up", "in a process of its own"],
)
def test_a_page_finds_nothing_of_the_pages_before_it(render, make_site, more, opener_policy):
    site, other = make_site(), make_site()
    for each in (site, other):
        each.routes["/"] = shell(LEAVES_TRACES + more, cross_origin_opener_policy=opener_policy)
        each.routes["/service.js"] = script("onfetch = (event) => event.respondWith(new Response('Served'))")
        each.routes["/cookies"] = lambda request: wire(request.headers.get("cookie", ""))

    pages = [json.loads(render(each)) for each in (site, site, other, site)]

    empty = {"local": 0, "session": 0, "name": "", "cookies": "", "sent": "", "global": None, "state": None}
    empty |= {"history": 2, "referrer": "", "caches": [], "height": 900, "files": [], "workers": 0, "database": []}
    assert pages == [empty] * 4


def test_pages_share_the_browser_s_processes(render, site):
    def renderers():
        children = psutil.Process().children(recursive=True)
        return {child.pid for child in children if "--type=renderer" in " ".join(child.cmdline())}

    site.routes["/"] = shell(code="root.textContent = 'drawn'")
    render(site)
    before = renderers()

    assert [render(site), render(site)] == ["drawn", "drawn"]
    assert renderers() <= before


def kill(victim):
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if victim in " ".join(child.cmdline()):
                child.kill()


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_crash_is_a_passing_failure_and_the_next_page_works(render, site, victim):
    site.routes["/"] = shell(code="root.textContent = 'drawn'")
    site.routes["/busy"] = shell(code="await fetch('/started'); while (true);")
    rendering = render.start(site.url("/busy"))
    wait_until(lambda: site.requests("/started"))

    kill(victim)

    with pytest.raises(FetchError) as failure:
        rendering.result()
    assert (failure.value.reason, failure.value.passing) == ("render-failed", True)
    assert render(site) == "drawn"


def test_the_time_limit_stops_an_endless_script_but_not_a_wait_for_the_rate(hasty_render, site):
    site.routes["/endless"] = shell(code="while (true);")
    site.routes["/text"] = wire("drawn")
    site.routes["/"] = shell(code="root.textContent = await (await fetch('/text')).text()")
    hasty_render.pace = 5

    endless = hasty_render.start(site.url("/endless"))

    assert hasty_render(site) == "drawn"
    with pytest.raises(FetchError, match="ran for 4 s"):
        endless.result()


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_crash_between_two_pages_costs_neither(render, site, victim):
    site.routes["/"] = shell(code="root.textContent = 'drawn'")
    assert render(site) == "drawn"

    kill(victim)

    assert render(site) == "drawn"
