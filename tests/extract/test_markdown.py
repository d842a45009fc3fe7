"""Each kind of markup, and the Markdown that it must become."""

import pytest

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import code_spans, escape_line
from sitefold.model.pages import ConvertOptions

URL = "https://a.test/docs/page"


def markdown_of(html):
    document = parse_html(f"<title>Title - Site</title><body>{html}".encode(), "utf-8")
    return convert(document, URL, ConvertOptions("full")).markdown.decode()


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=named)


@cases(
    pilcrow=('<h2>Use<a href="#use">¶</a></h2>', "## Use"),
    self_link=('<h2><a href="page#use">Use</a></h2>', "## Use"),
    permalink_word=('<h2>Use <a href="#use">Permalink</a></h2>', "## Use"),
    other_link=('<h2><a href="b">Use</a></h2>', "## [Use](https://a.test/docs/b)"),
    bold=("<h2><b>Use</b></h2>", "## Use"),
    empty=("<h2> </h2>text", "text"),
    title=("<h1>Title</h1>text", "text"),
    title_under_a_label=("<h4>News</h4><h1>title</h1>text", "#### News\n\ntext"),
    title_alone=("<h1>Title</h1>", "# Title"),
    part_of_a_word=("<h1>Tit</h1>text", "# Tit\n\ntext"),
    card=('<a href="b"><h2>Card</h2><p>text</p></a>', "## [Card](https://a.test/docs/b)\n\ntext"),
)
def test_headings(html, expected):
    assert markdown_of(html) == expected


