"""`--documents`, and the processors behind it."""

import io
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitefold import Crawler
from sitefold.model.errors import DocumentError
from sitefold.processors import Document, MarkdownText, PdfToMarkdown, PlainText
from support.documents import line, paragraph, pdf
from support.sites import html_page, redirect, wire

READER = MarkdownIt("commonmark").enable("table")
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю."
JAPANESE = "これは日本語で書かれた文章です。文字コードを自動的に判定します。"
FULL = "The quick brown fox jumps over the lazy dog, and then it runs on and on"
REPORT = pdf(
    [line("Annual report", 24), line("Results", 16, space=20), *paragraph(FULL, "into the wood.")],
    Author="Ada",
    CreationDate="D:20240229120000Z",
)


def plain(body, charset=None, name="notes.txt"):
    body = body.encode() if isinstance(body, str) else body
    return PlainText().process(Document(f"https://example.com/{name}", "text/plain", io.BytesIO(body), charset))


def markdown(text):
    return MarkdownText().process(Document("https://example.com/a.md", "text/markdown", io.BytesIO(text.encode())))


def read(body):
    return PdfToMarkdown().process(Document("https://example.com/a%20b.pdf", "application/pdf", io.BytesIO(body)))


@pytest.fixture
def library(site):
    site.routes["/report.pdf"] = wire(REPORT, content_type="application/pdf")
    site.routes["/mislabelled"] = wire(pdf(paragraph("Served as text.")), content_type="text/plain")
    site.routes["/locked.pdf"] = wire(pdf(paragraph("Secret"), locked=True), content_type="application/pdf")
    site.routes["/cut.pdf"] = wire(REPORT[:200], content_type="application/pdf")
    site.routes["/notes.txt"] = wire(RUSSIAN.encode("koi8-r"), content_type="text/plain; charset=koi8-r")
    site.text("/README.md", "# Read *me*\n\nSome **bold** words.\n")
    site.hub(*site.routes)
    return site


def test_the_command_saves_documents_and_names_its_failures(library, command):
    result = command.crawl(library, "--documents")

    assert result.status == 0
    header = f"# Annual report\n\n**Source:** {library.url('/report.pdf')}\n\n---\n\n"
    assert result.pages["/report.pdf"] == f"{header}## Results\n\n{FULL} into the wood.\n"
    assert result.index["/report.pdf"].items() >= {"author": "Ada", "date": "2024-02-29"}.items()
    assert result.pages["/mislabelled"].endswith("---\n\nServed as text.\n")
    assert result.pages["/notes.txt"].endswith(f"---\n\n```text\n{RUSSIAN}\n```\n")
    assert result.pages["/README.md"].startswith("# Read me\n")
    assert result.pages["/README.md"].endswith("---\n\nSome **bold** words.\n")
    assert result.ending("/locked.pdf") == ("failed", "encrypted-document")
    assert result.ending("/cut.pdf") == ("failed", "damaged-document")


def test_without_the_setting_no_document_is_saved(library):
    with Crawler(library.url(), rate=0) as crawler:
        crawler.crawl()
        assert list(crawler.pages) == [library.url()]
    assert "/report.pdf" not in library.requested


def test_a_converter_as_a_processor_gives_the_page_that_documents_saves(library):
    processors = {"application/pdf": PdfToMarkdown(), "text/plain": PlainText(), "text/markdown": MarkdownText()}
    with Crawler(library.url(), rate=0, documents=True, processors=processors) as crawler:
        crawler.crawl()
        for url in map(library.url, ["/report.pdf", "/notes.txt", "/README.md"]):
            assert crawler.results[url] == [crawler.pages[url]]
        assert crawler.errors[library.url("/locked.pdf")].startswith("encrypted-document: ")


