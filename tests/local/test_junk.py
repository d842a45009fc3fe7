"""Which pages are left out as junk, which URLs are not asked for, and which must be saved all the same."""

import json
import random
import re
import time
import uuid

import pytest

from support.command import wait_until
from support.sites import html_page, prose, redirect, wire
from support.software import NOINDEX, serve_shop, serve_wiki

LOG_IN = "<form method=post><input name=user><input type=password name=word><button>Go</button></form>"


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def test_a_wiki_gives_its_articles_at_few_requests_and_says_why(site, command):
    real = serve_wiki(site)
    run = command.crawl(site)

    assert (run.status, set(run.pages)) == (0, real)
    assert site.requested.total() < len(real) + 30
    assert run.ending("/wiki/Special:Orphans") == ("skipped", "noindex")
    assert "--all-pages" in run.stderr
    unasked = next(path for path in run.index if "action=edit" in path and not site.requested[path])
    explained = command.run("explain", unasked).stdout
    assert re.search(
        r"junk-pattern \(3 URLs like it gave only junk, such as \S+action=edit: it says noindex", explained
    )
    assert "--all-pages" in explained


def test_a_shop_gives_its_goods_and_lists_but_no_filters_or_review_forms(site, command):
    real = serve_shop(site)
    run = command.crawl(site)

    assert set(run.pages) == real
    assert site.requested.total() < len(real) + 15
    assert {run.ending(path)[1] for path in run.index.keys() - real} == {"view", "junk-pattern"}


@pytest.mark.parametrize(
    ("name", "head", "card"),
    [
        ("tint", "", "<div class=tile><a href={0}>Item {0}</a> {1}</div>"),
        ("filter", canonical("/shop"), "<p>{1} <a href={0}>More</a></p>"),
    ],
)
def test_combinations_of_filters_end_whatever_the_markup_of_the_list(site, command, name, head, card):
    goods = [f"/goods/{number}" for number in range(12)]

    def shop(request):
        chosen = set(re.findall(r"_(\w)=on", request.path))
        toggles = ["/shop?" + "&".join(f"{name}_{x}=on" for x in sorted(chosen | {each})) for each in "abcdefgh"]
        shown = random.Random(request.path).sample(goods, 3) if chosen else goods
        cards = "".join(card.format(path, prose(f"card {path}", 9)) for path in shown)
        return wire(html_page("shop", cards, toggles, head)) if "shop" in request.path else wire(status=404)

    site.fallback = shop
    site.hub(*goods)
    site.page("/", links=["/shop"])
    assert set(command.crawl(site).pages) == {"/", "/shop", *goods}
    assert len(site.requested) == 14 + 8


def test_a_filter_that_finds_nothing_is_a_view(site, command):
    real = serve_shop(site)
    site.page("/", links=["/shop/", "/shop/?filter=none"])
    site.routes["/shop/?filter=none"] = wire("<title>Shop</title><main><h1>Shop</h1><p>Nothing matches.</main>")
    assert set(command.crawl(site).pages) == real


def test_all_pages_saves_junk_whose_files_then_stay_until_they_are_pruned(site, command):
    real = serve_wiki(site, size=6)
    everything = command.crawl(site, "--all-pages")
    assert set(everything.pages) == set(everything.index) > real

    assert command.crawl(site, "--no-all-pages").pages == everything.pages
    assert set(command.crawl(site, "--prune").pages) == real


def test_all_pages_applies_to_a_crawl_that_is_resumed(site, command):
    serve_wiki(site, size=6)
    whole = command.crawl(site, "--all-pages", output="whole")
    site.log.clear()
    with command.start(site, "--rate", 20) as crawl:
        wait_until(lambda: sum("index.php" in request.path for request in site.log) > 8)
        crawl.kill()
    assert command.crawl(site, "--all-pages").pages == whole.pages


