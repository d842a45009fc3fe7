"""robots.txt, sitemaps, cookies and headers, with no network."""

import gzip
import json
import re

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from sitefold.fetch.compression import decompress, inflate
from sitefold.fetch.cookies import read_cookies
from sitefold.fetch.reply import MAX_PAUSE, Reply, actual_type, seconds_to_wait
from sitefold.fetch.robots import ROBOTS_SIZE, Robots
from sitefold.fetch.sitemaps import SITEMAP_SIZE, parse_sitemap
from sitefold.model.errors import UsageError

MAP = "http://a.test/sitemap.xml"
PAGES = ["http://a.test/1?a=b&c=d", "http://a.test/caf%C3%A9"]
ENTRIES = "<url><loc>http://a.test/1?a=b&amp;c=d</loc></url><url><loc>\n http://a.test/café </loc></url>"


def test_our_own_group_replaces_the_general_one():
    body = b"User-agent: *\nDisallow: /\nCrawl-delay: 9\n\nUser-agent: Mybot\nDisallow: /a\nCrawl-delay: 0.5"
    robots = Robots.parse(body, "mybot/2 (hello)")
    assert (robots.allows("/a"), robots.allows("/b"), robots.crawl_delay) == (False, True, 0.5)


@pytest.mark.parametrize(
    ("user_agent", "is_ours"),
    [
        ("Mozilla/5.0 (compatible; MyBot/0.1; https://a.test/bot.html)", True),
        ("Mozilla/5.0 (compatible;MyBot)", True),
        ("Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; MyBot/1.0) Chrome/99", True),
        ("MyBot/1 (compatible; Other/2)", True),
        ("Other/1 (compatible; MyBot/2)", False),
        ("Mozilla/5.0 (X11; Linux)", False),
        ("/", False),
    ],
)
def test_the_name_that_picks_a_group(user_agent, is_ours):
    robots = Robots.parse(b"User-agent: *\nDisallow: /all\nUser-agent: MyBot\nDisallow: /ours", user_agent)
    assert (robots.allows("/all"), robots.allows("/ours")) == (is_ours, not is_ours)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("padding", [0, ROBOTS_SIZE], ids=["short", "cut"])
def test_robots_txt_as_people_save_it(encoding, padding):
    body = f"User-agent: *\r\nDisallow: /café\r\n{'#' * padding}".encode(encoding)
    assert not Robots.parse(body, "bot").allows("/caf%C3%A9")


def test_bytes_that_are_not_utf_8_spoil_no_rule():
    robots = Robots.parse(b"# \xa9\nUser-agent: *\nDisallow: /\xc3\xa9\nDisallow: /\xfc\n", "bot")
    assert [robots.allows(path) for path in ("/%C3%A9", "/%FC", "/a")] == [False, False, True]


@pytest.mark.parametrize(
    ("rule", "target", "matches"),
    [
        ("/go?to=https://a", "/go?to=https%3a%2F%2Fa", True),
        ("/go?to=https%3A%2F%2Fa$", "/go?to=https://a", True),
        ("/*to=/a?b", "/go?x&to=%2Fa%3Fb", True),
        ("/*?f[", "/list?f%5Bcolour%5D=red", True),
        ("/*?f%5b", "/list?f[colour]=red", True),
        ("/*%2C", "/list?size=1,2", True),
        ("/*/print", "/go?to=/a/print", True),
        ("/wiki/Special:", "/wiki/Special%3ASearch", True),
        ("/a/b", "/a%2Fb", False),
        ("/*/print", "/go?to=%2Fa%2Fprint", False),
        ("/*&sort=", "/go?to=a%26sort%3D1", False),
        ("/*?q=a+b", "/find?q=a%2Bb", False),
        ("/*?", "/what%3F", False),
    ],
)
def test_reserved_characters_match_unless_escaping_changes_their_meaning(rule, target, matches):
    assert Robots.parse(f"User-agent: *\nDisallow: {rule}".encode(), "bot").allows(target) is not matches


def test_escapes_do_not_make_a_rule_the_longer_one():
    robots = Robots.parse(b"User-agent: *\nDisallow: /?to=%2F%3A\nAllow: /?to=/:a", "bot")
    assert [robots.allows(f"/?to=%2F%3A{rest}") for rest in "ab"] == [True, False]


def test_a_rule_that_the_size_limit_cuts_in_half_is_dropped():
    body = b"User-agent: *\n".ljust(ROBOTS_SIZE - 12, b"#") + b"\nDisallow: /private\n"
    assert Robots.parse(body, "bot").allows("/public")


@given(st.text("ab/*", max_size=8), st.booleans(), st.text("ab/", max_size=10))
def test_wildcards_match_as_a_regular_expression_would(pattern, anchored, path):
    robots = Robots.parse(f"User-agent: *\nDisallow: /{pattern}{'$' * anchored}".encode(), "bot")
    assert robots.allows(f"/{path}") is not bool(re.match(pattern.replace("*", ".*") + "$" * anchored, path))


