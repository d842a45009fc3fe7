"""Office files, and documents that are served as something else."""

import gzip
import io
import random
import re
import sys
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from markdown_it import MarkdownIt

from sitefold import Crawler, convert
from sitefold.documents.office import package, workbook
from sitefold.model.errors import DocumentError
from sitefold.processors import Document, OfficeToMarkdown
from support.documents import compound_file, docx, odt, open_document, paragraph, pdf, pptx, shape, sheets, xlsx, zipped
from support.sites import wire

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
STATED = (
    "<dc:title>Minutes</dc:title><dc:creator>Ada</dc:creator><dcterms:created>2024-02-29T10:00:00Z</dcterms:created>"
)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def para(*runs, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def read(body):
    return OfficeToMarkdown().process(Document("https://example.com/a.docx", WORD, io.BytesIO(body)))


MINUTES = docx(para(run("All agreed.")), STATED)
AGREED = {
    "pdf": pdf(paragraph("All agreed.")),
    "docx": MINUTES,
    "xlsx": xlsx({"A1": "All agreed."}),
    "pptx": pptx("Minutes", "All agreed."),
    "odt": odt("All agreed."),
    "rtf": rb"{\rtf1\ansi All agreed.\par}",
}


def test_a_word_file_keeps_its_structure():
    rows = [["Boat", "Day", "Time"], ["Swift", "", "12:15"]]
    table = "".join(f"<w:tr>{''.join(f'<w:tc>{para(run(cell))}</w:tc>' for cell in row)}</w:tr>" for row in rows)
    body = [
        para(run("Fares"), style="H1"),
        para(run("Very ", "<w:b/>"), run("cheap", "<w:b/>"), '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        para(run("Times"), style="H2"),
        para(
            *(f'<w:hyperlink r:id="r{number}">{run(text)}</w:hyperlink>' for number, text in enumerate(["See", " it"]))
        ),
        f"<w:tbl>{table}</w:tbl>",
    ]
    page = read(docx("".join(body), STATED, ["tides.html", "javascript:alert(1)"], note=para(run("In winter."))))
    assert (page.title, page.metadata) == ("Minutes", {"author": "Ada", "date": "2024-02-29"})
    assert page.markdown.split("\n\n") == [
        "## Fares",
        "**Very cheap**[^1]",
        "### Times",
        "[See](https://example.com/tides.html) it",
        "| Boat | Day | Time |\n| --- | --- | --- |\n| Swift |  | 12:15 |",
        "[^1]: In winter.\n",
    ]


def test_word_runs_are_written_as_they_are_shown():
    raised, lowered = (f'<w:vertAlign w:val="{place}script"/>' for place in ("super", "sub"))
    runs = [run("Draft ", "<w:vanish/>"), run("10", '<w:vanish w:val="0"/>'), run("3", raised), run(" l of H")]
    hidden_mark = "<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>"
    body = para(*runs, run("2", lowered), run("O")) + f"{hidden_mark}{run('1')}{run('st', raised)}</w:p>"
    assert read(docx(body)).markdown == "10^3 l of H₂O\n\n1st\n"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ("<w:r><w:t>2</w:t><w:noBreakHyphen/><w:t>6</w:t></w:r>", "2-6"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t><w:sym w:font="Symbol" w:char="B3"/></w:r>', "μg≥"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Arial" w:char="2126"/></w:r>', "✓\u2126"),
        ('<w:r><w:t>a</w:t><w:sym w:font="Unknown" w:char="F041"/></w:r>', "a\ufffd"),
        (run("m\uf057", '<w:rFonts w:ascii="Symbol"/>') + run("m", '<w:rFonts w:ascii="Segoe UI Symbol"/>'), "μΩm"),
        (run("Seen") + run(" unseen", '<w:rStyle w:val="Child"/>'), "Seen"),
        (run("Seen", '<w:rStyle w:val="Child"/><w:vanish w:val="0"/>'), "Seen"),
        (run("10") + run("-", '<w:rStyle w:val="Up"/>') + run("3", '<w:rStyle w:val="Up"/>'), "10^-3"),
    ],
)
def test_word_keeps_its_signs_and_heeds_named_styles(runs, text):
    styles = '<w:style w:styleId="Hide"><w:rPr><w:vanish/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Child"><w:basedOn w:val="Hide"/></w:style>'
    styles += '<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    assert read(docx(para(runs), styles=styles)).markdown == f"{text}\n"


