"""What a browser shows and the markup holds out of place."""

import json
import random
from html import escape

import pytest

import sitefold
from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.links import hrefs_of
from sitefold.model.pages import ConvertOptions, ScanOptions
from support.scans import scan_page


def markdown_of(page, charset=None):
    document = parse_html(page.encode() if isinstance(page, str) else page, charset)
    return convert(document, "https://a.test/", ConvertOptions("full")).markdown.decode()


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=named)


def shadow(inner, light="", mode="open"):
    return f'<x-y><template shadowrootmode="{mode}">{inner}</template>{light}</x-y>'


@cases(
    closed=(shadow("<p>a</p>", mode="closed"), "a"),
    unknown_mode=(shadow("a", "b", mode="other"), "b"),
    inert=("<template><p>a</p></template>b", "b"),
    slots=(shadow('<h2><slot name="t"></slot></h2><slot></slot>', 'b<span slot="t">a</span>'), "## a\n\nb"),
    fallback=(shadow('<slot name="t">a</slot> <slot>b</slot>', "c"), "a c"),
    no_slot=(shadow("a", "b"), "a"),
    slot_twice=(shadow("<slot></slot> <slot>b</slot>", "a"), "a b"),
    passed_on=(shadow(shadow("(<slot></slot>)", '<slot name="t"></slot>'), '<span slot="t">a</span>'), "(a)"),
    in_the_light=(shadow("a <slot></slot>", shadow("b <slot></slot>", "c")), "a b c"),
    own_style=(shadow("<style>.c{font-weight:bold}</style>a ") + '<span class="c">b</span>', "a b"),
)
def test_shadow_roots_are_flattened(html, expected):
    assert markdown_of(f"<title>Title</title><body>{html}") == expected


def waiting(name, fallback="<p>Wait</p>"):
    return f'<!--$?--><template id="{name}"></template>{fallback}<!--/$-->'


DRUPAL = json.dumps([{"command": "insert", "method": "replaceWith", "data": "<p>a</p>"}])


@cases(
    stated=(waiting("B:0") + '<p>b</p><div hidden id="S:4">a</div><script>$RC("B:0","S:4")</script>', "a\n\nb"),
    prefixed=(waiting("xB:a") + '<p>b</p><div hidden id="xS:a">a</div>', "a\n\nb"),
    runtime=(
        waiting("B:0") + '<p>b</p><div hidden id="S:1">a</div><template data-bid="B:0" data-sid="S:1"></template>',
        "a\n\nb",
    ),
    nested=(
        waiting("B:0") + f'<p>c</p><div hidden id="S:0"><p>a</p>{waiting("B:1")}</div><div hidden id="S:1">b</div>',
        "a\n\nb\n\nc",
    ),
    nested_fallback=(waiting("B:0", "<!--$-->x<!--/$-->y") + '<p>b</p><div hidden id="S:0">a</div>', "a\n\nb"),
    rows=(
        '<table><tr><th>a<th>b</tr><template id="P:1"></template></table><p>e</p>'
        '<table hidden><tbody id="S:2"><tr><td>c<td>d</table><script>$RS("S:2","P:1")</script>',
        "| a | b |\n| --- | --- |\n| c | d |\n\ne",
    ),
    never_sent=(waiting("B:0"), "Wait"),
    no_end=('<template id="B:0"></template><p>b</p><div hidden id="S:0">a</div>', "a\n\nb"),
    inside_itself=(f'<div hidden id="S:0">{waiting("B:0")}</div>', "Wait"),
    solid=('<template id="pl-1"></template>Wait<!--pl-1--><p>b</p><template id="1">a</template>', "a\n\nb"),
    patch=('<?start name="x">Wait<?end><p>b</p><template for="x">a</template>', "a\n\nb"),
    marker=('<?marker name="x"><p>b</p><template for="x">a</template>', "a\n\nb"),
    drupal=(
        '<span data-big-pipe-placeholder-id="x">Wait</span>b<script type="application/vnd.drupal-ajax" '
        f'data-big-pipe-replacement-for-placeholder-with-id="x">{DRUPAL}</script>',
        "a\n\nb",
    ),
)
def test_streamed_parts_take_their_place(html, expected):
    assert markdown_of(f"<body>{html}") == expected


