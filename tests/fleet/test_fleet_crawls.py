"""What a fleet makes of a site. The same workers serve one crawl after another."""

import json
import re
import threading
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from blake3 import blake3

from fleet.harness import CRAWLER, PARSER, Fleet
from support.browsers import needs_chromium, shell
from support.command import wait_until
from support.documents import gif, pptx
from support.sites import html_page, prose, redirect, wire
from support.software import serve_code_browser, serve_shop, serve_wiki

TRAP_BUDGET = 30  # the real one would take a minute to spend


@pytest.fixture(scope="module")
def standing_fleet(servers, tmp_path_factory):
    with closing(Fleet(servers, tmp_path_factory.mktemp("fleet"))) as fleet:
        fleet.init(receives=2)  # so any waiting that cost a receive would soon show
        for program in (CRAWLER, CRAWLER, PARSER, PARSER):
            fleet.start(program, prelude=f"from sitefold.policy import traps; traps.TRAP_BUDGET = {TRAP_BUDGET}")
        yield fleet


@pytest.fixture
def fleet(standing_fleet):
    standing_fleet.proxy.reset()
    return standing_fleet


def sitemap(site, *paths):
    site.text("/sitemap.xml", "\n".join(map(site.url, paths)))


def test_export_is_what_one_machine_makes_and_each_url_is_fetched_once(fleet, site, command):
    chapters = [f"/book/{number}" for number in range(14)]
    long_path = "/long?" + "x" * 3000
    site.routes["/start"] = redirect("/book/", 301)
    others = ["/old", "/refresh", "/twin", "/twin/", "/gone", "/a.zip", "/private", "/notes.txt", "/shy", long_path]
    others.append("/slides")
    site.routes["/slides"] = wire(pptx("Plans", "More boats"), content_type="application/force-download")
    site.page("/book/", '<img src="/dot.gif" alt="Dot">', links=[*chapters, *others, "https://elsewhere.invalid/"])
    for path in chapters:
        site.routes[path] = wire(html_page(path, f"<div>{prose('on every page')}</div>", chapters))
    for path in ("/new", "/landing", "/unlinked", "/never", "/private", long_path):
        site.page(path)
    site.routes["/old"] = redirect("/new", 301)
    site.page("/refresh", head='<meta http-equiv="refresh" content="0; url=/landing">')
    site.routes["/twin"] = site.routes["/twin/"] = wire(html_page("twin", "<p>Ünïcödé</p>"))
    site.routes["/shy"] = wire(html_page("shy", links=["/never"]), x_robots_tag="nofollow", set_cookie="id=s3cret")
    site.routes["/dot.gif"] = wire(gif("red"), content_type="image/gif")
    site.text("/notes.txt", prose("notes"))
    site.text("/robots.txt", "User-agent: *\nDisallow: /private")
    sitemap(site, "/unlinked", chapters[0])
    flags = ("--images", "--documents")

    exported = fleet.crawl(site, *flags, start="/start")

    assert set(site.requested.values()) == {1}
    assert len(site.requests("/robots.txt")) == len(site.requests("/sitemap.xml")) == 1
    assert {"/private", "/never", "/a.zip"}.isdisjoint(site.requested)
    assert exported.status == 0
    assert {"/unlinked", "/landing", "/notes.txt", "/slides", long_path, *chapters} <= exported.pages.keys()
    assert exported.files == command.crawl(site, *flags, start="/start").files
    assert not any(b"s3cret" in body for body in fleet.proxy.stored)
    assert json.loads(command.run("status", "--json", "--output", exported.output).stdout)["state"] == "finished"

    body = html_page("/new").encode()
    assert fleet.stored(f"html/{blake3(body).hexdigest()}.html") == body
    parsed = json.loads(fleet.stored(f"parsed/{blake3(site.url('/book/').encode()).hexdigest()}.json"))
    assert (parsed["format"], parsed["url"]) == (2, site.url("/book/"))
    assert parsed["title"] in parsed["text"]
    assert prose("/book/") in parsed["markdown"]
    assert site.url("/old") in parsed["links"]

    policy = Path(__file__).parents[2].joinpath("examples/fleet/iam-policy.json").read_text("utf-8")
    allowed = set(re.findall(r'"(?:sqs|dynamodb|s3):(\w+)"', policy))
    assert {call.removesuffix("Batch").replace("HeadBucket", "ListBucket") for call in fleet.proxy.calls} <= allowed


