"""Whole pages, each converted alone and compared with the Markdown beside it. All are invented, and model-labelled."""

import pytest

from rewrite_pages import PAGES, converted, expected, known_faults, page_names

FAULTS = known_faults()


def case(name):
    fault = pytest.mark.xfail(name in FAULTS, reason=FAULTS.get(name, ""), raises=AssertionError, strict=True)
    return pytest.param(name, marks=fault)


@pytest.mark.parametrize("name", [case(name) for name in page_names()])
def test_a_page_gives_its_expected_markdown(name):
    assert converted(name) == expected(name), "if the change is right, run scripts/rewrite_pages.py"


def test_nothing_is_left_of_a_page_that_is_gone():
    names = {f"{path.parent.name}/{path.stem}" for path in PAGES.glob("*/*.md")}
    assert names | FAULTS.keys() <= set(page_names())
