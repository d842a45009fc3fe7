import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold.urls.actions import text_changes_site, url_changes_site, url_logs_out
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


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        *((each, True) for each in ("/a?do=edit", "/posts/7/delete", "/delete_post.php?id=7", "/?add-to-cart=5")),
        *((each, True) for each in ("/cart/add/5", "/t?watch=topic", "/a?x=1&_wpnonce=ab", "/list/unsubscribe")),
        *((each, True) for each in ("/index.php?route=checkout/cart/add&id=3", "/a?action=markRead")),
        *((each, False) for each in ("/how-to-delete-a-post", "/api/delete.html", "/2030/01/join-us", "/editorial")),
        *((each, False) for each in ("/a?action=view&id=2", "/search?q=delete", "/wiki/Lock", "/a?address=1")),
    ],
)
def test_urls_that_change_the_site(target, changes):
    assert url_changes_site(SITE + target) is changes


ORDERS = """/viewtopic.php?t=5&bookmark=1 /viewtopic.php?t=5&x=1&hash=ab12cd34 /threads/mill.12/watch
    /members/ann.3/ignore /forums/news.2/mark-read /notifications/mark_all_as_read /pages/editpage.action?pageId=5
    /?empty-cart=1 /cart/clear /pages/createpage.action?title=B /ann/mill/_edit/main/README.md /ann/mill/action/star
    /tickets/5/close /tag/edit?id=5 /index.php?action=deletemsg;msg=2 /misc.php?do=markread
    /cart/change?line=1&quantity=0 /tree/5/delete /index.php?task=checkin&0123456789abcdef0123456789abcdef=1
    /sales/order/reorder/order_id/5/ /api/users/delete /index.php?next=/how-to-mend-a-mill&action=logout /Posts/Delete/5
    /posts/delete-post/5 /api/removeItem/5 /addtocart.aspx?id=5 /admin/cache/flush /orders/5/refund /?act=rm&id=5
    /newsletter/optout /notes/0b9c2f4e-77aa-4c1d-9e55-3d2f6a8b1c00/lock"""
PAGES = """/docs/commands/delete/ /docs/api/users/delete /docs/admin/add-users/
    /ann/mill/-/blob/main/edit.rb?ref_type=heads /ann/mill/src/branch/main/delete/main.go
    /display/IT/Add+a+printer?src=tree /products/watch-strap?variant=1 /collections/watch?page=2 /members/mark.5/
    /threads/delete-post.12/ /change/123 /times?stop_id=5 /a?action=market /share?token=abc
    /blog/how-to-sign-out-of-mail /wiki/Delete /t/delete-key-is-stuck/5 /docs/admin/reset"""


@pytest.mark.parametrize("target", [*ORDERS.split(), *PAGES.split()])
def test_orders_are_told_from_pages_with_a_verb_in_their_name(target):
    assert (url_changes_site(SITE + target) or url_logs_out(SITE + target)) is (target in ORDERS.split())


def test_words_that_log_out_or_change_the_site():
    assert url_logs_out(f"{SITE}/d%C3%A9connexion")
    assert [text_changes_site(text) for text in ("[edit]", "Add to basket", "Löschen", "Editorial")] == [1, 1, 1, 0]
    assert not text_changes_site("Add a printer")


@given(st.text("ab/?&=:;%3A#.-edit", max_size=40))
def test_any_url_has_bases_that_are_shorter_and_that_it_does_not_come_back_from(target):
    url = normalize(f"{SITE}/{target}")
    assert (shape := shape_of(url, nofollow=True)).startswith("a.test/")
    assert names_action(shape) in (True, False)
    assert all(len(base) < len(url) and not refines(base, url) for base in bases_of(url))
