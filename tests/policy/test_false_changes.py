import pytest

from sitefold.policy.sameness import is_same_to_a_reader, line_key

ONE, OTHER = "5f0c9a7be1d2436c", "a83d41f6079bc2e5"


def is_same(template, old, new, *dated):
    return is_same_to_a_reader(template.format(old), template.format(new), line_key(*(dated or ((), ()))))


@pytest.mark.parametrize(
    "address",
    [
        "/a.pdf?X-Amz-Date={0}&X-Amz-Signature={0}",
        "/a?Expires={0}&Signature={0}&Key-Pair-Id=K",
        "/a.zip?sv=2&se={0}&sig={0}",
        "/a?id=3&PHPSESSID={0}#top",
        "/a;jsessionid={0}?id=3",
        "/a?_wpnonce={0}",
        "/a?_gl=1*{0}*_ga*{0}",
        "/a.css?v={0}",
        "/a.png?{0}",
        "/_next/image?url=%2Fa.png%3Fv%3D{0}&w=64",
    ],
)
def test_a_new_stamp_in_an_address_is_no_change(address):
    url = f"https://a.test{address}"
    assert is_same(f"See [this]({url}) or [{url}]({url}).", ONE, OTHER)
    assert not is_same(f"See [{{0}}]({url}).", ONE, OTHER)
    assert not is_same(f"`curl {url}`", ONE, OTHER)


@pytest.mark.parametrize(
    ("address", "old", "new"),
    [
        ("/watch?v={}", "dQw4w9WgXcQ", "9bZkp7q19f0"),
        ("/watch.php?v={}", ONE, OTHER),
        ("?v={}", ONE, OTHER),
        ("/news?sid={}", "12", "13"),
        ("/agenda?session={}", "2031-03-01", "2031-03-02"),
        ("/film.mp4?t={}", "90", "120"),
        ("/rules.pdf?edition={}", "7", "8"),
        ("/commit?hash={}", ONE, OTHER),
        ("/offers?expires={}", "2031", "2032"),
        (f"/{{}}.png?sig={ONE}", "quay", "lock"),
    ],
)
def test_an_address_that_leads_elsewhere_is_a_change(address, old, new):
    assert not is_same(f"[this](https://a.test{address})", old, new)


def test_a_picture_needs_no_extension():
    assert is_same("[![A \\[quay\\]](https://a.test/picture/7?v={})](https://a.test/)", 1, 2)


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("Posted 1 March 2031 ({})", "yesterday", "about 2 days ago"),
        ("| {} | March 1st, 2031 at 9:00 |", "an hour ago", "1 day, 3 hours ago"),
        ("01.03.2031, {}", "vor einem Tag", "vor 2 Tagen"),
        ("1 de marzo de 2031 · {}", "hace 2 días", "hace 1 mes"),
        ("2031年3月1日（{}）", "3小时前", "2天前"),
    ],
)
def test_an_age_is_no_change_beside_the_same_date_alone(line, old, new):
    assert is_same(line, old, new)
    assert not is_same("The last backup ran {}.", old, new)
    assert not is_same_to_a_reader(line.format(old), line.replace("2031", "2032").format(new), line_key((), ()))


@pytest.mark.parametrize(
    ("date", "old", "new", "expected"),
    [
        ("2031-03-01", "2d", "3d", True),
        ("2031-03-01T09:00Z", "πριν 2 ημέρες", "πριν 3 ημέρες", True),
        ("2031-03-01", "10:00", "11:00", False),
        ("2031-03-01T09:00Z", "Open", "Cancelled", False),
    ],
)
def test_the_date_may_stand_in_the_markup(date, old, new, expected):
    assert is_same("Ferry: {}", old, new, [(date, old)], [(date, new)]) == expected


def test_a_number_that_is_no_age_is_a_change_beside_a_date():
    assert not is_same("01.03.2031: vor {} Zuschauern", 200, 300)
