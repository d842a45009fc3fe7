"""The web pages in a real browser, against a real service with a token, and a site that is hostile in every text."""

import io
import re
import threading
import zipfile
from html import escape
from urllib.parse import quote, urlencode

import pytest

from sitefold.browser.program import find_program
from sitefold.library.exporting import FORMATS
from support.browsers import needs_chromium
from support.service import Served
from support.sites import Site, html_page, prose, redirect, wire

pytestmark = needs_chromium

TOKEN = "open-sesame"
ATTACK = """"'></title></textarea><script>window.owned=1</script><img src=x onerror="window.owned=1">{{7*7}}"""
ODD_PATH = "/odd/%3Cscript%3Ewindow.owned=1%3C%2Fscript%3E%E2%80%AE?a=%22%3E&view=1"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>window.owned=1</script></svg>'


def guide(price):
    filler = "".join(f"<p>{prose(number)}</p>" for number in range(15))
    return f"""<p>A mooring costs <span id=price>{price}</span> pounds a night. See <a href="/old#fees">the fees</a>,
        <a href="/docs/terms#slack">slack water</a> and <a href="http://127.0.0.9:9/away">elsewhere</a>.</p>
        <table><tr><th>Berth</th><th align="right">Depth</th></tr>
        <tr><td>North</td><td align="right">4</td></tr></table>
        <pre>moor --north\n  &lt;berth&gt;</pre><img src="/chart.svg" alt="A chart">
        <div class="advert"><p>Buy our splendid rope, which holds in every weather that this coast has known.</p></div>
        <h2 id="main">Arriving</h2>{filler}<h2 id="fees">Fees</h2><p>The harbourmaster collects them.</p>{filler}"""


def build(site, price=12):
    many = [f"/docs/tides/{number:02}" for number in range(55)]
    links = ["/docs/guide", "/docs/terms", "/docs/arabic", ODD_PATH, "/missing", "/old", "/notes.zip", *many]
    site.page("/docs/guide", guide(price), title="Harbour guide", links=["/"])
    terms = "".join(f"<dt id=t{number}>Term {number}</dt><dd>{prose(number)}</dd>" for number in range(20))
    site.page("/docs/terms", f"<dl>{terms}<dt id=slack>Slack water</dt><dd>Still.</dd></dl>", title="Terms")
    site.page("/docs/arabic", "<p>مرحبا بكم في الميناء، حيث ترسو السفن كل مساء.</p>", title="دليل الميناء")
    text = escape(f"{ATTACK} [x](javascript:window.owned=1) {price}")
    body = f"""<h2 id="{text}">{text}</h2><p>Kraken {text}</p><h2>{text}</h2><pre class="language-{text}">{text}</pre>
        <a href="javascript:window.owned=1">Run</a> <a href="/gone?{quote(ATTACK)}" title="{text}">{text}</a>
        <img src="/x.png?{text}" alt="{text}"><table><tr><th>{text}</th><th>B</th></tr>
        <tr><td>1</td><td>{text}</td></tr></table>"""
    head = f'<meta name="description" content="{text}"><meta name="author" content="{text}">'
    site.page(ODD_PATH, body, title=escape(ATTACK), head=head)
    site.routes |= {"/old": redirect("/docs/guide", 301), "/missing": wire("No", 404)}
    site.text("/chart.svg", SVG, "image/svg+xml")
    site.hub(*links)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("pages"), token=TOKEN) as service:
        yield service


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_program(None))


@pytest.fixture(scope="module")
def session(served, browser):
    context = browser.new_context(base_url=served.origin)
    context.set_default_timeout(60_000)
    assert context.request.post("/login", form={"token": TOKEN}).ok
    return context.new_page()


