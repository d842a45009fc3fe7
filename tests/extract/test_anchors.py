import pytest

from sitefold import convert
from sitefold.extract.anchors import anchors_of
from sitefold.extract.document import parse_html
from sitefold.searching.sections import headings_of


def anchors(body, select="main"):
    html = f"<!doctype html><title>A page</title>{body if '<main' in body else f'<main>{body}</main>'}"
    headings = [heading[:2] for heading in headings_of(convert(html, select=select).markdown)]
    return anchors_of(parse_html(html.encode(), "utf-8"), headings)


FORMS = {
    "its own id": '<h2 id="x">Fares</h2>',
    "Sphinx": '<section id="x"><span id="old"></span><h2>Fares<a class="headerlink" href="#x">¶</a></h2></section>',
    "Sphinx, linked to its contents": '<a id="id1"></a>.<div id="x"><h2><a href="#id1">Fares</a></h2></div>',
    "DocBook": '<div id="x"><div class="titlepage"><div><div><h2>Fares</h2></div></div></div><p>Text</div>',
    "MediaWiki": '<h2><span class="mw-headline" id="x">Fares</span><span>[<a href="?edit">edit</a>]</span></h2>',
    "GitHub": '<div><h2>Fares</h2><a id="user-content-x" class="anchor" href="#x"><svg></svg></a></div>',
    "a named target before": '<p>Before</p><a name="x"></a>\n<h2>Fares</h2>',
    "a target in a paragraph": '<p>Before</p><p><a id="x"></a></p><h2>Fares</h2>',
    "a named target inside": '<h2><a name="x">Fares</a></h2>',
    "a permalink with words": '<h2 id="x">Fares <a href="#x">Permalink to this heading</a></h2>',
    "markup in the heading": '<h2 id="x">The <code>a_b*</code> &amp; <em>&lt;c&gt;</em> #</h2>',
    "a picture in the heading": '<h2 id="x"><img src="a.png" alt="New"> Fares</h2>',
}


@pytest.mark.parametrize("html", FORMS.values(), ids=FORMS)
def test_the_forms_of_a_target(html):
    assert anchors(f"{html}<p>Zeppelins pay double.</p>") == ["x"]


@pytest.mark.parametrize(
    "html",
    [
        '<div id="content"><h2>One</h2><p>Text</p><h2>Two</h2><p>Text</p></div>',
        '<div id="box"><p>Text</p><h2>One</h2></div><p id="after">Text</p><h2>Two</h2><p>Text</p>',
        '<h2>One<sup id="ref1">*</sup></h2><p>Text</p><h2>Two</h2><p>Text</p>',
    ],
)
def test_an_id_of_something_else_is_no_anchor(html):
    assert anchors(html) == [None, None]


def test_headings_with_one_text_each_get_their_own():
    sections = "".join(f'<h2 id="f{n}">F{n}</h2><p>Text</p><h3 id="e{n}">Example</h3><p>Text</p>' for n in range(2))
    page = f'<nav><h3 id="menu">Example</h3><h2 id="toc">F1</h2></nav><main>{sections}</main>'

    assert anchors(page) == ["f0", "e0", "f1", "e1"]
