"""Which URLs a crawl asks for, and what the index says of them."""

import hashlib
import threading
import time

from support.command import wait_until
from support.sites import html_page, prose, redirect, wire


def sitemap(*urls, entry="url"):
    return wire(
        f"<set>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</set>", content_type="text/xml"
    )


def after(condition, answer):
    return lambda _: wait_until(condition) or answer


def test_a_page_becomes_a_file_with_its_header(site, command):
    site.page("/", "<h2>Kit</h2><ul><li>Rope</li></ul>", title="Boats *for* hire")
    run = command.crawl(site)

    name = hashlib.sha256(site.url().encode()).hexdigest() + ".md"
    body = f"{prose('/')}\n\n## Kit\n\n- Rope\n"
    assert run.status == 0
    assert run.files[name].decode() == f"# Boats \\*for\\* hire\n\n**Source:** {site.url()}\n\n---\n\n{body}"
    entry = {
        "outcome": "saved",
        "file": name,
        "title": "Boats *for* hire",
        "status": 200,
        "depth": 0,
        "change": "added",
    }
    assert run.index == {"/": {"url": site.url(), **entry}}


def test_every_url_ends_in_one_outcome_with_a_reason(site, command):
    site.text("/robots.txt", "User-agent: *\nDisallow: /office")
    site.routes |= {"/old": redirect("/new", 301), "/huge": wire("<p>a" * 9000), "/secret": wire(status=403)}
    site.routes |= {"/gone": wire(status=410), "/missing": site.fallback, "/data": wire("{}", content_type="text/json")}
    site.hub(
        "/new", "/old", "/huge", "/secret", "/gone", "/missing", "/data", "/office", "/a.zip", "http://127.0.0.2:9/"
    )
    run = command.crawl(site, "--max-size", 20_000)

    assert run.status == 0
    assert {path: run.ending(path) for path in run.index} == {
        "/": ("saved", None),
        "/new": ("saved", None),
        "/old": ("moved", "permanent-redirect"),
        "/huge": ("failed", "too-large"),
        "/secret": ("failed", "forbidden"),
        "/gone": ("failed", "gone"),
        "/missing": ("failed", "not-found"),
        "/data": ("skipped", "not-a-page"),
        "/office": ("skipped", "robots"),
        "/a.zip": ("skipped", "extension"),
    }
    assert list(run.index) == sorted(run.index)
    assert site.requested == dict.fromkeys(run.index.keys() - {"/office", "/a.zip"}, 1)


def test_links_of_every_kind_resolve_against_the_base(site, command):
    body = '<map><area href="area"></map><iframe src="inner"></iframe><a href="http://[">x</a><link href="no">'
    site.page("/", body, links=["frames#top"], head='<base href="/v2/">')
    site.routes["/v2/frames"] = wire('<frameset><frame src="left"></frameset>')
    command.crawl(site)
    assert set(site.requested) == {"/", "/v2/area", "/v2/inner", "/v2/frames", "/v2/left"}


def test_a_meta_refresh_is_a_redirect_unless_it_reloads_or_comes_late(site, command):
    for path, content in {"/go": "0; URL='/there'", "/live": "5", "/late": "900;url=/expired"}.items():
        site.page(path, head=f'<meta http-equiv="Refresh" content="{content}">')
    site.page("/there")
    site.hub("/go", "/live", "/late")
    run = command.crawl(site)
    assert set(run.pages) == {"/", "/there", "/live", "/late"}
    assert (run.index["/go"]["same_as"], run.index["/there"]["depth"]) == (site.url("/there"), 1)


def test_nofollow_holds_unless_robots_are_ignored(site, command):
    site.page("/meta", links=["/a"], head='<meta name="ROBOTS" content="noindex,nofollow">')
    site.routes["/header"] = wire(html_page("header", links=["/b"]), x_robots_tag="sitefold: nofollow")
    site.hub("/meta", "/header")
    command.crawl(site)
    assert set(site.requested) == {"/", "/meta", "/header"}
    command.crawl(site, "--ignore-robots")
    assert {"/a", "/b"} <= set(site.requested)


def test_depth_is_the_shortest_way_whichever_reply_comes_first(site, command):
    site.page("/", links=["/slow", "/quick"])
    site.page("/quick", links=["/detour"])
    site.page("/detour", links=["/hub"])
    site.page("/hub", links=["/leaf"])
    site.page("/leaf", links=["/beyond"])
    site.routes["/slow"] = after(lambda: site.requested["/hub"], wire(html_page("slow", links=["/hub"])))
    run = command.crawl(site, "--max-depth", 3)

    assert [run.index[path]["depth"] for path in ("/hub", "/leaf", "/beyond")] == [2, 3, 4]
    assert run.index["/hub"]["referrer"] == site.url("/slow")
    assert (run.ending("/leaf"), run.ending("/beyond")) == (("saved", None), ("skipped", "too-deep"))
    assert site.requested["/hub"] == 1


