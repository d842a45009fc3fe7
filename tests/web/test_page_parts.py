"""What the web pages are made of, without a browser."""

import io
import zipfile
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from turbohtml import parse

from sitefold.events import Reason
from sitefold.library.answers import UrlChoice
from sitefold.library.archive import zipped
from sitefold.library.diffs import hunks_between
from sitefold.library.folder import Folder
from sitefold.library.viewing import reading_of
from sitefold.web.pages import wording
from sitefold.web.pages.diffs import shown_diff
from sitefold.web.pages.markdown import article_of
from support.service import Served
from support.sites import prose

_TAGS = (
    "p a em strong s code pre div span sup b br hr ul ol li blockquote table thead tbody tr th td h2 h3 h4 h5 h6 img"
)
_ATTRIBUTES = "href rel class title dir id tabindex start hidden src alt loading referrerpolicy"
_PIECES = [
    *(
        "[",
        "]",
        "(",
        ")",
        "![",
        "](",
        "[^",
        "]: ",
        "<",
        ">",
        '"',
        "'",
        "`",
        "```",
        "$",
        "$$",
        "\\",
        "*",
        "|",
        "# ",
        "- ",
    ),
    *("\n", "\n\n", " ", "x", "main", "|-:|\n", "javascript:x", "JaVa&#9;script:x", "data:image/png;,", "http://a/"),
    *("<script>", "<img src=x onerror=x>", " onclick=x", "&quot;", "//[", "/api/crawls"),
]


def html_of(markdown, target=None):
    return article_of(reading_of(markdown, target=target), "http://site/a/b", lambda _: {}, with_pictures=True).html


@given(st.lists(st.sampled_from(_PIECES), max_size=40).map("".join), st.integers(0, 40))
def test_no_markdown_gives_markup_or_an_address_of_its_own(markdown, target):
    for element in parse(html_of(markdown, min(target, len(markdown)))).select("body *"):
        assert element.tag in _TAGS.split()
        assert set(element.attrs) <= set(_ATTRIBUTES.split())
        assert (element.attr("href") or element.attr("src") or "#note-").startswith(("http://", "#note-"))
        assert (element.attr("id") or "h-").startswith(("h-", "note-", "section"))


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("From $5 to $7, and $a_1 * b_2 * c$", 'From $5 to $7, and <code class="maths">$a_1 * b_2 * c$</code>'),
        ("Tide[^1]\n\n[^1]: High", '<a href="#note-1">[1]</a>'),
        ("[^1]: Unreferenced", "Unreferenced"),
        ("[up](../c)", 'href="http://site/c"'),
        ("#### Deep\n\n###### Deeper", '<h3 dir="auto" id="h-deeper">'),
        ("## Same\n\n## Same", 'id="h-same-1"'),
        ("|  |  |\n| - | - |\n| a | b |", "<thead hidden"),
    ],
)
def test_markdown_is_set(markdown, html):
    assert html in html_of(markdown)


def test_a_long_page_is_read_in_parts_that_lose_nothing_and_open_at_a_target():
    rows = [f"| {number} | {prose(number, 8)} |" for number in range(2500)]
    markdown = "\n".join(["## Tides", "", "| Day | Height |", "| - | - |", *rows, "", "## End", "", "Done."])
    first = reading_of(markdown)
    parts = [reading_of(markdown, number).markdown for number in range(1, first.parts + 1)]

    assert len(parts) > 2
    assert all("| Day | Height |" in part for part in parts if "| " in part)
    assert [line for part in parts for line in part.split("\n") if line[2:3].isdigit()] == rows
    assert [(each.text, each.part) for each in first.headings] == [("Tides", 1), ("End", len(parts))]
    assert '<td><span id="section" class="target"></span>2000</td>' in html_of(markdown, markdown.index(rows[2000]))


def test_a_diff_is_paged_and_shows_an_address_only_if_it_changed():
    hunks = hunks_between("[a](http://x/1) one\n\n[b](http://x/2)", "[a](http://x/1) two\n\n[b](http://x/3)")
    lines = lambda shown: [line.sign + line.text for _, lines in shown.hunks for line in lines]  # noqa: E731
    assert lines(shown_diff(hunks, 9)) == ["-[a](…) one", "+[a](…) two", "-[b](http://x/2)", "+[b](http://x/3)"]
    assert (lines(shown := shown_diff(hunks, 1, offset=1)), shown.more) == (["+[a](…) two"], 2)


def test_each_reason_has_plain_words():
    assert set(wording.REASONS) == set(Reason)


def test_a_message_loses_its_advice_for_a_terminal():
    assert wording.sentence("the state is damaged; --fresh starts over") == "The state is damaged."
    assert wording.sentence("http://a/b--c failed; try later") == "http://a/b--c failed; try later."


def test_urls_of_several_sites_are_browsed_from_a_list_of_the_sites(command, make_site):
    one, other = make_site(), make_site("127.0.0.2")
    one.hub("/a/1", "/a/2", "/b/1", "/?to=/c/1", "/?to=/c/2")
    other.hub()
    command.run(one.url(), other.url(), "--output", "out", "--rate", "0")
    folder = Folder(command.folder / "out")

    assert folder.browse(UrlChoice(), 0, 9).folders == [(one.url(), 6), (other.url(), 1)]
    listing = folder.browse(UrlChoice(one.url()), 0, 9)
    assert (listing.above, listing.folders, listing.total) == ([""], [(one.url("/a/"), 2)], 6)


def test_a_private_address_is_refused_beside_its_field(tmp_path, site):
    with Served(tmp_path, private=False) as service:
        for wrong, fields in {"url": {}, "webhook": {"webhook": site.url("/hook")}}.items():
            answer = service.ask("POST", "/add", urlencode({"url": site.url(), **fields}))
            assert answer.status == 403
            assert "private network" in parse(answer.body).select_one(f"#{wrong}-error").text
    assert not site.log


def test_a_zip_leaves_out_what_is_gone_and_what_lies_elsewhere(tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "page.md").write_text("Page")
    (tmp_path / "secret").write_text("Secret")
    (folder / "link.md").symlink_to(tmp_path / "secret")
    with zipfile.ZipFile(io.BytesIO(b"".join(zipped(folder, ["gone.md", "link.md", "page.md"])))) as archive:
        assert archive.namelist() == ["site/page.md"]