@pytest.fixture
def page(session):
    """No test may meet a script's error, a breach of the policy, or the site's own script."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
    }
    for event, listener in listeners.items():
        session.on(event, listener)
    show(session, "light", 1200)
    yield session
    for event, listener in listeners.items():
        session.remove_listener(event, listener)
    assert not faults
    assert session.evaluate("window.owned") is None


@pytest.fixture(scope="module")
def harbour(served):
    """The crawl `harbour`, after three runs. Tests leave it as it is."""
    site = Site()
    build(site)
    served.add(site.url(), "harbour", field=["price=#price"])
    build(site, price=15)
    served.refresh("harbour")
    build(site, price=18)
    site.routes["/docs/tides/54"] = wire("Gone", 410)
    served.refresh("harbour")
    yield site
    site.close()


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def view_of(url, crawl="harbour", route="page", **query):
    return f"/crawls/{crawl}/{route}?{urlencode({'url': url, **query})}"


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, name):
    press(page, name, "link")


def show(page, scheme, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)


def text_of(page):
    return page.locator("main").inner_text()


def violations(page, **options):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


def test_an_empty_library_invites_a_site_whose_crawl_can_be_watched(browser, tmp_path, site):
    gate = threading.Event()
    site.routes["/slow"] = lambda _: gate.wait(100) and wire(html_page("slow"))
    site.hub("/a", "/b", "/slow")
    with Served(tmp_path) as service, browser.new_page(base_url=service.origin) as page:
        page.goto("/login")  # there is no token
        expect(page.get_by_role("heading", level=1)).to_have_text("Add your first site")
        assert not violations(page)
        page.get_by_label("Address of a site").fill(site.url())
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("3 done, 1 to go so far")
        assert not violations(page)

        press(page, "Stop")
        assert "Stopped before its end" in text_of(page)
        press(page, "Resume")
        page.evaluate("window.isSamePage = true")
        page.get_by_role("button", name="Stop").focus()
        gate.set()
        expect(page.locator("#state")).to_have_text("Complete")
        assert page.evaluate("[window.isSamePage, document.activeElement.textContent]") == [True, "Refresh now"]
        assert page.locator(".figures dd").first.inner_text() == "4"
        assert site.requested["/a"] == 1


def test_logging_in_leads_back_and_logging_out_closes(served, browser):
    with browser.new_page(base_url=served.origin) as page:
        page.goto("/search?q=a+b")
        page.get_by_label("Token").fill("wrong")
        press(page, "Log in")
        assert "That is not this server’s token." in text_of(page)
        assert not violations(page)
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Log in")
        assert page.url == f"{served.origin}/search?q=a+b"
        assert page.evaluate("document.cookie") == ""
        press(page, "Log out")
        page.goto("/")
        assert page.url == f"{served.origin}/login"


@pytest.mark.parametrize("target", ["//127.0.0.9/", "/\\127.0.0.9", "http://127.0.0.9/", "/\t/127.0.0.9", ""])
def test_logging_in_leads_to_no_other_site(served, target):
    answer = served.ask("POST", "/login", urlencode({"token": TOKEN, "next": target}), authorization=None)
    assert (answer.status, answer.headers["location"]) == (303, "/")


def test_a_form_on_another_site_changes_nothing(page, served, harbour, site):
    site.routes["/"] = wire(f'<form method=post action="{served.origin}/crawls/harbour/delete"><button>Win</button>')
    page.goto(site.url())  # another port of one host, to which the cookie would be sent
    press(page, "Win")
    assert "may not call this service" in page.content()
    assert served.get("/api/crawls/harbour")["files"]


def test_bad_input_is_answered_beside_its_field_and_stays(page, served, site):
    site.hub("/a", "/b", "/private")
    page.goto("/add")
    page.get_by_label("Address", exact=True).fill("ftp://127.0.0.1/")
    press(page, "Add site")
    expect(page.locator("#url-error")).to_be_visible()
    page.get_by_label("Address", exact=True).fill(site.url())
    page.get_by_label("Name", exact=True).fill("typed")
    page.get_by_text("Which pages").click()
    page.get_by_label("Page limit").fill("1,000")
    page.get_by_label("Skip addresses that match").fill(f"private\n({ATTACK}")
    page.get_by_label("Save documents").check()
    page.get_by_text("Schedule").click()
    page.get_by_label("Refresh", exact=True).select_option("Every day")
    press(page, "Add site")

    assert "is not a regular expression" in page.locator("#exclude-error").inner_text()
    expect(page.locator("#exclude")).to_be_focused()
    assert page.locator("#exclude").input_value() == f"private\n({ATTACK}"
    assert not violations(page)
    assert not site.log
    page.locator("#exclude").fill("private\n")
    press(page, "Add site")

    crawl = served.idle("typed")
    assert (crawl["every"], crawl["settings"]) == ("1d", {"exclude": ["private"], "documents": True})
    assert set(site.requested) == {"/", "/a", "/b"}
    page.goto("/crawls/typed/settings")
    assert page.get_by_label("Page limit").input_value() == "1000"


def test_settings_change_only_what_was_changed_and_a_crawl_is_deleted_after_asking(page, served, site):
    site.hub("/a")
    served.add(site.url(), "short", documents=True, every="90m")
    page.goto("/crawls/short/settings")
    served.ask("PATCH", "/api/crawls/short", {"max_depth": 3})  # someone else, meanwhile
    page.get_by_label("Save documents").uncheck()
    page.get_by_label("Requests a second").fill("fast")
    press(page, "Save settings")
    assert "not 'fast'" in page.locator("#rate-error").inner_text()
    page.get_by_label("Requests a second").fill("5")
    press(page, "Save settings")
    crawl = served.idle("short")
    assert (crawl["every"], crawl["settings"]) == ("90m", {"max_depth": 3, "rate": 5})

    follow(page, "Settings")
    follow(page, "Delete…")
    assert "2 saved pages" in text_of(page)
    assert (served.library / "short").exists()
    press(page, "Delete for good")
    assert "The crawl is deleted." in text_of(page)
    assert not (served.library / "short").exists()


def test_a_crawl_that_failed_says_why_in_plain_words(page, served, site):
    site.text("/robots.txt", "User-agent: *\nDisallow: /")
    served.add(site.url(), "closed")
    page.goto("/crawls/closed")
    assert "The site’s robots.txt forbids it." in text_of(page)
    assert "--" not in text_of(page)
    for tab, words in {"Download": "Nothing to download", "Changes": "Nothing changed", "Pages": "Skipped"}.items():
        follow(page, tab)
        assert words in text_of(page)


def test_a_damaged_crawl_hides_no_other_and_can_be_made_anew(page, served, harbour, site):
    site.hub("/a")
    served.add(site.url(), "damaged")
    (served.library / "damaged/.crawl/state.sqlite").write_bytes(b"not a database" * 100)
    page.goto("/")
    assert "harbour" in text_of(page)
    follow(page, "damaged")
    assert "is damaged." in text_of(page)
    press(page, "Crawl it anew")
    expect(page.locator("#state")).to_have_text("Complete")


def test_an_outage_can_be_looked_at_and_accepted(page, served, site):
    site.hub("/a", "/b", "/c", "/d")
    served.add(site.url(), "down")
    site.routes = dict.fromkeys(site.routes, wire("<title>Closed</title><p>Back after the spring tide.</p>"))
    page.goto("/crawls/down")
    press(page, "Refresh now")
    expect(page.locator("#state")).to_have_text("Held back")
    follow(page, "Look at what was held back")
    assert not violations(page)
    follow(page, "Compare")
    assert "Back after the spring tide." in page.get_by_label("On the site now").inner_text()
    assert prose("/") in page.get_by_label("The text that is kept").inner_text()
    page.go_back()
    press(page, "Accept the changes")
    expect(page.locator("#state")).to_have_text("Complete")
    assert served.get(f"/api/crawls/down/page?url={site.url()}")["title"] == "Closed"


def test_urls_are_browsed_by_path_and_outcome(page, harbour):
    page.goto("/crawls/harbour/pages")
    page.locator(".side").get_by_text("docs").click()
    page.locator(".side").get_by_text("tides").click()
    expect(page.locator("main")).to_contain_text("1–50 of 55")
    follow(page, "Next")
    assert page.locator(".rows > li").count() == 5
    follow(page, "Failed 1")
    assert re.search(r"/docs/tides/54\s+Gone \(410\) · linked from /\s", text_of(page))

    page.goto("/crawls/harbour/pages?outcome=failed")
    page.get_by_label("Address contains").fill("MISS")
    press(page, "Filter")
    assert page.locator(".rows > li").count() == 1
    follow(page, "/missing")
    assert "a link to it is broken" in text_of(page)
    assert page.get_by_label("How it was found").get_by_role("link").inner_text() == "/"
    page.goto("/crawls/harbour/pages?q=%25")  # no wildcard
    assert page.locator(".rows > li").count() == 2


def test_the_reader_sets_a_page_and_its_links_stay_in_the_library(page, harbour):
    page.goto(view_of(harbour.url("/docs/guide")))
    assert page.locator("article pre").inner_text() == "moor --north\n  <berth>\n"
    assert page.get_by_role("cell", name="4").evaluate("cell => getComputedStyle(cell).textAlign") == "right"
    assert page.get_by_role("link", name="elsewhere").get_attribute("href") == "http://127.0.0.9:9/away"
    assert page.locator("[id=main]").count() == 1
    page.get_by_label("On this page").get_by_text("Fees").click()
    expect(page.get_by_role("heading", name="Fees")).to_be_in_viewport()

    follow(page, "slack water")
    expect(page.locator("article").get_by_text("Slack water")).to_be_in_viewport()
    page.go_back()
    follow(page, "the fees")  # through a redirect
    expect(page.get_by_role("heading", name="Fees")).to_be_in_viewport()

    page.goto(view_of(harbour.url("/docs/arabic")))
    assert page.get_by_text("مرحبا").evaluate("text => getComputedStyle(text).direction") == "rtl"


def test_a_link_leads_into_another_crawl_and_a_saved_picture_needs_no_request(page, served, harbour, site):
    site.page("/", f'<p>See <a href="{harbour.url("/docs/terms")}">their terms</a>.</p><img src="/p.svg" alt="Buoy">')
    site.text("/p.svg", SVG, "image/svg+xml")
    served.add(site.url(), "pictured", images=True)
    page.goto(view_of(site.url(), "pictured"))
    expect(page.get_by_alt_text("Buoy")).to_have_js_property("naturalWidth", 40)
    assert site.requested["/p.svg"] == 1
    picture = page.get_by_alt_text("Buoy").get_attribute("src")
    follow(page, "their terms")
    assert "/crawls/harbour/" in page.url
    page.goto(picture)  # as a page of its own, its script must not run either


def test_a_remote_picture_is_loaded_only_on_request(page, harbour):
    page.goto(view_of(harbour.url("/docs/guide")))
    assert "Picture: A chart" in text_of(page)
    assert not harbour.requests("/chart.svg")
    follow(page, "Load pictures")
    page.get_by_alt_text("A chart").scroll_into_view_if_needed()
    expect(page.get_by_alt_text("A chart")).to_have_js_property("naturalWidth", 40)
    assert "referer" not in harbour.requests("/chart.svg")[0].headers


def test_a_page_has_its_source_its_versions_and_what_was_left_out(page, harbour):
    page.goto(view_of(harbour.url("/docs/guide")))
    follow(page, "Source")
    assert page.locator("pre").inner_text().startswith("# Harbour guide\n")
    follow(page, "Fields")
    assert re.search(r"price\s+18", text_of(page))
    follow(page, "Left out")
    assert re.search(r"Repeats the title\s+h1\s+Harbour guide", text_of(page))
    follow(page, "Versions")
    follow(page, "Read the version of run 1")
    assert "costs 12 pounds" in text_of(page)
    follow(page, "Show the latest")
    assert "costs 18 pounds" in text_of(page)

    page.goto(view_of(harbour.url("/docs/tides/54")))
    follow(page, "Read its last version")
    assert prose("/docs/tides/54") in text_of(page)


def test_a_selector_is_tried_on_a_page_and_then_applied(page, served, site):
    site.page("/", guide(1))
    served.add(site.url(), "tried", max_depth=0)
    saved = lambda: served.get(f"/api/crawls/tried/page?url={site.url()}")["markdown"]  # noqa: E731
    page.goto(view_of(site.url(), "tried", view="adjust"))
    page.get_by_label("Leave out", exact=True).fill("div[")
    press(page, "Try it")
    assert "is not a CSS selector" in page.locator("#remove-error").inner_text()
    page.get_by_label("Leave out", exact=True).fill(".nothing")
    press(page, "Try it")
    assert "matches nothing on this page" in text_of(page)
    follow(page, "Start again")

    follow(page, "Leave out table")
    assert "| North | 4 |" in page.locator(".line.removed").all_inner_texts()[-1]
    assert "North" not in page.get_by_label("How it would read").inner_text()
    assert "North" in saved()
    requests = len(site.log)
    press(page, "Apply to all pages")
    assert served.idle("tried")["settings"]["remove"] == "table"
    assert "North" not in saved()
    assert len(site.log) == requests


def test_a_search_opens_at_the_section(page, harbour):
    page.goto("/crawls/harbour")
    page.get_by_label("Search harbour").fill("harbourmaster")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.locator("mark").all_inner_texts() == ["harbourmaster"]
    follow(page, "Fees")
    expect(page.get_by_text("The harbourmaster collects them.")).to_be_in_viewport()
    page.goto("/search?q=zzzqqq")
    assert "Nothing found" in text_of(page)


def test_changes_mark_the_words_between_any_two_runs(page, harbour):
    def marked():
        guide = page.locator("article", has_text="Harbour guide")
        return guide.locator(".line :is(del, ins)").all_inner_texts()

    page.goto("/")
    follow(page, "2 changed 1 removed")
    assert marked() == ["15", "18"]
    follow(page, "Run 2: 2 changed")
    assert marked() == ["12", "15"]
    page.get_by_label("From", exact=True).select_option("3")
    page.get_by_label("to", exact=True).select_option("1")
    press(page, "Compare")
    assert marked() == ["12", "18"]
    assert page.locator(".changed-fields").inner_text() == "price 12 → 18"

    follow(page, "Run 1: 60 added")
    seen = []
    while seen.extend(page.locator("article header .fine").all_inner_texts()) or page.locator("[rel=next]").count():
        follow(page, "Next")
    assert len(set(seen)) == len(seen) == 60


def test_each_format_and_the_files_can_be_downloaded(page, served, harbour):
    page.goto("/crawls/harbour/download")
    links = [link.get_attribute("href") for link in page.locator(".rows a").all()]
    replies = {link.rpartition("/")[2]: page.request.get(link) for link in links}
    assert set(replies) == {"zip", *FORMATS}
    assert all(reply.ok and "attachment" in reply.headers["content-disposition"] for reply in replies.values())
    with zipfile.ZipFile(io.BytesIO(replies["zip"].body())) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    folder = served.library / "harbour"
    assert files == {f"harbour/{file.name}": file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_connecting_names_this_server_and_not_its_token(page, served):
    page.goto("/connect")
    assert f'"url": "{served.origin}/mcp"' in text_of(page)
    assert TOKEN not in page.content()


@pytest.mark.parametrize(
    ("target", "status"),
    [
        ("/nowhere", 404),
        (f"/crawls/{quote(ATTACK.replace('/', ''))}", 404),
        (view_of(f"http://127.0.0.9/{ATTACK}"), 404),
        (view_of("/docs/guide", at=9), 404),
        (view_of("/docs/guide", view="x"), 400),
        (view_of(""), 400),
        ("/crawls/harbour/changes?until=9", 404),
        ("/crawls/harbour/pages?p=0", 400),
        ("/crawls/harbour/download/doc", 400),
        (view_of("/docs/guide", route="compare"), 404),
        (view_of("/docs/guide", route="picture"), 404),
    ],
)
def test_a_wrong_address_gets_a_page_that_leads_back(page, harbour, target, status):
    assert page.goto(target).status == status
    assert "--" not in text_of(page)
    assert page.get_by_role("link", name="Go to the library").is_visible()


def test_the_keyboard_skips_to_the_content(page, harbour):
    page.goto("/crawls/harbour")
    for key in ("Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Refresh now")).to_be_focused()


def test_every_screen_keeps_hostile_text_as_text_and_is_accessible(page, harbour):
    odd = harbour.url(ODD_PATH)
    with_attack = [
        *(view_of(odd, view=view) for view in ("text", "source", "fields", "versions", "left-out")),
        view_of(odd, view="adjust", remove="table"),
        view_of(odd, route="diff"),
        "/crawls/harbour/pages?path=" + harbour.url("/odd/"),
        "/crawls/harbour/changes",
        "/search?q=kraken",
    ]
    others = ["/", "/connect", *(f"/crawls/harbour{view}" for view in ("", "/settings", "/download", "/delete"))]
    others += [view_of(harbour.url(path)) for path in ("/docs/guide", f"/gone?{quote(ATTACK)}")]
    for target in (*with_attack, *others):
        show(page, "light", 1200)
        reply = page.goto(target)
        assert reply.status == 200, target
        assert "default-src 'none'; script-src 'self';" in reply.headers["content-security-policy"]
        assert target in others or "<script>window.owned=1</script>" in text_of(page), target
        assert not page.locator("main :is(script, img, [onerror], [href^=javascript])").count(), target
        assert "\u202e" not in text_of(page)
        assert not violations(page), target
        show(page, "dark", 320)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), target
        assert not violations(page, runOnly=["color-contrast", "scrollable-region-focusable"]), target
