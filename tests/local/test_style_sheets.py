"""Linked style sheets are read for the pages whose code depends on them, and for no others."""

import pytest

from support.sites import html_page, prose, wire

SHEET = """@media print { .a .b { display: inline } } .a .b { display: none } .a:hover .b { display: block }
.listing div { white-space: pre } .source { white-space: pre-wrap; font-family: Menlo, monospace }"""
HINT = '<pre><span class="a">toll<span class="b">Boat</span></span> = 2</pre>'
LINES = '<div class="listing"><div>if tide:</div><div></div><div>    sail()</div></div>'
TEXT = '<div class="source">if tide:\n\n    sail()</div>'


def styled_site(site, *contents):
    site.routes["/site.css"] = wire(SHEET, content_type="text/css")
    head = '<link rel="stylesheet" href="/site.css">'
    for n, content in enumerate(contents):
        body = f"<p>{prose(n)}</p>{content}<p>{prose(-n - 1)}</p>"
        site.routes[f"/{n or ''}"] = wire(html_page(n, body, [f"/{n + 1}"][: len(contents) - n - 1], head))


def test_rules_of_a_linked_sheet_hold_in_a_crawl_a_rebuild_and_get(site, command):
    styled_site(site, HINT, LINES, TEXT)
    pages = command.crawl(site).pages

    assert site.requested["/site.css"] == 1
    assert "```\ntoll = 2\n```" in pages["/"]
    assert all("```\nif tide:\n\n    sail()\n```" in pages[path] for path in ("/1", "/2"))
    assert command.run("rebuild", origin=site.origin).pages == pages
    assert "```\ntoll = 2\n```" in command.run("get", site.url("/")).stdout


@pytest.mark.parametrize(
    ("content", "robots"),
    [('<pre><span class="k">if</span> x</pre>', ""), (HINT, "User-agent: *\nDisallow: /site.css")],
)
def test_sheet_is_not_asked_for_without_need_or_leave(site, command, content, robots):
    styled_site(site, content)
    site.routes["/robots.txt"] = wire(robots, content_type="text/plain")

    assert command.crawl(site).pages
    assert "/site.css" not in site.requested


def test_page_whose_sheet_failed_is_saved_and_mended_by_a_refresh(site, command):
    styled_site(site, HINT)
    sheet, site.routes["/site.css"] = site.routes["/site.css"], wire(status=503)
    assert "tollBoat = 2" in command.crawl(site, "--retries", 0).pages["/"]
    site.routes["/site.css"] = sheet

    assert "toll = 2" in command.crawl(site).pages["/"]