def frame(page, attributes=""):
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'


@cases(
    page=(frame("<title>T</title><p>a</p><script>x</script>") + "b", "a\n\nb"),
    nested=(frame("a" + frame("<b>b</b>")), "a\n\n**b**"),
    short_with_address=(frame("<p>a</p>", 'src="/a"'), "a"),
    unseen=(frame("a", "hidden") + "b", "b"),
    poster=(frame("<a href=/v>▶</a>", 'src="/v" title="Talk"'), "[Talk](https://a.test/v)"),
    own_base=(frame('x<base href="/b/">') + '<a href="c">c</a>', "x\n\n[c](https://a.test/c)"),
    open_frame=('<noscript><iframe src="/n" /></noscript><p>a</p>', "a"),
    open_comment=("<noscript><!-- </noscript><p>a</p>", "a"),
    content=("<noscript><p>a &amp; b</p></noscript>", "a & b"),
)
def test_frames_and_noscript(html, expected):
    assert markdown_of(f"<body>{html}") == expected


def test_a_noscript_that_is_never_closed_loses_nothing():
    assert markdown_of("<head><noscript><link rel=a></head><body><p>a</p>") == "a"


def xhtml(body, head=""):
    return f'<html xmlns="http://www.w3.org/1999/xhtml"><head>{head}</head><body>{body}</body></html>'


@cases(
    title=(xhtml("<p>a</p>", "<title/>"), "a"),
    script=(xhtml("<p>a</p><script>1</script>", '<script src="a.js"/>'), "a"),
    inline=(xhtml("<p><b/>a<br/>b<textarea/> c</p>"), "a  \nb c"),
    cdata=(xhtml("<pre><![CDATA[a <b> &nbsp;]]></pre>"), "```\na <b> &nbsp;\n```"),
    plain_cdata=(xhtml("<p><![CDATA[a < b]]></p>"), "a < b"),
    entities=(xhtml("<p>&eacute;&lt;b&gt;&amp;lt;</p>", "<title/>"), r"é\<b>\&lt;"),
    sheet=(xhtml('<p><span class="c">a</span></p>', "<title/><style>p > .c{font-weight:bold}</style>"), "**a**"),
    only_in_name=(xhtml('<a href="/b"/>a</a>'), "[a](https://a.test/b)"),
    html=("<p><b/>a</p>", "**a**"),
)
def test_xhtml_is_read_as_xml(html, expected):
    assert markdown_of(html) == expected


@pytest.mark.parametrize("encoding", ["koi8-r", "utf-8", "utf-16"])
def test_xhtml_states_its_encoding(encoding):
    page = f'<?xml version="1.0" encoding="{encoding}"?>' + xhtml("<p>да</p>", "<title/>")
    assert markdown_of(page.encode(encoding)) == "да"


def masked(text):
    return bytes([0x42, *(byte ^ 0x42 for byte in text.encode())]).hex()


PROTECTED = "/cdn-cgi/l/email-protection"


@cases(
    text=(f'<a href="{PROTECTED}" data-cfemail="{masked("é@b.c")}">[email protected]</a>', "é@b.c"),
    code=(f'<code>i <span data-cfemail="{masked("a@1.0")}">x</span></code>', "`i a@1.0`"),
    link=(f'<a href="{PROTECTED}#{masked("a@b.c?x=1&amp;y=2")}">Us</a>', "[Us](mailto:a@b.c?x=1&y=2)"),
    both=(
        f'<a href="https://a.test{PROTECTED}#{masked("a@b.c")}"><span data-cfemail="{masked("a@b.c")}">x</span></a>',
        "[a@b.c](mailto:a@b.c)",
    ),
    markup=(f'<span data-cfemail="{masked("<b>")}">x</span>', r"\<b>"),
    damaged=('<span data-cfemail="4">a</span> <span data-cfemail="">b</span>', "a b"),
)
def test_masked_addresses_are_restored(html, expected):
    assert markdown_of(html) == expected


FIRST, *REST = (f"{word.title()} number {n} was seen by the {word} keeper." for n, word in enumerate("abcdefgh"))
BODY = " ".join([FIRST, *REST])


