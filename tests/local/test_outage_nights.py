"""A night on which the site answers nonsense changes no file, and a real change is still taken."""

import itertools
import json
import os
import random
import signal
import sqlite3
import threading
import time
import uuid
from contextlib import closing

import pytest

import sitefold
from sitefold import Crawler
from support.browsers import needs_chromium, shell
from support.command import read_files
from support.sites import html_page, prose, redirect, wire

PATHS = [f"/p{n}" for n in range(12)]
MAINTENANCE = "<title>Down for maintenance</title><h1>We will be back soon</h1>"
LOG_IN = "<title>Sign in</title><form><p>Who are you?</p><input type=password></form>"
NOTICE = "<title>Huoltokatko</title><p>Palaamme pian.</p>"  # no word of it is known
NGINX = "<title>Welcome to nginx!</title><p>The web server is installed.</p><a href='http://127.0.0.9:9/'>Help</a>"
FLAGS = ("--workers", 0, "--retries", 0)
LOGGED_IN = ("--header", "Cookie: session=1")


def to_log_in(status):
    return lambda request: (
        wire(LOG_IN) if request.path.startswith("/login") else redirect(f"/login?next={request.path}", status)
    )


# Each of these is told from a single page.
ERRORS = {
    "maintenance": lambda _: wire(MAINTENANCE, last_modified="Fri, 01 Jan 2100 00:00:00 GMT"),
    "empty": lambda _: wire(""),
    "log-in": lambda _: wire(LOG_IN),
    "notice": lambda request: wire(f"{NOTICE}<p>{request.path} 1{uuid.uuid4()}</p>"),
    "default page": lambda _: wire(NGINX),
    "in the template": lambda _: wire(
        "<title>Shop</title><nav><a href=/>Home</a></nav><main><p>Error establishing a database connection</p></main>"
    ),
    "in Czech": lambda _: wire(
        "<title>Chyba</title><nav><a href=/>Domů</a></nav><main><p>Zkuste to později.</p></main>"
    ),
    "one line": lambda request: wire(html_page(request.path).replace(prose(request.path), prose(request.path, 4))),
    "log-in by address": lambda _: wire("<title>Acme - Login</title><a href=/>Acme</a><p>Your address?</p><input>"),
    "302 to log-in": to_log_in(302),
    "301 to log-in": to_log_in(301),
}
# These take many pages.
OUTAGES = ERRORS | {
    "long and alike": lambda _: wire(html_page("parked", links=["/"])),
    "long and nearly alike": lambda request: wire(html_page("parked", f"<p>{request.path} {time.time()}</p>", ["/"])),
    "404": lambda _: wire(status=404),
    "JSON": lambda _: wire('{"error": 1}', content_type="application/json"),
    "403": lambda _: wire(status=403),
    "301 to one page": lambda request: wire(html_page("sale")) if request.path == "/sale" else redirect("/sale", 301),
}


def healthy(version="", paths=PATHS):
    """Like a server that goes by dates alone, it takes a date in the future for proof that nothing is new."""

    def answer(request):
        if request.path not in ("/", *paths):
            return wire(status=404)
        if "2100" in request.headers.get("if-modified-since", ""):
            return wire(status=304)
        links = paths if request.path == "/" else ["/"]
        return wire(html_page(request.path, f"<p>{prose(request.path + version, 9)}</p>", links))

    return answer


def failing_after(good_replies, bad, good):
    count = itertools.count()

    def answer(request):
        if request.path in ("/robots.txt", "/sitemap.xml"):
            return wire(status=404)
        return good(request) if next(count) < good_replies else bad(request)

    return answer


def page_files(folder):
    return {name: data for name, data in read_files(folder).items() if name != "index.jsonl"}


@pytest.fixture
def good_files(site, command):
    site.fallback = healthy()
    assert len(command.crawl(site, *FLAGS).pages) == 13
    return page_files(command.output)


@pytest.mark.parametrize(
    ("kind", "good_replies"), [*((kind, 0) for kind in ERRORS), *((kind, 6) for kind in OUTAGES), ("long and alike", 0)]
)
def test_an_outage_changes_nothing_and_leaves_nothing_behind(site, command, good_files, kind, good_replies):
    site.fallback = failing_after(good_replies, OUTAGES[kind], healthy("edited"))
    run = command.crawl(site, *FLAGS, "--prune")
    assert (run.status, page_files(command.output)) == (3, good_files)
    assert "looks like an outage" in run.stderr
    assert "--accept-changes" in run.stderr
    assert {entry.get("change", "unchanged") for entry in run.index.values()} == {"unchanged"}

    site.fallback = healthy("edited")
    run = command.crawl(site, *FLAGS)
    assert run.status == 0
    assert page_files(command.output) == page_files(command.crawl(site, *FLAGS, output="first").output)