def test_only_a_start_urls_redirect_moves_the_scope(site, make_site, command):
    home, third = make_site(), make_site()
    site.routes["/"] = redirect(home.url("/docs/"), 301)
    home.page("/docs/", links=["a", "away", "/blog/", site.url("/old")])
    home.page("/docs/a")
    home.routes["/docs/away"] = redirect(third.url())
    run = command.crawl(site, "--scope", "path", "--include", "/docs/a")

    assert set(run.pages) == {home.url("/docs/"), home.url("/docs/a")}
    assert (set(site.requested), set(home.requested), third.log) == (
        {"/"},
        {"/docs/", "/docs/a", "/docs/away", "/docs/sitemap.xml"},
        [],
    )


def test_a_link_to_another_start_host_counts_however_early_it_is_found(site, make_site, command):
    other = make_site()
    site.page("/", links=[other.url("/only-linked-here"), "/next"])
    other.routes["/"] = after(lambda: site.requested["/next"], wire(html_page("other")))
    other.page("/only-linked-here")
    assert other.url("/only-linked-here") in command.crawl(site, "--url", other.url()).pages


def test_redirects_pass_the_rules_and_loops_fail(site, command):
    site.text("/robots.txt", "User-agent: *\nDisallow: /office")
    site.routes |= {"/in": redirect("/office"), "/ping": redirect("/pong"), "/pong": redirect("/ping")}
    site.routes |= {f"/far/{n}": redirect(f"/far/{n + 1}") for n in range(50)}
    site.routes |= {f"/near/{n}": redirect(f"/near/{n + 1}") for n in range(10)}
    site.page("/near/10")
    site.hub("/in", "/ping", "/pong", "/far/0", "/near/0")
    run = command.crawl(site)

    assert set(run.pages) == {"/", "/near/10"}
    assert {run.ending(path) for path in ("/ping", "/pong", "/far/0")} == {("failed", "too-many-redirects")}
    assert not {"/office", "/far/11"} & set(site.requested)


def test_a_start_url_may_fetch_its_cookie_elsewhere(site, command):
    page = wire(html_page("/"))
    site.routes["/"] = lambda request: page if "ok=1" in request.headers.get("cookie", "") else redirect("/gate")
    site.routes["/gate"] = redirect("/", set_cookie="ok=1")
    run = command.crawl(site)
    assert (run.status, set(run.pages)) == (0, {"/"})


def test_sitemap_pages_come_behind_linked_ones(site, command):
    site.text("/robots.txt", f"Sitemap: {site.url('/maps')}")
    site.routes["/maps"] = sitemap("/map", "/maps", "/broken", entry="sitemap")
    site.routes["/map"] = sitemap("/lonely", "/b", "http://127.0.0.2:9/")
    site.routes["/a"] = after(lambda: site.requested["/broken"], wire(html_page("a", links=["/b"])))
    site.page("/b")
    site.page("/lonely")
    site.hub("/a")
    run = command.crawl(site)

    assert (run.status, set(run.pages)) == (0, {"/", "/a", "/b", "/lonely"})
    assert site.log[-1].path == "/lonely"
    assert (run.index["/b"]["depth"], run.index["/lonely"].get("depth")) == (2, None)
    assert "/broken: the sitemap is unreachable" in run.stderr
    assert "/lonely" not in command.crawl(site, "--max-depth", 5, output="deep").pages


def test_the_page_limit_counts_files_and_can_be_raised(site, command):
    duplicates, pages = [f"/twin?n={n}" for n in range(15)], [f"/page/{n}" for n in range(60)]
    site.routes |= dict.fromkeys(duplicates, wire(html_page("twin"))) | dict.fromkeys(pages[:15], site.fallback)
    site.hub(*duplicates, *pages)
    first = command.crawl(site, "--max-pages", 12)
    assert (first.status, len(first.pages)) == (0, 12)
    assert len(site.requested) < 45
    assert ("pending", "page-limit") in map(first.ending, first.index)

    assert command.crawl(site, "--max-pages", 12).pages == first.pages
    more = command.crawl(site, "--max-pages", 20)
    assert len(more.pages) == 20


def test_a_stalled_host_holds_up_no_other(site, make_site, command):
    stalled, released = make_site(), threading.Event()
    stalled.fallback = lambda request: (
        (request.path.startswith("/p") and released.wait(60) and False) or wire(status=404)
    )
    site.page("/", links=["/0", *(stalled.url(f"/p{n}") for n in range(30))])
    for n in range(10):
        site.page(f"/{n}", links=[f"/{n + 1}"])
    crawl = command.start(site, "--scope", "any", "--concurrency", 4, "--timeout", 100)
    wait_until(lambda: site.requested["/10"], 30)
    assert len(stalled.requested) <= 4
    released.set()
    crawl.communicate()
    assert crawl.returncode == 0


def test_sitemaps_that_the_page_limit_cut_short_are_read_once_duplicates_make_room(site, command):
    duplicates = [f"/twin?n={n}" for n in range(4)]
    site.routes |= dict.fromkeys(duplicates, wire(html_page("twin")))
    site.hub(*duplicates)
    site.page("/lonely")
    site.routes["/sitemap.xml"] = lambda _: time.sleep(1.2) or sitemap("/map", entry="sitemap")
    site.routes["/map"] = sitemap("/lonely")
    with command.start(site, "--max-pages", 4, "--rate", 5) as crawl:
        wait_until(lambda: crawl.poll() is not None or len(site.requests("/sitemap.xml")) > 5)
        crawl.kill()
    assert (crawl.returncode, site.requested["/lonely"]) == (0, 1)
