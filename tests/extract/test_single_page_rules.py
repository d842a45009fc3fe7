"""What the single-page extractor keeps or drops whatever its model says: a story's lines, posts, consent notices."""

import random
from types import SimpleNamespace

import pytest

from extract.made_sites import main_content
from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.markdown.invisible import strip_invisible
from sitefold.extract.single_page import read_page
from sitefold.model.pages import ConvertOptions

WORDS = "the river mill turns slowly while grain from northern farms waits in sacks beside an old stone wall"
ARTICLE = '<meta property="og:type" content="article">'
TALK = '<div class="comments">' + f'<div class="comment"><p>A reader writes that {WORDS}.</p></div>' * 8 + "</div>"


def sentence(seed):
    return " ".join(random.Random(seed).choices(WORDS.split(), k=45)).capitalize() + "."


def prose(seed, count=4):
    return "".join(f"<p>{sentence(seed + n)}</p>" for n in range(count))


def document(body, head="", title="The old mill"):
    return parse_html(f"<!doctype html><title>{title}</title>{head}<body>{body}".encode(), "utf-8")


def article(content):
    body = f"""<div class="navbar"><a href="/">Home</a></div><main><article><h1>The old mill</h1>
        <div class="byline">By Ann, 3 May</div><div class="entry-content">{content}</div></article>{TALK}</main>"""
    return main_content(document(body, ARTICLE))


@pytest.mark.parametrize(
    "shape",
    [
        "<p>{}</p>",
        "<div>{}</div>",
        "<div><div><span>{}</span></div></div>",
        '<div class="block"><div class="text"><p>{}</p></div></div>',
        "<section><div><font>{}</font></div></section>",
        "{}<br><br>",
    ],
)
@pytest.mark.parametrize("short", ["“Is it near?” asked keeper {}.", "No {}", "「{}人ですか」", "— Share it, {}!"])
def test_no_line_of_a_story_is_lost_however_short(shape, short):
    lines = ["It began.", *(short.format(n) if n % 4 else sentence(n) for n in range(61)), "Nobody came."]
    text = article("".join(map(shape.format, lines))).text
    assert [line for line in lines if line not in text] == []
    assert "A reader" not in text


LINKS = "".join(f'<li><a href="/{n}">Mill number {n}</a></li>' for n in range(4))
CODE = "<pre>turn(mill);</pre>"


def post(content, head=ARTICLE):
    """As chosen with a model that likes nothing but prose."""
    model = SimpleNamespace(cues={}, scores=lambda page: [0.99 if size > 100 else 0.01 for size in page.prose])
    return main_content(document(f"<h1>The old mill</h1><div>{content}</div>", head), model)


@pytest.mark.parametrize(
    "block",
    [
        CODE,
        f'<figure class="highlight"><table><tr><td class="gutter"><pre>1</pre><td>{CODE}</table></figure>',
        '<div class="scroll"><table><tr><th>Sacks<th>Farm<tr><td>12<td><a href="/n">North</a></table></div>',
        f"<h2>Sources</h2><ul>{LINKS}</ul>",
        "<ul><li>rye<li>oats<li>barley</ul>",
        f'{CODE}<ul>{LINKS}</ul><p><a href="/licence">Licence</a></p>',
    ],
)
@pytest.mark.parametrize("order", ["{prose}{block}", "{block}{prose}"])
def test_a_post_may_begin_or_end_with_what_is_no_prose(block, order):
    text = post(order.format(prose=prose(1, 12), block=block)).text
    assert document(block).find("body").text in text


def test_a_box_that_is_named_as_clutter_stays_out_of_a_post_with_code():
    text = post(f'{prose(1, 12)}{CODE}<ul class="related-posts">{LINKS}</ul>').text
    assert "turn(mill)" in text
    assert "Mill number" not in text


TAG = '<a href="/tag/mills/" rel="tag">mills</a>'