@pytest.mark.parametrize("kind", ERRORS)
def test_one_page_that_turns_into_an_error_keeps_its_file_while_others_change(site, command, good_files, kind):
    good = healthy("edited")
    site.fallback = lambda request: (ERRORS[kind] if request.path.startswith(("/p3", "/login")) else good)(request)
    run = command.crawl(site, *FLAGS)

    assert (run.status, run.ending("/p3"), len(run.pages)) == (3, ("failed", "outage"), 13)
    assert run.files[run.index["/p3"]["file"]] == good_files[run.index["/p3"]["file"]]
    assert run.index["/p4"]["change"] == "changed"
    assert "--accept-changes" in run.stderr


@pytest.mark.parametrize("kind", ["maintenance", "404", "403", "302 to log-in"])
def test_changes_that_were_accepted_are_not_questioned_again(site, command, good_files, kind):
    for flags, status in (((), 3), ((), 3), (("--accept-changes",), 0), ((), 0)):
        site.fallback = failing_after(1, OUTAGES[kind], healthy())
        assert command.crawl(site, *FLAGS, *flags).status == status
    assert (page_files(command.output) == good_files) == (kind in ("403", "302 to log-in"))


@pytest.mark.parametrize(
    "gone", [wire(status=404), redirect("/", 301), wire("<title>Not found</title><p>No such page.</p>")]
)
def test_a_section_that_is_no_longer_linked_goes(site, command, good_files, gone):
    site.fallback = healthy(paths=PATHS[:4])
    site.routes = dict.fromkeys(PATHS[4:], gone)
    run = command.crawl(site, *FLAGS)
    assert run.status == 0
    assert not [path for path in PATHS[4:] if prose(path) in run.pages.get(path, "")]


def test_a_site_that_was_rewritten_and_shortened_is_taken(site, command, good_files):
    for path in PATHS:
        site.routes[path] = wire(f"<title>New</title><nav><a href=/>Home</a></nav><p>{prose('new' + path, 45)}</p>")
    run = command.crawl(site, *FLAGS)
    assert run.status == 0
    assert all(prose("new" + path, 45) in run.pages[path] for path in PATHS)


def let_days_pass(command, days):
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite")) as state, state:
        state.execute("UPDATE held_back SET since = since - ?1, same_since = same_since - ?1", (days * 86_400,))


@pytest.mark.parametrize(("change", "flags"), [(ERRORS["one line"], ("--fresh",)), (wire(status=404), ())])
def test_a_change_that_has_lasted_some_days_is_taken(site, command, good_files, change, flags):
    for days, reply in ((0, change), (1, wire(status=503)), (1, change)):
        let_days_pass(command, days)
        site.routes = dict.fromkeys(PATHS[:2], reply)
        assert (command.crawl(site, *FLAGS, *flags).status, page_files(command.output)) == (3, good_files)
    let_days_pass(command, 1)
    assert command.crawl(site, *FLAGS, *flags).status == 0
    assert page_files(command.output) == page_files(command.crawl(site, *FLAGS, output="first").output)


def test_a_good_night_starts_the_count_of_days_again(site, command, good_files):
    for reply, status in ((ERRORS["in Czech"], 3), (healthy(), 0), (ERRORS["in Czech"], 3)):
        site.routes["/p3"] = reply
        assert (command.crawl(site, *FLAGS).status, page_files(command.output)) == (status, good_files)
        let_days_pass(command, 5)