def test_a_shortcut_found_late_brings_pages_within_the_depth_limit(fleet, site):
    long_way_is_done = threading.Event()
    site.page("/", links=["/slow", "/a"])
    for path, link in {"/a": "/b", "/b": "/c", "/c": "/d", "/d": "/e", "/e": "/f"}.items():
        site.page(path, links=[link])
    site.routes["/slow"] = lambda _: long_way_is_done.wait(100) and wire(html_page("slow", links=["/c"]))

    fleet.seed(site.url(), "--rate", 0, "--max-depth", 3, "--timeout", 100, "--fresh")
    wait_until(lambda: any(b"too-deep" in body for body in fleet.proxy.stored))
    long_way_is_done.set()
    fleet.wait_until_finished()

    exported = fleet.export(site.origin)
    assert [exported.index[path]["depth"] for path in ("/c", "/d", "/e")] == [2, 3, 4]
    assert (exported.ending("/d"), exported.ending("/e")) == (("saved", None), ("skipped", "too-deep"))
    assert set(site.requested.values()) == {1}


def test_a_crawl_that_duplicates_leave_under_its_page_limit_ends(fleet, site):
    duplicates = [f"/twin?n={number}" for number in range(6)]
    site.routes |= dict.fromkeys(duplicates, wire(html_page("twin")))
    site.hub(*duplicates)
    site.page("/lonely")
    sitemap(site, "/lonely")

    assert fleet.crawl(site, "--max-pages", 4).pages.keys() == {"/", duplicates[0], "/lonely"}


def test_a_crawl_ends_whose_sitemap_touches_the_page_limit_with_duplicates(fleet, site):
    duplicates = [f"/twin?n={number}" for number in range(5)]
    site.routes |= dict.fromkeys(duplicates, wire(html_page("twin")))
    site.page("/")
    sitemap(site, *duplicates)

    assert len(fleet.crawl(site, "--max-pages", 3).pages) == 2
    assert site.requested.keys() == {"/", *duplicates}


def test_the_page_limit_counts_files_and_puts_linked_pages_first(fleet, site):
    pages = [f"/{number}" for number in range(20)]
    site.hub(*pages)
    site.page("/", links=["/gone", "/lost", *pages])
    unlinked = [f"/unlinked/{number}" for number in range(1000)]
    for path in unlinked:
        site.page(path)
    sitemap(site, *unlinked)

    exported = fleet.crawl(site, "--max-pages", 6)

    assert len(exported.pages) == 6
    assert site.requested.keys() - {"/gone", "/lost"} == exported.pages.keys()
    assert exported.pages.keys() < {"/", *pages}
    assert {exported.ending(path) for path in pages} == {("saved", None), ("pending", "page-limit")}

    site.page("/", links=pages[:2])
    exported = fleet.crawl(site, "--max-pages", 6)

    assert exported.pages.keys() - set(unlinked) == {"/", *pages[:2]}
    assert len(exported.pages) == 6
    assert len(exported.index) < 200  # the rest of the sitemap cost no write


def test_each_start_url_has_its_scope_and_the_guard_holds_beyond_them(fleet, make_site):
    first, second, private = make_site(), make_site("127.0.0.2"), make_site("127.0.0.3")
    first_is_done = threading.Event()
    first.page("/", links=[second.url("/linked-from-first"), private.url()])
    second.routes["/"] = lambda _: first_is_done.wait(100) and wire(html_page("second"))
    second.page("/linked-from-first")

    fleet.seed(first.url(), second.url(), "--rate", 0, "--timeout", 100, "--fresh")
    wait_until(lambda: any(b"out-of-scope" in body for body in fleet.proxy.stored))
    first_is_done.set()
    fleet.wait_until_finished()
    assert fleet.export().pages.keys() == {first.url(), second.url(), second.url("/linked-from-first")}

    assert fleet.crawl(first, "--scope", "any").ending(private.url()) == ("skipped", "private-address")
    assert private.log == []
    assert len(first.requests("/")) == 2  # the old rows did not stop the new crawl
    assert len(first.requests("/robots.txt")) == 1  # but its copy still held