@pytest.mark.parametrize(
    "label",
    [
        '<ul class="breadcrumb"><li><a href="/">Home</a><li>The mill</ul>',
        '<ul class="pager"><li><a href="/1">Older</a><li><a href="/2">Newer</a></ul>',
        '<a href="https://twitter.com/intent/tweet?url=a">Tell Twitter</a>',
        '<p>(<a href="#comments">2 remarks</a>)</p>',
        f'<ul class="list-inline tags"><li>Filed:<li>{TAG}</ul>',
        f'<h6 class="post-meta">2 years ago</h6><div class="rating">Not yet judged</div><p class="meta">{TAG}',
        f"<div><div><p>Posted</p><p>in</p><div>{TAG}</div></div><div><p>by</p><p>Ann</p></div></div>",
    ],
)
def test_a_post_with_code_loses_its_labels(label):
    content = f'<div class="entry-content">{prose(1, 12)}{CODE}</div>'
    assert post(f"<main>{content}{label}</main>").text.endswith(document(content).find("body").text)


DATED = f'{ARTICLE}<meta property="article:published_time" content="2024-03-15">'


def test_a_post_with_code_loses_what_stands_around_its_text():
    text = f'<div class="post-body">{prose(1, 12)}{CODE}<p>Fine.</p></div>'
    body = f"<main><div><p>Ann</p><p>60 posts</p></div>{text}<div><p>This is my blog</p></div></main>"
    assert post(body, DATED).text.endswith(document(text).find("body").text)
    assert "60 posts" not in post(body, DATED).text
    assert "60 posts" in post(body).text  # a manual keeps all of its main landmark


def test_a_short_post_is_not_outweighed_by_the_teasers_below_it():
    teasers = "".join(f'<a href="/{n}"><div>Other mill {n}</div><div>{sentence(n)}</div></a>' for n in range(2, 8))
    page = document(f'<article>{prose(1, 1)}<p>Fine.</article><div class="related">{teasers}</div>{prose(9, 3)}', DATED)
    model = SimpleNamespace(cues={}, scores=lambda page: [0.9, 0.9] + [0.45] * (len(page.blocks) - 2))
    assert main_content(page, model).text == f"{sentence(1)}Fine."


def test_a_post_keeps_some_text_although_the_model_likes_only_its_teasers():
    teasers = "".join(f'<div class="related"><a href="/{n}">{sentence(n) * 3}</a></div>' for n in range(6))
    page = document(f'<article><p>Hm</p><p class="meta">Yes</p></article>{teasers}', DATED)
    model = SimpleNamespace(cues={}, scores=lambda page: [0.0, 0.6] + [1.0] * 6)
    assert main_content(page, model).text.strip()


def test_the_entries_of_a_list_keep_their_labels():
    entries = [f'<div><p>{sentence(n)}</p><p class="meta">Day {n} {TAG}</p></div>' for n in range(12)]
    text = post(f"<main>{''.join(entries)}{CODE}</main>").text
    assert text.count("Day ") == len(entries)


def test_links_without_a_heading_after_a_story_are_left_to_the_model():
    assert "Mill number" not in post(f"{prose(1, 12)}<ul>{LINKS}</ul>").text


def test_the_lines_of_a_story_may_differ_in_their_classes_and_wrappers():
    shapes = ['<p class="c{0}">{1}</p>', '<p id="p{0}"><em>{1}</em></p>', '<p class="center">{1}</p>']
    lines = [f"“Yes, {n}.”" if n % 4 else sentence(n) for n in range(61)]
    text = article("".join(shapes[n % 3].format(n, line) for n, line in enumerate(lines))).text
    assert [line for line in lines if line not in text] == []


