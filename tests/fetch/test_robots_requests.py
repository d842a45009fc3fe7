"""What a crawl makes of robots.txt, by what the server saw."""

import gzip

import pytest

from support.sites import html_page, wire

RULES = b"User-agent: *\nDisallow: /office\n"


@pytest.mark.parametrize(
    "reply",
    [
        wire(gzip.compress(RULES)[:10] + b"\xff" * 40, content_encoding="gzip"),
        wire(RULES, content_encoding="compress"),
        wire(RULES[:5], status=206),
        wire(status=407),
    ],
    ids=["damaged", "unknown encoding", "partial", "from the proxy"],
)
def test_a_robots_txt_that_cannot_be_read_is_not_taken_for_absent(site, command, reply):
    site.routes["/robots.txt"] = reply
    site.hub("/office")
    assert command.crawl(site, "--retries", 0, "--robots-on-error", "deny").status == 1
    assert not site.requested


def test_a_damaged_robots_txt_does_not_replace_the_last_copy(site, command):
    site.hub("/office")
    for reply in (wire(RULES), wire(RULES, content_encoding="br")):
        site.routes["/robots.txt"] = reply
        command.crawl(site, "--retries", 0)
    assert site.requested == {"/": 2}


def test_nofollow_finds_the_name_inside_a_compatible_user_agent(site, command):
    site.page("/meta", links=["/a"], head='<meta name="MyBot" content="nofollow">')
    site.routes["/header"] = wire(html_page("header", links=["/b"]), x_robots_tag="MyBot: nofollow")
    site.hub("/meta", "/header")
    command.crawl(site, "--user-agent", "Mozilla/5.0 (compatible; MyBot/1)")
    assert set(site.requested) == {"/", "/meta", "/header"}


def test_a_user_agent_without_a_name_obeys_the_general_group(site, command):
    site.routes["/robots.txt"] = wire(RULES)
    site.hub("/shop", "/office")
    assert command.crawl(site, "--user-agent", "/").status == 0
    assert set(site.requested) == {"/", "/shop"}
