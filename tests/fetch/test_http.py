"""The client against real sockets: requests, replies and limits."""

import asyncio
import gzip
import itertools
import threading
import time
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import brotli
import psutil
import pytest
import zstandard

from sitefold.fetch.request import Request
from support.client import PAGE, client, fetch, send
from support.command import wait_until
from support.servers import Server, http2
from support.sites import redirect, wire

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"

ZSTD = zstandard.compress(PAGE)
REPLIES = {
    "gzip": (wire(gzip.compress(PAGE), content_encoding="gzip"), PAGE),
    "deflate": (wire(zlib.compress(PAGE), content_encoding="deflate"), PAGE),
    "bare deflate": (wire(zlib.compress(PAGE, wbits=-15), content_encoding="deflate"), PAGE),
    "gzip in two members": (wire(gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]), content_encoding="gzip"), PAGE),
    "brotli": (wire(brotli.compress(PAGE), content_encoding="br"), PAGE),
    "twice compressed": (wire(brotli.compress(gzip.compress(PAGE)), content_encoding="gzip, BR"), PAGE),
    "gzip among other words": (wire(gzip.compress(PAGE), content_encoding="identity\r\nContent-Encoding: gzip"), PAGE),
    "gzip said twice": (wire(gzip.compress(PAGE), content_encoding="gzip,gzip"), PAGE),
    "short brotli": (wire(brotli.compress(PAGE)[:-3], content_encoding="br"), "reset"),
    "false brotli": (wire(PAGE, content_encoding="br"), "bad-reply"),
    "zstd": (wire(ZSTD, content_encoding="zstd"), PAGE),
    "zstd in frames": (wire(b"\x50\x2a\x4d\x18\1\0\0\0x" + ZSTD * 2 + b"\n", content_encoding="zstd"), PAGE * 2),
    "zstd over gzip": (wire(zstandard.compress(gzip.compress(PAGE)), content_encoding="x-gzip, none, ZSTD"), PAGE),
    "short zstd": (wire(ZSTD[:-3], content_encoding="zstd"), "reset"),
    "damaged zstd": (wire(ZSTD[:4] + b"\xff" * 20, content_encoding="zstd"), "bad-reply"),
    "false zstd": (wire(PAGE, content_encoding="zstd"), PAGE),
    "deflate called gzip": (wire(zlib.compress(PAGE), content_encoding="gzip"), PAGE),
    "gzip called deflate": (wire(gzip.compress(PAGE), content_encoding="deflate"), PAGE),
    "unreadable encoding": (wire(PAGE, content_encoding="compress"), "bad-reply"),
    "too many encodings": (wire(PAGE, content_encoding="gzip," * 6), "bad-reply"),
    "large inside": (
        wire(gzip.compress(gzip.compress(PAGE * 10, 0)), content_encoding="gzip,gzip"),
        "too-large",
    ),
    "charset as encoding": (wire(PAGE, content_encoding="utf-8"), PAGE),
    "false gzip": (wire(PAGE, content_encoding="gzip"), PAGE),
    "chunked": (HEAD + b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n2\r\nHi\r\n0\r\nX: y\r\n\r\n", b"<p>Hi"),
    "until the end": (b"HTTP/1.0 200 OK\r\n\r\n" + PAGE, PAGE),
    "bare line feeds": (b"HTTP/1.1 200 OK\nContent-Length: 5\n\n<p>Hi", b"<p>Hi"),
    "early hints": (b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + wire(PAGE), PAGE),
    "repeated length": (HEAD + b"Content-Length: 5\r\nContent-Length: 5\r\n\r\n<p>Hi", b"<p>Hi"),
    "folded header": (HEAD + b"X-Long: a\r\n b\r\nContent-Length: 5\r\n\r\n<p>Hi", b"<p>Hi"),
    "junk header": (HEAD + b"PHP Warning: line 3\r\nBad Name : x\r\nContent-Length: 5\r\n\r\n<p>Hi", b"<p>Hi"),
    "more than announced": (wire(b"<p>Hi") + b"junk", b"<p>Hi"),
    "no type": (wire(PAGE, content_type=None), PAGE),
    "unwanted": (wire(b"\x89PNG\r\n" + PAGE), b""),
    "unwanted and large": (wire(PAGE * 100, content_type="video/mp4"), b""),
    "short": (wire(PAGE)[:-1], "reset"),
    "short chunks": (HEAD + b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n", "reset"),
    "short chunks, in capitals": (HEAD + b"TRANSFER-ENCODING:  Chunked \r\n\r\n3\r\n<p>\r\n", "reset"),
    "short chunks with a length": (HEAD + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n<p>", "reset"),
    "short gzip": (wire(gzip.compress(PAGE)[:-9], content_encoding="gzip"), "reset"),
    "nothing": (b"", "reset"),
    "short head": (HEAD, "reset"),
    "damaged chunks": (HEAD + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n<p>\r\n", "bad-reply"),
    "line that is no header": (HEAD + b"PHP Warning (line 3)\r\n\r\n<p>Hi", "bad-reply"),
    "switch of protocols": (b"HTTP/1.1 101 X\r\nUpgrade: x\r\n\r\n", "bad-reply"),
    "long head": (HEAD + (b"X: %s\r\n" % (b"y" * 1000)) * 260 + b"\r\n<p>Hi", b"<p>Hi"),
    "too long a head": (HEAD + (b"X: %s\r\n" % (b"y" * 1000)) * 262 + b"\r\n<p>Hi", "bad-reply"),
    "not http": (b"SSH-2.0\r\n\r\n", "bad-reply"),
    "endless head": (HEAD + b"X: y\r\n" * 100_000, "bad-reply"),
    "large": (wire(PAGE * 10), "too-large"),
    "large, unannounced": (HEAD + b"\r\n" + PAGE * 10, "too-large"),
    "bomb": (wire(gzip.compress(PAGE * 1000), content_encoding="gzip"), "too-large"),
}


@pytest.mark.parametrize("name", REPLIES)
def test_replies_as_servers_really_send_them(site, name):
    sent, expected = REPLIES[name]
    site.routes["/"] = lambda _: iter([sent])
    assert fetch(site.url()) == expected


@pytest.mark.parametrize("separator", [", ", "\r\nContent-Type: "])
@pytest.mark.parametrize(
    ("types", "charset"),
    [
        (["text/plain; charset=gbk", "text/html"], None),
        (["text/html; charset=gbk", "text/html"], "gbk"),
        (["text/html; charset=gbk", "TEXT/HTML; charset=big5"], "big5"),
        (["text/html; charset=gbk", "*/*", "junk", ""], "gbk"),
        (["junk", 'text/html; note="a, text/plain"; charset=gbk'], "gbk"),
    ],
)
def test_the_last_valid_content_type_holds(site, types, charset, separator):
    site.routes["/"] = wire(PAGE, content_type=separator.join(types))
    reply = send(site.url())
    assert (reply.mime_type, reply.charset, reply.body) == ("text/html", charset, PAGE)


def test_a_head_that_comes_byte_by_byte(site):
    site.routes["/"] = lambda _: (bytes([byte]) for byte in b"HTTP/1.1 100 Continue\r\n\r\n" + wire("<p>Hi"))
    assert fetch(site.url()) == b"<p>Hi"


def test_one_connection_serves_pages_and_errors(site):
    site.page("/")
    fetch(site.url(), site.url("/missing"), site.url())
    assert len({request.client_port for request in site.log}) == 1
    assert "gzip" in site.log[0].headers["accept-encoding"]


def test_a_connection_that_the_server_closed_is_replaced(site):
    site.routes["/"] = lambda _: iter([wire(PAGE)])
    assert fetch(*[site.url()] * 5) == PAGE


def test_a_connection_that_is_closed_as_the_request_comes_is_replaced(site):
    site.routes["/"] = lambda _: iter([]) if len(site.log) == 2 else wire(PAGE)
    assert fetch(site.url(), site.url()) == PAGE
    assert len(site.log) == 3


def test_a_secure_body_may_end_with_the_connection(secure_site):
    secure_site.routes["/"] = lambda _: iter([HEAD + b"\r\n" + PAGE])
    secure_site.routes["/short"] = lambda _: iter([wire(PAGE)[:-1]])
    assert fetch(secure_site.url()) == PAGE
    assert send(secure_site.url("/short")).detail == "the body was cut short"


@pytest.mark.parametrize("target", ["/%c3%A9%2f?%7e=%7E", "/a/../b/./c", "/a//b;c?", "/[x]|^{y}?a=`\\'%zz"])
def test_the_target_is_sent_as_written(site, make_site, target):
    proxy = make_site()
    fetch(site.url(target + "#part"))
    fetch(site.url(target), proxy=proxy.origin)
    assert [request.path for request in site.log + proxy.log] == [target, site.url(target)]


@pytest.mark.parametrize("more", [b"", b"Location: /other\r\n"])
def test_a_redirect_is_not_followed(site, more):
    site.routes["/"] = redirect("/next")[:-2] + more + b"\r\n"
    assert send(site.url()).header("location") == "/next"
    assert site.requested == {"/": 1}


def test_methods_and_headers_do_not_outlast_their_request(site):
    site.page("/")
    headers = {"Content-Type": "a/b", "X-Empty": "", "X-Two": "a\r\nX-Lines: b"}
    posts = [Request(site.url(), 9999, given, method="POST", body=b"a\0b") for given in (headers, {})]
    send(*posts, Request(site.url(), 9999, method="HEAD"), site.url())

    usual = {"host", "user-agent", "accept", "accept-encoding"}
    assert [(seen.method, seen.body, seen.headers.keys() - usual) for seen in site.log] == [
        ("POST", b"a\0b", {"content-length", "content-type", "x-empty"}),
        ("POST", b"a\0b", {"content-length"}),
        ("HEAD", b"", set()),
        ("GET", b"", set()),
    ]


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("zstd", zstandard.compress),
        ("br", lambda data: brotli.compress(data, quality=2)),
    ],
)
def test_a_bomb_takes_little_memory(site, encoding, compress):
    site.routes["/"] = wire(compress(b" " * 60_000_000), content_encoding=encoding)
    tracemalloc.start()
    try:
        assert fetch(Request(site.url(), 500_000)) == "too-large"
        assert len(fetch(Request(site.url(), 500_000, truncate=True))) == 500_001
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("head", "options", "expected"),
    [
        (wire(content_type="video/mp4", content_length=None), {"wants_type": "text/html".__eq__}, b""),
        (wire(content_length=None) + b"%PDF-", {"wants_type": "text/html".__eq__}, b""),
        (wire(status=404, content_length=None), {}, b""),
        (wire(content_length=None), {}, "too-large"),
        (wire(content_length=None) + b"<p>Starts", {"truncate": True}, b"<p>Starts"),
    ],
)
def test_an_endless_body_is_not_read(site, head, options, expected):
    site.routes["/"] = lambda _: itertools.chain([head], itertools.repeat(PAGE))
    assert fetch(Request(site.url(), 10_000, **options))[:9] == expected


