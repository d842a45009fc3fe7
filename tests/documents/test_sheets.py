"""The tables, links and merged cells of a workbook."""

import random
from string import ascii_uppercase

import pytest

from sitefold import CrawlError, convert
from support.documents import open_document, sheets, xlsx

FARES = [["Route", "Adult"], ["Selwick", "340"], ["Norham", "520"]]
HOURS = [["Office", "Opens"], ["Tickets", "7"], ["Lost property", "10"]]
CREW = [["Name", "Post"], ["Ada", "Master"], ["Bo", "Mate"]]


def cells(rows):
    return {
        f"{x}{y}": text for y, row in enumerate(rows, 1) for x, text in zip(ascii_uppercase, row, strict=False) if text
    }


def ods(rows, more="", styles=""):
    def cell(text):
        return text if text.startswith("<table:") else f"<table:table-cell><text:p>{text}</text:p></table:table-cell>"

    xml = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return open_document("spreadsheet", f'<table:table table:name="A">{xml}</table:table>{more}', styles=styles)


def table(rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def read(body):
    return convert(body, "https://example.com/a").markdown


@pytest.mark.parametrize("make", [lambda rows: xlsx(cells(rows)), ods])
@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        ([*FARES, [], *HOURS], [FARES, HOURS]),
        ([*CREW, [], [], *HOURS], [CREW, HOURS]),
        ([*FARES, [], ["Hours"], [], *HOURS, [], ["Source: us"]], [FARES, "Hours", HOURS, "Source: us"]),
        ([[*left, "", *right] for left, right in zip(FARES, HOURS, strict=True)], [FARES, HOURS]),
        ([FARES[0], [], FARES[1], [], [], FARES[2], FARES[1]], [[*FARES, FARES[1]]]),
        ([*CREW, [], *CREW[1:]], [CREW + CREW[1:]]),
        ([*FARES, [], ["North"], *FARES[1:]], [[*FARES, ["North", ""], *FARES[1:]]]),
        ([[*row, "", row[1], row[1]] for row in FARES], [[[*row, row[1], row[1]] for row in FARES]]),
    ],
)
def test_empty_space_parts_tables_but_not_the_groups_of_one(make, rows, blocks):
    assert read(make(rows)) == "\n".join(f"{each}\n" if isinstance(each, str) else table(each) for each in blocks)


def test_a_row_that_is_set_like_the_header_starts_a_table():
    def row(number, style, *values):
        return f'<row r="{number}">' + "".join(f'<c s="{style}" t="str"><v>{x}</v></c>' for x in values) + "</row>"

    xml = row(1, 1, "Boat", 2023) + row(2, 0, "Tern", 5) + row(4, 1, "Pier", 2024) + row(5, 0, "West", 6)
    assert read(sheets(f"<sheetData>{xml}</sheetData>")).count("| --- | --- |") == 2


def test_a_hidden_row_parts_nothing_and_shortens_a_merged_cell():
    rows = [*FARES, ["Hidden", "1"], ["", "Free"], ["Quay", "9"]]
    xml = "".join(
        f'<row hidden="{number == 3:d}">' + "".join(f'<c t="str"><v>{text}</v></c>' for text in row) + "</row>"
        for number, row in enumerate(rows)
    )
    found = read(sheets(f'<sheetData>{xml}</sheetData><mergeCells><mergeCell ref="A3:A5"/></mergeCells>'))
    assert found == table([*FARES, ["Norham", "Free"], ["Quay", "9"]])


def test_a_merged_cell_holds_for_each_row_and_titles_each_column():
    rows = [["Pier", "Boat", ""], ["", "Name", "Metres"], ["North", "Heron", "12"], ["", "Tern", "7"]]
    merges = "".join(f'<mergeCell ref="{ref}"/>' for ref in ("A1:A2", "B1:C1", "A3:A9"))
    wanted = table([["Pier", "Boat Name", "Boat Metres"], ["North", "Heron", "12"], ["North", "Tern", "7"]])
    assert read(xlsx(cells(rows), f"<mergeCells>{merges}</mergeCells>")) == wanted

    for y, x, way in ((0, 0, "rows"), (0, 1, "columns"), (2, 0, "rows")):
        rows[y][x] = (
            f'<table:table-cell table:number-{way}-spanned="2"><text:p>{rows[y][x]}</text:p></table:table-cell>'
        )
    assert read(ods(rows)) == wanted


def test_a_link_keeps_its_address_unless_that_is_a_script():
    row = '<c t="str"><v>Form</v></c><c><v>40</v></c><c t="str"><f>HYPERLINK("/fees","Fees")</f><v>Fees</v></c>'
    links = '<hyperlink ref="A1" r:id="r1" location="top"/><hyperlink ref="B1:B3" r:id="r2"/>'
    xml = f"<sheetData><row>{row}</row></sheetData><hyperlinks>{links}</hyperlinks>"
    found = read(sheets(xml, links=["https://example.org/f", "javascript:alert(1)"]))
    assert found.startswith("| [Form](https://example.org/f#top) | 40 | [Fees](https://example.com/fees) |")
    assert read(ods([['<text:a xlink:href="/f">Form</text:a>']])) == "[Form](https://example.com/f)\n"


def test_an_exponent_in_a_cell_is_marked():
    text = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>'
    assert read(sheets('<sheetData><row><c t="s"><v>0</v></c></row></sheetData>', [text])) == "10^6\n"


def test_an_open_document_leaves_out_hidden_sheets_and_comments():
    style = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    cell = "<table:table-cell><text:p>Secret</text:p></table:table-cell>"
    hidden = f'<table:table table:style-name="h"><table:table-row>{cell}</table:table-row></table:table>'
    assert read(ods([["A<text:s/>b<office:annotation>Hm</office:annotation>"]], hidden, style)) == "A b\n"


def test_repeats_count_against_the_limit(monkeypatch):
    monkeypatch.setattr("sitefold.documents.office.workbook.MAX_CELLS", 100)
    repeated = '<table:table-cell table:number-columns-repeated="99999999999">{}</table:table-cell>'
    assert read(ods([["a", repeated.format("")]])) == "a\n"
    with pytest.raises(CrawlError, match="more than 100 cells"):
        read(ods([[repeated.format("<text:p>a</text:p>")]]))


@pytest.mark.parametrize("seed", range(60))
def test_no_arrangement_of_cells_loses_or_repeats_one(seed):
    dice = random.Random(seed)
    rows, columns = dice.sample(range(12), 8), dice.sample(range(8), 6)
    grid = [
        [
            f"{dice.choice(['word', ''])}9{y:02}{x}" * (y in rows and x in columns and dice.random() < 0.7)
            for x in range(8)
        ]
        for y in range(12)
    ]
    assert sorted(word for word in read(xlsx(cells(grid))).split() if "9" in word) == sorted(cells(grid).values())
