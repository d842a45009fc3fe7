from hypothesis import given
from hypothesis import strategies as st

from sitefold.library import diffs
from sitefold.library.diffs import hunks_between

LINES = st.lists(st.sampled_from(["", "", "a b", "a c", "# h", "| x | 1 |", "| x | 2 |", "---", *"pqrstuvw"]))


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def edits(old, new):
    """Each changed line, with its changed words in brackets."""
    lines = (line for hunk in hunks_between(text_of(old), text_of(new)) for line in hunk.lines if line.sign != " ")
    return [line.sign + "".join(f"<{text}>" if marked else text for text, marked in line.pieces) for line in lines]


@given(LINES, LINES, st.sampled_from([0, 40_000]))
def test_the_hunks_turn_the_old_text_into_the_new(old, new, small):
    usual, diffs._SMALL = diffs._SMALL, small
    try:
        hunks = hunks_between(text_of(old), text_of(new))
    finally:
        diffs._SMALL = usual
    patched, done = [], 0
    for hunk in hunks:
        assert hunk.old_start > done
        patched += old[done : hunk.old_start - 1]
        removed = [line.text for line in hunk.lines if line.sign != "+"]
        done = hunk.old_start - 1 + len(removed)
        assert (old[hunk.old_start - 1 : done], len(patched)) == (removed, hunk.new_start - 1)
        patched += [line.text for line in hunk.lines if line.sign != "-"]
    assert patched + old[done:] == new


def test_each_row_of_a_table_is_followed_by_its_new_form():
    old = ["| Kettle | 12.50 |", "| Ladder | 31.00 |", "| Mop | 4.00 |"]
    new = ["| Bucket | 2.00 |", "| Kettle | 11.00 |", "| Mop | 4.50 |"]
    assert edits(old, new) == [
        *("+<| Bucket | 2.00 |>", "-| Kettle | <12.50> |", "+| Kettle | <11.00> |"),
        *("-<| Ladder | 31.00 |>", "-| Mop | <4.00> |", "+| Mop | <4.50> |"),
    ]


def test_words_are_marked_whole_in_any_script():
    assert edits(["Open on dry days only."], ["Open on all wet days only."])[1] == "+Open on <all wet> days only."
    assert edits(["营业时间为九点"], ["营业时间为十点"])[1] == "+营业时间为<十>点"
    assert edits(["यह किताब नई है"], ["यह किताबें नई है"])[1] == "+यह <किताबें> नई है"
    assert edits(["[map](http://a.test/1)"], ["[map](http://a.test/2)"])[1] == "+[map](<http://a.test/2>)"


def test_a_hunk_names_the_headings_above_it_and_none_in_code():
    page = "# Title\n\n## Fares\n\n### Boats\n\n### Day *tickets*\n\n```\n# comment\n```\n\nIt costs {}.\n"
    [hunk] = hunks_between(page.format(4), page.format(5))
    assert hunk.header == "@@ -11,3 +11,3 @@ Fares > Day tickets"


def test_a_long_table_in_which_every_row_changes_is_still_paired():
    old, new = ([f"| Item {n} | {n + rise}.00 |" for n in range(3000)] for rise in (0, 1))
    assert [line[0] for line in edits(old, new)] == ["-", "+"] * 3000