def test_slides_and_open_documents_keep_exponents_and_symbols():
    runs = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>'
    runs += '<a:r><a:rPr baseline="0"><a:sym typeface="Symbol"/></a:rPr><a:t> \uf06dg</a:t></a:r>'
    assert read(pptx("T", runs)).markdown == "10^6 μg\n"

    kinds = {"up": 'style:text-position="33% 58%"', "sign": 'style:font-name="Symbol"', "gone": 'text:display="none"'}
    style = '<style:style style:name="{}" style:family="text"><style:text-properties {}/></style:style>'
    spans = [f'<text:span text:style-name="{name}">{text}</text:span>' for name, text in zip(kinds, "6mx", strict=True)]
    body = odt("10{} {}g{}".format(*spans), styles="".join(style.format(*each) for each in kinds.items()))
    assert read(body).markdown == "10^6 μg\n"


@pytest.mark.parametrize(
    "boxes",
    [
        [(0, 0, 90, 9), (0, 20, 90, 9), (0, 40, 90, 9)],
        [(0, 0, 40, 9), (0, 10, 40, 50), (50, 0, 40, 9), (50, 10, 40, 50)],
        [(0, 0, 20, 9), (21, 0, 60, 9), (0, 30, 20, 9), (21, 30, 60, 9)],
        [(70, 0, 20, 9), (0, 12, 20, 9)],
    ],
    ids=["down", "columns", "rows", "steps"],
)
def test_the_boxes_of_a_slide_are_read_by_their_places(boxes):
    shapes = "".join(reversed([shape(f"w{number}", box) for number, box in enumerate(boxes)]))
    frames = "".join(
        '<draw:frame svg:x="{}cm" svg:y="{}cm" svg:width="{}cm" svg:height="{}cm">'.format(*box)
        + f"<draw:text-box><text:p>w{number}</text:p></draw:text-box></draw:frame>"
        for number, box in reversed(list(enumerate(boxes)))
    )
    for body in (pptx("T", "", shapes), open_document("presentation", f"<draw:page>{frames}</draw:page>")):
        assert read(body).markdown.split() == [f"w{number}" for number in range(len(boxes))]


def test_a_placeholder_has_the_place_that_the_layout_gives_it():
    shapes = shape("Body", role='idx="1"') + shape("Lead", (0, 0, 90, 9))
    assert read(pptx("T", "", shapes, shape("", (0, 20, 90, 50), 'idx="1"'))).markdown.split() == ["Lead", "Body"]


def test_the_first_slide_gives_the_title():
    page = read(pptx("Plans", "More boats"))
    assert (page.title, page.markdown) == ("Plans", "More boats\n")


def test_the_author_of_an_open_document_is_who_began_it():
    stated = "<dc:creator>Bob</dc:creator><meta:initial-creator>Ada</meta:initial-creator>"
    assert read(odt("Text", stated)).metadata == {"author": "Ada"}


def test_a_sheet_has_its_title_above_its_table_and_no_empty_rows_or_columns():
    page = read(xlsx({"B2": "Fares", "B4": "Route", "E4": "Price", "B5": "a|b", "E5": "4", "E900": "9"}))
    assert page.markdown == "Fares\n\n| Route | Price |\n| --- | --- |\n| a\\|b | 4 |\n|  | 9 |\n"


def test_the_space_between_cells_costs_nothing():
    assert read(xlsx({"A1": "Near", "XFD1048576": "Far"})).markdown.split().count("Far") == 1


