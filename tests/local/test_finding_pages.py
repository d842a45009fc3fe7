"""Pages that no plain link leads to, or that a rule might take for something else."""

import hashlib

import pytest

from support.sites import html_page, prose, redirect, wire


@pytest.mark.parametrize("start", ["/docs/", "/docs", "/docs/index.html", "/old"])
def test_a_start_url_that_redirects_deeper_keeps_its_folder(site, command, start):
    manual = ["/docs/intro/first/start", "/docs/guide/mill"]
    site.routes["/old"] = redirect("/docs/")
    site.routes["/docs/"] = site.routes["/docs"] = site.routes["/docs/index.html"] = redirect("/docs/intro/")
    site.routes["/docs/intro/"] = redirect(manual[0])
    for path in (*manual, "/shop"):
        site.page(path, links=[*manual, "/shop"])
    for _ in ("crawl", "refresh"):
        assert set(command.crawl(site, "--scope", "path", start=start).pages) == set(manual)


def test_an_llms_txt_leads_to_the_pages_of_those_that_it_lists(site, make_site, command):
    other = make_site()
    foreign = other.url("/llms.txt").replace("127.0.0.1", "localhost")
    site.text("/llms.txt", f"# Harbour\n\n- [Ferry](/ferry/llms.txt)\n- [Others]({foreign})")
    site.text("/ferry/llms.txt", "# Ferry\n\n- [Fares](fares.md)\n- [Back](/llms.txt)")
    site.text("/ferry/fares.md", f"# Fares\n\n{prose('fares')}")
    assert "/ferry/fares.md" in command.crawl(site, start="/llms.txt").pages
    assert not other.requested


def test_addresses_that_a_click_leads_to_are_followed(site, command):
    body = """<div onclick="location.href='/a'">A</div> <b onclick='window.open("/b", "_blank")'>B</b>
        <table><tr data-href="/c"><td>C</table> <select onchange="location=this.value"><option value="/d">D</select>
        <b onclick="location='/item/' + id">E</b> <b onclick="if (confirm('Sure?')) location='/wipe'">F</b>"""
    site.page("/", body)
    for path in "abcd":
        site.page(f"/{path}")
    command.crawl(site, "--no-sitemaps")
    assert set(site.requested) == {"/", "/a", "/b", "/c", "/d"}


def test_behind_a_log_in_a_button_that_leads_to_an_action_is_not_followed(site, command):
    buttons = [f"""<button onclick="location='{path}'">Go</button>""" for path in ("/servers/2/reboot", "/logout")]
    site.page("/", "".join(buttons))
    command.crawl(site, "--no-sitemaps", "--header", "Cookie: session=0123456789")
    assert set(site.requested) == {"/"}


@pytest.mark.parametrize(
    "script",
    [
        "var l = navigator.language.slice(0, 2); location = '/' + (['en', 'de'].includes(l) ? l : 'en') + '/';",
        "const all = ['en', 'de']; let l = all.find(x => navigator.language.startsWith(x)); location.replace(`/${l}/`)",
        "var to = {en: '/en/', de: '/de/'}; window.location.href = to[navigator.language] || to.en;",
        "var lang = navigator.language == 'de' ? 'de' : 'en'; location.href = lang + '/';",
    ],
)
def test_a_language_chooser_leads_to_each_language(site, command, script):
    site.routes["/"] = wire(f"<title>Welcome</title><script>{script}</script><p>One moment")
    site.page("/en/")
    site.page("/de/")
    assert set(command.crawl(site, "--no-sitemaps", "--render", "never").pages) >= {"/en/", "/de/"}
    assert site.requested.total() == 3


def test_the_hash_of_a_commit_is_no_session_id(site, command):
    hashes = [hashlib.sha256(bytes([n])).hexdigest()[:40] for n in range(10)]
    for n, name in enumerate(hashes):
        site.page(f"/commit?id={name}", links=[f"/notes?id={name}", *(f"/commit?id={x}" for x in hashes[n + 1 :][:1])])
        site.routes[f"/notes?id={name}"] = wire(html_page("first draft" if n == 9 else "last draft"))
    site.page("/", links=[f"/commit?id={hashes[0]}"])
    assert f"/notes?id={hashes[9]}" in command.crawl(site).pages