def test_redirects_and_failures_end_as_on_one_machine(fleet, site, command):
    def wants_cookie(request):
        return wire(html_page("in")) if "seen=1" in request.headers.get("cookie", "") else redirect("/set-cookie")

    tries = count()
    site.hub("/bounce", "/loop", "/hop/0", "/flaky", "/broken", "/huge")
    site.routes |= {"/bounce": wants_cookie, "/set-cookie": redirect("/bounce", set_cookie="seen=1")}
    site.routes |= {f"/hop/{number}": redirect(f"/hop/{number + 1}") for number in range(30)}
    site.routes["/loop"] = redirect("/loop")
    site.routes["/flaky"] = lambda _: wire(html_page("flaky")) if next(tries) else wire(status=503)
    site.routes["/broken"] = wire(status=500)
    site.page("/huge", "x" * 2_000_000)

    exported = fleet.crawl(site, "--retries", 1)

    assert exported.pages.keys() == {"/", "/bounce", "/flaky"}
    assert (site.requested["/broken"], site.requested["/hop/11"]) == (2, 0)
    assert exported.status == 3
    assert exported.files == command.crawl(site, "--retries", 1, "--max-size", 2_000_000).files


def test_session_ids_and_an_endless_calendar_are_cut(fleet, site):
    sessions = count()

    def answer(request):
        if request.path.startswith("/shop"):
            return wire(html_page("shop", links=[f"/shop?PHPSESSID={next(sessions)}"]))
        day = int(request.path.partition("=")[2] or 0)
        return wire(html_page("calendar", f"Day {day}", [f"/calendar?day={2 * day + step}" for step in (1, 2)]))

    site.fallback = answer
    site.page("/", links=["/shop", "/calendar?day=0"])

    fleet.seed(site.url(), "--rate", 0, "--no-sitemaps", "--ignore-robots", "--fresh")
    fleet.wait_until_finished()

    assert fleet.status()["reasons"]["skipped"].keys() == {"trap", "session-id"}
    assert sum(path.startswith("/shop") for path in site.requested) == 3
    assert TRAP_BUDGET <= sum(path.startswith("/calendar") for path in site.requested) <= 2 * TRAP_BUDGET + 10


def test_a_start_url_that_redirects_deeper_keeps_its_folder(fleet, site):
    manual = ["/docs/intro/start", "/docs/guide/mill", "/docs/api/weir"]
    site.routes["/docs/"] = redirect(manual[0])
    for n, path in enumerate(manual):
        site.page(path, links=[*manual[n + 1 : n + 2], "/shop"])

    fleet.seed(site.url("/docs/"), "--scope", "path", "--rate", 0, "--no-sitemaps", "--ignore-robots", "--fresh")
    fleet.wait_until_finished()

    assert set(site.requested) == {"/docs/", *manual}


def test_a_long_comic_is_saved_to_its_end(fleet, site):
    length = TRAP_BUDGET + 12
    for n in range(length):
        onward = f'<a href="/comic/{n + 1}">Next</a>' * (n + 1 < length)
        site.routes[f"/comic/{n}"] = wire(f'<h1>Strip {n}</h1><img src="/strips/{n * 7}.png">{onward}')

    fleet.seed(site.url("/comic/0"), "--rate", 0, "--no-sitemaps", "--ignore-robots", "--fresh")
    fleet.wait_until_finished()

    assert all(site.requested[f"/comic/{n}"] == 1 for n in range(length))


def test_junk_is_left_out_as_on_one_machine(fleet, make_site, command):
    for serve in (partial(serve_wiki, size=18), partial(serve_shop, size=18), serve_code_browser):
        site = make_site()
        real = serve(site)
        exported = fleet.crawl(site)
        asked = set(site.requested)
        site.log.clear()

        assert set(exported.pages) == real
        assert exported.files == command.crawl(site, "--fresh").files
        assert set(site.requested) == asked


def test_a_busy_host_holds_up_no_other_and_its_queue_is_not_sent_round(fleet, make_site):
    busy, other = make_site(), make_site("127.0.0.2")
    busy.text("/robots.txt", "User-agent: *\nCrawl-delay: 3000")
    other.hub(*(f"/{number}" for number in range(5)))
    queued = [busy.url(f"/{number}") for number in range(200)]

    fleet.seed(*queued, other.url(), "--rate", 0, "--no-sitemaps", "--fresh")
    wait_until(lambda: fleet.status()["outcomes"]["saved"] == 6)

    assert not busy.requested
    assert sum(job["url"].startswith(busy.origin) for job in fleet.proxy.sent) < len(queued) + 20
    assert fleet.dead_letters() == 0
    assert fleet.proxy.violations == []
    fleet.sqs.purge_queue(QueueUrl=fleet.queue_url("crawler-frontier"))  # of the delayed messages