def slowly(*parts, pause):
    for part in parts:
        yield part
        time.sleep(pause)


def test_an_error_whose_body_never_comes_is_still_a_reply(site):
    site.routes["/"] = lambda _: slowly(wire(status=404, content_length=5), pause=5)
    assert send(site.url()).status == 404


def test_silence_times_out(site):
    site.routes["/"] = lambda _: slowly(HEAD + b"\r\n<p>", pause=3)
    error = send(site.url(), timeout=0.2)
    assert (error.reason, error.detail, error.passing) == ("timeout", "no whole reply within 0.2 s", True)


def test_each_megabyte_earns_time(site):
    site.routes["/"] = lambda _: slowly(HEAD + b"\r\n" + b"x" * 9_000_000, b"x", pause=0.7)
    assert len(fetch(Request(site.url(), 10_000_000), timeout=1)) == 9_000_001


def test_http2_carries_requests_side_by_side_on_one_connection(tls):
    async def run(origin):
        async with client() as http:
            await http.send(Request(f"{origin}/missing", 100))
            return await asyncio.gather(*(http.send(Request(origin + path, 100)) for path in paths))

    paths = ["/%c3%A9", "/a/../b?", "//c"]
    tls.set_alpn_protocols(["h2", "http/1.1"])
    with Server(http2, tls) as server:
        replies = asyncio.run(run(f"https://{server.address}"))

    assert [reply.body.decode() for reply in replies] == [f"<p>{path}" for path in paths]
    assert len({(seen["port"], seen["cookie"]) for seen in server.log[1:]}) == 1
    assert server.log[0]["port"] == server.log[1]["port"]