@pytest.mark.parametrize(
    ("link", "list_reply", "flags"),
    [
        pytest.param("/guide/", wire(status=404), (), id="404"),
        pytest.param("/guide/", wire(status=503), (), id="503"),
        pytest.param("/guide/", ERRORS["one line"], (), id="emptied"),
        pytest.param("/guide", wire(status=404), (), id="by a redirect"),
        pytest.param("/guide", wire(status=404), ("--fresh",), id="by a redirect, fresh"),
        pytest.param("/guide/", wire(status=403), ("--fresh",), id="403, fresh"),
    ],
)
def test_the_pages_below_a_list_that_fails_keep_their_files(site, command, link, list_reply, flags):
    site.routes["/guide"] = redirect("/guide/", 301)
    site.page("/guide/", links=["/guide/a"])
    site.page("/guide/a", links=["/deep"])
    site.page("/deep")
    site.hub(link, *PATHS)
    first = command.crawl(site, *FLAGS)
    site.routes |= dict.fromkeys(["/guide", "/guide/a", "/deep"], wire(status=404)) | {"/guide/": list_reply}
    for _ in range(2):
        run = command.crawl(site, *FLAGS, *flags)
        assert run.status == 3
        assert [run.pages.get(path) for path in ("/guide/a", "/deep")] == [
            first.pages["/guide/a"],
            first.pages["/deep"],
        ]


@pytest.mark.parametrize(("sitemap", "flags"), [(wire(status=404), ("--fresh",)), (wire("<urlset/>"), ())])
def test_pages_that_go_on_the_same_night_as_their_sitemap_keep_their_files(site, command, sitemap, flags):
    site.hub(*PATHS)
    site.page("/a")
    site.page("/b")
    site.text("/sitemap.xml", f"{site.url('/a')}\n{site.url('/b')}")
    first = command.crawl(site, *FLAGS)
    site.routes |= {"/sitemap.xml": sitemap, "/a": wire(status=404), "/b": wire(status=404)}
    for _ in range(2):
        run = command.crawl(site, *FLAGS, *flags)
        assert (run.status, run.pages) == (3, first.pages)


@pytest.mark.parametrize(
    ("private", "flags"), [(wire(status=404), ("--fresh",)), (wire(status=404), ()), (redirect("/", 301), ())]
)
def test_an_expired_log_in_changes_nothing_however_long_it_lasts(site, command, good_files, private, flags):
    assert command.crawl(site, *FLAGS, *LOGGED_IN).status == 0
    site.fallback = healthy("edited", PATHS[:4])
    site.routes = dict.fromkeys(PATHS[4:], private)
    for _ in range(2):
        run = command.crawl(site, *FLAGS, *LOGGED_IN, *flags)
        assert (run.status, page_files(command.output)) == (3, good_files)
        let_days_pass(command, 30)


@pytest.mark.parametrize(("log_out", "status"), [([], 3), (["/logout"], 0)])
def test_fresh_keeps_pages_whose_links_vanish_unless_the_log_in_shows(site, command, log_out, status):
    site.hub(*PATHS)
    site.page("/", links=[*PATHS, *log_out])
    command.crawl(site, *FLAGS, *LOGGED_IN)
    site.page("/", links=[*PATHS[1:], *log_out])
    run = command.crawl(site, *FLAGS, *LOGGED_IN, "--fresh")
    assert (run.status, "/p0" in run.pages) == (status, not log_out)
    let_days_pass(command, 3)
    run = command.crawl(site, *FLAGS, *LOGGED_IN, "--fresh")
    assert (run.status, "/p0" in run.pages) == (0, False)


@pytest.mark.parametrize("reply", [wire(status=401), redirect("/"), redirect("/p3")], ids=["401", "302", "loop"])
def test_fresh_keeps_the_file_that_a_refresh_would_keep(site, command, good_files, reply):
    site.routes["/p3"] = reply
    for _ in range(2):
        command.crawl(site, *FLAGS, "--fresh")
        assert page_files(command.output) == good_files


def test_pages_that_shrink_by_the_users_own_options_are_taken(site, command):
    site.fallback = lambda request: wire(html_page(request.path, f"<p class=sum>{request.time}</p>", PATHS))
    command.crawl(site, *FLAGS)
    run = command.crawl(site, *FLAGS, "--select", ".sum")
    assert (run.status, prose("/p3") in run.pages["/p3"]) == (0, False)


def test_pictures_that_are_missing_for_a_night_keep_their_files(site, command):
    site.page("/", '<p><img src="/a.png" alt="A"><img src="/b.png" alt="B"></p>')
    site.routes |= {f"/{name}.png": wire(b"\x89PNG" + name.encode(), content_type="image/png") for name in "ab"}
    command.crawl(site, *FLAGS, "--images")
    files = page_files(command.output)
    del site.routes["/a.png"], site.routes["/b.png"]
    assert (command.crawl(site, *FLAGS, "--images").status, page_files(command.output)) == (3, files)