def test_requests_go_on_while_a_pdf_is_converted_in_this_process(site, monkeypatch):
    busy, followed = threading.Event(), threading.Event()
    site.routes["/report.pdf"] = wire(REPORT, content_type="application/pdf")
    site.routes["/late"] = lambda _: busy.wait(60) and redirect("/target")
    site.routes["/target"] = lambda _: followed.set() or wire(html_page("target"))
    site.hub("/report.pdf", "/late")
    process = PdfToMarkdown.process
    monkeypatch.setattr(PdfToMarkdown, "process", lambda *given: busy.set() or (followed.wait(60) and process(*given)))

    with Crawler(site.url(), rate=0, documents=True, timeout=100) as crawler:
        crawler.crawl()
        assert (len(crawler.pages), crawler.errors) == (3, {})


def test_a_missing_extra_names_the_install_command(library, command, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pypdfium2'] = None")

    result = command.crawl(library, "--documents", env={"PYTHONPATH": str(tmp_path)})

    assert result.stderr.count("pip install 'sitefold[pdf]'") == 1
    assert result.ending("/report.pdf") == ("failed", "needs-extra")
    assert "/notes.txt" in result.pages
    assert "/report.pdf" in command.crawl(library, "--documents").pages


@pytest.mark.parametrize(
    ("text", "encoding", "charset"),
    [
        (RUSSIAN, "utf-8", None),
        (RUSSIAN, "utf-8", "iso-8859-1"),
        (RUSSIAN, "utf-8-sig", "koi8-r"),
        (RUSSIAN, "utf-16", "utf-8"),
        (RUSSIAN, "utf-32", None),
        (RUSSIAN, "utf-16-be", "utf-16be"),
        (RUSSIAN, "windows-1251", None),
        (RUSSIAN, "windows-1251", "utf-8"),
        (RUSSIAN, "windows-1251", "no-such-charset"),
        (JAPANESE, "shift_jis", None),
        (JAPANESE, "iso-2022-jp", "iso-2022-jp"),
        ("Café “au lait”", "windows-1252", "iso-8859-1"),
        ("Café au lait", "utf-16-le", None),
        ("Café au lait", "utf-16-be", None),
        ("Écrivez <meta charset=koi8-r> à la tête de la page, déjà créée", "windows-1252", None),
    ],
)
def test_text_in_any_encoding(text, encoding, charset):
    assert plain(text.encode(encoding), charset).markdown == f"```text\n{text}\n```\n"


@pytest.mark.parametrize("charset", [None, "utf-8"])
@pytest.mark.parametrize("damage", [b"\xd0", b"\xff", b"\xa9 2001"])
def test_one_bad_byte_costs_one_character(charset, damage):
    assert f"{RUSSIAN}\ufffd" in plain(RUSSIAN.encode() + damage, charset).markdown


def test_line_ends_and_terminal_codes_are_made_harmless():
    assert plain("a\r\nb\rc\f\x1b[31mred\x1b[0m\x07\td\x1a").markdown == "```text\na\nb\nc\nred\td\n```\n"


@given(st.lists(st.sampled_from(["`", "```", "~~~", "\n", " ", "\t", "<script>", "# ", "[a](b)", "*", "\\", "x"])))
def test_plain_text_comes_back_as_it_was_and_never_as_markup(pieces):
    text = "".join(pieces).strip("\n")
    tokens = READER.parse(plain(text).markdown)
    assert [(token.type, token.content) for token in tokens] == ([("fence", f"{text}\n")] if text.strip() else [])


@given(st.binary(max_size=40), st.sampled_from([None, "utf-8", "utf-16", "shift_jis", "replacement", "x"]))
def test_any_bytes_give_printable_text_or_a_named_failure(body, charset):
    try:
        page = plain(body, charset)
    except DocumentError as error:
        assert error.reason == "damaged-document"
    else:
        assert page.title
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", page.title + page.markdown)


def test_binary_data_is_not_text():
    with pytest.raises(DocumentError, match="is not text"):
        plain(bytes(range(256)))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\n  Release notes\n\nText.", "Release notes"),
        ("=====\nNotes\n=====\nText.", "Notes"),
        ("The first line of a\nparagraph is no title.", "my notes.txt"),
        ("Nor is a sentence.\n\nText.", "my notes.txt"),
        ("", "my notes.txt"),
    ],
)
def test_the_title_of_plain_text(text, title):
    assert plain(text, name="my%20notes.txt?v=2").title == title


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("# The `a_b` *tool* #\r\n\r\n    code\r\n", "The a_b tool", "    code\n"),
        ("Title\n=====\n[a](b.md) <kbd>x</kbd>", "Title", "[a](b.md) <kbd>x</kbd>\n"),
        ("# [Tool](x) ![badge](y)\n", "Tool", "# [Tool](x) ![badge](y)\n"),
        ("<!-- note -->\n# Later\n", "Later", "<!-- note -->\n# Later\n"),
        ("```sh\n# comment\n```\n", "a.md", "```sh\n# comment\n```\n"),
        ('---\ntitle: "A: b"\n---\n# Other\n', "A: b", '```yaml\ntitle: "A: b"\n```\n\n# Other\n'),
        ("---\ntitle: e\u0301\n---\n# é\n", "e\u0301", "```yaml\ntitle: e\u0301\n```\n"),
        ("+++\ndraft = true\n+++\n\n# Own\nText\n", "Own", "```toml\ndraft = true\n```\n\nText\n"),
        ("---\n\nBetween rules\n\n---\n", "a.md", "---\n\nBetween rules\n\n---\n"),
    ],
)
def test_markdown_stays_as_written_below_its_title(text, title, body):
    page = markdown(text)
    assert (page.title, page.markdown) == (title, body)


