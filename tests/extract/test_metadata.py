import json

import pytest

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.metadata import MAX_LENGTH, read_metadata


def metadata_of(html):
    return read_metadata(Facts(parse_html(html.encode(), "utf-8")), "https://a.test/a")


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_the_head_states_every_field():
    assert metadata_of(
        '<html lang="pt_BR"><meta name="Description" content=" About\n it "><meta name="author" content="Ana">'
        '<meta property="article:published_time" content="2024-3-05T10:00Z"><link rel="canonical" href="/b#c">'
    ) == {
        "language": "pt-BR",
        "description": "About it",
        "author": "Ana",
        "date": "2024-03-05",
        "canonical": "https://a.test/b",
    }


def test_json_ld_speaks_for_the_page_and_not_for_its_comments():
    graph = [
        {"@type": "Comment", "author": "Troll", "datePublished": "2025-01-01"},
        {"@type": "Article", "author": [{"@id": "#ana"}, {"name": "B &amp; C"}], "datePublished": "2024-03-05"},
        {"@type": "Person", "@id": "#ana", "name": "Ana"},
    ]
    assert metadata_of(json_ld({"@graph": graph})) == {"author": "Ana, B & C", "date": "2024-03-05"}


@pytest.mark.parametrize(
    "html",
    [
        "<p>By Ana, 2024-03-05",
        '<html lang="{{lang}}"><meta name="date" content="yesterday">',
        '<link rel="canonical" href="javascript:go()"><meta property="article:author" content="https://b.test/ana">',
        json_ld([1, None, {"@type": {}, "@id": [], "author": [[]]}]),
        '<script type="application/ld+json">' + "[" * 5000,
    ],
    ids=["prose", "malformed", "addresses", "odd-json", "deep-json"],
)
def test_nothing_is_guessed(html):
    assert metadata_of(html) == {}


def test_a_long_field_is_cut():
    assert metadata_of(f'<meta name="description" content="{"a" * 5000}">') == {"description": "a" * MAX_LENGTH}