@pytest.mark.parametrize("batch", [2, 1000])
def test_a_sheet_shows_its_values_in_their_formats_and_nothing_that_is_hidden(batch, monkeypatch):
    monkeypatch.setattr("sitefold.documents.office.xlsx._BATCH", batch)
    rows = [
        '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>0</v></c></row>',
        '<row><c s="1"><v>0.25</v></c><c s="2"><v>45351</v></c><c><v>7</v></c></row>',
        '<row hidden="1"><c><v>8</v></c></row>',
        '<row><c r="B4" t="b"><v>1</v></c></row>',
    ]
    sheet = f'<cols><col min="3" max="3" hidden="1"/></cols><sheetData>{"".join(rows)}</sheetData>'
    strings = ["<t>R&amp;D</t>", "<r><t>Da</t></r><r><t>y</t></r><rPh><t>dei</t></rPh>"]
    box = '<v:shape id="a"><div>Paid<br></div><x:ClientData ObjectType="Checkbox"><x:Anchor>0, 9, 3, 2</x:Anchor>'
    found = read(sheets(sheet, strings=strings, drawing=f"{box}<x:Checked>1</x:Checked>")).markdown
    assert found == "| R&D | Day |\n| --- | --- |\n| 25% | 2024-02-29 |\n| ☑ Paid | TRUE |\n"


@pytest.mark.parametrize("main", ["word/document2.xml", "word/main.xml", "text.xml"])
def test_the_main_part_of_a_word_file_may_have_any_name(main):
    body = para(run("10"), run("6", '<w:vertAlign w:val="superscript"/>'), run(" draft", "<w:vanish/>"))
    assert convert(docx(body, main=main)).markdown == "10^6\n"


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "# [a](javascript:b) *c* `d`", "> &amp; ![e](f) | g"])
def test_the_text_of_an_office_file_stays_text(text):
    for body in (docx(para(run(text))), xlsx({"A1": escape(text)}), odt(escape(text))):
        _, inline, _ = MarkdownIt().parse(read(body).markdown)
        assert [(token.type, token.content) for token in inline.children] == [("text", text)]


