"""A site that repeats a credential in its pages cannot bring it into the folder."""

import gzip
import sqlite3
import zipfile
from base64 import b64encode
from contextlib import closing, suppress
from io import BytesIO
from urllib.parse import quote

from sitefold.model.blobs import DamagedError, unpack
from support.sites import html_page, redirect, wire

SESSION = "9F2A77C01B3D44E5A6B7C8D9E0F11223"
RENEWED = "77C01B3D9F2A44E5A6B7C8D9E0F1ABCD"
TOKEN = "qT3x9LmPz0Kd4Hs+Yw8nB4c1Ue7Vf2/Ab=="
COOKIES = ("--header", f"Cookie: lang=en; theme=dark; user=ann.smith; JSESSIONID={SESSION}")


def stored_bytes(folder):
    """Every file, with its name, and every value of the state, unpacked."""
    parts = [bytes(file) + (file.read_bytes() if file.is_file() else b"") for file in folder.rglob("*")]
    with closing(sqlite3.connect(folder / ".crawl/state.sqlite")) as state:
        for (table,) in state.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for value in (value for row in state.execute(f"SELECT * FROM {table}") for value in row):
                with suppress(DamagedError, TypeError):
                    parts.append(unpack(value))
    return b"\n".join(parts)


def test_links_are_sent_as_written_and_stored_without_their_secrets(site, command):
    paths = [f"/rota;jsessionid={SESSION}", f"/report?access_token={quote(TOKEN, safe='')}"]
    later = [f"/notes?sid={RENEWED}", f"/listed?sid={SESSION}"]
    prose = f"<p>Hello ann.smith, the dark theme is on. Your token is {TOKEN.replace('+', '&#x2B;')}.</p>"
    links = "".join(f'<p>See <a href="{path}">the weekly plan</a>.</p>' for path in [*paths, "/moved"])
    site.routes["/"] = wire(html_page("/", prose + links), x_echo=TOKEN)
    site.routes["/moved"] = redirect(later[0], set_cookie=f"app={RENEWED}; HttpOnly")
    site.text("/robots.txt", "Sitemap: /map.xml.gz")
    sitemap = f"<urlset><url><loc>{site.url(later[1])}</loc></url></urlset>"
    site.text("/map.xml.gz", gzip.compress(sitemap.encode()), "application/gzip")
    for path in paths + later:
        site.page(path, f"<p>A page of its own about {path[1:5]}.</p>")

    login = (*COOKIES, "--header", f"Authorization: Bearer {TOKEN}")
    run = command.crawl(site, *login, "--debug", "--events", "--layout", "tree")

    assert set(site.requested) == {"/", "/moved", "/map.xml.gz", *paths, *later}
    assert len(run.pages) == 5
    assert "/rota;jsessionid=REDACTED-JSESSIONID" in run.pages
    assert "Hello ann.smith, the dark theme is on." in run.pages["/"]
    printed = [run, command.run("search", "token"), command.run("get", site.url(), *login)]
    assert command.run("export", "--format", "warc", "--to", "output/all.warc").status == 0
    everything = stored_bytes(command.output) + "".join(each.stdout + each.stderr for each in printed).encode()
    assert [part for part in (SESSION, RENEWED, TOKEN[:15], TOKEN[16:30]) if part.encode() in everything] == []


def test_a_new_session_changes_no_file(site, command):
    def home(request):
        return wire(html_page("/", f'<p><a href="/rota?sid={request.headers["cookie"][4:]}">The rota</a></p>'))

    site.routes["/"] = home
    site.fallback = wire(html_page("rota"))
    first, second = (command.crawl(site, "--header", f"Cookie: sid={each}") for each in (SESSION, RENEWED))

    assert first.pages == second.pages
    assert set(site.requested) == {"/", f"/rota?sid={SESSION}", f"/rota?sid={RENEWED}"}


def test_a_start_url_may_hold_the_session(site, command):
    site.page(f"/;jsessionid={SESSION}")
    run = command.crawl(site, *COOKIES, start=f"/;jsessionid={SESSION}")
    assert list(run.pages) == ["/;jsessionid=REDACTED-JSESSIONID"]
    assert SESSION.encode() not in stored_bytes(command.output)


def test_only_the_start_host_gets_a_secret_back_and_only_where_it_wrote_one(site, make_site, command):
    other = make_site()
    onward = f"/view?url={other.origin}/&#82;EDACTED-JSESSIONID"
    site.page("/", links=[other.url(f"/?s={SESSION}"), "/view?text=REDACTED-JSESSIONID", onward])
    command.crawl(site, *COOKIES, "--scope", "any", "--all-pages")

    assert (len(site.requested), len(other.requested)) == (3, 1)
    assert not any(SESSION in request.path for request in site.log + other.log)


def test_passwords_that_a_page_repeats_are_hidden_but_the_same_word_in_prose_stays(site, make_site, command):
    proxy = make_site()
    basic = b64encode(b"ann:welcome").decode()
    clone = "<pre>git clone http://ann:welcome@git.example/mill</pre>"
    proxy.page(site.url(), f"<p>You are welcome here. You sent {basic} and pr0xy-Pass.</p>{clone}")
    with_login = site.origin.replace("//", "//ann:welcome@")
    run = command.run("--url", with_login, "--rate", 0, "--proxy", proxy.origin.replace("//", "//b:pr0xy-Pass@"))

    [page] = run.pages.values()
    assert "You are welcome here. You sent REDACTED-Authorization and REDACTED-ProxyPassword." in page
    assert "ann:REDACTED-Password@git.example" in page


def test_a_secret_in_a_compressed_document_does_not_reach_its_markdown(site, command):
    buffer = BytesIO()
    word = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    text = f'<w:document xmlns:w="{word}"><w:body><w:p><w:r><w:t>Key {SESSION}</w:t></w:r></w:p></w:body></w:document>'
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", text)
    site.text("/a.docx", buffer.getvalue(), "application/octet-stream")
    run = command.crawl(site, *COOKIES, "--documents", start="/a.docx")
    assert "Key REDACTED-JSESSIONID" in run.pages["/a.docx"]