POST = 'The weir is open <a href="/t">#mill</a>'
POSTS = {
    "x": f'<blockquote class="twitter-tweet"><p>{POST}</p>— Ann <a href="/s">3 May</a></blockquote>',
    "instagram": '<blockquote class="instagram-media"><p><a href="/p">The weir is open, Ann</a></p></blockquote>',
    "tiktok": f'<blockquote class="tiktok-embed"><section><a href="/a">@Ann</a><p>{POST}</p></section></blockquote>',
    "bluesky": f'<blockquote class="bluesky-embed"><p>{POST}</p>— <a href="/a">Ann</a></blockquote>',
    "facebook": f'<div class="fb-post"><blockquote><p>{POST}</p>Posted by <a href="/a">Ann</a></blockquote></div>',
    "reddit": '<blockquote class="reddit-embed-bq"><a href=r>The weir is open</a> by <a href=u>Ann</a></blockquote>',
    "wordpress": f'<figure class="wp-block-embed"><div><blockquote><p>{POST}</p>Ann</blockquote></div></figure>',
    "wrapped": f'<aside class="social"><blockquote class="twitter-tweet"><p>{POST}</p>Ann</blockquote></aside>',
    "drawn": f'<div class="social-embed"><div class="author"><a href="/a">Ann</a></div><div>{POST}</div></div>',
    "card": f'<div class="tweet"><header><a href="/a">Ann</a></header><div>{POST}</div></div>',
    "unknown": f'<blockquote class="x9"><p>{POST}</p><footer><a href="/a">Ann</a></footer></blockquote>',
}


@pytest.mark.parametrize("post", POSTS.values(), ids=POSTS)
def test_an_embedded_post_is_kept_with_its_author(post):
    text = article(f"{prose(0)}{post}{prose(10)}{post}{post}").text
    assert text.count("The weir is open") == 3
    assert text.count("Ann") >= 3


def test_posts_beside_the_article_are_no_part_of_it():
    feed = f'<div class="sidebar"><h3>Our feed</h3>{POSTS["x"] * 3}</div>'
    page = document(f"<div><article><h1>The old mill</h1>{prose(0, 8)}</article>{feed}</div>", ARTICLE)
    assert "weir" not in main_content(page).text


def test_a_picture_outlives_its_credit():
    figure = '<figure><img src="wheel.png"><figcaption>Photo: Bo Lind/Getty Images</figcaption></figure>'
    root = article(prose(0) + figure + prose(10))
    assert [image.attr("src") for image in root.select("img")] == ["wheel.png"]
    assert "Getty" not in root.text


@pytest.mark.parametrize("line", ["(Credit: Bo Lind)", "The wheel at dawn. © Bo Lind", "Das Rad. Foto: Bo Lind"])
def test_a_credit_among_the_paragraphs_is_dropped(line):
    root = article(f'{prose(0)}<p><img src="wheel.png"></p><p>{line}</p>{prose(10)}')
    assert "Bo Lind" not in root.text
    assert len(root.select("img")) == 1


def test_a_sentence_about_an_agency_is_no_credit():
    assert "Getty" in article(f"{prose(0)}<p>Getty Images sued over the photo.</p>{prose(10)}").text


def test_the_summary_under_the_headline_is_kept():
    summary = sentence(99)[:170]
    header = f'<header><h1>The old mill</h1><div class="byline">By Ann</div><p class="dek">{summary}</p></header>'
    page = document(f"<article>{header}<div>{prose(0, 8)}</div></article>{TALK}", ARTICLE)
    assert summary in main_content(page).text


def test_a_table_in_a_figure_is_kept():
    table = "<figure><table><tr><td>Rye<td>4<tr><td>Oats<td>7</table><figcaption>© Mill</figcaption></figure>"
    assert "Oats" in article(prose(0) + table + prose(10)).text


@pytest.mark.parametrize("label", ["Read more", "Lesen Sie auch", "Lire aussi", "Czytaj także", "Читайте также"])
def test_a_teaser_after_the_text_is_dropped_in_any_language(label):
    assert "Lock" not in article(f'{prose(0, 8)}<p>{label}: <a href="/lock">Lock gates are to be mended</a></p>').text


def test_a_teaser_may_have_its_label_above_it():
    teaser = '<p><b>Related:</b></p><p><a href="/lock">Lock gates are to be mended</a></p>'
    text = article(prose(0) + teaser + prose(10)).text
    assert "Related" not in text
    assert "Lock" not in text


