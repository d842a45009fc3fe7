"""Views that add nothing to what is saved are left out, and pages that only look like them are not."""

import datetime

import pytest

from support.sites import html_page, prose, wire
from support.software import FILES, HASHES, NOINDEX, code, links, page, serve_code_browser


def test_a_code_browser_gives_its_files_and_commits_and_a_file_that_was_deleted(site, command):
    real = serve_code_browser(site)
    run = command.crawl(site)

    assert set(run.pages) == real
    assert site.requested.total() < len(real) + 25
    assert set(command.crawl(site).pages) == real


@pytest.mark.parametrize(("old", "latest"), [("/blob/{}/", "/blob/main/"), ("/src/commit/{}/", "/src/branch/main/")])
def test_a_file_at_a_commit_that_its_path_names_is_not_asked_for(site, command, old, latest):
    for name in FILES:
        site.routes[latest + name] = page(name, code(name), [old.format(each) + name for each in HASHES])
        for age, each in enumerate(HASHES, 1):
            site.routes[old.format(each) + name] = page(f"{name} at {each[:7]}", code(name, age))
    site.page("/", links=[latest + name for name in FILES])

    assert set(command.crawl(site).pages) == {"/", *(latest + name for name in FILES)}
    assert site.requested.total() < 20


def test_the_top_folder_and_the_archive_of_each_commit_are_not_asked_for(site, command):
    listing = "".join(f'<li><a href="/blob/{name}">{name}</a> 12 KB</li>' for name in FILES)
    commits = [f"/commit/{each}" for each in HASHES]
    site.routes["/tree/main"] = page("main", listing)
    site.routes["/commit/main"] = page("Latest", code("main"))
    for each in HASHES:
        site.routes[f"/commit/{each}"] = page(each, code(each), [f"/tree/{each}", f"/archive/{each}"])
        site.routes[f"/tree/{each}"] = page(each, f"<h1>{each[:7]}</h1>{listing}")
        site.routes[f"/archive/{each}"] = wire("x", content_type="application/gzip")
    site.page("/", links=["/tree/main", "/commit/main", *commits])

    assert set(command.crawl(site).pages) == {"/", "/tree/main", "/commit/main", *commits}
    assert sum(site.requested[f"/{tab}/{each}"] for tab in ("tree", "archive") for each in HASHES) == 10


def test_a_short_file_is_no_view_of_its_folder(site, command):
    site.routes["/r/tree/"] = page("Mill", links(["/r/tree/VERSION"]))
    site.routes["/r/tree/VERSION"] = page("Mill", "<pre>1.2</pre>", ["/r/log/VERSION", "/r/plain/VERSION"])
    site.page("/", links=["/r/tree/"])
    assert "/r/tree/VERSION" in command.crawl(site).pages


def test_a_timeline_ends_but_is_followed_through_empty_weeks_to_an_old_ticket(site, command):
    first = datetime.date(2031, 5, 3)
    tickets = {0: [1, 2, 3], 1: [4], 14: [5]}

    def timeline(request):
        if not request.path.startswith("/timeline"):
            return wire(status=404)
        day = datetime.date.fromisoformat(request.path.partition("=")[2] or str(first))
        events = "".join(
            f'<dt>{day} <a href="/ticket/{n}">Ticket {n}</a> opened<dd>{prose(n)[:60].rpartition(" ")[0]} …'
            for n in tickets.get((first - day).days // 7, [])
        )
        return page("Timeline", f"<dl>{events}</dl>{links([f'/timeline?from={day - datetime.timedelta(7)}'])}")

    site.fallback = timeline
    for n in range(1, 6):
        site.routes[f"/ticket/{n}"] = wire(html_page(n))
    site.page("/", links=["/timeline"])

    saved = set(command.crawl(site).pages)
    assert saved - {"/timeline?from=2031-01-25"} == {"/", "/timeline", *(f"/ticket/{n}" for n in range(1, 6))}
    assert site.requested.total() < 100


def test_other_sorts_of_a_table_and_its_query_in_sql_are_views(site, command):
    def table(rows, linked=True):
        name = '<a href="/db/sights/{0}">{0}</a>' if linked else "{0}"
        return f"<table>{''.join(f'<tr><td>{name.format(n)}<td>{prose(n, 8)}' for n in rows)}</table>"

    sorts = [f"/db/sights?by={column}" for column in "abcdefghijkl"]
    site.routes["/db/sights"] = page("Town: sights: 9 rows", table(range(9)), [*sorts, "/db?sql=select+all"])
    site.routes["/db?sql=select+all"] = page("Town: select all", table(range(9), linked=False))
    for path in sorts:
        site.routes[path] = page(f"Town: sights: 9 rows sorted by {path[-1]}", table(reversed(range(9))), sorts)
    for n in range(9):
        site.page(f"/db/sights/{n}")
    site.page("/", links=["/db/sights"])

    assert not [path for path in command.crawl(site).pages if "?" in path]
    assert sum(site.requested[path] for path in sorts) == 5


@pytest.mark.parametrize("reading", ["Level: {n} cm", "Weather: {word}"])
def test_days_that_differ_from_today_in_one_word_or_number_are_saved(site, command, reading):
    days = [f"/diary?day=2031-05-{n}" for n in range(10, 22)]
    for n, path in enumerate(["/diary", *days]):
        site.routes[path] = page("Diary", f"<p>{reading.format(n=n, word=prose(n, 1))}", days[n : n + 1])
    site.page("/", links=["/diary"])
    assert set(command.crawl(site).pages) >= set(days)


def test_a_post_is_saved_although_the_front_page_shows_it_in_full(site, command):
    posts = [f"/?post=p{n}" for n in range(7)]
    site.routes["/"] = page("Blog", "".join(f"<h2>{links([path], path)}</h2><p>{prose(path)}" for path in posts))
    for path in posts:
        site.routes[path] = page(f"{path} - Blog", f"<p>{prose(path)}", ["/"])
    assert set(command.crawl(site).pages) == {"/", *posts}


@pytest.mark.parametrize("release", ["1.0", "v2", "old"])
def test_an_old_manual_that_says_noindex_is_saved_but_tag_pages_are_not(site, command, release):
    latest = [f"/docs/latest/{name}" for name in ("mill", "weir", "lock", "ferry")]
    old = [f"/docs/{release}/{name}" for name in ("mill", "weir", "dropped")]
    hidden = ["/tag/red", "/tag/wet", "/docs/latest/thanks"]
    for path in (*latest, *old, *hidden):
        site.page(path, head=NOINDEX * (path not in latest))
    site.page("/", links=[*latest, *old, *hidden])
    assert set(command.crawl(site).pages) == {"/", *latest, *old}