@given(st.binary())
def test_noise_before_the_rules_does_not_hide_them(noise):
    assert not Robots.parse(b"#" + noise + b"\nUser-agent: bot\nDisallow: /a", "bot").allows("/a")


@pytest.mark.parametrize(
    "body",
    [
        f"<urlset>{ENTRIES}</urlset>".encode(),
        f'\ufeff\n <?xml version="1.0"?><urlset xmlns="x">{ENTRIES}</urlset>'.encode(),
        f'<?xml version="1.0" encoding="UTF-16"?><urlset>{ENTRIES}</urlset>'.encode("utf-16"),
        f'<?xml version="1.0" encoding="ISO-8859-1"?><urlset>{ENTRIES}</urlset>'.encode("latin-1"),
        f'<?xml version="1.0" encoding="UTF-16"?><urlset>{ENTRIES}</urlset>'.encode(),
        f'<?xml version="1.0" encoding="UTF-8"?><urlset>{ENTRIES}<!-- '.encode() + b"\xa9 --></urlset>",
        b"<urlset><url><title>\xe9t\xe9 \xe2\x80</title></url>" + f"{ENTRIES}</urlset>".encode(),
        b"# \xa9\r" + f"{PAGES[0]}\rhttp://a.test/café".encode(),
        f"<urlset>{ENTRIES.replace('&amp;', '&')}<title><![CDATA[A & B]]></title></urlset>".encode(),
        f"<urlset><url><loc><![CDATA[{PAGES[0]}]]></loc></url>{ENTRIES.replace('&amp;', '&')}</urlset>".encode(),
        f"<urlset><!-- <![CDATA[ -->{ENTRIES.replace('&amp;', '&')}</urlset>".encode(),
        f'<?xml version="1.0" encoding="macintosh"?><urlset>{ENTRIES}</urlset>'.encode("mac-roman"),
        f"\ufeff<urlset>{ENTRIES}</urlset>".encode("utf-16-be"),
        f"<urlset>{ENTRIES.replace('é', '%C3%A9')}</urlset>".encode("utf-16-be"),
        f"<urlset>{ENTRIES}</urlset>".encode("utf-32"),
        f"<urlset>{ENTRIES.replace('&amp;', '&')}</urlset>".encode(),
        re.sub("<(/?)", r"<\1sm:", f"<urlset>{ENTRIES}</urlset>").encode(),
        f"<urlset>{ENTRIES}<url><image:image><image:loc>/x.png</image:loc></image:image></url></urlset>".encode(),
        gzip.compress(f"<urlset>{ENTRIES}</urlset>".encode(), mtime=0),
        f"\ufeff# ours\r\n{PAGES[0]}\r\n\r\n{PAGES[1]}\r\n".encode(),
        f"<rss><channel>{ENTRIES.replace('url>', 'item>').replace('loc>', 'link>')}</channel></rss>".encode(),
        '<feed><entry><link href="/1?a=b&amp;c=d"/></entry><entry><link href="café"/></entry></feed>'.encode(),
    ],
)
def test_sitemaps_in_all_their_forms(body):
    pages, sitemaps, problem, entries, _ = parse_sitemap(body, MAP)
    assert ([*pages, *entries], sitemaps, problem) == (PAGES, [], "")


