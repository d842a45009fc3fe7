"""The date and the author, as sites spell them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.made_sites import parse, prose
from sitefold.extract.facts import Facts
from sitefold.extract.metadata import read_metadata
from sitefold.extract.metadata.dates import read_day

DAY = "2024-03-15"
TIME = f'<time datetime="{DAY}T10:00Z">Friday</time>'
ANA = '<a rel="author" href="/ana">Ana Ruiz</a>'
H1 = "<h1>Spring tides</h1>"
TEXT = prose(1, 4)


def found(html):
    metadata = read_metadata(Facts(parse(f"<title>Spring tides | Harbour</title>{html}")), "https://a.test/tides/")
    return metadata.get("date"), metadata.get("author")


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def post(path, day=DAY):
    return {"@type": "BlogPosting", "url": f"https://a.test{path}", "datePublished": day, "author": "Ana Ruiz"}


def teaser(n):
    return f'<article><h2><a href="/{n}">Neap</a></h2><time datetime="2020-01-0{n}"></time>{ANA}</article>'


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15T23:30:00-08:00", "2024/3/15", "2024.03.15", "20240315", "20240315T1000Z", "1710500000"),
        *("Fri, 15 Mar 2024 10:00:00 GMT", "Fri Mar 15 10:00:00 UTC 2024", "March 15th, 2024", "Mar. 15, 2024"),
        *("15. März 2024", "15 de marzo de 2024", "15 mars 2024", "15-Mar-2024", "2024年3月15日"),
        *("15.03.2024", "15/03/2024", "3/15/2024", "Posted on\n March 15, 2024 at 9:05"),
    ],
)
def test_spellings_of_a_day(text):
    assert read_day(text) == DAY


@pytest.mark.parametrize("text", ["03/04/2024", "2024-02-30", "0001-01-01", "1970-01-01", "March 2024", "10:30", ""])
def test_what_is_no_one_day(text):
    assert read_day(text) == ""


@settings(max_examples=100)
@given(st.dates(), st.text(max_size=30))
def test_any_text_gives_a_real_day_or_none(day, noise):
    assert len(read_day(f"{noise}{day.day} {day.month}{noise}{day.year}")) in (0, 10)
    assert read_day(day.isoformat()) in ("", day.isoformat())


@pytest.mark.parametrize(
    "html",
    [
        f"<article>{H1}<p>{TIME} by {ANA}</p>{TEXT}</article>",
        f"<main>{H1}{TEXT}<div><div class='x-post-date'>{TIME}</div><p class='x-author__name'>Ana Ruiz</div></main>",
        f"<div class='post'>{H1}{TEXT}<p class='postmetadata'>{TIME} {ANA}</div>",
        f"<div>{TIME}</div>{H1}<div class='byline'>By Ana Ruiz</div>{TEXT}",
        f"<article>{H1}{TEXT}<footer>{TIME}<span class='author-name'>Ana Ruiz</span></footer></article>",
        f"""<div class="hentry"><h2><a href="/tides/">Spring tides</a></h2>{TEXT}
        <abbr class="published" title="{DAY}">Friday</abbr>
        <p class="author vcard">By <b class="fn">Ana Ruiz</b></div>""",
        f"""<div class="h-entry">{H1}{TEXT}<span class="dt-published">15 March 2024</span>
        <a class="p-author h-card" href="/">Ana Ruiz</a></div>""",
        f"""<div itemscope itemtype="https://schema.org/Article">{H1}{TEXT}
        <meta itemprop="datePublished" content="{DAY}">
        <p itemprop="author" itemscope><span itemprop="name">Ana Ruiz</span>, pilot</div>""",
        f'<article>{H1}<p>Updated <time datetime="2025-01-01">1 Jan 2025</time>, first out {TIME} {ANA}</article>',
        f'<meta property="og:type" content="article">{H1}<div>March 15, 2024</div>{ANA}{TEXT}',
        f"<aside>{teaser(1)}</aside><article>{H1}{TIME}{ANA}{TEXT}{teaser(2)}</article>",
        '<meta name="DC.date.issued" content="15.03.2024"><meta name="author" content="By Ana Ruiz">',
        '<meta name="author" content="Harbour">' + json_ld({"@type": "WebPage", "mainEntity": post("/tides/")}),
        json_ld([post("/neap/", "2020-01-01"), post("/tides")]),
        json_ld(post("/tides/")).replace(">{", ">//<![CDATA[\n{").replace("}<", "};\n//]]><"),
        f"<article>{H1}<p>By Ana Ruiz, 15 March 2024</p>{TEXT}</article>",
        f"{H1}<p>Posted on {TIME} by Ana Ruiz in Tides</p>{TEXT}",
        f"{H1}<div class='post-meta'>March 15, 2024 · by <a href='/u/1'>Ana Ruiz</a></div>{TEXT}",
        f"<article>{H1}{TEXT}<footer>Written by Ana Ruiz on {TIME}</footer></article>",
        f"{H1}<div class='date'>15 марта 2024</div><div class='author'>Ana Ruiz</div>{TEXT}",
        f'{H1}<b class="dt-published post"><i class="value-title" title="{DAY}"></i>Friday</b>{ANA}',
        json_ld(post("/tides/")).replace(">{", "><!-- {").replace("}<", ", } --><"),
        json_ld({"@type": "VideoObject", "uploadDate": DAY, "creator": {"givenName": "Ana", "familyName": "Ruiz"}}),
    ],
    ids=range(23),
)
def test_the_pages_own_date_and_author(html):
    assert found(html) == (DAY, "Ana Ruiz")


NOT_ITS_OWN = {
    "listing": H1 + teaser(1) + teaser(2),
    "listing of one": H1 + teaser(1),
    "listing without a headline": teaser(1).replace("h2", "h1") + teaser(2).replace("h2", "h1"),
    "list of links": f'{H1}<ul><li>{TIME} <a href="/x">What the pilots saw last winter</a></ul>',
    "changelog": H1 + "".join(f"<div><time>2024-01-0{n}</time> Fixes</div>" for n in (1, 2, 3)),
    "comment": f'<article>{H1}<div class="comment">{TIME}<b itemprop="author">Troll</b></div></article>',
    "review": f'{H1}<div itemscope itemtype="//schema.org/Review"><meta itemprop="datePublished" content="{DAY}">',
    "sidebar": f'{H1}<div id="sidebar">{TIME}{ANA}</div>',
    "footer of the site": f"{H1}<footer>{TIME}{ANA}</footer>",
    "far from the headline": f"{H1}{TEXT}<div>{TIME}</div>",
    "in a sentence": f"<article>{H1}{TEXT.replace('.</p>', TIME + '</p>', 1)}</article>",
    "last change": f"<article>{H1}<p>Last updated on {TIME}</p></article>",
    "link about the author": f'<article>{H1}<a rel="author" href="/ana">View all of Ana\'s posts</a></article>',
    "credit": f"<article>{H1}<p class='meta'>Photo by Ana Ruiz</p></article>",
    "a sentence with by": f"<article>{H1}<p>By then the tide had turned.</p></article>",
    "file name": f'<meta property="og:type" content="article">{H1}<code>{DAY}-tides.md</code>',
    "listing in JSON-LD": json_ld([post("/a/", "2020-01-01"), post("/b/")]),
    "collection": json_ld([{"@type": "CollectionPage"}, post("/a/")]),
}


@pytest.mark.parametrize("kind", NOT_ITS_OWN)
def test_date_and_author_of_something_else(kind):
    assert found(NOT_ITS_OWN[kind]) == (None, None)


def test_paper_names_all_its_authors():
    metas = '<meta name="citation_author" content="Ruiz, Ana"><meta name="citation_author" content="Li, Bo">'

    assert found(metas) == (None, "Ruiz, Ana; Li, Bo")


@pytest.mark.parametrize(
    ("path", "day"),
    [("2024/03/15/tides/", DAY), (f"blog/{DAY}-tides", DAY), ("2024/03/15/", None), ("2024/03/15/page/2", None)],
)
def test_day_in_the_address_of_a_post(path, day):
    assert read_metadata(Facts(parse(H1)), f"https://a.test/{path}").get("date") == day