@given(st.lists(st.sampled_from(["---\n", "+++\n", "title:", "title = ", "#", " ", "\n", "===", '"', "[", "`", "x"])))
def test_any_markdown_has_a_title_of_one_line_and_loses_no_word(pieces):
    page = markdown(text := "".join(pieces))
    assert page.title == " ".join(page.title.split()) != ""
    assert (page.title + page.markdown).count("x") >= text.count("x")


def test_a_pdf_keeps_its_structure():
    page = read(
        pdf(
            [
                line("Guide", 24),
                line("First part", 18, space=20),
                *paragraph(
                    f"{FULL} through-", "out the well-known wood, where it meets the other foxes at their well-"
                ),
                line("known den."),
                line("A section", 14, space=10),
                *paragraph("• One", "• Two"),
                line("• Inner", indent=20),
                *paragraph("3. Third", "4. Fourth"),
                line("1.2 Bold and numbered", font="bold", space=10),
                line("if a < b:", font="fixed", space=10),
                line("swap(*both)", font="fixed", indent=24),
            ]
        )
    )
    assert page.title == "Guide"
    assert page.markdown.split("\n\n") == [
        "## First part",
        f"{FULL} throughout the well-known wood, where it meets the other foxes at their well-known den.",
        "### A section",
        "- One\n- Two\n  - Inner",
        "3. Third\n4. Fourth",
        "#### 1.2 Bold and numbered",
        "```\nif a < b:\n    swap(*both)\n```\n",
    ]


def test_paragraphs_are_told_apart_by_space_indent_or_a_short_line():
    lines = [*paragraph(FULL, f"{FULL}."), line(f"{FULL}", indent=15), line("it ends."), *map(line, [FULL, "to here."])]
    page = read(pdf(lines + paragraph(f"{FULL}.") + paragraph(f"{FULL}.")))
    assert page.markdown.strip().split("\n\n") == [
        *(f"{FULL} {FULL}.", f"{FULL} it ends.", f"{FULL} to here."),
        *(f"{FULL}.", f"{FULL}."),
    ]


