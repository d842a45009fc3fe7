"""The tree layout, local links and pictures."""

import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold.output.markdown_lines import rewrite_links
from sitefold.output.names import tree_names
from sitefold.urls.normalize import normalize
from support.sites import html_page, prose, redirect, wire, with_etag

GIF = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"


def links_in(text):
    return re.findall(r"\]\((\S+?)\)", text)


def paragraph(*hrefs):
    return (
        "<p>" + " ".join(f'As the text goes on, it points to <a href="{href}">a page</a>.' for href in hrefs) + "</p>"
    )


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("/", "index.md"),
        ("/docs/intro.html", "docs/intro.md"),
        ("/docs/", "docs/index.md"),
        ("/v1.2", "v1.2.md"),
        ("/list?page=2&q=a/b", "list_page=2_q=a_b.md"),
        ("/caf%C3%A9/%E0%A4%B9%E0%A4%BF", "café/हि.md"),
        ("/con/NUL.html", "_con/_NUL.md"),
        ("/..%2F..%2Fetc/.git/x", "_.._etc/git/x.md"),
        ("/a.md/b", "a.md_/b.md"),
        ("/app/#/users/7", "app/users/7.md"),
    ],
)
def test_readable_names(target, name):
    assert tree_names(f"https://a.test:8443{target}", ".md")[0] == f"a.test_8443/{name}"


@given(st.lists(st.text(max_size=120) | st.sampled_from(["..", "aux", "x. ", "a" * 300]), max_size=12), st.text())
def test_every_name_is_safe_on_every_system(parts, query):
    url = normalize(f"http://a.test/{'/'.join(quote(part, safe='') for part in parts)}?{quote(query)}")
    for name in tree_names(url, ".md"):
        assert len(name.encode()) <= 210
        for part in name.split("/"):
            assert not re.search(r'[\x00-\x20<>:"\\|?*]|^\.|\.$|^$|^(?i:con|aux|nul|prn)(\.|$)', part)


def test_links_that_are_only_shown_stay_as_they_are():
    link = "[a](http://a.test/)"
    shown = [f"`{link}`", "\\[a\\](http://a.test/)", f"````\n```\n{link}\n````", f"> - ```py\n>   {link}\n>   ```"]
    markdown = "\n\n".join([*shown, f'`x` {link} ![b](http://a.test/x_(y) "T")'])
    assert rewrite_links(markdown, lambda _: "L") == "\n\n".join([*shown, '`x` [a](L) ![b](L "T")'])


def test_links_between_saved_pages_are_local(site, command):
    site.page("/", paragraph("/docs/a.html#part", "/old", "/docs/twin.html?x=1", "/missing", "/docs/a%20b"))
    site.routes["/docs/a.html"] = site.routes["/docs/twin.html?x=1"] = wire(html_page("a", paragraph("/")))
    site.routes["/old"] = redirect("/docs/a.html")
    site.page("/docs/a%20b")
    run = command.crawl(site, "--layout", "tree")

    assert links_in(run.pages["/"]) == ["docs/a.md#part", "docs/a.md", "docs/a.md", site.url("/missing"), "docs/a_b.md"]
    assert links_in(run.pages["/docs/a.html"]) == ["../index.md"]
    del site.routes["/docs/a%20b"]
    assert links_in(command.crawl(site, "--layout", "tree").pages["/"])[-1] == site.url("/docs/a%20b")


def test_no_two_pages_and_no_file_of_the_users_share_a_name(site, command):
    home = command.output / f"127.0.0.1_{site.server_port}"
    home.mkdir(parents=True)
    (home / "notes.md").write_text("Mine")
    paths = ["/Set", "/set", "/set.html", "/notes", "/index.html"]
    site.hub(*paths)
    run = command.crawl(site, "--layout", "tree")

    assert set(run.pages) == {"/", *paths}
    assert len({name.lower() for name in run.files}) == len(run.files)
    assert (run.index["/Set"]["file"], (home / "notes.md").read_text()) == (f"{home.name}/Set.md", "Mine")


def test_rebuild_moves_between_layouts_with_no_network(site, command):
    site.page("/", paragraph("/docs/a"))
    site.page("/docs/a")
    hashed, tree = command.crawl(site), command.crawl(site, "--layout", "tree", output="tree")
    site.log.clear()

    assert command.run("rebuild", "--layout", "tree", origin=site.origin).pages == tree.pages
    assert command.run("rebuild").files.keys() == tree.files.keys()
    assert command.run("rebuild", "--layout", "hash", origin=site.origin).pages == hashed.pages
    assert sorted(path.name for path in command.output.iterdir()) == sorted([".crawl", *hashed.files])
    assert site.log == []


