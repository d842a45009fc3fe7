import pytest

from sitefold.policy.secrets import spellings_of


@pytest.mark.parametrize(
    "pair",
    [
        "JSESSIONID=9F2A77C01B3D44E5A6B7C8D9E0F11223",
        "PHPSESSID=vbnqlmdkeortuapsmdkfjeuxyz",
        "_t=4be1c0de77aa4c1d9e553d2f6a8b1c00",
        "s=0b9c2f4e-77aa-4c1d-9e55-3d2f6a8b1c00",
        "user=ann&Xk29fJq0LmZ8w3Rt5Yb7",
        "connect.sid=s%3AqT3x9LmPz0Kd.Yw8%2BnB4%2Fc1",
        "Authorization=Bearer my-secret-token",
        "X-Api-Key=letmein-2024",
        "Password=p@ss w0rd!",
    ],
)
def test_a_secret_is_hidden_wherever_it_stands(pair):
    assert spellings_of(*pair.split("=", 1))[0].is_unmistakable


@pytest.mark.parametrize("pair", ["Password=welcome", "sid=s3cret", "session=1700000000", "auth=anonymous"])
def test_a_secret_that_may_be_a_word_is_hidden_only_in_addresses(pair):
    assert not spellings_of(*pair.split("=", 1))[0].is_unmistakable


@pytest.mark.parametrize(
    "pair",
    [
        *("lang=en", "theme=dark", "session=1", "logged_in=yes", "tz=Europe/Amsterdam", "country=Netherlands"),
        *("dotcom_user=ann.smith1984", "wikiUserName=AnnSmith1984", "auth_user=ann.smith", "login=ann_smith"),
        *("comment_author_9f=Ann%20Smith", "session_email=ann@example.com", "sort_key=created_at", "uid=1234567890123"),
        *("workspace=0b9c2f4e-77aa-4c1d-9e55-3d2f6a8b1c00", "last_doc=4be1c0de77aa4c1d", "auth_next=%2Fdocs%2Fintro"),
        *("session_began=2031-05-03", "Accept-Language=en-GB,en;q=0.9", "X-Requested-With=XMLHttpRequest"),
    ],
)
def test_a_preference_or_a_name_is_no_secret(pair):
    assert spellings_of(*pair.split("=", 1)) == []
