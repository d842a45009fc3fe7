"""Firecrawl's routes, as its official client and plain requests meet them."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from firecrawl import Firecrawl, V1FirecrawlApp

from support.command import wait_until
from support.documents import line, pdf
from support.sites import html_page, prose, redirect, wire


@pytest.fixture
def client(served, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    return Firecrawl(api_key="fc-any", api_url=served.origin, max_retries=1)


def scrape(served, url, **fields):
    return served.ask("POST", "/v2/scrape", {"url": url, **fields})


def crawled(served, site, start="/", **fields):
    job = served.ended(served.job("crawl", url=site.url(start), **fields))
    assert job["status"] == "completed"
    assert job["completed"] == job["total"] == len(job["data"])
    return {each["metadata"]["sourceURL"].removeprefix(site.origin) for each in job["data"]}


def test_a_scrape_gives_the_formats_that_were_asked_for(client, site):
    head = '<meta property="og:site_name" content="Mills"><meta name="description" content="About the mill">'
    sent = html_page(
        "mill", '<p><img alt="Wheel" src="w.png"> &lt;b&gt;</p><script>1</script>', ["weir"], head, "The mill"
    )
    site.routes |= {"/a/mill": wire(sent), "/old": redirect("/a/mill", 301)}

    page = client.scrape(site.url("/old"), formats=["markdown", "html", "rawHtml", "links", "images"])

    assert page.markdown.startswith(f"# The mill\n\n{prose('mill')}")
    assert (page.raw_html, page.links, page.images) == (sent, [site.url("/a/weir")], [site.url("/a/w.png")])
    assert "<h1>The mill</h1>" in page.html
    assert "&lt;b&gt;" in page.html
    assert "<script" not in page.html
    facts = page.metadata
    assert (facts.source_url, facts.url, facts.status_code) == (site.url("/old"), site.url("/a/mill"), 200)
    assert (facts.title, facts.description, facts.og_site_name) == ("The mill", "About the mill", "Mills")
    assert client.scrape(site.url("/a/mill")).html is None
    assert set(site.requested) == {"/old", "/a/mill"}
    assert len(site.requests("/robots.txt")) == 1


def test_a_scrape_chooses_content_and_reads_documents(served, site):
    site.page("/", '<p class="ad">Buy now</p><p id="one">Only this</p>', links=["/menu"])
    site.routes["/r.pdf"] = wire(pdf([line("The tide is high.")]), content_type="application/pdf")

    def markdown(path, **fields):
        return scrape(served, site.url(path), **fields).body["data"]["markdown"]

    assert "Buy now" not in markdown("/", excludeTags=[".ad"])
    assert markdown("/", includeTags=["#one"]).strip().endswith("\n\nOnly this")
    assert "/menu" in markdown("/", onlyMainContent=False)
    assert "The tide is high." in markdown("/r.pdf")
    assert scrape(served, site.url("/r.pdf"), parsers=[]).status == 422


def test_an_answer_is_a_document_and_no_answer_is_an_error(served, site):
    site.text("/robots.txt", "User-agent: *\nDisallow: /cellar")
    site.routes |= {"/dead": lambda _: iter([b""]), "/slow": lambda _: time.sleep(3) or wire("Late")}

    missing = scrape(served, site.url("/nowhere")).body["data"]
    assert (missing["markdown"], missing["metadata"]["statusCode"]) == ("", 404)
    assert scrape(served, site.url("/cellar")).status == 403
    assert scrape(served, site.url("/dead")).body["code"] == "SCRAPE_SITE_ERROR"
    late = scrape(served, site.url("/slow"), timeout=300)
    assert (late.status, late.body["code"]) == (408, "SCRAPE_TIMEOUT")
    assert "/cellar" not in site.requested


def test_a_scrapes_headers_and_cookies_reach_no_other_request_and_no_file(served, site, make_site):
    other = make_site()
    other.page("/")
    site.routes["/"] = wire(html_page("/"), set_cookie="session=from-the-site")
    site.routes["/away"] = redirect(other.url())
    for path in ("/", "/away"):
        assert scrape(served, site.url(path), headers={"Authorization": "Bearer hush-4711-hush"}).status == 200
    served.ended(served.job("crawl", url=site.url(), scrapeOptions={"headers": {"X-Key": "hush-4711-hush"}}))
    scrape(served, site.url())

    first, in_job, last = site.requests("/")
    assert (first.headers["authorization"], in_job.headers["x-key"]) == ("Bearer hush-4711-hush", "hush-4711-hush")
    assert {"authorization", "x-key", "cookie"}.isdisjoint({*last.headers, *other.requests("/")[0].headers})
    assert [file for file in served.folder.rglob("*") if file.is_file() and b"hush-4711" in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("route", "fields", "named"),
    [
        ("scrape", {"formats": [{"type": "json"}]}, "json"),
        ("scrape", {"formats": ["screenshot"]}, "screenshot"),
        ("scrape", {"formats": ["changeTracking"]}, "markdown"),
        ("scrape", {"formats": ["markdown", {"type": "changeTracking", "modes": ["json"]}]}, "json"),
        ("scrape", {"actions": [{"type": "click"}]}, "actions"),
        ("scrape", {"proxy": "stealth"}, "proxy"),
        ("scrape", {"includeTags": ["p["]}, "includeTags"),
        ("scrape", {"headers": {"Host": "other.example"}}, "headers"),
        ("scrape", {"headers": {"A": "b\r\nC: d"}}, "headers"),
        ("scrape", {"timeout": "soon"}, "timeout"),
        ("scrape", {"url": "file:///etc/hostname"}, "url"),
        ("scrape", {"url": ""}, "url"),
        ("crawl", {"prompt": "the prices"}, "prompt"),
        ("crawl", {"ignoreRobotsTxt": True}, "ignoreRobotsTxt"),
        ("crawl", {"scrapeOptions": {"formats": ["summary"]}}, "summary"),
        ("crawl", {"excludePaths": ["("]}, "excludePaths"),
        ("crawl", {"limit": -1}, "limit"),
        ("crawl", {"webhook": "ftp://127.0.0.1/"}, "webhook"),
        ("batch/scrape", {"urls": ["http://["]}, "urls"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name_before_any_request(served, site, route, fields, named):
    answer = served.ask("POST", f"/v2/{route}", {"url": site.url()} | fields)
    assert (answer.status, answer.body["success"], site.log) == (400, False, [])
    assert named in answer.body["error"]


def test_a_value_that_asks_for_nothing_is_taken_and_an_unknown_key_gets_a_warning(served, site):
    site.page("/")
    quiet = {"prompt": "", "actions": [], "zeroDataRetention": False, "waitFor": None, "origin": "n8n", "proxy": "auto"}
    assert "warning" not in scrape(served, site.url(), **quiet).body["data"]
    assert crawled(served, site, webhook={"url": "", "headers": None}, scrapeOptions={"headers": []}, delay=0) == {"/"}
    assert scrape(served, site.url(), mobile=True, novel=1).body["data"]["warning"] == "Sitefold ignores mobile, novel."
    unknown = served.ask("POST", "/v2/extract", {})
    assert (unknown.status, "/extract" in unknown.body["error"]) == (404, True)
    assert served.ask("POST", "/v1/scrape", b'{"url"').body["code"] == "BAD_REQUEST_INVALID_JSON"


def test_a_crawl_goes_by_firecrawls_rules(served, site, make_site):
    other = make_site()
    other.hub("/further")
    site.hub("/guide/", "/shop", "/guide/a", "/guide/a/deep", "/guide/drafts/b", "/guide/list?p=1", "/guide/list?p=2")
    links = ["/shop", "/guide/a", "/guide/drafts/b", "/guide/list?p=1", "/guide/list?p=2", other.url()]
    site.page("/guide/", links=links)
    site.page("/guide/a", links=["/guide/a/deep"])
    site.routes["/manual"] = redirect("/guide/")
    guide = {"/guide/", "/guide/a", "/guide/a/deep", *links[2:5]}

    assert crawled(served, site, "/guide/") == crawled(served, site, "/manual") == guide
    assert "/shop" not in site.requested
    assert len(crawled(served, site, "/guide/", limit=3)) == 3
    assert crawled(served, site, "/guide/", crawlEntireDomain=True) == guide | {"/shop"}
    assert crawled(served, site, "/guide/", maxDiscoveryDepth=1) == guide - {"/guide/a/deep"}
    assert crawled(served, site, "/guide/", maxDepth=2) == guide - {"/guide/a/deep", "/guide/drafts/b"}
    assert crawled(served, site, "/guide/", includePaths=["^/guide/[ad]"], excludePaths=["drafts", ""], limit=2) == {
        "/guide/a",
        "/guide/a/deep",
    }
    assert len(crawled(served, site, "/guide/", ignoreQueryParameters=True)) == len(guide) - 1
    assert other.log == []
    assert crawled(served, site, "/guide/", allowExternalLinks=True) == guide | {other.url()}


def test_sitemaps_for_a_crawl_and_a_map(client, served, site):
    site.hub("/linked", "/harbour/tides")
    site.page("/listed")
    site.text("/sitemap.xml", site.url("/listed"))

    def mapped(**options):
        return [link.url.removeprefix(site.origin) for link in client.map(site.url(), **options).links]

    assert sorted(mapped()) == ["/", "/harbour/tides", "/linked", "/listed"]
    assert (mapped(sitemap="only"), len(mapped(limit=2)), mapped(search="tides")[0]) == (
        ["/", "/listed"],
        2,
        "/harbour/tides",
    )
    assert "/listed" not in mapped(sitemap="skip")
    assert set(site.requested) == {"/"}
    assert crawled(served, site, sitemap="only") == {"/", "/listed"}
    assert crawled(served, site, ignoreSitemap=True) == {"/", "/linked", "/harbour/tides"}


def test_the_clients_page_through_a_job_and_get_its_errors(client, served, site):
    paths = [f"/{prose(number, 2)[:-1].replace(' ', '-')}" for number in range(110)]
    site.routes["/lost"] = site.fallback
    site.hub(*paths, "/lost", "/cellar")
    site.text("/robots.txt", "User-agent: *\nDisallow: /cellar")
    job = client.start_crawl(site.url()).id
    first = served.ended(f"/v2/crawl/{job}")

    assert (len(first["data"]), first["next"]) == (100, f"{served.origin}/v2/crawl/{job}?skip=100&limit=100")
    assert "next" not in served.get(first["next"])
    urls = [each.metadata.source_url for each in client.get_crawl_status(job).data]
    assert sorted(urls) == sorted(map(site.url, ["/", *paths]))
    errors = client.get_crawl_errors(job)
    assert ([each.url for each in errors.errors], errors.robots_blocked) == ([site.url("/lost")], [site.url("/cellar")])
    assert V1FirecrawlApp(api_key="fc-any", api_url=served.origin).check_crawl_status(job).completed == 111
    assert list(served.library.glob(f".service/jobs/{job}")) == []
    assert served.get("/api/crawls") == {"crawls": []}


def test_a_batch_has_a_document_for_each_url_even_if_they_are_the_same(client, site):
    site.hub("/a")
    site.routes |= {"/copy": site.routes["/"], "/dead": lambda _: iter([b""])}
    urls = [site.url(path) for path in ("/", "/copy", "/nowhere", "/dead")]
    started = client.start_batch_scrape([*urls, "http://["], ignore_invalid_urls=True)
    wait_until(lambda: client.get_batch_scrape_status(started.id).status == "completed", pause=0.2)

    statuses = {
        each.metadata.source_url: each.metadata.status_code for each in client.get_batch_scrape_status(started.id).data
    }
    assert (statuses, started.invalid_urls) == (dict(zip(urls, (200, 200, 404), strict=False)), ["http://["])
    assert [each.url for each in client.get_batch_scrape_errors(started.id).errors] == urls[3:]
    assert "/a" not in site.requested


def test_a_job_can_be_cancelled_and_its_key_is_taken_once(client, served, site):
    site.hub(*(f"/{letter}" for letter in "abcdefghijklmnop"))
    body, key = {"url": site.url(), "delay": 0.3}, {"x_idempotency_key": site.origin}
    job = served.ask("POST", "/v2/crawl", body, **key).body["id"]
    wait_until(lambda: served.get(f"/v2/crawl/{job}")["data"], pause=0.1)

    assert served.ask("POST", "/v2/crawl", body, **key).status == 409
    assert job in [each.id for each in client.get_active_crawls().crawls]
    assert client.cancel_crawl(job)
    asked = len(site.log)
    time.sleep(0.7)
    assert (len(site.log), client.get_crawl_status(job).status) == (asked, "cancelled")
    assert served.ask("GET", "/v2/crawl/unknown").status == 404


def test_jobs_and_scrapes_share_a_hosts_rate_and_robots_txt(served, site):
    site.hub("/a", "/b", "/c")
    site.text("/robots.txt", "User-agent: *\nCrawl-delay: 0.2")
    jobs = [served.job("crawl", url=site.url()), served.job("batch/scrape", urls=[site.url("/a"), site.url("/b")])]
    with ThreadPoolExecutor(3) as threads:
        assert {each.status for each in threads.map(lambda _: scrape(served, site.url("/c")), range(3))} == {200}
    assert [served.ended(job)["completed"] for job in jobs] == [4, 2]

    times = [request.time for request in site.log[1:]]
    assert sum(after - before for before, after in pairwise(times)) > 0.17 * (len(times) - 1)
    assert len(site.requests("/robots.txt")) == 1


def test_a_webhook_hears_of_a_job_in_order_and_is_tried_again(served, site, make_site):
    site.hub("/a")
    receiver = make_site()
    receiver.routes["/hook"] = lambda _: wire(status=503 if len(receiver.log) == 2 else 200)
    webhook = {"url": receiver.url("/hook"), "headers": {"X-Team": "blue"}, "metadata": {"n": 7}}
    served.job("crawl", url=site.url(), webhook=webhook)
    served.job("batch/scrape", urls=[site.url()], webhook={"url": receiver.url("/hook?b"), "events": ["failed"]})
    wait_until(lambda: len(receiver.log) == 5)

    posts = [json.loads(request.body) for request in receiver.log]
    assert [post["type"] for post in posts] == ["crawl.started", *["crawl.page"] * 3, "crawl.completed"]
    assert posts[1] == posts[2]
    assert {post["data"][0]["metadata"]["url"] for post in posts[2:4]} == {site.url(), site.url("/a")}
    assert (posts[4]["metadata"], receiver.log[4].headers["x-team"]) == ({"n": 7}, "blue")


def test_change_tracking_compares_the_text(client, site):
    def tracked(price, tag=None):
        site.page("/", f"<p>A ticket costs {price} pounds.</p>") if price else site.routes.clear()
        formats = ["markdown", {"type": "changeTracking", "modes": ["git-diff"], "tag": tag}]
        return client.scrape(site.url(), formats=formats).change_tracking

    assert (tracked(12)["changeStatus"], tracked(12)["changeStatus"], tracked(12, "other")["changeStatus"]) == (
        "new",
        "same",
        "new",
    )
    changed = tracked(21)
    assert (changed["changeStatus"], bool(changed["previousScrapeAt"])) == ("changed", True)
    assert "-A ticket costs 12 pounds.\n+A ticket costs 21 pounds.\n" in changed["diff"]["text"]
    assert tracked(None)["changeStatus"] == "removed"


def test_search_is_of_the_library(client, served, site):
    site.hub("/air")
    site.page("/air", "<p>The zeppelin leaves at noon.</p>", title="Flights")
    served.add(site.url(), "town")
    try:
        (hit,) = client.search("zeppelin").web
        assert (hit.url, hit.title, "at noon" in hit.description) == (site.url("/air"), "Flights", True)
        answer = served.ask(
            "POST", "/v1/search", {"query": "zeppelin", "scrapeOptions": {"formats": ["markdown"]}}
        ).body
        assert (prose("/air") in answer["data"][0]["markdown"], "not the web" in answer["warning"]) == (True, True)
    finally:
        served.ask("DELETE", "/api/crawls/town")