def test_a_site_of_which_only_another_home_page_is_left_is_an_outage(site, command, good_files):
    site.fallback = wire(status=404)
    site.routes["/"] = wire(html_page("hosting", links=["/order"]))
    assert (command.crawl(site, *FLAGS).status, page_files(command.output)) == (3, good_files)


def test_an_outage_of_one_host_leaves_the_other_free_to_change(site, make_site, command):
    other = make_site("127.0.0.2")
    site.fallback = other.fallback = healthy()
    first = command.crawl(site, *FLAGS, "--url", other.url())
    site.fallback, other.fallback = healthy("edited"), ERRORS["empty"]
    run = command.crawl(site, *FLAGS, "--url", other.url())
    assert run.status == 3
    assert {url for url in first.pages if run.pages[url] != first.pages[url]} == {"/", *PATHS}


def test_a_start_url_that_now_leads_to_a_sign_on_host_prunes_nothing(site, make_site, command):
    site.routes["/start"] = redirect("/")
    site.fallback = healthy()
    first = command.crawl(site, *FLAGS, start="/start")
    sign_on = make_site("127.0.0.2")
    sign_on.routes["/login"] = wire(f"{LOG_IN}<a href=/privacy>Privacy</a>")
    sign_on.page("/privacy")
    site.routes["/start"] = redirect(sign_on.url("/login"))
    run = command.crawl(site, *FLAGS, "--prune", "--allow-private", start="/start")
    assert (run.status, run.pages) == (3, first.pages)


@pytest.mark.parametrize("flags", [(), ("--fresh",)], ids=str)
def test_a_notice_in_place_of_the_start_urls_redirect_removes_nothing(site, command, flags):
    site.routes["/start"] = redirect("/")
    site.fallback = healthy()
    first = command.crawl(site, *FLAGS, start="/start")
    site.routes, site.fallback = {}, wire(NOTICE)
    for _ in range(2):
        run = command.crawl(site, *FLAGS, *flags, start="/start")
        assert (run.status, run.pages) == (3, first.pages)
    site.routes["/start"], site.fallback = wire(html_page("a new front page", links=["/", *PATHS])), healthy()
    run = command.crawl(site, *FLAGS, *flags, start="/start")
    assert (run.status, run.pages.keys()) == (0, {"/start", *first.pages})


def test_a_picture_that_turns_into_a_page_keeps_its_file(site, command):
    site.page("/", '<p><img src="/logo.png" alt="Logo"></p>')
    site.routes["/logo.png"] = wire(b"\x89PNG", content_type="image/png")
    command.crawl(site, *FLAGS, "--images")
    files = page_files(command.output)
    site.routes["/logo.png"] = wire(MAINTENANCE)
    command.crawl(site, *FLAGS, "--images")
    assert page_files(command.output) == files


@needs_chromium
def test_a_rendered_page_whose_data_fails_keeps_its_file(site, command):
    site.routes["/"] = shell('const r = await fetch("/text"); root.innerHTML = r.ok ? await r.text() : "<p>Hm.</p>"')
    site.routes["/text"] = wire(f"<p>{prose('text')}</p>")
    first = command.crawl(site, *FLAGS)
    site.routes["/text"] = wire(status=503)
    run = command.crawl(site, *FLAGS)
    assert (run.status, run.pages) == (3, first.pages)
    assert "/text answered 503" in run.index["/"]["detail"]


@pytest.mark.parametrize("fresh", [False, True])
def test_the_library_keeps_its_pages_and_reports_the_outage(site, command, good_files, fresh):
    site.fallback = ERRORS["maintenance"]
    crawler = Crawler(site.url(), output=command.output, rate=0, workers=0, fresh=fresh)
    crawler.crawl()
    assert prose("/p3") in crawler.pages[site.url("/p3")].markdown
    assert crawler.errors[site.url()].startswith("outage")
    assert page_files(command.output) == good_files


@pytest.mark.parametrize(
    ("bad", "good_replies", "status"),
    [(lambda _: wire(status=503), 0, 1), (lambda _: wire(status=503), 4, 3), (ERRORS["maintenance"], 0, 3)],
)
def test_fresh_keeps_the_crawl_that_it_cannot_replace(site, command, good_files, bad, good_replies, status):
    before = read_files(command.output)
    site.fallback = failing_after(good_replies, bad, healthy("edited"))
    run = command.crawl(site, *FLAGS, "--fresh")
    assert (run.status, run.files) == (status, before)

    site.fallback = healthy()
    run = command.crawl(site, *FLAGS)
    assert (run.status, {entry["change"] for entry in run.index.values()}) == (0, {"unchanged"})


