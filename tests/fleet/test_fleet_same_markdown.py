"""The same bytes give the same Markdown in every face."""

from contextlib import closing

import pytest

import sitefold
from fleet.harness import CRAWLER, PARSER, Fleet
from support.documents import docx, paragraph, pdf
from support.sites import html_page, wire

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю."
LEGACY = html_page("old", f'<p>{RUSSIAN} <a href="/find?q=чай">Чай</a></p>', head='<meta charset="windows-1251">')
# The bytes, the type that they are served as, and a piece of their Markdown.
FILES = {
    "page.html": (html_page("new", "<p>Café <b>noir</b></p>").encode(), "text/html", "Café **noir**"),
    "legacy.html": (LEGACY.encode("cp1251"), "text/html", "/find?q=%F7%E0%E9)"),
    "notes.txt": (f"{RUSSIAN}\r\nif a <b and c> d".encode("koi8-r"), "text/plain", f"{RUSSIAN}\nif a <b and c> d\n```"),
    "guide.md": (b"# Guide\n\n*Two*  spaces, <kbd>x</kbd>\n", "text/markdown", "*Two*  spaces, <kbd>x</kbd>"),
    "report.pdf": (pdf(paragraph("All agreed.")), "application/pdf", "All agreed."),
    "minutes.docx": (docx("<w:p><w:r><w:t>None against.</w:t></w:r></w:p>"), "application/msword", "None against."),
}


@pytest.fixture(scope="module")
def fleet(servers, tmp_path_factory):
    with closing(Fleet(servers, tmp_path_factory.mktemp("fleet"))) as fleet:
        fleet.init()
        fleet.start(CRAWLER)
        fleet.start(PARSER)
        yield fleet


@pytest.mark.parametrize("name", FILES)
def test_a_crawl_get_convert_the_library_and_the_fleet_agree(name, site, command, fleet):
    body, mime_type, piece = FILES[name]
    path, url = f"/{name}", site.url(f"/{name}")
    site.routes[path] = wire(body, content_type=mime_type)
    (command.folder / name).write_bytes(body)

    saved = command.crawl(site, "--documents", start=path).pages[path]

    assert piece in saved
    assert command.run("get", url).stdout == saved
    assert command.run("convert", name, "--base-url", url).stdout == saved
    assert fleet.crawl(site, "--documents", start=path).pages[path] == saved
    page = sitefold.convert(body, url)
    assert page == sitefold.get(url)
    assert page.markdown == saved.partition("\n---\n\n")[2]