def test_retry_after_pauses_the_host_for_every_worker(fleet, make_site):
    tired, other = make_site(), make_site("127.0.0.2")
    tired.fallback = wire(status=429, retry_after=200)
    other.page("/")

    fleet.seed(tired.url(), "--rate", 0, "--ignore-robots", "--no-sitemaps", "--fresh")
    wait_until(lambda: [job["url"] for job in fleet.proxy.sent].count(tired.url()) >= 2)  # the first job, and its retry
    urls = [tired.url(f"/{number}") for number in range(40)]
    fleet.seed(*urls, other.url(), "--rate", 0, "--ignore-robots", "--no-sitemaps", "--fresh")
    wait_until(lambda: fleet.status()["outcomes"]["saved"] == 1)

    assert len(tired.log) == 1
    fleet.sqs.purge_queue(QueueUrl=fleet.queue_url("crawler-frontier"))


def test_bad_messages_become_dead_letters_and_redrive_puts_them_back(fleet, site):
    site.hub("/fine", "/cursed")
    site.page("/cursed", "<p>unstorable</p>")
    fleet.proxy.refuse = lambda operation, body: operation == "PutObject" and b"unstorable" in body and (400, "Bad")
    malformed = ["not JSON", "[]", '{"format": 99}', '{"format":1,"job":"CrawlJob","crawl":1,"url":"x","depth":0}']
    for body in malformed:
        fleet.sqs.send_message(QueueUrl=fleet.queue_url("crawler-frontier"), MessageBody=body)

    exported = fleet.crawl(site)

    assert (exported.status, exported.ending("/cursed")) == (3, ("failed", "dead-letter"))
    assert exported.pages.keys() == {"/", "/fine"}
    assert fleet.dead_letters() == len(malformed) + 1

    fleet.proxy.reset()
    assert fleet.run("redrive").stderr == "Queued 1 URL again, and removed 5 dead letters.\n"
    fleet.wait_until_finished()
    assert fleet.export(site.origin).pages.keys() == {"/", "/fine", "/cursed"}
    assert fleet.dead_letters() == 0


@needs_chromium
def test_a_rendered_page_is_exported_from_its_stored_rendering(fleet, site):
    site.routes["/"] = shell("root.innerHTML = await (await fetch('/text')).text()")
    site.text("/text", f'<h1>App</h1><p>{prose("app")}</p><a href="/next">Next</a>')
    site.page("/next")

    exported = fleet.crawl(site, "--timeout", 60)

    assert prose("app") in exported.pages["/"]
    assert site.requested == {"/": 1, "/text": 1, "/next": 1}


def test_workers_give_up_a_dead_host(site, fleet):
    paths = [f"/p/{number}" for number in range(150)]
    site.routes |= dict.fromkeys(paths, wire(status=502))
    site.hub(*paths)

    result = fleet.crawl(site, "--timeout", 0.5, "--retries", 0, "--rate", 10)

    unasked = set(paths) - site.requested.keys()
    assert {result.ending(path) for path in unasked} == {("failed", "server-error")}


def test_save_fields_and_pictures_of_other_hosts_are_as_on_one_machine(fleet, site, make_site, command):
    other = make_site("127.0.0.2")
    other.routes["/kettle.gif"] = wire(gif("red"), content_type="image/gif")
    site.page("/", links=["/list"])
    site.page("/list", links=["/item/kettle", "/item/ladder"])
    site.page("/item/kettle", f'<p><b>£12</b> <img alt="A kettle" src="{other.url("/kettle.gif")}"></p>')
    site.page("/item/ladder", "<p><b>£31</b></p>")
    flags = ("--save", "/item/", "--field", "price=b", "--images", "--allow-private", "--max-pages", "2")

    exported = fleet.crawl(site, *flags)

    assert (exported.status, set(exported.pages)) == (0, {"/item/kettle", "/item/ladder"})
    assert exported.index["/item/kettle"]["fields"] == {"price": "£12"}
    assert exported.ending(other.url("/kettle.gif")) == ("saved", None)
    assert exported.files == command.crawl(site, *flags).files