@pytest.mark.parametrize("serve", [serve_wiki, serve_shop])
def test_the_order_of_replies_and_kills_change_nothing(site, command, serve):
    serve(site)
    one_by_one = command.crawl(site, "--concurrency", 1, output="single")
    asked = set(site.requested)
    routes, fallback, chance = dict(site.routes), site.fallback, random.Random(3)

    def delayed(request):
        time.sleep(chance.random() / 20)
        route = routes.get(request.path, fallback)
        return route(request) if callable(route) else route

    site.routes, site.fallback = {}, delayed
    site.log.clear()
    for requests in (20, len(asked) - 5):
        with command.start(site, "--concurrency", 32) as crawl:
            wait_until(lambda: len(site.requested) >= requests or crawl.poll() is not None)  # noqa: B023
            crawl.kill()
    assert command.crawl(site, "--concurrency", 32).files == one_by_one.files
    assert set(site.requested) == asked


def test_a_page_limit_is_spent_on_real_pages(site, command):
    real = serve_wiki(site)
    assert set(command.crawl(site, "--max-pages", len(real) + 1).pages) == real
    site.log.clear()
    assert len(set(command.crawl(site, "--max-pages", 9, output="few").pages) & real) == 9
    assert site.requested.total() < 20


def test_each_sign_has_its_reason(site, command):
    site.routes["/header"] = wire(html_page("header"), x_robots_tag="noindex")
    site.routes["/account"] = wire(f"<title>Sign in</title><main><h1>Sign in</h1>{LOG_IN}</main>")
    site.routes["/old"] = wire("<title>Seite nicht gefunden | Hafen</title><p>Hier ist nichts.")
    site.page("/mill", links=["/mill/print", "/m/mill", "/mill?reply=3"], title="Mill")
    site.routes["/mill/print"] = wire(f"<title>Print: Mill</title><h1>Mill</h1><p>{prose('/mill')}<p>Printed today")
    site.routes["/m/mill"] = wire(html_page("/mill", head=canonical("/mill"), title="Mill").replace("main>", "div>"))
    site.routes["/mill?reply=3"] = wire(html_page("/mill", "<p>Replying to Ann", head=canonical("/mill"), title="Mill"))
    site.hub("/mill", "/header", "/account", "/old")
    run = command.crawl(site)

    assert set(run.pages) == {"/", "/mill"}
    assert [run.ending(path)[1] for path in ("/header", "/account", "/old", "/mill/print", "/mill?reply=3")] == [
        *("noindex", "form", "soft-404", "view", "view")
    ]


def test_junk_is_never_announced_as_saved(site, command):
    real = serve_wiki(site, size=6)
    command.crawl(site, "--events", "events.jsonl")
    events = map(json.loads, (command.folder / "events.jsonl").read_text().splitlines())
    assert {event["url"] for event in events if event["event"] == "SavePage"} == set(map(site.url, real))


@pytest.mark.parametrize("start_says_so", [True, False])
def test_noindex_on_all_pages_is_no_sign(site, command, start_says_so):
    paths = [f"/{name}" for name in "abcdefghijkl"]
    for path in paths:
        site.page(path, head=NOINDEX)
    site.page("/a?do=revisions", head=NOINDEX)
    site.page("/", links=[*paths, "/a?do=revisions"], head=NOINDEX * start_says_so)
    assert set(command.crawl(site).pages) == {"/", *paths}


def test_a_start_url_is_never_junk(site, command):
    site.routes["/login"] = wire(f"<title>Sign in</title>{NOINDEX}<main><h1>Sign in</h1>{LOG_IN}</main>")
    assert set(command.crawl(site, start="/login").pages) == {"/login"}