@pytest.mark.parametrize("layout", ["hash", "tree"])
def test_pictures_are_saved_and_linked_unless_the_guard_refuses(site, make_site, command, layout):
    private = make_site("127.0.0.2")
    far = private.url("/far.gif")
    images = f'<p><img alt=a src="data:," data-src="/pics/a.gif"><img alt=b src="{far}"><img alt=c src="/no.gif"></p>'
    site.routes["/"] = with_etag(html_page("/", images, links=["/next"]))
    site.routes["/pics/a.gif"] = wire(GIF, content_type="image/gif")
    site.page("/next")
    command.crawl(site, "--max-pages", 1)
    run = command.crawl(site, "--images", "--layout", layout, "--max-pages", 1)

    local, *others = links_in(run.pages["/"])
    assert ((command.output / run.index["/"]["file"]).parent / local).read_bytes() == GIF
    assert others == [far, site.url("/no.gif")]
    assert (set(run.pages), run.ending(far), private.log) == ({"/"}, ("skipped", "private-address"), [])
    without = command.crawl(site, "--no-images", "--prune")
    assert links_in(without.pages["/"])[0] == site.url("/pics/a.gif")
    assert not any(name.endswith(".gif") for name in without.files)


def test_the_pictures_of_the_content_come_from_any_host_and_it_gets_no_credentials(site, make_site, command):
    other = make_site("127.0.0.2")
    other.text("/robots.txt", "User-agent: *\nDisallow: /closed")
    other.page("/page", links=["/next"])
    other.routes["/old.gif"] = redirect("/moved.gif", 301)
    for number, path in enumerate(["/big.gif", "/moved.gif", "/closed.gif", "/advert.gif", "/logo.gif"]):
        other.routes[path] = site.routes[path] = wire(GIF + bytes(number), content_type="image/gif")
    shown = [other.url(path) for path in ("/big.gif", "/old.gif", "/closed.gif", "/page")] + ["/big.gif"]
    menu = f'<nav><a href="/docs/"><img src="/logo.gif"></a><img src="{other.url("/advert.gif")}"></nav>'
    body = "".join(f'<p>{prose(url)} <a href="{url}"><img alt="A weir" src="{url}"></a></p>' for url in shown)
    site.routes["/docs/"] = wire(html_page("/docs/", body).replace("<body>", f"<body>{menu}"))
    flags = "--scope", "path", "--include", "/docs/", "--images", "--layout", "tree", "--allow-private"

    for changes in ({"added"}, {"unchanged"}):
        other.log.clear()
        run = command.crawl(site, *flags, "--prune", "--header", "Authorization: Bearer walnut-7731", start="/docs/")
        targets = re.findall(r"!\[A weir\]\((.*?)\)", run.pages["/docs/"])
        folder = (command.output / run.index["/docs/"]["file"]).parent
        assert [(folder / target).is_file() for target in targets] == [True, True, False, False, True]
        assert (run.status, list(run.pages)) == (0, ["/docs/"])
        assert {entry["change"] for entry in run.index.values() if "change" in entry} == changes
        assert set(other.requested) == {"/big.gif", "/old.gif", "/moved.gif", "/page"}
        assert not any("authorization" in request.headers for request in other.log)
    assert "/logo.gif" not in site.requested


def test_links_to_sections_work_in_a_tree(site, command):
    targets = {
        "top-box": "",
        "SECT-2": "#24-day-tickets",
        "again": "#fares-1",
        "caf%C3%A9": "#café--बस",
        "GUC.Child": "#guc-child",
        "aside": "#café--बस",
        "rates": "#rates",
        "unknown": "#unknown",
    }
    body = f"""<p id="top-box">{prose(1)}</p><div id="SECT-2"><h2>2.4. <code>Day</code> tickets</h2>
        <p>{prose(2)}</p></div>
        <h2><a name="again"></a>Fares</h2><pre># Fares</pre><p>See <a href="#rates">the rates</a>.</p>
        <h2 id="café">Café &amp; बस</h2><p id="aside">A child pays half.</p>
        <dl><dt id="GUC.Child">A child</dt><dd>Half.</dd></dl>
        <table><tr><th>Zone<th>Fare<tr id="rates"><td>Inner<td>4</table>"""
    site.page("/fares", body, title="Fares")
    site.routes["/old"] = redirect("/fares", 301)
    site.page("/", "".join(f'<p>{prose(name)} <a href="/old#{name}">See</a></p>' for name in targets))
    pages = command.crawl(site, "--layout", "tree").pages
    assert re.findall(r"fares\.md([^)]*)", pages["/"]) == list(targets.values())
    assert '- <a id="guc-child"></a>**A child**' in pages["/fares"]
    assert '| <a id="rates"></a>Inner |' in pages["/fares"]

    site.page("/fares", body.replace("Day", "Week"), title="Fares")
    run = command.crawl(site)
    assert ("#24-week-tickets" in run.pages["/"], run.index["/"]["change"]) == (True, "unchanged")
    assert "<a id" not in command.crawl(site, "--layout", "hash").pages["/fares"]
