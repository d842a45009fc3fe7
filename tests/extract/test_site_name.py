"""A title loses the name that the whole site shares."""

import msgspec
import pytest

from extract.made_sites import framed, learnt, parse, prose, story, title
from sitefold.extract.convert import convert
from sitefold.extract.metadata.site import learn_affixes, split_title
from sitefold.extract.template.model import Template
from sitefold.model.pages import ConvertOptions

OWN = ["Tides", "os — Files", "Weir (north)", "Part 2: Locks", "Mill - a history", "Quay", "Ferry | Times", "Boats"]


def converted(html, url="https://a.test/x", *templates):
    page = convert(parse(html), url, ConvertOptions(templates=tuple(map(msgspec.json.encode, templates))))
    return page.title, page.metadata.get("site")


@pytest.mark.parametrize(
    ("form", "site"),
    [
        ("{} | Harbour", "Harbour"),
        ("{} — Harbour 3.1 documentation", "Harbour 3.1 documentation"),
        ("{} | Harbour - Boats for all", "Harbour - Boats for all"),
        ("{} (Harbour 3.1 API)", "Harbour 3.1 API"),
        ("{} [Harbour Wiki]", "Harbour Wiki"),
        ("{}｜港", "港"),
        ("Harbour: {}", "Harbour"),
        ("Harbour » {}", "Harbour"),
    ],
)
def test_shared_name_is_split_off(form, site):
    affixes = learn_affixes(["Welcome", *map(form.format, OWN)])

    assert [split_title(form.format(own), affixes, "", "") for own in OWN] == [(own, site) for own in OWN]
    assert split_title("Welcome", affixes, "", "") == ("Welcome", site)


@pytest.mark.parametrize(
    "titles",
    [OWN, ["Tides | Harbour"] * 20, [f"{own} (draft)" for own in OWN[:4]] + OWN, [f"Category:{own}" for own in OWN]],
    ids=["none shared", "one title", "a few", "no separator"],
)
def test_nothing_is_learnt_from(titles):
    assert learn_affixes(titles) == ()


def test_name_of_a_large_section_stays():
    affixes = learn_affixes([f"{own} | Guide | Harbour" for own in OWN] + ["News | Harbour", "Jobs | Harbour"])

    assert split_title("Quay | Guide | Harbour", affixes, "", "") == ("Quay | Guide", "Harbour")


def test_home_page_keeps_its_name_and_motto():
    assert split_title("Harbour – Boats", (" – Harbour",), "Harbour", "") == ("Harbour – Boats", "Harbour")


@pytest.mark.parametrize(
    ("head", "url", "wanted"),
    [
        ('<meta property="og:site_name" content="Harbour">', "https://a.test/", ("Tides", "Harbour")),
        ('<script type="application/ld+json">{"@type":"WebSite","name":"Harbour"}</script>', "", ("Tides", "Harbour")),
        ("", "https://www.harbour.test/x", ("Tides", "Harbour")),
        ('<meta property="og:site_name" content="Quay">', "", ("Tides - Harbour", "Quay")),
        ("", "https://a.test/", ("Tides - Harbour", None)),
    ],
)
def test_single_page_loses_only_a_name_that_it_gives_its_site(head, url, wanted):
    assert converted(f"<title>Tides - Harbour</title>{head}<p>High at noon", url) == wanted


def test_template_names_the_site_of_a_page_that_does_not_fit_it_too():
    template = learnt(lambda n: framed(n, story(n)))

    assert converted(framed(50, story(50)), "", template) == (title(50), "Harbour")
    assert converted("<title>Map | Harbour</title><p>North is up", "", template) == ("Map", "Harbour")


def test_template_of_the_first_release_has_no_name():
    template = msgspec.json.decode(b'{"top":{"chrome":{"div 0":{}}},"min_chrome":1}', type=Template)

    assert converted(framed(50, story(50)), "", template) == (f"{title(50)} | Harbour", None)


@pytest.mark.parametrize(
    "heading",
    [
        "<h1>{}</h1>",
        '<h1>Harbour</h1><h2>{}<a href="#top">¶</a></h2>',
        '<div class="title">{}</div><h2>Description</h2>',
        '<div class="title">{}<div><a href="/all">Modules</a></div></div>',
        '<meta property="og:title" content="{}">',
    ],
)
def test_title_that_many_pages_share_is_the_sites(heading):
    def reference(n):
        return framed(n, heading.format(title(n)) + prose(n)).replace(f"{title(n)} | Harbour", "The Harbour Library")

    assert converted(reference(50), "", learnt(reference)) == (title(50), "The Harbour Library")


def test_title_of_a_kind_of_page_stays_before_the_pages_own():
    def reference(n):
        html = framed(n, story(n))
        return html.replace(f"{title(n)} | Harbour", "Index | Harbour") if n % 2 else html

    assert converted(reference(51), "", learnt(reference)) == (f"Index: {title(51)}", "Harbour")


def test_pages_of_one_list_are_not_named_after_their_first_entries():
    def listing(n):
        entry = f'<h1>News</h1><h2><a href="/{n}">{title(n)}</a></h2>{prose(n)}'
        return framed(n, entry).replace(f"{title(n)} | Harbour", "News")

    assert converted(listing(50), "", learnt(listing)) == ("News", None)