def test_pages_that_look_like_views_but_have_their_own_text_are_saved(site, command):
    pages = {f"/?p={n}": html_page(f"post {n}", title="Blog") for n in range(9)}
    pages |= {
        f"/tide?day={n}": html_page("tide", f"<p>High at {n}:10", head=canonical("/tide"), title="Tide")
        for n in range(9)
    }
    pages |= {f"/show?photo={n}": html_page("show", f"<img src=/{n}.jpg alt=Boat>", title="Show") for n in range(9)}
    pages |= {"/tide": html_page("tide", "<p>High at 23:59", title="Tide"), "/show": html_page("show", title="Show")}
    pages |= {f"/town/{name}/history": html_page(name) for name in "abcdef"}
    site.routes |= {path: wire(html) for path, html in pages.items()}
    site.page("/", "".join(f"<p>{prose(f'post {n}')}" for n in range(9)), links=pages, title="Blog")
    assert set(command.crawl(site).pages) == {"/", *pages}


@pytest.mark.parametrize("closed", [wire(html_page("closed", head=NOINDEX)), redirect("/"), wire(html_page("closed"))])
def test_records_are_all_asked_for_although_most_are_closed(site, command, closed):
    paths = [f"/job?action=view&id={uuid.UUID(int=random.Random(n).getrandbits(128))}" for n in range(60)]
    site.routes |= dict.fromkeys(paths[2:], closed)
    site.hub(*paths)
    assert set(command.crawl(site).pages) >= set(paths[:2])
    assert set(site.requested) == {"/", *paths}


def test_records_are_all_asked_for_although_the_closed_ones_show_their_list(site, command):
    paths = [f"/jobs?id={n}" for n in range(40)]
    site.page("/jobs", links=paths)
    site.routes |= dict.fromkeys(paths, site.routes["/jobs"])
    site.page(paths[7])
    assert set(command.crawl(site, start="/jobs").pages) == {"/jobs", paths[7]}


def test_links_to_single_posts_are_not_asked_for_whichever_page_of_the_thread_they_show(site, command):
    threads = [f"/topic/{n}/" for n in range(10)]
    for path in threads:
        for number, page in enumerate((path, f"{path}?page=2")):
            posts = [f"{path}?post={4 * number + n}" for n in range(4)]
            site.page(page, links=[*posts, f"{path}?page=2"])
            site.routes |= dict.fromkeys(posts, site.routes[page])
    site.hub(*threads)
    assert len(command.crawl(site).pages) == 21
    assert len(site.requested) == 21 + 5


def test_links_to_posts_end_although_the_first_are_tried_before_their_topics(site, command):
    for topic in range(20):
        path = f"/view?t={topic}"
        posts = {f"/view?p={4 * topic + n}": prose(f"{topic} {n}", 9) for n in range(4)}
        body = "".join(f"<div><h3><a href={post}#p1>Re</a></h3><p>{text}</p></div>" for post, text in posts.items())
        for each in (path, *posts):
            site.routes[each] = wire(f"{canonical(path)}<title>Topic</title><a href=#{each}>Top</a>{body}")
    topics = [path for path in site.routes if "t=" in path]
    site.hub(*topics, *(f"/view?p={4 * topic}" for topic in range(20)))

    assert set(command.crawl(site).pages) == {"/", *topics}
    assert len(site.requested) < 50


@pytest.mark.parametrize(("view", "html"), [("/t/12/3", "<p>{0}</p>"), ("/t/12?variant=3", "{1}<img src=b.png>No. 3")])
def test_one_post_of_a_thread_and_a_variant_of_a_product_are_views(site, command, view, html):
    whole = "".join(f"<p>{prose(str(n))}</p>" for n in range(4))
    site.routes["/t/12"] = wire(f"<title>Mill</title>{whole}<img src=a.png>No. 1")
    site.routes[view] = wire(f"{canonical('/t/12')}<title>Mill, 3</title>{html.format(prose('3'), whole)}")
    site.hub("/t/12", view)
    assert command.crawl(site).ending(view) == ("skipped", "view")


