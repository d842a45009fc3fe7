"""Which links a crawl with credentials follows.

A line of links/*.txt is an address, the link's content, and perhaps its attributes. Each is judged alone on its page.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.model.pages import ScanOptions
from sitefold.model.records import Discovery, State, UrlRecord
from sitefold.policy.admission import by_sitemap, discovered, links_by_discovery
from sitefold.policy.rules import Rules
from sitefold.settings import Settings
from support.scans import scan_page

SITE = "https://mill.example"


def rules_with(**settings):
    return Rules(Settings(scope="any", documents=True, **settings), logged_in=True)


def skipped_on(html, page="/", **settings):
    """The reason for each link of the page that is not followed."""
    rules = rules_with(**settings)
    scan = scan_page(Facts(parse_html(html.encode(), "utf-8"), SITE + page), ScanOptions(actions=True), rendered=False)
    records = {}
    for urls, found in links_by_discovery(UrlRecord(SITE + page, State.FETCHED, Discovery()), scan, rules):
        records |= {url: discovered(url, records.get(url), found, rules) for url in urls}
    return {url.removeprefix(SITE): record.ending.reason for url, record in records.items() if record.ending}


def link(href, content, attributes=""):
    return f'<a href="{href}" {attributes}>{content}</a>'


def lines_of(name):
    lines = (Path(__file__).parent / "links" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.mark.parametrize("line", lines_of("actions.txt"))
def test_an_action_is_not_followed(line):
    assert list(skipped_on(link(*line.split(" | "))).values()) in (["changes-site"], ["log-out"])


@pytest.mark.parametrize("line", lines_of("pages.txt"))
def test_a_page_is_followed(line):
    assert skipped_on(link(*line.split(" | "))) == {}


def test_a_word_after_several_records_is_no_title():
    rows = "".join(link(f"/servers/{n}/spin-down", "Spin down") for n in (1, 2))
    assert list(skipped_on(rows)) == ["/servers/1/spin-down", "/servers/2/spin-down"]


def test_a_word_after_the_record_that_the_page_shows_is_no_title():
    assert skipped_on(link("/servers/1/spin-down", "Spin down"), page="/servers/1")


def test_one_word_is_a_title_in_a_heading_or_among_titles():
    flour = link("/t/2/flour", "Flour")
    assert skipped_on(flour)
    assert not skipped_on(f"<h2>{flour}</h2>")
    assert not skipped_on(flour + link("/t/1/mill-wheels", "Mill wheels") + link("/t/1/mill-wheels", "3 replies"))


def test_a_tab_among_tabs_is_followed_unless_it_is_a_verb():
    tabs = "".join(f"<li>{link(f'/servers/1/{name}', name)}</li>" for name in ("firewall", "edit", "rebuild"))
    assert list(skipped_on(f'<ul class="nav-tabs">{tabs}</ul>')) == ["/servers/1/edit", "/servers/1/rebuild"]


def test_a_record_with_a_button_and_a_title_is_followed():
    assert not skipped_on(link("/x/1?v=2", "Edit", "class=btn") + link("/x/1?v=2", "The mill"))


def test_include_lets_through_only_the_word_that_it_names():
    links = link("/servers/1/firewall", "Firewall") + link("/servers/1/hibernate", "Hibernate")
    assert list(skipped_on(links, include=("/servers/", "/firewall$"))) == ["/servers/1/hibernate"]


@pytest.mark.parametrize(("word", "state"), [("firewall", "queued"), ("delete", "done")])
def test_a_sitemap_settles_a_doubt_whether_it_is_read_first_or_last(word, state):
    url, rules = f"{SITE}/servers/1/{word}", rules_with()
    ways = [Discovery(depth=1, referrer=SITE), by_sitemap(f"{SITE}/sitemap.xml", SITE)]
    for first, last in (ways, ways[::-1]):
        assert discovered(url, discovered(url, None, first, rules), last, rules).state == state


def test_a_long_name_after_several_records_is_no_title():
    rows = "".join(link(f"/users/{n}/request-a-new-password", "Request a new password") for n in (1, 2))
    assert len(skipped_on(rows)) == 2
    assert skipped_on(link("/users/1/request-a-new-password", "Request a new password"), page="/users/1")


PARTS = ["/", "/5", "/docs", "/wiki", "/delete", "/read", "-", "_", "?", "&", "=", "do", "id", "%", "é", ";", ".html"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=8), st.sampled_from(["", "×", "Delete this", "Mill", "<i></i>"]))
def test_any_link_gets_a_verdict_and_a_scripted_one_is_never_followed(parts, content):
    href = "/x" + "".join(parts)
    assert len(skipped_on(link(href, content))) <= 1
    assert len(skipped_on(link(href, content, "data-method=post"))) == 1
