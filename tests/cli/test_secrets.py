"""No message, log, event or file repeats a credential."""

import pytest

from support.sites import redirect, wire

URL = "http://127.0.0.1:9/"


@pytest.mark.parametrize(
    "words",
    [
        ["status", "http://ann:s3cret=@127.0.0.1:9"],
        ["http://ann:s3cret/x@127.0.0.1:9"],
        ["--url", "http://ann:s3cret/x@127.0.0.1:9"],
        ["--url", "htp://ann:s3cret#@127.0.0.1:9"],
        ["--urls", "http://ann:s3cret@127.0.0.1:9/list"],
        ["--urls", "http://s3cret@127.0.0.1:9/list"],
        ["--url", URL, "--header", "X-Key:", "s3cret"],
        ["--url", URL, "--header=X-Key:", "s3cret.a"],
        ["--url", URL, "--header", "Bearer s3cret"],
        ["--url", URL, "--headers=X-Key: s3cret"],
        ["--url", URL, "-HX-Key: s3cret"],
        ["--url", URL, "-uann:s3cret"],
        ["--url", URL, "--proxy", "ftp://ann:s3cret@127.0.0.1:9"],
        ["--url", URL, "--proxy", "http://ann:s3cret%00@127.0.0.1:9"],
        ["--url", URL, "--proxy", "http://ann:a", "s3cret"],
        ["--url", URL, "--cookies", "sid=s3cret"],
        ["--url", URL, "--cookies", "sid=s3cret" * 99],
        ["--url", URL, "--cookies", "jar.json"],
        ["--url", URL, "--scope", "http://ann:s3cret@127.0.0.1:9"],
        ["--url", URL, "--debug=http://s3cret@127.0.0.1:9"],
        ["explain", "http://ann:s3cret/x@127.0.0.1:9"],
        ["fleet", "redis://:s3cret@127.0.0.1:9"],
    ],
    ids=lambda words: " ".join(words[-2:])[:60],
)
def test_bad_usage_is_explained_without_the_credential(command, words):
    (command.folder / "jar.json").write_text('[{"name": "sid", "value": "s3cret\\ud800", "domain": "127.0.0.1"}]')
    run = command.run(*words)
    assert run.status == 2
    assert "s3cret" not in run.stderr + run.stdout


def test_a_bad_line_of_dotenv_is_not_repeated(command):
    (command.folder / ".env").write_text("REDIS_URL='redis://:s3cret@127.0.0.1:9\n")
    run = command.run("fleet", "status")
    assert (run.status, "line 1" in run.stderr, "s3cret" in run.stderr) == (2, True, False)


def test_an_at_sign_in_a_path_is_no_log_in(site, command):
    site.page("/")
    command.crawl(site)
    assert site.url("/@ann") in command.run("explain", site.url("/@ann")).stderr


def test_a_crawl_writes_no_credential_anywhere(site, make_site, command):
    proxy = make_site()
    with_login = site.origin.replace("//", "//ann:s3cret@")
    proxy.page(site.url(), links=[f"{with_login}/moved", "/proxy", "/cut"])
    proxy.routes[site.url("/robots.txt")] = wire(f"Sitemap: {with_login}/absent.xml")
    proxy.routes[site.url("/moved")] = redirect(f"{with_login}/absent", set_cookie="new=s3cret")
    proxy.routes[site.url("/proxy")] = wire(status=407)
    proxy.routes[site.url("/cut")] = lambda _: iter([b"HTTP/1.1 200 OK\r\nSet-Cookie s3cret\r\n\r\n"])
    (command.folder / "jar.txt").write_text("127.0.0.1 FALSE / FALSE 0 sid s3cret")
    login = ["--header", "X-Key: s3cret", "--cookies", "jar.txt", "--proxy", proxy.origin.replace("//", "//b:s3cret#@")]
    run = command.run("--url", with_login, "--rate", 0, "--retries", 0, "--debug", "--events", *login)

    assert {"authorization", "proxy-authorization", "cookie", "x-key"} <= proxy.log[-1].headers.keys()
    assert "s3cret" not in run.stdout + run.stderr + command.run("status").stdout
    assert b"s3cret" not in run.files["index.jsonl"]