FAILURES = {
    "empty": (b"", "damaged-document", "not an Office file"),
    "html": (b"<html>Please log in", "damaged-document", "not an Office file"),
    "cut": (MINUTES[:600], "damaged-document", "cut short"),
    "locked": (compound_file("EncryptionInfo", "EncryptedPackage"), "encrypted-document", "key"),
    "no text": (docx(para()), "conversion-failed", "no text"),
    "many cells": (xlsx({f"{x}{y}": "a" for y in range(1, 5) for x in "ABC"}), "too-large", "10 cells"),
    "entities": (sheets("", strings=["<!ENTITY"]), "too-large", "entities"),
    "bomb": (docx(" " * 200_000), "too-large", "100000 bytes"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_an_office_file_that_cannot_be_read_is_a_named_failure(name, monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_BYTES", 100_000)
    monkeypatch.setattr(workbook, "MAX_CELLS", 10)
    body, reason, detail = FAILURES[name]
    with pytest.raises(DocumentError, match=detail) as failure:
        read(body)
    assert failure.value.reason == reason


@pytest.mark.parametrize("kind", ["docx", "xlsx", "pptx", "odt", "rtf"])
def test_wrong_bytes_give_a_page_or_a_named_failure(kind):
    dice = random.Random(kind)
    for _ in range(100):
        body = bytearray(AGREED[kind])
        body[dice.randrange(len(body))] = dice.randrange(256)
        try:
            assert read(bytes(body)).title
        except DocumentError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("seed", range(4))
def test_wrong_values_in_the_xml_give_a_page_or_a_named_failure(seed):
    cell = '<table:table-cell table:number-rows-spanned="2" table:number-columns-repeated="2"><text:p>a</text:p>'
    row = f'<table:table-row table:number-rows-repeated="2">{cell}</table:table-cell></table:table-row>'
    marks = '<mergeCells><mergeCell ref="A1:B2"/></mergeCells><hyperlinks><hyperlink ref="A1" r:id="r1"/></hyperlinks>'
    body = [
        xlsx({"A1": "a", "B1": "b", "B2": "c"}, marks, ["/a"]),
        open_document("spreadsheet", f"<table:table>{row}</table:table>"),
        docx(para('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', run("a"))),
        pptx("T", "a", shape("b", (1, 2, 3, 4), 'idx="1"')),
    ][seed]
    package, dice = zipfile.ZipFile(io.BytesIO(body)), random.Random(seed)
    values = ["", "-1", "0", "x", "Z9:A1", "ä", "FFFFFFFFFFFF", "../.."]
    for _ in range(60):
        parts = {
            name: re.sub(
                r'(?<==")[^"]{1,8}(?=")', lambda old: dice.choice([old[0]] * 40 + values), package.read(name).decode()
            )
            for name in package.namelist()
        }
        with suppress(DocumentError):
            assert read(zipped(parts)).title


@pytest.mark.parametrize("kind", AGREED)
def test_a_document_is_known_by_its_bytes_whatever_it_is_served_as(site, kind):
    types = ["application/octet-stream", "application/force-download", "application/x-download", "application/zip"]
    types += ["application/pdf", "application/msword", "text/html", "text/plain", "download", None]
    replies = [wire(AGREED[kind], content_type=mime_type) for mime_type in types]
    replies.append(wire(AGREED[kind], content_type="image/png", content_disposition="attachment"))
    replies.append(wire(gzip.compress(AGREED[kind]), content_type="application/download", content_encoding="gzip"))
    for number, reply in enumerate(replies):
        site.routes[f"/{number}"] = reply
        with Crawler(site.url(f"/{number}"), rate=0, documents=True, sitemaps=False) as crawler:
            crawler.crawl()
            assert [page.markdown for page in crawler.pages.values()] == ["All agreed.\n"], reply[:80]


def test_the_command_saves_downloads_that_are_documents_and_skips_the_others(site, command):
    downloads = {
        "/get?word": MINUTES,
        "/get?pdf": b"\r\n" + pdf(paragraph("After a blank line.")),
        "/notes.txt": b"Some notes.",
        "/get?locked": FAILURES["locked"][0],
        "/get?zip": zipped({"word.txt": "word/document.xml"}),
        "/get?installer": compound_file("Setup"),
        "/get?data": b"a,b\n" * 500,
    }
    site.routes.update({path: wire(body, content_type="application/x-download") for path, body in downloads.items()})
    site.routes["/get?md"] = wire("*Hi*", content_type="application/x", content_disposition='inline; filename="a.md"')
    site.hub(*site.routes)

    result = command.crawl(site, "--documents")

    assert result.pages.keys() == {"/", "/get?word", "/get?pdf", "/notes.txt", "/get?md"}
    assert result.index["/get?word"].items() >= {"title": "Minutes", "author": "Ada", "date": "2024-02-29"}.items()
    assert result.ending("/get?locked") == ("failed", "encrypted-document")
    assert {result.ending(f"/get?{name}") for name in ("zip", "installer", "data")} == {("skipped", "not-a-page")}


def test_without_the_setting_a_download_keeps_the_type_that_it_is_served_as(site):
    class Size:
        def process(self, document):
            return len(document.body)

    site.routes["/minutes"] = wire(MINUTES, content_type="application/zip")
    site.hub("/minutes", "/a.docx")
    with Crawler(site.url(), rate=0, processors={"application/zip": Size()}) as crawler:
        crawler.crawl()
        assert crawler.results == {site.url("/minutes"): [len(MINUTES)]}
    assert "/a.docx" not in site.requested


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(DocumentError, match=r"pip install 'sitefold\[office\]'"):
        read(MINUTES)


def test_convert_takes_documents_by_name_and_from_a_folder_if_asked(command, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for kind, body in AGREED.items():
        (folder / f"{kind}.{kind}").write_bytes(body)
    (folder / "cut.docx").write_bytes(MINUTES[:600])

    assert command.run("convert", folder / "pdf.pdf").stdout.endswith("---\n\nAll agreed.\n")
    assert "holds no HTML file" in command.run("convert", folder).stderr
    result = command.run("convert", folder, "--documents", "--output", "output")
    assert result.files.keys() == {f"{kind}.md" for kind in AGREED}
    assert "cut.docx: damaged-document: the Office file is broken or cut short\n" in result.stderr