def test_rows_that_link_to_no_page_are_content_and_not_a_filtered_list(site, command):
    paths = ["/staff", *(f"/staff?letter={letter}" for letter in "BCDEFGH")]
    for path in paths:
        rows = "".join(f"<tr><td><a href=mailto:{n}@a.test>Ann</a><td>{prose(path + n, 9)}" for n in "abc")
        site.routes[path] = wire(f"{canonical('/staff')}<title>Staff</title><table>{rows}</table>")
    site.hub(*paths)
    assert set(command.crawl(site).pages) == {"/", *paths}


def test_further_answers_are_saved_although_their_url_names_an_order(site, command):
    paths = ["/question", "/question?page=2&sort=votes"]
    for path in paths:
        site.routes[path] = wire(f"{canonical(paths[0])}<title>Why?</title><p>{prose('why')}<p>{prose(path)}")
    site.hub(*paths)
    assert set(command.crawl(site).pages) == {"/", *paths}


def test_a_list_that_says_noindex_is_followed_beyond_the_posts_that_the_front_page_has(site, command):
    posts = [f"/post/{n}" for n in range(12)]
    site.hub(*posts)
    for n, post in enumerate(posts):
        links = f"<a href={post}>Post</a> <a href=/?cat=1&amp;p={min(n + 1, 11)}>Older</a>"
        site.routes[f"/?cat=1&p={n}"] = wire(f"{NOINDEX}<title>Page {n}</title><p>{prose(n)}</p>{links}")
    site.hub("/?cat=1&p=0", *posts[:8])
    assert set(command.crawl(site).pages) == {"/", *posts}


def test_listed_records_under_the_name_of_an_action_are_asked_for_although_most_are_gone(site, command):
    paths = [f"/report/{n}" for n in range(40)]
    site.hub(*paths)
    site.routes |= dict.fromkeys(paths[2:], wire(status=404))
    assert set(command.crawl(site).pages) == {"/", *paths[:2]}


@pytest.mark.parametrize("head", ["", NOINDEX])
def test_log_in_forms_are_given_up_although_they_alone_link_to_a_page(site, command, head):
    posts = [f"/post/{n}" for n in range(30)]
    site.hub(*posts)
    site.page("/help")
    for post in posts:
        site.page(post, links=[f"/login?next={post}"])
        site.routes[f"/login?next={post}"] = wire(f"{head}<title>Log in</title>{LOG_IN}<a href=/help>Help</a>")

    assert set(command.crawl(site).pages) == {"/", "/help", *posts}
    assert sum(path.startswith("/login") for path in site.requested) == 6


@pytest.mark.parametrize("tool", ["{}/_history/", "/+history{}", "{}/@@diff", "{}/_plugin/attachments/"])
def test_a_wikis_tools_are_junk_although_they_do_not_say_so(site, command, tool):
    pages = [f"/mill-{n}" for n in range(12)]
    real = ["/_source/intro", "/mill-0/_modules"]  # for no page, and no tool
    site.hub(*pages, *real)
    for path in (*pages, *real, *map(tool.format, pages)):
        site.page(path, links=[tool.format(path)] if path in pages else [])

    assert set(command.crawl(site).pages) == {"/", *pages, *real}
    assert sum(site.requested[tool.format(path)] for path in pages) == 3


def test_a_sitemap_vouches_for_a_url_of_a_junk_shape(site, command):
    paths = [f"/{n}/history" for n in range(30)]
    site.routes |= dict.fromkeys(paths[1:], wire(html_page("versions", head=NOINDEX)))
    site.hub(*paths)
    site.text("/sitemap.xml", site.url(paths[0]))
    assert set(command.crawl(site).pages) == {"/", paths[0]}
    assert len(site.requested) == 5


def test_lists_that_say_noindex_are_followed_as_long_as_they_lead_to_pages(site, command):
    for n in range(12):
        links = [f"/topic?t={n}", f"/board?f=1&sort=new&start={n + 1}"][: 1 + (n < 11)]
        site.page(f"/board?f=1&sort=new&start={n}", links=links, head=NOINDEX)
        site.page(f"/topic?t={n}")
    site.page("/", links=["/board?f=1&sort=new&start=0"])
    assert set(command.crawl(site).pages) == {"/", *(f"/topic?t={n}" for n in range(12))}


