"""Views that add nothing to what is saved are left out, and pages that only look like them are not."""

import datetime
import hashlib
import re

import pytest

from support.sites import html_page, prose, wire
from support.software import NOINDEX

HASHES = [hashlib.sha256(bytes([n])).hexdigest()[:40] for n in range(12)]
FILES = ["mill.c", "weir.c", "lock.c", "ferry.c"]


def links(paths, name="Go"):
    return " ".join(f'<a href="{path}">{name}</a>' for path in paths)


def page(title, body, menu=()):
    return wire(f"<title>{title}</title><nav>{links(menu)}</nav><main>{body}</main>")


def code(name, age=0):
    return f"<pre>{prose(name, 30)}\n{prose(name + str(age), 20)}</pre>"


def serve_code_browser(site):
    def log(hashes):
        return "".join(f'<p>2031-05-03 <a href="/r/commit/?id={each}">{prose(each, 3)}</a> Ann' for each in hashes)

    def tabs(rest):
        return [f"/r/{tab}/{rest}" for tab in ("tree", "log", "blame")]

    site.routes["/"] = page("Mill", "<p>A repository.", ["/r/tree/", "/r/log/"])
    site.routes["/r/log/"] = page("Log", log(HASHES))
    site.routes["/r/tree/"] = page("Tree", links(f"/r/tree/{name}" for name in FILES))
    for name in FILES:
        site.routes[f"/r/tree/{name}"] = page(name, code(name), tabs(name))
        site.routes[f"/r/blame/{name}"] = page(f"Blame of {name}", log(HASHES[:2]) + code(name), tabs(name))
        site.routes[f"/r/log/{name}"] = page("Log", f"<p>path: {name}{log(HASHES[::2])}", tabs(name))
    for age, each in enumerate(HASHES):
        old = [f"/r/tree/{name}?id={each}" for name in [*FILES, *["deleted.c"] * (age == 11)]]
        site.routes[f"/r/commit/?id={each}"] = page(prose(each, 3), code(each) + links(old), [f"/r/diff/?id={each}"])
        site.routes[f"/r/diff/?id={each}"] = page("Diff", code(each), [f"/r/commit/?id={each}"])
        for path in old:
            name = re.search(r"\w+\.c", path)[0]
            site.routes[path] = page(name, code(name, age))
    commits = [f"/r/commit/?id={each}" for each in HASHES]
    return {"/", "/r/log/", "/r/tree/", *commits, *(f"/r/tree/{name}" for name in FILES), old[-1]}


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
