"""What a template cuts. Each layout is learnt from some pages, then tried on those and on others."""

import pytest

from extract.made_sites import (
    FOOTER,
    HEADER,
    IMPRINT,
    MENU,
    PAGES,
    choose_content,
    content_of,
    fit_of,
    framed,
    learnt,
    links,
    page,
    parse,
    prose,
    story,
    text_of,
    title,
    words,
)


def main(n):
    return f'<div class="k5">{story(n)}</div>'


def worded_pager(n):
    return f'<div><a href="/{n - 1}">Zurück</a> {title(n - 1)} <a href="/{n + 1}">Weiter</a> {title(n + 1)}</div>'


def picture_pager(n):
    buttons = f'<a href="{n - 1}.html"><img src="l.png"></a><a href="{n + 1}.html"><img src="r.png"></a>'
    return f"<div>{buttons}{title(n - 1)} | {title(n + 1)}</div>"


def labelled_pager(n):
    return f'<div>Next: <a href="/{n + 1}">{title(n + 1)}</a>, Previous: <a href="/{n - 1}">{title(n - 1)}</a></div>'


def neighbours(n):
    return f'<link rel="next" href="/{n + 1}"><link rel="prev" href="/{n - 1}">'


def trail(n):
    return f'<div class="k2"><a href="/">Home</a> › <a href="/part/{n // 4}">{title(-n // 4)}</a> › {title(n)}</div>'


def contents(n):
    entries = "".join(f'<li><a href="#s{turn}">{words((n, "s", turn), 3)}</a></li>' for turn in range(2 + n % 5))
    return f'<div class="k3"><h3>On this page</h3><ul>{entries}</ul></div>'


def stamp(n):
    return f"<div>Last updated 2026-01-{n % 28 + 1:02} 07:{n % 60:02}:11 UTC</div>"


def wiki(n, under_title="", last=""):
    return framed(n, f"<main><h1>{title(n)}</h1>{under_title}<div>{prose(n)}</div>{last}</main>")


def tabs(n):
    return "".join(f'<a href="/{n}?do={label}">{label}</a> ' for label in ("Read", "Talk", "History"))