@pytest.mark.parametrize("layout", ["hash", "tree"])
@pytest.mark.parametrize("state", ["whole", "damaged", "lost"])
def test_fresh_gives_the_files_of_a_first_crawl(site, command, layout, state):
    site.fallback = healthy()
    command.crawl(site, *FLAGS, "--layout", layout)
    if state != "whole":
        (command.output / ".crawl/state.sqlite").write_bytes(b"junk" * 5000 * (state == "damaged"))
    site.fallback = healthy("edited", PATHS[:3])
    run = command.crawl(site, *FLAGS, "--layout", layout, "--fresh")
    assert (run.status, run.files) == (0, command.crawl(site, *FLAGS, "--layout", layout, output="first").files)


def test_fresh_after_a_damaged_state_does_not_replace_the_site_with_a_notice(site, command, good_files):
    (command.output / ".crawl/state.sqlite").write_bytes(b"junk" * 5000)
    site.fallback = ERRORS["maintenance"]
    assert (command.crawl(site, *FLAGS, "--fresh").status, page_files(command.output)) == (3, good_files)
    site.fallback = healthy()
    assert (command.crawl(site, *FLAGS).status, page_files(command.output)) == (0, good_files)


def test_listeners_hear_of_every_file_that_fresh_replaces(site, command, good_files):
    run = command.crawl(site, *FLAGS, "--fresh", "--events", "-")
    events = map(json.loads, run.stdout.splitlines())
    assert {event["file"] for event in events if event["event"] == "SavePage"} == good_files.keys()


def test_fresh_keeps_the_file_of_a_page_that_fails_for_now(site, command, good_files):
    site.routes["/p3"] = wire(status=503)
    run = command.crawl(site, *FLAGS, "--fresh")
    assert (run.status, run.ending("/p3"), page_files(command.output)) == (3, ("failed", "server-error"), good_files)


@pytest.mark.parametrize("flags", [(), ("--fresh",)])
@pytest.mark.parametrize("text", [b'{"url": "mine"}\n', b"\xff\xfenot JSON", b"[1]"])
def test_an_index_of_the_users_own_is_not_overwritten(site, command, flags, text):
    site.page("/")
    command.output.mkdir()
    (command.output / "index.jsonl").write_bytes(text)
    run = command.crawl(site, *flags)
    assert (run.status, run.files, site.log) == (2, {"index.jsonl": text}, [])
    assert "index.jsonl is not a crawl's index" in run.stderr


def killed_after(site, command, replies, *flags):
    """Later requests hang, for long enough that the crawl commits what it has."""
    answer, count, reached = site.fallback, itertools.count(), threading.Event()

    def hanging(request):
        if next(count) >= replies:
            reached.set()
            time.sleep(2)
        return answer(request)

    site.fallback = hanging
    with command.start(site, *FLAGS, *flags) as crawl:
        while crawl.poll() is None and not reached.wait(0.02):
            pass
        time.sleep(0.5)
        if crawl.poll() is None:
            os.killpg(crawl.pid, signal.SIGKILL)


def test_a_page_that_moved_just_before_a_kill_is_saved_by_the_resumed_run(site, command, good_files):
    site.routes["/p3"] = redirect("/moved", 301)
    site.routes["/moved"] = wire(html_page("/p3"))
    killed_after(site, command, 13)
    run = command.crawl(site, *FLAGS)
    assert (run.status, set(run.pages)) == (0, {"/", "/moved", *PATHS} - {"/p3"})


KEPT_FLAGS = ("--layout", "tree", "--remove", ".offer", "--exclude", "/staff")
SECTION = PATHS[:4]  # only its first page links to the others
PRIVATE = PATHS[6:]


def with_section(version, *, hidden=()):
    def answer(request):
        if request.path not in ("/", "/staff", *PATHS) or request.path in hidden:
            return wire(status=404)
        links = {"/": ["/staff", SECTION[0], *PATHS[len(SECTION) :]], SECTION[0]: SECTION}.get(request.path, ["/"])
        body = f"<p>{prose(request.path + version, 9)}</p><p class=offer>Two for one: {prose(request.path, 2)}</p>"
        return wire(html_page(request.path, body, [link for link in links if link not in hidden]))

    return answer