@pytest.mark.parametrize(
    "line",
    [
        f'<p>Read more: <a href="/lock">Lock</a> gates matter because {WORDS}.</p>',
        '<p>Read the <a href="/lock">Lock report</a> first: it is short.</p>',
        '<pre>open()</pre><p>Read more: <a href="/lock">Lock gates and how to open them</a></p>',
    ],
    ids=["paragraph", "sentence", "manual"],
)
def test_a_line_that_only_begins_like_a_teaser_is_kept(line):
    assert "Lock" in article(prose(0) + line + prose(10)).text


TERMS = "<p>We and our partners keep cookies for a year, so that we know your choices and can count visits.</p>" * 9
SILENT = "<p>We and our partners keep data on your device for a year, so that we know your choices.</p>" * 9
NOTICES = {
    "named": f'<div id="cookie-banner"><h2>Your privacy</h2>{TERMS}<button>Accept</button></div>',
    "camel": f'<div class="CookieConsent_root__x1"><h1>Your privacy</h1>{SILENT}</div>',
    "onetrust": f'<div id="onetrust-consent-sdk">{SILENT}</div>',
    "cookiebot": f'<div id="CybotCookiebotDialog">{SILENT}</div>',
    "didomi": f'<div id="didomi-host">{SILENT}</div>',
    "dialog": f'<div role="dialog"><h1>Your privacy</h1><div>{TERMS}</div></div>',
    "dialog-without-the-word": f'<div aria-modal="true">{SILENT}<button>I agree</button></div>',
    "bare-name": f'<div id="consent">{SILENT}<a class="btn" href="/yes">Allow</a></div>',
    "unnamed": f'<div class="x7"><h2>Your privacy</h2><div>{TERMS}</div><div><button>Accept all</button></div></div>',
    "plain-link": f'<div id="gdpr">{TERMS}<a href="/yes">Accept all</a></div>',
    "only-refusal": f"<section>{TERMS}<button>Reject all</button></section>",
    "fixed": f'<div style="position: fixed; bottom: 0">{TERMS}<a href="/x">Close</a></div>',
    "finnish": "<div>" + "<p>Käytämme evästeitä, jotta sivusto toimii.</p>" * 20 + "<button>Hyväksy</button></div>",
    "japanese": "<div>" + "<p>当サイトはクッキーを使用しています。</p>" * 20 + "<button>同意する</button></div>",
}


@pytest.mark.parametrize("notice", NOTICES.values(), ids=NOTICES)
@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
def test_a_consent_notice_longer_than_the_page_is_dropped(notice, order):
    content = "<div><h1>Opening hours</h1><p>Nine to five.</p></div>"
    assert main_content(document("".join([notice, content][::order]))).text == "Opening hoursNine to five."


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Cookie policy", f'<h1>Cookie policy</h1><div class="cookies">{TERMS}<button>Accept all</button></div>'),
        ("Cookie notice", f'<h1>Cookie notice</h1><div class="cookie-notice">{TERMS}</div>'),
        ("Legal", f'<p>Home</p><div id="cookie-notice"><h1>Legal</h1>{TERMS}</div>'),
        ("Mill", f'<p>Home</p><div class="page has-cookie-banner">{TERMS}</div>'),
        ("Mill", f'<p>Home</p><div class="cookie-consent-open"><main>{TERMS}</main></div>'),
        ("Sessions", f"<h1>Sessions</h1><div>{TERMS}<pre>set()</pre><button>OK</button></div>"),
        ("Baking", f'<h1>Baking</h1><div class="post tag-cookie-bar">{TERMS}<button>Print</button></div>'),
        ("Mill", f"<p>Home</p><div><h1>Terms of use</h1>{TERMS}<button>I agree</button></div>"),
        ("Surgery", f'<h1>Surgery</h1><div class="consent">{SILENT}</div>'),
        ("Mill", f'<div id="cookie-banner">{TERMS}</div>'),
    ],
    ids=[
        "policy",
        "named",
        "headline",
        "layout",
        "wrapper",
        "manual",
        "recipe",
        "terms",
        "other-consent",
        "nothing-else",
    ],
)
def test_a_page_about_cookies_or_consent_is_no_notice(title, body):
    facts = Facts(document(body, title=title))
    assert sum("partners" in text for text in read_page(facts).texts) == 9


