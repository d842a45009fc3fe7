"""Columns, tables, links and headings of a PDF."""

import io
import random
import textwrap

import pytest

from sitefold.processors import Document, PdfToMarkdown
from support.documents import at, line, link, paragraph, pdf

FULL = "The quick brown fox jumps over the lazy dog, and then it runs on and on"
TIMES = [["Boat", "Weekdays", "Sundays"], ["Heron", "09:10", "10:30"], ["Swift", "", "12:15"], ["Tern", "14:05", ""]]


def read(*pages, **options):
    body = pdf(*pages, Title="T", **options)
    return PdfToMarkdown().process(Document("https://example.com/a.pdf", "application/pdf", io.BytesIO(body))).markdown


def prose(name, sentences=6):
    return " ".join(f"The {name} ferry number {n} crosses the river when the tide allows it." for n in range(sentences))


def column(x, text, width, top=700):
    return [at(x, top - 13 * number, each) for number, each in enumerate(textwrap.wrap(text, width))]


def across(lines):
    """In the order of a program that draws from the top, whatever the column."""
    return sorted(lines, key=lambda each: (-each[5], each[3]))


def cells(rows, top=706, step=20, width=150):
    return [
        at(56 + width * x, top - step * y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text
    ]


def boxes(rows, columns, top=700):
    return [f"{50 + 150 * x} {top - 20 * y} 150 20 re S" for y in range(rows) for x in range(columns)]


def table(rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


@pytest.mark.parametrize("order", [list, across])
@pytest.mark.parametrize(("places", "width"), [((50, 310), 46), ((50, 220, 390), 30)])
@pytest.mark.parametrize("offset", [0, 2, 6, 11])
def test_columns_under_a_wide_title_are_read_one_after_the_other(order, places, width, offset):
    texts = [prose(name) for name in ("north", "south", "east")[: len(places)]]
    lines = [each for n, text in enumerate(texts) for each in column(places[n], text, width, 700 - offset * (n % 2))]
    found = read(order([at(50, 730, FULL, size=14), *lines, at(50, 400, f"{FULL}, {FULL}.")]))
    assert found.split() == " ".join(["##", FULL, *texts, f"{FULL}, {FULL}."]).split()


def test_a_column_may_be_short_or_hold_a_list():
    items = [at(310, 700 - 13 * number, f"• Bring a ticket for boat {number}") for number in range(4)]
    found = read(across([*column(50, prose("north", 8), 46), *items]))
    assert found == prose("north", 8) + "\n\n" + "".join(f"- Bring a ticket for boat {n}\n" for n in range(4))


def test_a_sentence_and_a_broken_word_run_on_into_the_next_column():
    left = [
        "the boats of the line cross the ri-",
        "ver all day long, and then they are",
        "tied up for the night at the har-",
    ]
    right = [
        "bour wall, where the crews clean",
        "them and fill their tanks again for",
        "the first crossing of the next day.",
    ]
    lines = [at(x, 700 - 13 * y, text) for x, texts in ((50, left), (230, right)) for y, text in enumerate(texts)]
    assert read(across(lines)) == " ".join(left + right).replace("- ", "") + "\n"


THIN_BOXES = [
    *(f"50 {720 - 20 * y} 450 0.5 re f" for y in range(5)),
    *(f"{50 + 150 * x} 640 0.5 80 re f" for x in range(4)),
]
OPEN_SIDES = [*(f"50 {y} m 500 {y} l S" for y in (700, 680, 660)), *(f"{x} 640 m {x} 720 l S" for x in (200, 350))]


@pytest.mark.parametrize("rules", [boxes(4, 3), THIN_BOXES, OPEN_SIDES, ["50 700 m 500 700 l S"], []])
@pytest.mark.parametrize("turned", [False, True])
def test_a_table_keeps_its_empty_cells(rules, turned):
    found = read([at(50, 760, f"{FULL}."), *cells(TIMES), at(50, 620, "After."), *rules], turned=turned)
    assert found == f"{FULL}.\n\n{table(TIMES)}\nAfter.\n"


def test_rules_part_cells_that_nearly_touch_and_join_the_lines_of_one():
    rules = [f"{x} {y} 42 30 re S" for x in (50, 92, 134) for y in (700, 670)]
    words = [at(52, 715, "Harbour"), at(94, 715, "Harbour"), at(136, 715, "Dues"), at(52, 688, "Old")]
    words += [at(52, 676, "quay"), at(94, 688, "New"), at(136, 688, "3")]
    assert read(words + rules) == table([["Harbour", "Harbour", "Dues"], ["Old quay", "New", "3"]])


@pytest.mark.parametrize("order", [list, across])
def test_cells_wrap_without_rules(order):
    long = "Runs on all days but Sunday unless the river is in flood"
    lines = cells([["Boat", "Seats", "Notes"]], 730)
    for y, name in ((715, "Heron"), (676, "Swift")):
        lines += [at(56, y, name), at(206, y, "40"), *column(356, long, 22, y)]
    assert read(order(lines)) == table([["Boat", "Seats", "Notes"], ["Heron", "40", long], ["Swift", "40", long]])


def test_a_table_goes_on_over_the_page_without_its_titles():
    more = [TIMES[0], ["Gull", "1", "2"], ["Skua", "3", "4"]]
    assert read(cells(TIMES) + boxes(4, 3), cells(more) + boxes(3, 3)) == table(TIMES + more[1:])


def test_two_columns_of_phrases_are_a_table():
    rows = [
        ["keeps the boat at the quay", "a rope"],
        ["lifts cargo", "a crane with a very long arm"],
        ["warns", "a horn"],
        ["shows where the deep water is", "a buoy"],
    ]
    assert read(cells(rows, step=13, width=200)) == table([["", ""], *rows])


@pytest.mark.parametrize(
    "rows",
    [
        [["•", "One"], ["•", "Two"], ["•", "Three"]],
        [["1.", "One"], ["2.", "Two"], ["3.", "Three"]],
        [["[1]", "A book"], ["[2]", "A paper"], ["[3]", "A talk"]],
        [["a = b", "(1)"], ["b = c", "(2)"], ["c = d", "(3)"]],
        [[str(number), "Part . . . . . . . .", "7"] for number in range(3)],
        [["Signed", "Dated"]],
    ],
)
def test_what_only_lines_up_is_no_table(rows):
    assert "|" not in read(cells(rows, step=13, width=90))


def test_a_frame_around_columns_is_no_table():
    frame = ["40 500 260 220 re S", "300 500 260 220 re S", "40 720 520 30 re S"]
    lines = [at(50, 730, "News"), *column(50, prose("north"), 46), *column(310, prose("south"), 46)]
    assert read(across(lines) + frame).split() == f"News {prose('north')} {prose('south')}".split()


def test_a_listing_keeps_its_spacing():
    lines = [at(x, 700 - 12 * y, text, font="fixed") for y in range(3) for x, text in ((72, "a = 1"), (132, "# one"))]
    assert read(lines) == "```\n" + "a = 1     # one\n" * 3 + "```\n"


def test_the_large_items_of_a_slide_are_no_headings():
    items = [line("• Boats leave twice an hour from the", 18, space=20), line("north pier", 18, indent=12)]
    found = read([*paragraph(FULL, FULL), *items])
    assert found.endswith("\n\n- Boats leave twice an hour from the north pier\n")


def test_a_sentence_runs_on_into_a_column_that_starts_with_a_name():
    left = ["The boats of the line cross the river", "all day long, and are then tied up at"]
    lines = [*(at(50, 700 - 13 * y, text) for y, text in enumerate(left)), at(300, 700, "Greenwich.")]
    assert read(lines) == f"{' '.join(left)} Greenwich.\n"


def test_bullets_may_be_drawn():
    lines = [at(72, 700, "One"), "60 701 4 4 re f", at(72, 688, "Two"), "60 689 4 4 re f"]
    assert read(lines) == "- One\n- Two\n"


@pytest.mark.parametrize(
    ("address", "written"),
    [
        ("https://example.org/t", "[tide tables](https://example.org/t)"),
        ("tides (new).html", "[tide tables](https://example.com/tides%20(new).html)"),
        ("mailto:a@example.org", "[tide tables](mailto:a@example.org)"),
        ("javascript:alert(1)", "tide tables"),
        (" Java\nScript:alert(1)", "tide tables"),
    ],
)
def test_a_link_has_the_words_that_it_covers(address, written):
    found = read([at(50, 740, "See the tide tables, or ask.")], links=[link(address, 86, 736, 132, 752)])
    assert found == f"See the {written}, or ask.\n"


def test_a_link_over_two_lines_is_one_and_stays_in_its_item():
    links = [link("https://example.org/a-b", 0, y - 3, 600, y + 9) for y in (700, 688)]
    found = read([at(50, 700, f"• {FULL} through-"), at(58, 688, "out it")], links=links)
    assert found == f"- [{FULL} throughout it](https://example.org/a-b)\n"


@pytest.mark.parametrize(
    ("text", "is_heading"), [("Opening hours", True), ("2. Fares", True), ("Do not run.", False), ("Table 1", False)]
)
def test_a_short_bold_line_is_a_heading(text, is_heading):
    found = read([*paragraph(f"{FULL}."), *paragraph(text, font="bold"), *paragraph(f"{FULL}.")])
    assert ("\n## " in found) == is_heading


def test_a_foot_of_two_lines_goes_from_two_pages():
    pages = [
        [*paragraph(f"{word} {FULL}", f"{FULL} {word}."), line("ACME Ltd", 8, y=40), line(f"Page {number}", y=29)]
        for number, word in enumerate(["First", "Second"], 1)
    ]
    assert read(*pages) == f"First {FULL} {FULL} First.\n\nSecond {FULL} {FULL} Second.\n"


def test_a_hyphen_between_two_words_of_the_document_stays():
    found = read(paragraph(f"A long distance. {FULL} long-", "distance coaches."))
    assert "long-distance" in found


@pytest.mark.parametrize("seed", range(60))
def test_no_arrangement_of_words_rules_and_links_loses_or_repeats_a_word(seed):
    dice = random.Random(seed)
    rows = [[f"w{y}x{x}z" + " and so on" * dice.randrange(3) for x in range(4)] for y in range(dice.randint(2, 9))]
    lines = [each for each in cells(rows, step=dice.choice([12, 20])) if dice.random() < 0.8]
    words = [each[0].split()[0] for each in lines]
    lines = dice.choice([lines, sorted(lines, key=lambda each: each[3]), dice.sample(lines, len(lines))])
    rules = [box for box in boxes(len(rows), 4) if dice.random() < seed % 3 / 2]
    links = [link("https://example.org/", 50, dice.randint(550, 700), 200, 720)]
    found = read(lines + rules, links=links)
    assert [found.count(word) for word in words] == [1] * len(words)


def test_footnotes_follow_the_paragraph_that_goes_on_over_the_page():
    first = [*paragraph("The ferry leaves the quay at nine, and it calls at"), at(72, 60, "1 Not on Sundays.", size=8)]
    second = [*paragraph("every lock on the way to the weir."), *paragraph("Dogs travel free.")]

    assert read(first, second).strip().split("\n\n") == [
        "The ferry leaves the quay at nine, and it calls at every lock on the way to the weir.",
        "1 Not on Sundays.",
        "Dogs travel free.",
    ]