def article(shown="", body=BODY, **more):
    data = json.dumps({"@graph": [{"@type": "NewsArticle", "headline": "Weir", "articleBody": body, **more}]})
    return f'<title>x</title><script type="application/ld+json">{data}</script><article><h1>Weir</h1>{shown}</article>'


@cases(
    empty_box=(article('<div class="story-body"></div><p>Tags</p>'), f"{BODY}\n\nTags"),
    lines=(article(body=f"{BODY}\nb &amp; c"), f"{BODY}\n\nb & c"),
    html=(article(body=f"<p>{BODY}</p><h2>b</h2>"), f"{BODY}\n\n## b"),
    escaped_html=(article(body=escape(f"<p>{BODY}</p>")), BODY),
    lead=(article(f"<p>{FIRST}</p>"), f"{FIRST}\n\n{' '.join(REST)}"),
    shown=(article(f"<p>{BODY.replace('.', '!')}</p>"), BODY.replace(".", "!")),
    last_comma=(article().replace("}]}", ",},]}"), BODY),
    paid=(article("a", isAccessibleForFree="False"), "a"),
    of_another_page=(article("a", headline="Lock"), "a"),
)
def test_a_body_in_json_ld_is_written_once(html, expected):
    assert markdown_of(html) == f"# Weir\n\n{expected}"


def test_restored_links_are_found():
    link = '<a href="/{}">x</a>'.format
    page = shadow(link("a"), link("unslotted")) + frame(link("b")) + f"<noscript>{link('c')}</noscript>"
    assert hrefs_of(Facts(parse_html(page.encode()))) == ["/a", "/b", "/c"]


def test_no_mix_of_parts_leaves_markup():
    pieces = [
        *('<template shadowrootmode="open">', "</template>", "<slot>", "</slot>", "<div>", "</div>", "<noscript>"),
        *(
            '<template id="B:0">',
            '<template id="P:1"></template>',
            '<div id="S:0">',
            '<template id="S:1">',
            "<!--/$-->",
        ),
        *('<template id="pl-1"></template>', '<template id="1">', "<!--pl-1-->", "<table>", "</noscript>", frame("a")),
        *('<?start name="x">', "<?end>", '<template for="x">', f'<span data-cfemail="{masked("a")}">', "text"),
    ]
    chance = random.Random(1)
    for _ in range(500):
        assert "<" not in markdown_of("".join(chance.choices(pieces, k=14)))


POST = "The dredger comes on Monday, and stays for a week. " * 9


def page_with_data(record, script='<script type="application/json">{}</script>', shown=""):
    data = json.dumps({"posts": [{"title": "Other", "body": "Not this one. " * 99}, {"title": "Dredging", **record}]})
    data = script.format(data.replace("</", "<\\/"))
    return f'<title>Dredging | Harbour</title><div id="root">{shown}</div>{data}<script src="/app.js"></script>'


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        ({"content": {"rendered": f"<h2>When</h2><p>{POST}</p>"}}, f"## When\n\n{POST}"),
        ({"body_markdown": f"## When\n\n{POST}"}, f"## When\n\n{POST}"),
        ({"text": f"When\n{POST}"}, f"When\n\n{POST}"),
        ({"body": [{"children": [{"text": "When"}]}, {"children": [{"text": POST}]}]}, f"When\n\n{POST}"),
        ({"body": POST, "is_paid": True}, ""),
        ({"body": 7, "content": None}, ""),
    ],
    ids=["html", "markdown", "text", "tree", "paid", "no text"],
)
@pytest.mark.parametrize("script", ['<script type="application/json">{}</script>', "<script>window.S = {};</script>"])
def test_post_in_the_data_of_a_page(record, wanted, script):
    assert sitefold.convert(page_with_data(record, script)).markdown.strip() == wanted.strip()


def test_post_that_the_page_shows_is_not_added_from_its_data():
    page = sitefold.convert(page_with_data({"body": POST}, shown=f"<div>{POST}</div>"))

    assert page.markdown.strip() == POST.strip()


def test_shell_with_a_post_in_its_data_may_do_without_a_browser():
    scan = scan_page(
        Facts(parse_html(page_with_data({"body": POST}).encode()), "https://a.test/"), ScanOptions(), rendered=False
    )

    assert (scan.needs_browser, scan.may_need_browser) == (False, True)