def test_a_host_whose_http2_fails_is_asked_again_in_http1(tls):
    tls.set_alpn_protocols(["h2", "http/1.1"])
    with Server(http2, tls) as server:
        url = f"https://{server.address}/faulty"
        assert (send(url).reason, send(url).passing) == ("reset", True)
        assert fetch(url, url) == b"<p>HTTP/1.1"


@pytest.fixture(params=[False, True], ids=["on the caller's loop", "on a thread, as on Windows"])
def either_loop(request, monkeypatch):
    monkeypatch.setattr("sitefold.fetch.http.NEEDS_THREAD", request.param)


def test_on_sending_is_called_only_once_there_is_a_connection(site, either_loop):
    async def run(url):
        async with client() as http:
            call = http.send(Request(url, 100), lambda: calls.append(threading.current_thread()))
            await asyncio.gather(call, return_exceptions=True)

    calls = []
    asyncio.run(run(site.url().replace("http:", "https:")))
    asyncio.run(run(site.url()))
    assert calls == [threading.current_thread()]


def test_cancelling_hangs_up(either_loop):
    def wait_for_the_end(connection, log):
        log.append(connection.rfile.readline())
        log.append(connection.rfile.read())

    async def run(server):
        async with client() as http:
            task = asyncio.create_task(http.send(Request(f"http://{server.address}/", 100)))
            await asyncio.to_thread(wait_until, lambda: server.log)
            task.cancel()
            await asyncio.to_thread(wait_until, lambda: len(server.log) == 2, 10)

    with Server(wait_for_the_end) as server:
        asyncio.run(run(server))


def test_a_bug_in_a_callback_is_raised(site, capfd):
    site.page("/")
    with pytest.raises(ZeroDivisionError):
        send(Request(site.url(), 100, wants_type=lambda _: 1 / 0))
    assert capfd.readouterr().err == ""


def test_several_threads_crawl_at_once(site):
    site.routes["/"] = wire(PAGE)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: fetch(*[site.url()] * 20), range(4))) == [PAGE] * 4


def test_open_connections_are_bounded(site):
    def count():
        return sum(each.raddr[1:] == (site.server_port,) for each in psutil.Process().net_connections())

    async def run():
        async with client() as http:
            for number in range(250):
                await http.send(Request(f"http://h{number}.localhost:{site.server_port}/", 100))
            return count()

    assert 100 < asyncio.run(run()) <= 200
    assert count() == 0
