import pytest

from sitefold.policy.rules import Rules
from sitefold.settings import Settings


@pytest.mark.parametrize(
    ("target", "settings", "reason"),
    [
        ("/a.PNG?v=3", {}, "extension"),
        ("/view?name=a.png", {}, None),
        ("/x/x/", {}, None),
        ("/x/x/x/", {}, "repeated-segments"),
        ("/go/a/b/c/a/b/c/a/b/c", {}, "repeated-segments"),
        ("/x/y/x/z/x", {}, None),
        ("/abc/", {"max_url_length": 17}, None),
        ("/abcd", {"max_url_length": 17}, "too-long"),
        ("/?lang=EN", {"skip_words": ("en",)}, "skip-word"),
        ("/my%20%C3%89t%C3%A9/", {"skip_words": ("été",)}, "skip-word"),
        ("/engineering/", {"skip_words": ("en",)}, None),
        ("/a?do=buy", {"exclude": ("do=buy",), "include": ("/a",)}, "excluded"),
        ("/b", {"include": ("t/a", "/c")}, "not-included"),
        ("/a", {"max_depth": 1}, "too-deep"),
        ("/users/sign_out", {}, "log-out"),
        ("/wp-login.php?action=logout", {}, "log-out"),
        ("/blog-outline", {}, None),
    ],
)
def test_the_first_rule_that_applies_is_named(target, settings, reason):
    rules = Rules(Settings(scope="any", **settings), logged_in=True)
    assert rules.skip_reason(f"http://a.test{target}", 2) == reason


def test_a_programs_filter_sees_only_what_the_other_rules_let_through():
    asked = []
    rules = Rules(Settings(scope="any"), url_filter=asked.append)
    assert [rules.skip_reason(f"http://a.test/{name}", 1) for name in ("a.zip", "logout")] == [
        "extension",
        "url-filter",
    ]
    assert asked == ["http://a.test/logout"]