def test_running_lines_go_and_a_paragraph_runs_over_the_page():
    pages = [
        [line("ACME handbook", y=780), line(f"{word} {FULL}"), line(FULL), line(f"Page {number} of 3", y=30)]
        for number, word in enumerate(["first", "second", "third"], 1)
    ]
    assert read(pdf(*pages)).markdown == f"first {FULL} {FULL} second {FULL} {FULL} third {FULL} {FULL}\n"


def test_figures_at_the_edge_of_a_page_are_not_running_lines():
    pages = [[*(line("Row 0", space=12) for _ in range(5)), line(f"Total {total}", y=30)] for total in (17, 4, 90)]
    text = read(pdf(*pages)).markdown
    assert text.count("Row 0") == 15
    assert re.findall(r"Total (\d+)", text) == ["17", "4", "90"]


@pytest.mark.parametrize(
    ("stated", "title"), [("Étude\n№ 5", "Étude № 5"), ("Microsoft Word - x.docx", "a b.pdf"), ("", "a b.pdf")]
)
def test_the_title_of_a_pdf_without_headings(stated, title):
    assert read(pdf(paragraph("Text."), Title=stated)).title == title


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "# [a](javascript:b) *c* `d`", "> &amp; ![e](f) | g"])
def test_the_text_of_a_pdf_stays_text(text):
    _, inline, _ = READER.parse(read(pdf(paragraph(text))).markdown)
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


@pytest.mark.parametrize(
    ("body", "reason", "detail"),
    [
        (b"", "damaged-document", "not a PDF"),
        (b"<html>Please log in", "damaged-document", "not a PDF"),
        (REPORT[:100], "damaged-document", "cut short"),
        (pdf(paragraph("Secret"), locked=True), "encrypted-document", "key"),
        (pdf([]), "conversion-failed", "OCR"),
    ],
    ids=["empty", "html", "cut", "locked", "no text"],
)
def test_a_pdf_that_cannot_be_read_is_a_named_failure(body, reason, detail):
    with pytest.raises(DocumentError, match=detail) as failure:
        read(body)
    assert failure.value.reason == reason


def test_a_broken_page_is_named_and_costs_no_other():
    whole = pdf(*(paragraph(f"Leaf {word}") for word in ("one", "two", "three", "four")))
    assert read(whole.replace(b"6 0 R 8 0 R", b"0 0 R 0 0 R")).markdown.split("\n\n") == [
        "Leaf one",
        "(Pages 2 to 3 are missing: the file is damaged here.)",
        "Leaf four\n",
    ]
    with pytest.raises(DocumentError, match="broken"):
        read(pdf(paragraph("Leaf")).replace(b"[4 0 R]", b"[0 0 R]"))


@given(st.dictionaries(st.integers(0, len(REPORT) - 1), st.sampled_from(b"0-9 /<\xff"), max_size=4))
def test_a_pdf_with_wrong_bytes_gives_a_page_or_a_named_failure(changes):
    try:
        assert read(bytes(changes.get(place, byte) for place, byte in enumerate(REPORT))).title
    except DocumentError as error:
        assert error.reason in ("damaged-document", "conversion-failed")


_ANY_LINE = st.builds(
    line,
    st.sampled_from(["word", "Word.", "• word", "- word", "2. word", "1.1 word", f"{FULL} word", "word . . . . . . 7"]),
    size=st.sampled_from([6, 10, 10, 14]),
    font=st.sampled_from(["plain", "plain", "bold", "fixed"]),
    indent=st.sampled_from([0, 15, 40]),
    space=st.sampled_from([0, 10]),
)


@given(st.lists(st.lists(_ANY_LINE, min_size=1, max_size=8), min_size=1, max_size=2))
def test_no_layout_loses_a_word(pages):
    pages[1:] = [
        [(f"{text} z", *style) for text, *style in page] for page in pages[1:]
    ]  # so that none is a running line
    assert read(pdf(*pages, Title="T")).markdown.lower().count("word") == sum(map(len, pages))


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(read, [REPORT] * 60)) == [read(REPORT)] * 60