def test_a_short_consent_notice_is_dropped_from_a_long_plain_page():
    notice = '<div class="x7">This site keeps cookies. <button>OK</button></div>'
    assert "cookies" not in main_content(document(f"<h1>Mills</h1>{prose(0)}{notice}{prose(10)}")).text


def test_a_footer_that_is_longer_than_the_content_is_dropped():
    links = "".join(f'<li><a href="/{n}">Chapter {n}</a></li>' for n in range(8))
    page = document(
        f'<div role="main"><h1>Contents</h1><ul>{links}</ul></div><div class="footer">© {sentence(0)}</div>'
    )
    assert "©" not in main_content(page).text


def test_schema_types_come_from_json_ld_and_microdata():
    script = '<script type="application/ld+json">{"@graph": [{"@type": ["Product"]}, {"@type" : "Offer"</script>'
    page = document('<div itemtype="https://schema.org/Review">Good</div>', script)
    assert Facts(page).schema_types == {"Product", "Offer", "Review"}


def test_schema_types_outlast_the_scripts():
    page = document("<p>Flour</p>", '<script type="application/ld+json">{"@type": "Product"}</script>')
    strip_invisible(facts := Facts(page))
    assert facts.schema_types == {"Product"}


def landing_page(content, after=""):
    return main_content(document(f"<main><h1>The old mill</h1>{prose(1)}{content}</main>{after}")).text


def test_text_that_stands_once_for_each_size_of_screen_is_kept_once():
    text = landing_page("".join(f'<div class="{name}">{prose(20, 2)}</div>' for name in ("wide", "narrow")))
    assert text.count(sentence(20)) == text.count(sentence(21)) == 1


def test_a_card_that_a_carousel_repeats_is_kept_once():
    text = landing_page("".join(f"<div><h3>Mill {n}</h3>{prose(20 + n, 1)}</div>" for n in (1, 2, 3, 1, 2)))
    assert [text.count(sentence(20 + n)) for n in (1, 2, 3)] == [1, 1, 1]


def test_a_line_that_entries_share_stays_in_each():
    text = landing_page("".join(f"<div><h3>Mill {n}</h3>{prose(20, 1)}</div>" for n in range(3)))
    assert text.count(sentence(20)) == 3


def test_a_line_that_plans_share_stays_in_one_that_is_styled_apart():
    line = "<p>All the flour that you can carry home, on every day of the week.</p>"
    plans = (f'<div class="{name}"><h3>{name}</h3>{prose(len(name), 1)}{line}</div>' for name in ("basic", "featured"))
    assert landing_page("".join(plans)).count("All the flour") == 2


def test_a_manual_and_an_article_keep_what_they_repeat():
    twice = "".join(f'<div class="{name}">{prose(20, 1)}</div>' for name in ("summary", "details"))
    assert landing_page(f"{twice}<pre>mill --turn</pre>").count(sentence(20)) == 2
    assert article(prose(1) + twice).text.count(sentence(20)) == 2


@pytest.mark.parametrize("shape", ["<footer><div>{}</div></footer>", '<div role="dialog"><div>{}</div></div>'])
def test_terms_below_the_content_do_not_take_its_place_however_long(shape):
    text = landing_page("", shape.format(prose(100, 80)))
    assert sentence(1) in text
    assert sentence(140) not in text


def test_a_product_loses_the_offers_of_others_without_a_template():
    card = '<div><h3><a href="/p/{0}">Sack {0}</a></h3><p>{1}</p><p>£{0}.50</p></div>'
    row = "".join(card.format(n, sentence(30 + n)) for n in range(4))
    body = f'<main><h1>The old mill</h1><p class="price">£9.99</p>{prose(1, 2)}<div><h2>Alike</h2>{row}</div></main>'
    markdown = convert(document(body, '<meta property="og:type" content="product">'), "", ConvertOptions()).markdown
    assert markdown.decode().split("\n\n") == ["£9.99", sentence(1), sentence(2)]