@cases(
    tag=("&lt;b&gt; &amp;amp; [a](b) *c*", r"\<b> \&amp; \[a\](b) \*c\*"),
    line_starts=("<p>1. a<p># b<p>- c", "1\\. a\n\n\\# b\n\n\\- c"),
    no_needless_escapes=("<p>2.1 snake_case<p>#tag<p>-5", "2.1 snake_case\n\n#tag\n\n-5"),
    row_of_dashes=("a|b<br>|-|-|", "a|b  \n\\|-|-|"),
    controls=("a\x1b[31m\x0fb&shy;c&nbsp;d", r"a\[31mbc d"),
    wide_indent=("<p>\u3000語</p>", "\u3000語"),
    two_breaks=("a<br><br>b", "a\n\nb"),
    leading_break=("<p><br>a</p>", "a"),
    empty_blocks=("<p>a</p><div><span> </span></div><p>b</p>", "a\n\nb"),
    scripts=("10<sup>3</sup> H<sub>2</sub>O 1<sup>st</sup>", "10^3 H₂O 1st"),
    ruby=("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
    side_by_side=("<div><span>May 3</span><span>14 min</span></div>", "May 3 14 min"),
    split_word=("<div><span>Hel</span><span>lo</span></div>", "Hello"),
    dollars=("$HOME/$USER costs $5", r"\$HOME/\$USER costs \$5"),
    controls_of_a_form=("<p>a</p><button>Buy</button><select><option>x</select>", "a"),
)
def test_text_stays_text(html, expected):
    assert markdown_of(html) == expected


@cases(
    label=("<b>Note:</b>text", "**Note:** text"),
    quoted=("<i>“a”</i>, <b>b:</b> c", "*“a”*, **b:** c"),
    cjk=("は<b>「重要」</b>です", "は **「重要」** です"),
    in_a_word=("un<i>real</i>ly", "un*real*ly"),
    split=("<b>S</b><b>aving:</b> a", "**Saving:** a"),
    doubled=("<b><strong>a</strong></b>", "**a**"),
    both=("<b><i>a</i> b</b>", "***a* b**"),
    code_in_a_word=("<i><code>n</code></i>th", "`n`th"),
    over_breaks=("<b>a<br><br>b</b>", "**a**\n\n**b**"),
    struck=("a<del>(b)</del>c", "a ~~(b)~~ c"),
    struck_blocks=("<del><p>a</p><p>b</p></del>", "~~a~~\n\n~~b~~"),
)
def test_emphasis_parses(html, expected):
    assert markdown_of(html) == expected


@cases(
    relative=('<a href="../a b">x</a>', "[x](https://a.test/a%20b)"),
    fragment=('<a href="#b">x</a>', f"[x]({URL}#b)"),
    base=('<base href="/v2/"><a href="b">x</a>', "[x](https://a.test/v2/b)"),
    parentheses=('<a href="/a_(b)">x</a> <a href="/c)">y</a>', "[x](https://a.test/a_(b)) [y](https://a.test/c%29)"),
    script=('<a href=" JAVA\tscript:go()">x</a>', "x"),
    data=('<a href="data:text/html,a">x</a>', "x"),
    icon=('a<a href="/b"><i class="icon"></i></a>', "a"),
    written_title=('<a href="/b" title="More">x</a>', '[x](https://a.test/b "More")'),
    generated_title=('<a href="/New_York" title="New York">x</a>', "[x](https://a.test/New_York)"),
    touching=('<div><a href="/a">x</a><a href="/b">y</a></div>', "[x](https://a.test/a) [y](https://a.test/b)"),
    lazy_image=('<img src="data:,a" data-src="/a.png" alt="A">', "![A](https://a.test/a.png)"),
    source_set=('<img src="/s.png" srcset="/m.png 400w, /l,x.png 800w">', "![](https://a.test/l,x.png)"),
    data_image=('<img src="data:image/png;base64,AAAA" alt="A">', "A"),
    fallback_image=('<img src="data:,a"><noscript><img src="/a.png"></noscript>', "![](https://a.test/a.png)"),
    counter=('a<img src="/c" width="1" height="1">', "a"),
    hint=('<a href="/b">x<i class="sr-only">(new tab)</i></a>', "[x](https://a.test/b)"),
    hint_for_an_icon=('<a href="/b"><span class="sr-only">Mail</span></a>', "[Mail](https://a.test/b)"),
    borderless=('<iframe src="/v" title="Talk" style="border:none"></iframe>', "[Talk](https://a.test/v)"),
    advert=('<p>Tides</p><iframe src="https://ad.doubleclick.net/a" title="Advertisement"></iframe>', "Tides"),
    video=('<iframe src="/v" title="Talk"></iframe>', "[Talk](https://a.test/v)"),
)
def test_links_and_images(html, expected):
    assert markdown_of(html) == expected


@cases(
    exact=("<pre>a\\_b\n\n\n\t&lt;/em&gt;  \n\\\n- \n  x</pre>", "```\na\\_b\n\n\n\t</em>  \n\\\n- \n  x\n```"),
    fence=("<pre>```\na</pre>", "````\n```\na\n````"),
    prism=('<pre><code class="language-js">a</code></pre>', "```js\na\n```"),
    sphinx=('<div class="highlight-c notranslate"><div><pre>a</pre></div></div>', "```c\na\n```"),
    github=('<div class="highlight highlight-source-go"><pre>a</pre></div>', "```go\na\n```"),
    attribute=('<pre data-lang="toml">a</pre>', "```toml\na\n```"),
    blocks=("<pre><div>a</div><div><br></div><div>b</div></pre>", "```\na\n\nb\n```"),
    shiki=('<pre><code><span class="line">a</span><span class="line">b</span></code></pre>', "```\na\nb\n```"),
    doxygen=(
        '<div class="fragment"><div class="line"><span class="lineno">1</span> a</div>\n<div class="line">  b</div>',
        "```\na\n b\n```",
    ),
    doxygen_breaks=(
        '<div class="fragment"><div class="line">a<br>b</div>c<div class="line">d</div>',
        "```\na\nb\nc\nd\n```",
    ),
    button=("<pre><button>Copy</button>a</pre>", "```\na\n```"),
    gutter=("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
    numbers=("<pre><i>1</i>a\n<i>2</i>b\n<i>3</i>c</pre>", "```\na\nb\nc\n```"),
    data=("<pre><i>1</i> a\n<i>2</i> b\n<i>3</i> c</pre>", "```\n1 a\n2 b\n3 c\n```"),
    span=("<code>a\\_b &lt;/em&gt; &amp;#8195;</code>", "`a\\_b </em> &#8195;`"),
    wrapped_in_the_source=("<p>Use <code>a \n    <var>b</var>\n\n\tc</code>.", "Use `a b c`."),
    spaces_that_are_meant=("<p>Use <kbd>'a  b'\n  c</kbd>.", "Use `'a  b' c`."),
    touching=("<code>a</code><code>*b</code>", "`a*b`"),
    touching_backticks=("<code>a</code><code>`&lt;b&gt;</code>", "`a` `` `<b> ``"),
    link=('<code><a href="/f">f</a>(x)</code>', "[`f`](https://a.test/f)`(x)`"),
    signature=('<dl><dt class="sig"><b>f</b>(<em>*a</em>)<dd>Does.</dl>', "- `f(*a)`\n\n  Does."),
)
def test_code(html, expected):
    assert markdown_of(html) == expected


@cases(
    code=("<ol><li><p>a</p><pre>b</pre><li>c</ol>", "1. a\n\n   ```\n   b\n   ```\n\n2. c"),
    late_content=("<ul><li><span> </span><div><span> </span></div><p>a</ul>", "- a"),
    loose=("<ul><li><p>a<li><p>b</ul>", "- a\n\n- b"),
    styled=('<ul class="simple"><li><p>a<li><p>b</ul>', "- a\n- b"),
    definitions=("<dl><dt>a<dd>b</dl><span></span><dl><dt>c<dd>d</dl>", "- **a**\n\n  b\n\n- **c**\n\n  d"),
    sections=("<ul><li><h2>a</h2>b<li><h2>c</h2>d</ul>", "## a\n\nb\n\n## c\n\nd"),
    task=('<ul><li><input type="checkbox" checked disabled> a</ul>', "- [x] a"),
    menu_switch=('<ul><li><input type="checkbox" id="m"> a</ul>', "- a"),
    admonition=('<div class="admonition"><p class="admonition-title">Tip</p><p>a</div>', "> **Tip**\n>\n> a"),
    asciidoc=(
        '<div class="admonitionblock"><table><tr><td class="icon"><i title="Tip"></i><td>a</table></div>',
        "> **Tip**\n>\n> a",
    ),
    collapsed=("<details><summary>More</summary>a</details>", "**More**\n\na"),
    tabs=(
        '<div><ul role="tablist"><li role="tab">A<li role="tab">B</ul>'
        '<div role="tabpanel">a</div><div role="tabpanel" hidden>b</div></div>',
        "**A**\n\na\n\n**B**\n\nb",
    ),
    footnote=(
        '<p>a<sup id="r"><a href="#n">1</a></sup></p><ol><li id="n"><p>The note. <a href="#r">↩</a></ol>',
        "a[^1]\n\n[^1]: The note.",
    ),
)
def test_lists_and_boxes(html, expected):
    assert markdown_of(html) == expected


HEAD = "<table><tr><th>a<th>b"
TOP = "| a | b |\n| --- | --- |\n"


@cases(
    pipes=(f"{HEAD}<tr><td>x|y<td><code>x|y</code>", TOP + r"| x\|y | `x\|y` |"),
    row_span=(f'{HEAD}<tr><td rowspan="2">x<td>1<tr><td>2', TOP + "| x | 1 |\n| x | 2 |"),
    column_span=(f'{HEAD}<tr><td colspan="2">x', TOP + "| x |  |"),
    list_in_a_cell=(f"{HEAD}<tr><td>x<td><ul><li>1<li>2</ul>", TOP + "| x | • 1 • 2 |"),
    blank_row=(f"{HEAD}<tr><td><td><tr><td>x<td>y", TOP + "| x | y |"),
    aligned=('<table><tr><th>a<th align="right">b<tr><td>x<td>1', "| a | b |\n| --- | --: |\n| x | 1 |"),
    no_header=("<table><tr><td>a<td>1<tr><td>b<td>2", "|  |  |\n| --- | --- |\n| a | 1 |\n| b | 2 |"),
    code_in_a_cell=(f"{HEAD}<tr><td>x<td><pre>1\n2</pre>", "**a** / **b**\n\n- x\n  ```\n  1\n  2\n  ```"),
    layout=("<table><tr><td><h2>a</h2><td><p>b</table>", "## a\n\nb"),
    code_is_no_cell=(
        '<div class="summary-table"><div class="table-header">a</div><pre>&lt;b></pre></div>',
        "a\n\n```\n<b>\n```",
    ),
    layout_of_words=("<table><tr><td>a<td>b</table>", "a b"),
    roles=(
        '<div role="table"><div role="row"><div role="columnheader">a</div><div role="columnheader">b</div></div>'
        '<div role="row"><div role="cell">x</div><div role="cell">y</div></div></div>',
        TOP + "| x | y |",
    ),
)
def test_tables(html, expected):
    assert markdown_of(html) == expected


@cases(
    katex=(
        '<span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></math>'
        "<span>x1</span></span>",
        "$x_1$",
    ),
    mathjax_2=('<span class="MathJax">x</span><script type="math/tex; mode=display">x^*</script>', "$$x^*$$"),
    delimited=(r'<script src="mathjax.js"></script>Let \(a_*\) be', "Let $a_*$ be"),
    unseen_typesetter=("Let $a\n\\le b_*$ be $b$", r"Let $a \le b_*$ be $b$"),
    mathml=("<math><mfrac><mi>α</mi><mn>2</mn></mfrac></math>", r"$\frac{\alpha}{2}$"),
    picture=('<img class="math" src="f.png" alt="x^2">', "$x^2$"),
    markup=('<math alttext="a<b>">a</math>', "$a< b>$"),
)
def test_maths_comes_once_as_tex(html, expected):
    assert markdown_of(html) == expected


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<code>&lt;", "<math><mrow>", "<b><i>"])
def test_deep_nesting_keeps_the_text(opening):
    assert "bottom" in markdown_of(opening * 3000 + "bottom")


@pytest.mark.parametrize("level", ["<ul><li>a", "<blockquote>a", "<ol><li><blockquote>a", "<li><details>a"])
def test_deep_lists_and_quotations_stay_markdown(level):
    markdown = markdown_of(level * 20)
    assert "<" not in markdown
    assert markdown.count("a") == 20


def test_nested_code_spans_are_flattened_once(monkeypatch):
    shielded = []
    monkeypatch.setattr(code_spans, "shield", lambda code: shielded.append(code) or code)
    assert "a|b" in markdown_of("<div>x<code>" * 50 + "a|b")
    assert len(shielded) == 1


def test_huge_spans_do_not_multiply_the_page():
    markdown = markdown_of(HEAD + '<tr><td colspan="99999" rowspan="99999">x' * 500)
    assert markdown.count("x") >= 500
    assert len(markdown) < 20_000


@pytest.mark.parametrize(
    "html",
    [
        '<table><tr><td rowspan="2">{}<th>a<tr><th>b</table>',
        "<table><tr><th>{}<th>a<th>b<tr><td>1<td>2<td>3</table>",
        '<div class="admonitionblock"><table><tr><td class="icon">{}<td>a</table></div>',
    ],
)
def test_code_that_is_copied_into_prose_is_escaped(html):
    assert r"\<b>" in markdown_of(html.format("<pre>&lt;b></pre>"))


def test_a_title_is_one_escaped_line():
    assert escape_line("a_b\n<i> [c] \x1b#") == r"a_b \<i> \[c\] \#"