@pytest.mark.parametrize(
    ("feed", "paths"),
    [
        ('<feed xml:base="/a/"><entry xml:base="b/"><link xml:base="c/" href="d"/></entry></feed>', ["/a/b/c/d"]),
        ('<feed><entry xml:base="/a/"><link href="b"/></entry><entry><link href="c"/></entry></feed>', ["/a/b", "/c"]),
        (
            '<feed><entry><link type="image/png" href="a"/><link type="text/html" href="b"/></entry></feed>',
            ["/b"],
        ),
        ('<feed><entry><link rel="edit" href="a"/><id>http://a.test/b</id></entry></feed>', []),
        ('<rss xml:base="/a/"><item><link>b</link></item></rss>', ["/a/b"]),
        ('<rss><item><atom:link href="a"/></item></rss>', ["/a"]),
        ("<rss><item><link/><guid> http://a.test/a </guid></item></rss>", ["/a"]),
        ("<rss><item><guid>http://a.test/a</guid><link>/b</link></item></rss>", ["/b"]),
        ('<rss><item><guid isPermaLink="false">http://a.test/a</guid></item></rss>', []),
        ("<rss><item><guid>1234</guid></item><item><guid>urn:uuid:1</guid></item></rss>", []),
        ('<rdf:RDF><item rdf:about="/a"><link>/b</link></item><item rdf:about="/c"/></rdf:RDF>', ["/b", "/c"]),
    ],
)
def test_the_address_of_a_feed_s_entry(feed, paths):
    assert list(parse_sitemap(feed.encode(), MAP).entries) == [f"http://a.test{path}" for path in paths]


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "c">]><urlset>&b;</urlset>', "entities"),
        (b"<a>" * 1000, "nest"),
        (b'<feed xml:base="/%s/">' % (b"a" * 3000), "xml:base"),
        (gzip.compress(b" " * (SITEMAP_SIZE + 1), 1), "larger"),
        (b"\x1f\x8bnonsense", "damaged"),
        (b"<html><p>Not found", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sitemap_past_a_limit_says_so(body, problem):
    assert problem in parse_sitemap(body, MAP).problem


@given(st.integers(0, len(ENTRIES)), st.binary(max_size=20))
def test_a_sitemap_that_breaks_off_keeps_what_came_before(length, noise):
    body = f"<urlset><url><loc>/first</loc></url>{ENTRIES[:length]}".encode() + noise
    pages, _, problem, *_ = parse_sitemap(body, MAP)
    assert pages[0] == "http://a.test/first"
    assert problem.startswith("line ")


@given(st.lists(st.binary(max_size=50_000), min_size=1, max_size=3), st.integers(0, 1000))
def test_inflating_stops_one_byte_past_the_limit(members, most):
    assert inflate(b"".join(map(gzip.compress, members)), most) == b"".join(members)[: most + 1]
    assert decompress(b"".join(map(zstandard.compress, members)), "zstd", most) == b"".join(members)[: most + 1]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("Thu, 01 Jan 1970 00:01:40 GMT", 90), ("-1", 0), ("soon", 0), ("9" * 400, MAX_PAUSE)],
)
def test_retry_after(value, seconds):
    assert seconds_to_wait(Reply(MAP, 503, [("retry-after", value), ("date", "today")]), now=10) == seconds


@pytest.mark.parametrize("now", [0, 4e9])
@pytest.mark.parametrize(
    "date", ["Mon, 01 Jan 2024 10:00:00 GMT", "Monday, 01-Jan-24 10:00:00 GMT", "Mon Jan  1 10:00:00 2024"]
)
def test_a_date_in_retry_after_is_on_the_server_s_clock(date, now):
    reply = Reply(MAP, 503, [("retry-after", "Mon, 01 Jan 2024 10:00:09 GMT"), ("date", date)])
    assert seconds_to_wait(reply, now) == 9


@pytest.mark.parametrize(
    ("declared", "head", "actual"),
    [
        ("text/html", b"%PDF-1.7", "application/pdf"),
        ("text/html", b"\0\1\2\3" * 9, "application/octet-stream"),
        ("text/html", "<p>Hi".encode("utf-16"), "text/html"),
        ("text/html", b"Only words", "text/html"),
        ("", b"\n<!DOCTYPE html>", "text/html"),
        ("text/plain", b"<html>", "text/plain"),
    ],
)
def test_what_a_body_really_is(declared, head, actual):
    assert actual_type(declared, head, "http://a.test/") == actual


@pytest.mark.parametrize(
    "text",
    [
        "# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.a.test\tTRUE\t/\tTRUE\t0\tsid\tx=1\r\n",
        ".a.test TRUE / TRUE 4102444800 sid x=1\n.a.test TRUE / TRUE 1 old gone",
        ".a.test\tTRUE\t/\tTRUE\t4.1E+09\tsid\tx=1\n.a.test\tTRUE\t/\tTRUE\t0\t\tnameless",
        '"# Netscape HTTP Cookie File"\n".a.test"\t"TRUE"\t"/"\t"TRUE"\t"4,102,444,800"\t"sid"\t"x=1"\n""\t""',
        json.dumps([{"domain": ".a.test", "name": name, "value": "x=1", "secure": True} for name in ("", "sid")]),
        json.dumps([{"domain": "a.test", "hostOnly": False, "name": "sid", "value": "x=1", "secure": True}]),
        json.dumps({"cookies": [{"domain": ".a.test", "name": "sid", "value": "x=1", "secure": True, "expires": -1}]}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_cookie_files(tmp_path, text, encoding):
    (tmp_path / "cookies").write_bytes(text.encode(encoding))
    assert [cookie[:6] for cookie in read_cookies(tmp_path / "cookies")] == [("sid", "x=1", "a.test", True, "/", True)]


def test_a_cookies_name_may_hold_a_space(tmp_path):
    (tmp_path / "cookies").write_text("a.test\tFALSE\t/\tFALSE\t0\tMy Site\tx")
    assert [cookie[:2] for cookie in read_cookies(tmp_path / "cookies")] == [("My Site", "x")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n\nsid=secret", "line 3"), ('[{"value": "secret"}]', "cookie 1"), ("a.test TRUE / TRUE 1 a secret", "expired")],
)
def test_a_bad_cookie_file_is_explained_without_its_values(tmp_path, text, message):
    (tmp_path / "cookies").write_text(text)
    with pytest.raises(UsageError, match=message) as caught:
        read_cookies(tmp_path / "cookies")
    assert "secret" not in str(caught.value)
