"""Web text in JSON, in YAML and on a terminal."""

import json
from unicodedata import bidirectional, category

import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from sitefold.model.escapes import printable, safe_json

EVERY_CONTROL = "".join(map(chr, [*range(0xA1), *range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFEFF, 0xFFFF]))


def controls_in(text):
    reordering = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
    return [char for char in text if category(char) in ("Cc", "Zl", "Zp") or bidirectional(char) in reordering]


@given(st.text())
@example(EVERY_CONTROL)
@example("\\\x7f")
def test_no_control_is_written_and_the_value_reads_back(text):
    written = safe_json({text[:9]: [text]}).decode()
    assert controls_in(written + printable(text)) == []
    assert json.loads(written) == yaml.safe_load(written) == {text[:9]: [text]}


def test_letters_stay_as_they_are():
    assert safe_json("Причал é 港") == '"Причал é 港"'.encode()