def test_a_page_that_turns_into_junk_keeps_its_last_good_file(site, command):
    site.hub("/a", "/b", "/c", "/d")
    before = command.crawl(site).pages
    site.routes["/a"] = wire("<title>Page not found</title><h1>Page not found</h1><p>Sorry.<a href=/>Home</a>")
    for flags, ending in (((), ("failed", "outage")), (("--accept-changes",), ("skipped", "soft-404"))):
        run = command.crawl(site, *flags)
        assert (run.pages, run.ending("/a")) == (before, ending)
    assert "/a" not in command.crawl(site, "--prune").pages


def test_an_archive_is_saved_whole_and_a_calendar_is_cut(site, command):
    def answer(request):
        if found := re.fullmatch(r"/cal/(\d+)", request.path):
            return wire(html_page("calendar", f"<p>{found[1]}", [f"/cal/{2 * int(found[1]) + n}" for n in (0, 1)]))
        below = [f"{request.path}{level}{n}/" for n in range(9) if (level := request.path.count("/")) < 5]
        return wire(html_page("weather", f"<p>{request.path.strip('/w')}", below))

    site.fallback = answer
    site.page("/", links=["/w/", "/cal/1"])
    run = command.crawl(site, "--no-sitemaps")
    assert sum(path.startswith("/w/") for path in run.pages) == 1 + 9 + 9**2 + 9**3
    assert sum(path.startswith("/cal/") for path in run.pages) == 1 + 2 + 4 + 8 + 500
    assert "--no-trap-guard" in run.stderr


def test_a_logged_in_crawl_changes_nothing_also_when_it_is_resumed_under_other_rules(site, command):
    controls = {
        "/a?do=edit": "<a href='/a?do=edit'>Source</a>",
        "/posts/7/delete": "<a href=/posts/7/delete><img src=x.png></a>",
        "/x/7": "<a href=/x/7 data-method=delete>×</a>",
        "/x/8?go=1": "<a href='/x/8?go=1'>Subscribe to this thread</a>",
        "/x/bye": "<a href=/x/bye>Déconnexion</a>",
    }
    site.page("/", "".join(controls.values()) + "<a href=/docs/delete-a-file>Delete a file</a>", ["/slow"])
    site.page("/docs/delete-a-file")
    site.routes["/slow"] = lambda _: time.sleep(30) or wire(status=404)
    with command.start(site, "--header", "Cookie: sid=1", "--exclude", "/x/") as crawl:
        wait_until(lambda: any(command.output.glob("*.md")))
        crawl.kill()
    site.page("/slow")
    run = command.crawl(site, "--header", "Cookie: sid=1", "--all-pages")

    assert set(site.requested) == set(run.pages) == {"/", "/slow", "/docs/delete-a-file"}
    assert [run.ending(path)[1] for path in controls] == ["changes-site"] * 4 + ["log-out"]


@pytest.mark.parametrize("size", ['width="2" height="1"', 'style="width: 1px;height:1px"'])
def test_a_beacon_with_a_time_stamp_is_no_change(site, command, size):
    site.routes["/"] = lambda request: wire(html_page("/", f'<img src="/run.php?{request.time}" {size} alt="">'))
    command.crawl(site)
    assert command.crawl(site).index["/"]["change"] == "unchanged"


def test_cookies_that_record_the_visit_are_not_sent_back(site, command):
    def product(request):
        box = f"<p>Recently viewed: {request.headers.get('cookie')}"
        return wire(html_page(request.path, box), set_cookie=f"seen={request.path[1:]}; Path=/")

    site.routes |= dict.fromkeys(["/a", "/b", "/c"], product)
    site.routes["/"] = wire(html_page("/", links=["/a", "/b", "/c"]), set_cookie="shop=eu")
    command.crawl(site, "--concurrency", 1)
    assert {request.headers["cookie"] for request in site.log[-3:]} == {"shop=eu"}


