import runpy
from pathlib import Path

import pytest

from sitefold.model.errors import UsageError
from sitefold.settings import FILE_SETTINGS, OPTIONS, RULE_SETTINGS, Settings, load_settings
from sitefold.settings.files import read_dotenv

ALL = [option for group in OPTIONS.values() for option in group]


def test_the_typed_keywords_and_the_reference_are_up_to_date():
    files = runpy.run_path(str(Path(__file__).parents[2] / "scripts/make_settings.py"))["files"]()
    assert {path: path.read_text("utf-8") for path in files} == files, "run scripts/make_settings.py"


def test_the_settings_that_a_crawl_stores_keep_their_order():
    assert RULE_SETTINGS[:15] == (
        *("scope", "include", "exclude", "skip_words", "max_url_length", "max_depth", "documents", "images", "render"),
        *("no_trap_guard", "ignore_robots", "robots_on_error", "allow_private", "user_agent", "max_size"),
    )
    assert {"content", "select", "remove", "layout", "images"} <= set(FILE_SETTINGS)


def test_a_given_value_beats_a_variable():
    settings = load_settings({"rate": "2.5"}, {"REQ_PER_SECOND": "9", "TIME_OUT_DURATION": "3"})
    assert (settings.rate, settings.timeout) == (2.5, 3)


@pytest.mark.parametrize("variables", [{"DEBUG": "true"}, {"MAX_URL_LENGTH": "plenty"}, {"USER_AGENT": " "}])
def test_odd_values_of_shared_names_count_as_unset(variables):
    assert load_settings({}, variables) == Settings()


@pytest.mark.parametrize(
    ("given", "variables", "message"),
    [
        ({"rate": "fast"}, {}, "--rate: expected auto"),
        ({"rate": "nan"}, {}, "--rate: expected auto"),
        ({"concurrency": "0"}, {}, "--concurrency: expected a whole number of 1"),
        ({"include": ["("]}, {}, "--include: .* not a regular expression"),
        ({"header": ["secret"]}, {}, "--header: expected 'Name: value' on one line$"),
        ({"user_agent": "a\r\nX: y"}, {}, "--user-agent: expected one line"),
        ({}, {"ROBOTS_ON_ERROR": "maybe"}, "ROBOTS_ON_ERROR: expected allow or deny"),
    ],
)
def test_a_bad_value_names_its_source(given, variables, message):
    with pytest.raises(UsageError, match=message):
        load_settings(given, variables, as_flags=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "line", ["USER_AGENT=My bot", "export USER_AGENT='My bot'", ' USER_AGENT = "My bot"  # ours', "USER_AGENT=“My bot”"]
)
def test_dotenv_as_people_save_it(tmp_path, line, encoding):
    (tmp_path / ".env").write_bytes(f"{line}\r\nnot ours at all\r\nOTHER=1\r\n".encode(encoding))
    assert read_dotenv(tmp_path / ".env", ["USER_AGENT"]) == {"USER_AGENT": "My bot"}


@pytest.mark.parametrize("line", ["USER_AGENT: x", 'USER_AGENT="open', "USER_AGENT"])
def test_a_broken_line_of_ours_in_dotenv_is_named(tmp_path, line):
    (tmp_path / ".env").write_text(f"A=1\n\n{line}\n")
    with pytest.raises(UsageError, match="line 3: expected USER_AGENT=value"):
        read_dotenv(tmp_path / ".env", ["USER_AGENT"])
