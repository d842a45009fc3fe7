"""JSON-LD as templates write it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.made_sites import parse
from sitefold.extract import json_ld
from sitefold.extract.facts import Facts
from sitefold.extract.metadata import read_metadata

WRAPPERS = ["{}", "\n{};\n", "<!-- {} -->", "<![CDATA[{}]]>", "//<![CDATA[\n{}\n//]]>", "/* <![CDATA[ */ {} /* ]]> */"]
TEXTS = st.lists(st.sampled_from([", ]", ",}", '"', "\\", "\n", "]]>", "<![CDATA[", "a"]), max_size=5).map("".join)


@settings(max_examples=200, derandomize=True)
@given(st.sampled_from(WRAPPERS), st.sampled_from(["", ",", " ,\n "]), TEXTS, TEXTS)
def test_repairs_leave_every_string_as_it_is(wrapper, comma, key, value):
    source = f"[{{{json.dumps(key)}: [{json.dumps(value)}{comma}]{comma}}}{comma}]"
    assert json_ld.parse(wrapper.format(source)) == [{key: [value]}]


def test_a_raw_line_break_is_kept():
    assert json_ld.parse('{"a": "b\nc",}') == {"a": "b\nc"}


@pytest.mark.parametrize(
    "source", ["", "{", '{"a": "b, ]', '["' + '\\"' * 100_000 + ", ]", "[" * 100_000], ids=range(5)
)
def test_what_is_no_json(source):
    assert json_ld.parse(source) is None


def test_a_description_cut_inside_an_emoji_costs_no_metadata():
    data = json.dumps({"@type": "Article", "description": "Tides \ud83c", "author": "Ana Ruiz"})
    found = read_metadata(Facts(parse(f'<script type="application/LD+JSON">{data}</script>')), "https://a.test/")
    assert found == {"description": "Tides", "author": "Ana Ruiz"}
