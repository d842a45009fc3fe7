"""`--removed`: each piece of text that a page's Markdown lacks, with the pass that left it out."""

import re

import pytest

import sitefold
from extract.made_sites import IMPRINT, PAGES, framed, links, page, prose, story, title
from rewrite_pages import PAGES as FIXTURES
from rewrite_pages import page_names
from sitefold.extract.dom import letters
from sitefold.model.pages import ConvertOptions
from sitefold.read import file_reply, read_file, read_removed

SAID = "I have moored there for years, and never once paid."
MENU = '<nav id="top"><a href="/a">Boats</a><a href="/b">Quays</a></nav>'
PAGE = page(
    1,
    f"""<script>count()</script>{MENU}<main>{story(1)}<button class="x">Copy</button><p class="ad">Buy rope.</p>
    <pre><span>moor</span>(<span>boat</span>)</pre><p hidden class="form-error">Try again</p>{prose(2)}</main>
    <div id="comments"><div class="comment"><cite>Ana</cite><p>{SAID}</p></div></div>
    <div id="cookie-banner">We keep cookies. <button>Accept</button></div>""",
)


def removed(html, **options):
    pieces = read_removed(file_reply(html, "", ConvertOptions(**options), 10**7, "page.html"))
    return [(piece.removed_by, piece.element, piece.text) for piece in pieces]


def test_each_piece_is_listed_in_order_with_its_pass():
    assert removed(PAGE, remove=".ad") == [
        ("extractor", "nav#top", "Boats Quays"),
        ("title", "h1", title(1)),
        ("controls", "button.x", "Copy"),
        ("remove", "p.ad", "Buy rope."),
        ("hidden", "p.form-error", "Try again"),
        ("comments", "div#comments", f"Ana {SAID}"),
        ("consent", "div#cookie-banner", "We keep cookies. Accept"),
    ]


@pytest.mark.parametrize("selector", ["p", "section"])
def test_what_lies_outside_a_selector_is_listed(selector):
    assert removed(f"{MENU}<section>{prose(1)}</section>", select=selector) == [("select", "nav#top", "Boats Quays")]


@pytest.mark.parametrize("name", [name for name in page_names() if name.startswith(("articles", "forums", "shops"))])
def test_every_paragraph_is_either_written_or_listed(name):
    html = (FIXTURES / f"{name}.html").read_bytes()
    written = letters(read_file(html, "", ConvertOptions(), 10**7, "page.html")[0].markdown.decode())
    listed = letters("".join(text for *_, text in removed(html)))
    plain = re.findall(r"<p>([ -%'-;=-~\n]{60,})</p>", html.decode("latin-1"))

    assert [text for text in plain if (letters(text) in written) == (letters(text) in listed)] == []


def test_a_folder_lists_what_its_template_and_its_settings_removed(site, command):
    site.text("/", framed(99, story(99) + links(range(PAGES))), "text/html")
    for number in range(PAGES):
        content = f'{story(number)}<pre>moor({number})</pre><p class="ad">Buy rope.</p>'
        site.text(f"/{number}", framed(number, content), "text/html")
    output = command.crawl(site, "--remove", ".ad").output

    pieces = sitefold.open(output).removed("/3")
    assert pieces[-2:] == [
        sitefold.RemovedText("Buy rope.", "remove", "p.ad"),
        sitefold.RemovedText(f"{IMPRINT} Legal Contact", "template", "div.k9"),
    ]
    listed = command.run("explain", "/3", "--removed").stdout
    assert "remove     p.ad\n           Buy rope.\n" in listed
    with pytest.raises(sitefold.CrawlError, match="has no saved page"):
        sitefold.open(output).removed("/legal")


def test_convert_lists_the_text_in_place_of_the_markdown(command, tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "b.txt").write_text("Only words.")

    done = command.run("convert", tmp_path / "b.txt", tmp_path / "a.html", "--removed")

    assert done.stdout.startswith(f"{tmp_path / 'a.html'}:\nextractor  nav#top\n           Boats Quays\n")
    assert (done.status, "only for HTML" in done.stderr) == (1, True)
