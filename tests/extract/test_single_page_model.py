"""The parts under the single-page extractor's model."""

from hypothesis import given
from hypothesis import strategies as st

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.single_page.columns import magnitudes, offsets, shifted
from sitefold.extract.single_page.model import LEAF_ZERO, MODEL_FILE, Tree, TreeEnsemble, shipped_model
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.pruning import prune
from sitefold.extract.single_page.segments import text_size


def page(html):
    facts = Facts(parse_html(html.encode(), "utf-8"))
    return SegmentedPage(facts)


@given(st.lists(st.tuples(st.integers(0, 255), st.integers(0, 255)), min_size=1), st.binary(min_size=256, max_size=256))
def test_an_ensemble_scores_all_blocks_at_once_as_it_would_each_alone(rows, leaves):
    questions = [("ab"[n % 2], 30 * n) for n in range(8)]
    ensemble = TreeEnsemble(questions, [Tree(list(range(8)), leaves), Tree([3], leaves[:2])], 0.5)

    def alone(row):
        answers = [int(row["ab".index(name)] > limit) for name, limit in questions]
        return (leaves[int("".join(map(str, answers)), 2)] + leaves[answers[3]] - 2 * LEAF_ZERO) * 0.5

    columns = {"a": bytes(a for a, _ in rows), "b": bytes(b for _, b in rows)}
    assert ensemble.log_odds(columns) == [alone(row) for row in rows]


def test_any_number_fits_a_column():
    assert list(magnitudes([0, 1, 255, 10**9])) == [0, 8, 64, 112]
    assert list(offsets([-(10**9), -1, 0, 1])) == [16, 120, 128, 136]
    assert shifted(b"\1", 2) == shifted(b"\1", -2) == b"\0"


def test_an_ideograph_counts_for_three_letters():
    assert [text_size(text) for text in ("mill", "мельница", "磨坊", "방앗간")] == [4, 8, 6, 9]


def test_blocks_are_paragraphs_inline_runs_and_whole_lists():
    blocks = page("<div>one <a href=x>two</a><p>three</p>four<ul><li>five <li>six</ul></div>").blocks
    assert [(block.text, block.link_size) for block in blocks] == [
        ("one two", 3),
        ("three", 0),
        ("four", 0),
        ("five six", 0),
    ]


def test_a_dropped_cell_leaves_its_neighbours_in_their_columns():
    root = prune(page("<table><tr><td><div>a</div><td>b<td>c</table>"), [True, False, True])
    assert [cell.text for cell in root.select("td")] == ["a", "", "c"]


def test_the_shipped_model_is_small_and_credits_its_data():
    assert MODEL_FILE.stat().st_size < 100_000
    assert "Murrough Foley (CC-BY-4.0)" in shipped_model().credit
    assert "Adrien Barbaresi" in shipped_model().credit


def test_the_sums_of_the_most_trees_do_not_spill_into_a_neighbour():
    ensemble = TreeEnsemble([("a", 0)], [Tree([0], b"\0\xff")] * 257, 1.0)
    assert ensemble.log_odds({"a": b"\1\0\1"}) == [257 * 127, -257 * 128, 257 * 127]


def test_a_picture_beside_a_no_break_space_stays():
    root = prune(page("<p>a</p><p>&nbsp;<img src=x></p><p>b</p>"), [True, True])
    assert len(root.select("img")) == 1
