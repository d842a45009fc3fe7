"""Exponents, symbols, right-to-left lines, line numbers, forms and scans in a PDF."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold import convert
from sitefold.documents.pdf.bidi import reading_order
from sitefold.documents.symbols import as_shown
from support.documents import at, paragraph, pdf

PROSE = " ".join(f"The ferry crosses the river when the tide allows it, says rule {name}." for name in "abcdefghijklmn")
HEBREW = str.maketrans({97 + number: 0x5D0 + number for number in range(26)})
PICTURE = "q 700 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def read(*pages, **options):
    return convert(pdf(*pages, Title="T", **options)).markdown


def runs(*pieces):
    """One line. A piece is its text, and perhaps its font, size and rise."""
    pieces = [(*piece, *("plain", 10, 0)[len(piece) - 1 :]) for piece in pieces]
    return ["BT 72 700 Td " + " ".join("/{1} {2} Tf {3} Ts ({0}) Tj".format(*piece) for piece in pieces) + " ET"]


@pytest.mark.parametrize(
    ("before", "script", "after", "text"),
    [
        ("It holds 10", ("6", "plain", 6.5, 3.8), " litres.", "It holds 10^6 litres."),
        ("It holds 10", ("6", "plain", 8.3, 5), " litres.", "It holds 10^6 litres."),
        ("It holds 10", ("6", "plain", 10, 4), " litres.", "It holds 10^6 litres."),
        ("10", ("-12", "plain", 7, 3.5), "", "10^-12"),
        ("Pure H", ("2", "plain", 7, -1.5), "O only", "Pure H₂O only"),
        ("On the 1", ("st", "plain", 7, 3.5), " of May", "On the 1st of May"),
        ("A cell ", ("overrun", "plain", 10, 3.5), "", "A cell overrun"),
        ("In S", ("MALL", "plain", 7, 0), " capitals", "In SMALL capitals"),
        ("It draws 40 ", ("mW", "symbol"), " at most", "It draws 40 μΩ at most"),
    ],
)
def test_scripts_and_symbols_keep_their_meaning(before, script, after, text):
    assert read(runs((before,), script, (after,))) == f"{text}\n"


def test_the_table_of_symbols_has_no_slip():
    assert (
        as_shown("".join(chr(0xF000 + code) for code in b"Az~\xa3\xb0\xd6\xe5\xf2\xfe"), "Symbol")
        == "\u0391ζ\u223c≤°√∑∫⎭"
    )


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (
            [("The sign says ",), ("fed cba", "hebrew"), (" in red.",)],
            f"The sign says {'abc def'.translate(HEBREW)} in red.",
        ),
        (
            [(".rqp onm ", "hebrew"), ("NEW YORK",), (" lkj 10:30 ihg \\(fed\\) cba", "hebrew")],
            "abc (def) ghi 10:30 jkl NEW YORK mno pqr.".translate(HEBREW),
        ),
    ],
)
def test_a_line_of_two_directions_is_in_reading_order(drawn, text):
    assert read(runs(*drawn)) == f"{text}\n"


@given(st.text("ab אב\u0645\u064e12.%(", max_size=30))
def test_reading_order_keeps_every_character(text):
    assert sorted(reading_order(text)) == list(range(len(text)))


@pytest.mark.parametrize("x", [44, 500])
@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("is_apart", [False, True])
def test_line_numbers_stay_out_of_the_text(x, step, is_apart):
    lines = [at(72, 700 - 14 * row, text) for row, text in enumerate(textwrap.wrap(PROSE, 85))]
    numbers = [at(x, 700 - 14 * row, str(row + 7)) for row in range(0, len(lines), step)]
    page = numbers + lines if is_apart else sorted(numbers + lines, key=lambda each: (-each[5], each[3]))
    assert read(page) == f"{PROSE}\n"


def test_the_numbers_of_a_table_or_a_listing_are_kept():
    for text, font in (("The boat must carry a ring for each of its crew.", "plain"), ("if tide is low and", "fixed")):
        page = [
            each
            for n in range(5)
            for each in (at(44, 700 - 14 * n, f"{71 + n}"), at(72, 700 - 14 * n, text, font=font))
        ]
        assert all(str(number) in read(page) for number in range(71, 76))


def field(entries, left, bottom, subtype="Widget"):
    return f"<< /Type /Annot /Subtype /{subtype} /Rect [{left} {bottom} {left + 14} {bottom + 14}] {entries} >>"


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (field("/FT /Tx /T (a) /V (Grey\\rHeron)", 130, 696), "Ship: Grey Heron"),
        (field("/Parent << /FT /Tx /T (a) /V <feff00c9> >>", 130, 696), "Ship: É"),
        (field("/FT /Ch /Ff 131072 /T (a) /Opt [[(1) (Tern)] [(2) (Gull)]] /V (2)", 130, 696), "Ship: Gull"),
        (field("/FT /Btn /T (a) /V /Yes /AS /Yes /AP << /N << /Yes 1 >> >>", 50, 696), "☑ Ship:"),
        (field("/FT /Btn /T (a) /V /Off /AS /Off /AP << /N << /Yes 1 >> >>", 50, 696), "☐ Ship:"),
        (field("/FT /Tx /T (a) /V (Below)", 72, 660), "Ship:\n\nBelow"),
        (field("/Contents (Typed)", 130, 696, "FreeText"), "Ship: Typed"),
        (field("/FT /Tx /T (a) /V (Hidden) /F 2", 130, 696), "Ship:"),
        (field("/FT /Tx /T (a) /V (Password) /Ff 8192", 130, 696), "Ship:"),
    ],
)
def test_what_was_filled_in_stands_by_its_label(note, text):
    assert read([at(72, 700, "Ship:"), at(72, 500, "Signed.")], links=[note]) == f"{text}\n\nSigned.\n"


def test_scanned_pages_are_named_but_not_blank_or_illustrated_ones():
    pages = [paragraph("One"), [PICTURE], [PICTURE, at(400, 20, "Stamp")], [], [PICTURE, at(72, 400, "Five")]]
    assert read(*pages).split("\n\n") == [
        "One",
        "(Pages 2 to 3 are missing: a scan or picture has no text without OCR.)",
        "Stamp",
        "Five\n",
    ]