LAYOUTS = {
    "tagline": lambda n: wiki(n, "<div>From Harbour, the free almanac</div>"),
    "tabs under the title": lambda n: wiki(n, f"<div>{tabs(n)}</div>"),
    "menu in the title's box": lambda n: framed(
        n, f"<main><header><h1>{title(n)}</h1><nav>{tabs(n)}</nav></header><div>{prose(n)}</div></main>"
    ),
    "title in the menu": lambda n: framed(
        n, f"<nav><div><h1>{title(n)}</h1></div><div>{tabs(n)}</div></nav><div>{prose(n)}</div>"
    ),
    "line for print": lambda n: wiki(n, last=f'<div class="printfooter">From <a href="/{n}">a.test/{n}</a></div>'),
    "last change": lambda n: wiki(n, last=f"<div>p{n}.txt · Last modified: 2026/01/{n} by {words(n, 1)}</div>"),
    "name above the title": lambda n: framed(n, f"<main><div>{title(n)}</div>{story(n)}</main>"),
    "link to the source": lambda n: framed(n, f'<div><a href="/src/{n}.rst.txt">View this page</a></div>{main(n)}'),
    "header and footer": lambda n: framed(n, story(n)),
    "no names at all": lambda n: page(n, f"<div>{MENU}</div><div>{story(n)}</div><div>{IMPRINT}</div>"),
    "no wrapper": lambda n: page(n, f"<p>{MENU}</p>{story(n)}<hr><p>{IMPRINT}</p>"),
    "bare links and text": lambda n: page(n, f"{MENU}<hr>{story(n)}<hr>© 2026 The Harbour Society"),
    "short menu": lambda n: page(n, f'<div><a href="/">Home</a></div>{story(n)}'),
    "layout table": lambda n: page(
        n, f"<table><tr><td colspan=2>{IMPRINT}<tr><td>{links(range(8))}<td>{story(n)}</table>"
    ),
    "deep wrappers": lambda n: page(n, "<div>" * 6 + HEADER + "<div>" * 6 + main(n) + FOOTER),
    "worded pager": lambda n: page(n, worded_pager(n) + story(n) + worded_pager(n)),
    "picture pager": lambda n: page(n, picture_pager(n) + story(n) + picture_pager(n)),
    "labelled pager": lambda n: page(n, labelled_pager(n) + story(n) + labelled_pager(n), neighbours(n)),
    "pager in the content": lambda n: framed(n, story(n) + worded_pager(n)),
    "breadcrumbs": lambda n: framed(n, trail(n) + story(n)),
    "contents before": lambda n: page(n, HEADER + contents(n) + main(n)),
    "contents after": lambda n: page(n, HEADER + main(n) + contents(n) + FOOTER),
    "sidebar of siblings": lambda n: page(n, f'<div class="k3">{links(range(n, n + 9))}</div>{main(n)}'),
    "sidebar longer than the content": lambda n: page(n, f'{main(n)}<div class="k3">{links(range(200))}</div>'),
    "banner on some pages": lambda n: page(n, f"<div>We use cookies.</div>{HEADER}"[n % 2 * 26 :] + main(n)),
    "footer on some pages": lambda n: page(n, f"<div>{HEADER}{story(n)}</div>" + FOOTER * (n % 3 > 0)),
    "time stamp": lambda n: page(n, HEADER + main(n) + stamp(n)),
    "site name as h1": lambda n: page(n, f"<div><h1>Harbour</h1>{MENU}</div>{main(n)}"),
    "menu beside the title": lambda n: page(n, f"<div>{HEADER}<h1>{title(n)}</h1></div><div>{prose(n)}</div>"),
    "class for each page": lambda n: page(n, f'<div class="k1 p{n}">{MENU}</div><div id="p{n}">{story(n)}</div>'),
    "misleading names": lambda n: page(n, f'<div id="content">{MENU}</div><div class="footer">{story(n)}</div>'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_content_is_left(layout):
    make = LAYOUTS[layout]
    template = learnt(make)
    for number in range(PAGES + 10):
        assert fit_of(make(number), template) == 0
        assert content_of(make(number), template) == text_of(story(number))


def test_sidebar_behind_an_echo_of_the_title_is_cut():
    def make(n):
        return page(n, f"<div><h1>{title(n)}</h1></div><div>{links(range(n, n + 9))}</div>{main(n)}")

    assert content_of(make(50), learnt(make)) == f"{title(50)} {text_of(story(50))}"


def test_picture_that_counts_visits_is_cut():
    def make(n):
        return page(n, f'{HEADER}{main(n)}<div><img src="/count?id={n}" width="2" height="1"></div>')

    assert choose_content(parse(make(50)), [learnt(make)])[0].select("img") == []


def test_footer_of_another_year_is_still_cut():
    def make(n, year=2026):
        return page(n, f"{HEADER}{main(n)}<div>Harbour Society manual, edition of {year}</div>")

    assert content_of(make(1, year=2027), learnt(make)) == text_of(story(1))


def test_footer_that_opens_differently_on_the_first_page_is_cut():
    def make(n, pager='<a href="/back">Previous</a>'):
        return page(n, f"<div>{MENU}</div><div>{story(n)}</div><div>{pager}<p>{IMPRINT}</p></div>")

    assert content_of(make(0, pager=""), learnt(make)) == text_of(story(0))


def test_copyright_line_that_the_sample_did_not_show_is_cut():
    html = page(50, f"{HEADER}{main(50)}<div>Copyright © 2009 Ann Other</div>{FOOTER}")

    assert content_of(html, learnt(LAYOUTS["header and footer"])) == text_of(story(50))


def test_sidebar_of_a_section_outside_the_sample_is_cut():
    def make(n, first=0):
        return page(n, f'{HEADER}<div id="k3">{links(range(first, first + 9))}</div>{main(n)}')

    assert content_of(make(1, first=100), learnt(make)) == text_of(story(1))
