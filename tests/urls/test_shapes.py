import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold.urls.normalize import normalize
from sitefold.urls.shapes import adds_filter, bases_of, names_action, refines, shape_of

SITE = "http://a.test"


@pytest.mark.parametrize(
    "target", ["/", "/docs/a.html", "/list?page=2", "/a?sid=1", "/How-to-edit", "/api/delete.html", "/wiki/Talk:Mill"]
)
def test_an_ordinary_url_has_no_shape(target):
    assert shape_of(SITE + target) is None


@pytest.mark.parametrize(
    ("one", "two", "is_action"),
    [
        ("/index.php?title=A&action=edit", "/index.php?action=edit&title=B", True),
        ("/2030/01/mill/?replytocom=1", "/2031/12/weir/?replytocom=22", True),
        ("/wiki/Spezial:Linkliste/A", "/wiki/Spezial:Linkliste/B/C", True),
        ("/goods/a_1/reviews/add/", "/goods/b_2/reviews/add/", True),
        ("/bin/edit/Space/A", "/bin/edit/B", True),
        ("/wp-login.php", "/wp-login.php?page=2", True),
        ("/mill?do=backlink", "/weir?do=backlink", True),
        ("/index.php?action=view&id=1", "/index.php?action=view&id=2", False),
        ("/shop/a/?colour=red&page=2", "/shop/b/?colour=blue", False),
    ],
)
def test_urls_of_one_kind_have_one_shape(one, two, is_action):
    assert shape_of(SITE + one) == shape_of(SITE + two) is not None
    assert names_action(shape_of(SITE + one)) is is_action


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("/index.php?title=A&action=edit", "/index.php?title=A&action=view"),
        ("/index.php?title=Special:Log", "/index.php?title=Mill"),
        ("/topic.php?id=1", "/profile.php?id=1"),
        ("/about/history", "/wiki/Mill/history"),
    ],
)
def test_urls_of_two_kinds_do_not(one, two):
    assert shape_of(SITE + one) != shape_of(SITE + two)


@pytest.mark.parametrize(
    ("view", "base"),
    [
        ("/a?x=1&y=2", "/a?y=2"),
        ("/a?x=1&y=2&z=3", "/a"),
        ("/a?sort=new&page=2", "/a?page=2"),
        ("/goods/a/reviews/add/", "/goods/a/"),
        ("/amp/story", "/story"),
    ],
)
def test_the_pages_that_a_url_may_be_a_view_of(view, base):
    assert SITE + base in bases_of(SITE + view)


@pytest.mark.parametrize(("query", "is_filter"), [("tint=red", True), ("brand=7", True), ("sayfa=2", False)])
def test_a_number_under_an_unknown_name_may_be_a_page_number(query, is_filter):
    assert adds_filter(f"{SITE}/a?f=1&{query}", f"{SITE}/a?f=1") is is_filter


@given(st.text("ab/?&=:;%3A#.-edit", max_size=40))
def test_any_url_has_bases_that_are_shorter_and_that_it_does_not_come_back_from(target):
    url = normalize(f"{SITE}/{target}")
    assert (shape := shape_of(url, nofollow=True)).startswith("a.test/")
    assert names_action(shape) in (True, False)
    assert all(len(base) < len(url) and not refines(base, url) for base in bases_of(url))