@pytest.mark.parametrize("closed", [wire(LOG_IN), wire(html_page("closed", head=NOINDEX)), wire(status=404)])
@pytest.mark.parametrize("form", ["/view?team={0}&doc={0}", "/report/{0}"])
def test_a_link_in_prose_is_asked_for_although_the_first_of_its_shape_were_junk(site, command, closed, form):
    for n in range(8):
        site.page(
            f"/team/{n}", f'<p>Read <a href="{form.format(n)}">our minutes</a>.', links=[f"/team/{n + 1}"] * (n < 7)
        )
        site.routes[form.format(n)] = closed
    site.page(form.format(7))
    site.page("/", links=["/team/0"])
    assert form.format(7) in command.crawl(site).pages


def test_a_link_to_log_in_is_given_up_although_it_stands_in_a_sentence(site, command):
    posts = [f"/post/{n}" for n in range(12)]
    for path in posts:
        site.page(path, f'<p>You must <a href="/login?next={path}">log in</a> to comment.')
        site.routes[f"/login?next={path}"] = wire(LOG_IN)
    site.page("/", links=posts)
    command.crawl(site)
    assert sum(path.startswith("/login") for path in site.requested) == 3


@pytest.mark.parametrize("form", ["{}.json", "{}.csv?size=max", "{}?as=table", "/app{}.js"])
def test_exports_are_given_up_although_they_stand_in_prose(site, command, form):
    records = [f"/sights/{n}" for n in range(20)]
    for path in records:
        site.page(path, f'<p>This data as <a href="{form.format(path)}">a file</a>.')
        site.routes[form.format(path)] = wire("{}", content_type="application/json")
    site.page("/", links=records)
    assert set(command.crawl(site).pages) == {"/", *records}
    assert sum(site.requested[form.format(path)] for path in records) == 5


def test_pages_whose_names_look_like_files_or_loops_are_saved(site, command):
    pages = ["/wiki/Node.js", "/tags/vue.js", "/Three.js", "/wiki/Cmd.exe", "/law/1/1/1", "/2011/11/11/11/"]
    files = [
        "/app.js",
        "/static/app.js",
        "/a/b.min.js",
        "/a/b.css?v=2",
        "/a/b.3f9a1c7e.js",
        "/wiki/File:A.zip",
        "/a/b.exe",
    ]
    for path in pages:
        site.page(path)
    site.fallback = lambda request: wire(html_page("loop", links=["2/"] * request.path.startswith("/page/")))
    site.page("/", links=[*pages, *files, "/page/"])
    run = command.crawl(site, "--no-sitemaps")

    assert set(run.pages) >= set(pages)
    assert not any(site.requested[path] for path in files)
    assert run.ending("/page/" + "2/" * 6) == ("skipped", "repeated-segments")


CURE = "The importer looks only in the data folder. Move your spreadsheet there, and start the import again."
APOLOGY = "Sorry, what you are looking for is not here. Try the search box above, or begin again at the front."


@pytest.mark.parametrize(
    ("title", "text", "link", "is_saved"),
    [
        ("Error: file not found", CURE, "Importing", True),
        ("Page not found", "Clear the cache.", "Page not found", True),
        ("Seite nicht gefunden", "Leeren Sie den Cache.", "Fehler: Seite nicht gefunden", True),
        ("Error: file not found", APOLOGY, "Importing", False),
        ("Page not found", CURE, "Importing", False),
        ("404", APOLOGY, "404", False),
    ],
)
def test_an_article_about_an_error_is_not_that_error(site, command, title, text, link, is_saved):
    site.routes["/kb/1043"] = wire(f"<title>{title}</title><h1>{title}</h1><p>{text}")
    site.page("/", f'<a href="/kb/1043">{link}</a>')
    assert ("/kb/1043" in command.crawl(site).pages) == is_saved