def only_on(paths, bad, good):
    return lambda request: (bad if request.path in paths or request.path.startswith("/login") else good)(request)


def draw_night(chance, version, *, is_finished, logged_in):
    good = with_section(version)
    match chance.choice(["good", "outage", "outage", "section", "few pages", "expired"]):
        case "outage":
            good_replies = chance.randrange(14)
            # One 404, or one page with another long text, is what a real change looks like.
            kinds = OUTAGES if is_finished and 0 < good_replies < 8 else ERRORS
            bad = chance.choice([*kinds.values(), lambda _: wire(status=503), lambda _: iter([])])
            return failing_after(good_replies, bad, good)
        case "section":
            return only_on(SECTION, OUTAGES[chance.choice(["404", "403", "in Czech", "one line"])], good)
        case "few pages":
            return only_on(chance.sample(PATHS, chance.randint(1, 2)), chance.choice([*ERRORS.values()]), good)
        case "expired" if logged_in:
            return draw_stranger(chance, version)
    return good


def draw_stranger(chance, version):
    """What the site shows when the log-in has expired."""
    refusal = OUTAGES[chance.choice(["403", "302 to log-in", "301 to log-in", "one line"])]
    hiding = with_section(version, hidden=PRIVATE[: chance.randint(1, len(PRIVATE))])
    return chance.choice([hiding, only_on(PRIVATE, refusal, with_section(version))])


@pytest.mark.parametrize("seed", range(int(os.environ.get("SITEFOLD_TEST_SEEDS", "4"))))
def test_after_any_nights_a_good_one_gives_the_files_of_a_first_crawl(site, command, seed):
    """Nights of large and small outages, kills, forgotten flags, a lost log-in and the user's own edits.

    Each run that finished can afterwards be read back whole.
    """
    chance = random.Random(seed)
    log_in = LOGGED_IN * (seed % 2)
    site.fallback = with_section("")
    names = command.crawl(site, *FLAGS, *KEPT_FLAGS, *log_in).files.keys() - {"index.jsonl"}
    version, notes, is_finished = "", [], True
    folder, runs = sitefold.open(command.output), {}

    def exported(at=None):
        folder.export("jsonl", command.folder / "export", at=at)
        return (command.folder / "export").read_bytes()

    def note_run():
        if (status := folder.status()).finished:
            runs[status.run] = exported()

    for night in range(6):
        note_run()
        if chance.random() < 0.4:
            notes.append(f"My note of night {night}.\n".encode())
            with (command.output / chance.choice(sorted(names))).open("ab") as file:
                file.write(notes[-1])
        site.fallback = draw_night(chance, version, is_finished=is_finished, logged_in=bool(log_in))
        if log_in and chance.random() < 0.2:
            requests = len(site.log)
            assert (command.crawl(site, *FLAGS).status, len(site.log)) == (2, requests)

        flags = [*log_in, *KEPT_FLAGS * (chance.random() < 0.3), *["--prune"] * (chance.random() < 0.3)]
        is_finished = chance.random() > 0.3
        if not is_finished:
            killed_after(site, command, chance.randrange(3, 14), *flags)
        elif command.crawl(site, *FLAGS, *flags, *["--fresh"] * (chance.random() < 0.2)).status == 0:
            version = str(night)  # not after a kill: a resumed run does not ask again for what it has

        files = page_files(command.output)
        pages = b"".join(files[name] for name in names)
        assert all(prose(path).encode() in pages for path in ("/", *PATHS)), f"night {night}"
        assert b"Two for one" not in pages, f"night {night}"
        assert all(note in b"".join(files.values()) for note in notes), f"night {night}"

    for last in [version] * (not is_finished) + ["last"]:  # every page changes, so every edit is set aside
        note_run()
        site.fallback = with_section(last)
        assert command.crawl(site, *FLAGS, *log_in).status == 0
    note_run()
    assert {run.run: exported(run.run) for run in folder.runs()} == runs
    files = page_files(command.output)
    first = command.crawl(site, *FLAGS, *KEPT_FLAGS, *log_in, output="first")
    assert {name: files[name] for name in files if ".edited" not in name} == page_files(first.output)
    assert all(note in b"".join(files.values()) for note in notes)
    assert "/staff" not in {request.path for request in site.log}
