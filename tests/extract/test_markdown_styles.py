"""Meaning that a style, a class or an icon carries, and the Markdown that says the same."""

import pytest

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.model.pages import ConvertOptions


def markdown_of(html):
    document = parse_html(f"<title>Title</title><body>{html}".encode(), "utf-8")
    return convert(document, "https://a.test/", ConvertOptions("full")).markdown.decode()


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=named)


def span(style, text="a"):
    return f'<span style="{style}">{text}</span>'


STRIKE = "text-decoration:line-through"


@cases(
    inline=(span("TEXT-DECORATION-LINE: underline line-through !important") + " b", "~~a~~ b"),
    sheet=(
        f'<style>.p .o, #x {{{STRIKE}}}</style><p class="p"><i class="o">a</i></p><i class="o">b</i>',
        "*~~a~~*\n\n*b*",
    ),
    overruled=(f'<style>.o.n{{text-decoration:none}} .o{{{STRIKE}}}</style><span class="o n">a</span>', "a"),
    on_hover=(f'<style>.o:hover, .o::after{{{STRIKE}}}</style><span class="o">a</span>', "a"),
    in_brackets=(f'<style>.p :is(.o:not(.n), .m), .q[a=","]{{{STRIKE}}}</style><span class="o">a</span>', "a"),
    in_print=(f'<style media="print">.o{{{STRIKE}}}</style><span class="o">a</span>', "a"),
    utility=('<span class="line-through">$9</span> $5', "~~$9~~ $5"),
    twice=(f"<del>{span(STRIKE)}</del>", "~~a~~"),
    in_a_layer=(f'<style>@layer u{{@media (min-width:40em){{.o{{{STRIKE}}}}}}}</style><u class="o">a</u>', "~~a~~"),
    on_phones=(f'<style>@media (max-width:600px){{.o{{{STRIKE}}}}}</style><span class="o">a</span>', "a"),
    by_attribute=(f"<style>[data-old]{{{STRIKE}}}</style><span data-old>a</span>", "~~a~~"),
    named_price=('<p><span class="Card_priceWas__x1">$9</span> <span>$5</span>', "~~$9~~ $5"),
    lower_price=('<p><span class="compare-price">$5.50</span> <span>$1,200</span>', "$5.50 $1,200"),
    named_struck=('<p><span class="wt-text-strikethrough">$9</span>', "~~$9~~"),
    only_price=('<p><span class="original-price">$9</span>', "$9"),
    spelled_out=(
        '<del aria-hidden="true">$9</del> <span class="screen-reader-text">Original price was: $9.</span> $5',
        "~~$9~~ $5",
    ),
    around_del=(span(STRIKE, "a <del>b</del>"), "~~a b~~"),
    row=(f'<table><tr><th>a<th>b<tr style="{STRIKE}"><td>c<td>d', "| a | b |\n| --- | --- |\n| ~~c~~ | ~~d~~ |"),
    in_code=(f"<code>{span(STRIKE)}</code>", "`a`"),
)
def test_struck_text(html, expected):
    assert markdown_of(html) == expected


@cases(
    google=(
        f'<b style="font-weight:normal"><p>{span("font-weight:400")} {span("font-weight:700", "b")}</b>',
        "a **b**",
    ),
    both=(span("font-weight:bold;font-style:italic"), "***a***"),
    shorthand=(span("font:italic 12px serif"), "*a*"),
    published=('<style>.c1{font-weight:700}.c2{font-weight:400}</style><span class="c2 c1">a</span>', "a"),
    by_class=('<style>.c1{font-weight:700}</style><span class="c1">a</span> b', "**a** b"),
    undone_inside=(f"<b>b {span('font-weight:400')}</b>", "**b** a"),
    doubled=(f"<strong>{span('font-weight:700')}</strong>", "**a**"),
    nested=(span("font-weight:700", "b " + span("font-weight:700")), "**b a**"),
    reset=("<style>b, i{font-weight:normal;font-style:normal}</style><b>a</b>", "**a**"),
    upright=('<i style="font-style:normal">a</i>', "a"),
    heading=(f"<h2>b {span('font-weight:700')}</h2>", "## b a"),
    whole_box=('<div style="font-weight:700"><p>a</p><p>b</p></div>', "a\n\nb"),
    highlighter=(f"<pre>{span('font-weight:bold')}</pre>", "```\na\n```"),
    raised=("10" + span("vertical-align:super", "3"), "10^3"),
    cents=("<p>$12<sup>99</sup></p><p>12<sup>99</sup></p>", "$12.99\n\n12^99"),
)
def test_bold_and_italic(html, expected):
    assert markdown_of(html) == expected


@cases(
    utility=('<p class="d-flex"><b>a</b><code>b1</code>c</p>', "**a** `b1` c"),
    inline=(span("display:inline-grid", "<span>ab</span><span>cd</span>"), "ab cd"),
    sheet=('<style>.r{display:flex}</style><a href="/" class="r"><u>ab</u><u>cd</u></a>', "[ab cd](https://a.test/)"),
    block=('ab<span class="block">cd</span>ef', "ab cd ef"),
    price=('<p class="flex"><span>$</span><span>12</span><span>.50</span></p>', "$12.50"),
    letters=('<p class="flex"><span>H</span><span>i</span></p>', "Hi"),
    comment=('<p class="flex">boat<!-- -->s</p>', "boats"),
    wide_screens=('<p class="md:flex"><span>ab</span><span>cd</span></p>', "ab cd"),
    fields=('<div><span class="name">port</span><span class="type">integer</span></div>', "port integer"),
    cells=(span("display:table-cell", "ab") + span("display:table-cell", "cd"), "ab cd"),
    inline_blocks=(f"<p>{span('display:inline-block', 'ab')}{span('display:inline-block', 'cd')}s", "ab cds"),
    hidden_variant=("<p><span>Open.</span><span hidden>Shut.</span>", "Open. Shut."),
    split_prose=(f'<div><span>{"a " * 30}N</span><span class="i">ew</span></div>', "a " * 30 + "New"),
    split_word=('<p><span class="c1">har</span><span class="c2">bour</span></p>', "harbour"),
    tooltip=('<p>A weir<span role="tooltip">low dam</span> is near', "A weir (low dam) is near"),
    kept_lines=('<p style="white-space:pre-line">Quay 1\nHull</p>', "Quay 1  \nHull"),
    drawn_heading=('<p>a</p><div role="heading" aria-level="3">b</div>', "a\n\n### b"),
    code=('<code class="flex"><span>ab</span><span>cd</span></code>', "`abcd`"),
)
def test_boxes_keep_words_apart(html, expected):
    assert markdown_of(html) == expected


LONG = "The lock is closed on Sundays in winter."


@cases(
    copy=(f"<div hidden><p>{LONG}</div><p>a</p><p>{LONG}</p>", f"a\n\n{LONG}"),
    by_sheet=(f'<style>.m{{display:none}}</style><p>{LONG}</p><p>a</p><p class="m">{LONG}</p>', f"{LONG}\n\na"),
    by_width=('<p><span class="hidden md:inline">Buy</span><span class="md:hidden">Buy</span>', "Buy"),
    for_screen_readers=('<span class="sr-only">$5</span><span aria-hidden="true"><u>$</u>5</span>', "$5"),
    marquee=('<p>News</p><p aria-hidden="true">News</p>', "News"),
    stars=('<span aria-hidden="true">★</span>' * 3, "★★★"),
    only_hidden=(f"<p hidden>{LONG}</p><p hidden>{LONG}</p>", f"{LONG}\n\n{LONG}"),
    short=("<p>Yes</p><p>a</p><p hidden>Yes</p>", "Yes\n\na\n\nYes"),
    equal_tabs=(f'<div role="tabpanel">{LONG}</div><div role="tabpanel" hidden>{LONG}</div>', f"{LONG}\n\n{LONG}"),
    collapsed=(f'<p aria-controls="x">{LONG}</p><p id="x" hidden>{LONG}</p>', f"{LONG}\n\n{LONG}"),
    alert=('a<div style="visibility:hidden"><p role="alert">Try later</p></div>', "a"),
    live=('a<p class="d-none" aria-live="polite">Saved</p>', "a"),
    named=('a<p hidden id="form-error">Fehler</p><div class="w-form-done">Sent</div>', "a"),
    worded=("a<p hidden>Thanks for your feedback.</p><p hidden>Loading…</p>", "a"),
    shown_alert=('<p role="alert">Closed</p>', "Closed"),
    for_phones=(f'<p>{LONG}</p><p>a</p><p class="lg:hidden">{LONG}</p>', f"{LONG}\n\na"),
    cloned_slide=(f'<p class="slick-cloned">{LONG}</p><p>a</p><p>{LONG}</p>', f"a\n\n{LONG}"),
    cloaked=("a<p x-cloak>Something went wrong.</p>", "a"),
    sort_menu=("<p>a</p><label>Sort by:</label> <select><option>Price</select>", "a"),
    link_as_button=('<p>a</p><div><a role="button">Click to expand...</a></div>', "a"),
    closed_dialog=("a<dialog><p>Are you sure?</p></dialog>", "a"),
    copied=("a<p hidden>Link copied to clipboard</p>", "a"),
    answer=("<p hidden>Loading bays are at the back.</p>", "Loading bays are at the back."),
    documented_error=('<div hidden class="error"><code>404</code></div>', "`404`"),
    heading_link=('<h2 id="a">a</h2><a href="#a"><span class="sr-only">Section titled a</span></a>', "## a"),
    code_frame=('<figure><figcaption><i class="sr-only">Terminal</i></figcaption><pre>a</pre></figure>', "```\na\n```"),
)
def test_hidden_text(html, expected):
    assert markdown_of(html) == expected


@cases(
    label=('<svg aria-label="Included"></svg>', "Included"),
    title=("<svg><title>No</title></svg>", "No"),
    wrapper=('<span title="Yes"><svg></svg></span>', "Yes"),
    named=('<svg class="lucide lucide-circle-check"></svg>', "✓"),
    mui=('<svg data-testid="CloseIcon"></svg>', "✗"),
    sprite=('<svg><use xlink:href="/s.svg#icon-cross"/></svg>', "✗"),
    outline=('<svg><path d="M5 13l4 4L19 7"/></svg>', "✓"),
    font=('<i class="fa-solid fa-xmark"></i>', "✗"),
    wrapped_font=('<span class="icon"><i class="bi bi-check-lg"> </i></span>', "✓"),
    ligature=('<span class="material-icons">check_circle</span>', "✓"),
    role=('<span role="img" aria-label="Partly"></span>', "Partly"),
    beside_text=('<i class="fa fa-check" title="Yes"></i>5 GB', "✓ 5 GB"),
    box=('<input type="checkbox" disabled checked>', "✓"),
    other_icon=('<i class="fa fa-calendar-check"></i>', ""),
    component=('<ion-icon name="checkmark-outline"></ion-icon>', "✓"),
    file_name=('<img src="/i/tick.png">', "✓"),
    spacer=('<img src="/i/x.gif">', "![](https://a.test/i/x.gif)"),
    sort_key=('<span style="display:none">0042</span>42 m', "42 m"),
    control=('<button><svg class="icon-close"></svg></button>', ""),
    markup=('<svg aria-label="<b>|"></svg>', r"\<b>\|"),
)
def test_icons_in_cells(html, expected):
    assert markdown_of(f"<table><tr><th>a<th>b<tr><td>c<td>{html}</table>").endswith(f"| c | {expected} |")


@cases(
    rating=('<div role="img" aria-label="Rated 4 out of 5">★★★★★</div>', "Rated 4 out of 5"),
    word=('<p>Press <svg role="img" aria-label="Save"></svg> twice', "Press Save twice"),
    logo=('<svg role="img" aria-label="Acme"></svg><p>a', "a"),
)
def test_icons_in_prose(html, expected):
    assert markdown_of(html) == expected


def word(level, marker, text):
    drawn = span("mso-list:Ignore", f"{marker}<span>&nbsp; </span>")
    return f'<p style="mso-list:l0 level{level} lfo1"><![if !supportLists]>{drawn}<![endif]>{text}</p>\n'


def online(level, text):
    return f'<div class="ListContainerWrapper"><ul><li data-aria-level="{level}"><p>{text}</p></li></ul></div>'


@cases(
    word=(word(1, "3.", "a") + word(2, "o", "b") + word(1, "4.", "c") + "d", "3. a\n   - b\n4. c\n\nd"),
    word_letters=(word(1, "(a)", "x") + word(1, "(b)", "y"), "- (a) x\n- (b) y"),
    word_starts_deep=(word(3, "·", "a") + word(1, "·", "b") + word(2, "·", "c"), "- a\n- b\n  - c"),
    word_without_styles=('<p class="MsoListParagraph"><span>·&nbsp;&nbsp; </span>a</p>', "- a"),
    word_hanging=('<p style="text-indent:-18pt"><span>·&nbsp;&nbsp; </span>a</p>', "- a"),
    word_indent_only=('<p class="MsoListParagraph">a b</p>', "a b"),
    word_online=(online(1, "a") + online(2, "b"), "- a\n\n  - b"),
    quill=('<ol><li>a<li class="ql-indent-2">b<li class="ql-indent-1">c<li>d</ol>', "1. a\n   1. b\n   2. c\n2. d"),
    quill_mixed=('<ol><li>a</ol><ul><li class="ql-indent-1">b</ul><ol><li>c</ol>', "1. a\n   - b\n2. c"),
    quill_2=('<ol><li data-list="bullet">a<li data-list="checked">b</ol>', "- a\n- [x] b"),
    google=('<ul class="lst-kix_a1-0"><li>a</ul><ul class="lst-kix_a1-1"><li>b</ul>', "- a\n  - b"),
    aria=('<ul><li aria-level="1">a<li aria-level="2">b</ul>', "- a\n  - b"),
    nested_already=('<ul><li aria-level="1">a<ul><li aria-level="2">b</ul></ul>', "- a\n  - b"),
    by_margin=('<ul><li>a<li style="margin-left:40px">b<li style="margin-left:4px">c</ul>', "- a\n  - b\n- c"),
    lexical=('<ol><li>a<li class="nested"><ol><li>b</ol><li>c</ol>', "1. a\n   1. b\n2. c"),
    by_name=('<ol class="list-[upper-roman]"><li>x<li>y</ol>', "- I. x\n- II. y"),
    by_counter=(
        '<style>.t li::before{content:counter(n, lower-alpha)}</style><ol class="t"><li>x</ol>',
        "- a. x",
    ),
    own_labels=("<ol><li>(a) x<li>(b) y</ol>", "- (a) x\n- (b) y"),
    asciidoctor=('<ul><li><i class="fa fa-check-square-o"></i> a</ul>', "- [x] a"),
    task_in_prose=('<p><input type="checkbox" disabled checked>a', "☑ a"),
    letters=('<ol type="A" start="26"><li>x<li><p><b>y</b></ol>', "- Z. x\n\n- AA. **y**"),
    roman=('<ol style="list-style:lower-roman inside" start="4"><li>x<li value="9">y</ol>', "- iv. x\n- ix. y"),
    by_sheet=("<style>ol ol{list-style-type:lower-alpha}</style><ol><li>x<ol><li>y</ol></ol>", "1. x\n   - a. y"),
    decimal=('<ol type="a" style="list-style-type:decimal"><li>x</ol>', "1. x"),
    countdown=("<ol reversed><li>x<li>y</ol>", "- 2\\. x\n- 1\\. y"),
    ticks=('<ul><li><i class="fa fa-check"></i>a<li><svg class="icon-x"></svg>b</ul>', "- ✓ a\n- ✗ b"),
    tick_bullets=('<ul><li><i class="fa fa-check"></i>a</ul>', "- a"),
    task_in_label=(
        '<ul><li><label><input type="checkbox" checked><span></span></label><div><p>a</div></ul>',
        "- [x] a",
    ),
    task_with_id=('<ul><li class="task-list-item"><input type="checkbox" id="t"> <b>a</b></ul>', "- [ ] **a**"),
    task_by_role=('<ul><li role="checkbox" aria-checked="true">a</ul>', "- [x] a"),
    notion=('<ul><li><div class="checkbox checkbox-off"></div><span>a</span></ul>', "- [ ] a"),
    box_after_text=('<ul><li>a <input type="checkbox" disabled></ul>', "- a"),
)
def test_lists(html, expected):
    assert markdown_of(html) == expected


GROUPS = '<tr><th rowspan="2">p<th colspan="2">g<tr><th>a<th>b'
ROW = "<tr><td>1<td>2<td>3"
RULE = "\n| --- | --- | --- |\n"


@cases(
    groups=(GROUPS + ROW, f"| p | g a | g b |{RULE}| 1 | 2 | 3 |"),
    plain_cells=(GROUPS.replace("<th", "<td") + ROW, f"| p | g a | g b |{RULE}| 1 | 2 | 3 |"),
    bold_cells=(
        f'<tr><td rowspan="2"><b>p</b><td colspan="2"><b>g</b><tr><td><b>a</b><td><b>b</b>{ROW}',
        f"| p | g a | g b |{RULE}| 1 | 2 | 3 |",
    ),
    units=(f"<thead><tr><th>a<th>b<th>c<tr><td><td>m<td>s</thead>{ROW}", f"| a | b m | c s |{RULE}| 1 | 2 | 3 |"),
    title=(f'<tr><th colspan="3">t{GROUPS}{ROW}', f"t\n\n| p | g a | g b |{RULE}| 1 | 2 | 3 |"),
    section=(f'<tr><th>a<th>b<th>c<tr><th colspan="3">s{ROW}', f"| a | b | c |{RULE}| s |  |  |\n| 1 | 2 | 3 |"),
    all_in_the_head=(f"<thead><tr><th>a<th>b<th>c{ROW}", f"| a | b | c |{RULE}| 1 | 2 | 3 |"),
)
def test_header_rows(html, expected):
    assert markdown_of(f"<table>{html}</table>") == expected


@cases(
    shiki=(
        '<pre><span class="line">a</span>\n'
        '<span class="line diff remove">b</span>\n<span class="line diff add">c</span></pre>',
        "```diff\n a\n-b\n+c\n```",
    ),
    expressive=(
        '<pre><div class="ec-line del"><div>a</div></div><div class="ec-line">b</div></pre>',
        "```diff\n-a\n b\n```",
    ),
    elements=("<pre><del>a\nb\n</del><ins>c</ins></pre>", "```diff\n-a\n-b\n+c\n```"),
    bem=('<pre><div class="line--removed">a</div><div class="diff-add-line">b</div></pre>', "```diff\n-a\n+b\n```"),
    own_signs=(
        '<pre><span class="token deleted">-a\n</span><span class="token inserted">+b</span></pre>',
        "```\n-a\n+b\n```",
    ),
    part_of_a_line=("<pre><ins>a</ins> <del>b</del></pre>", "```\na b\n```"),
    unwrapped_label=('<div class="whitespace-pre"><div>a</div></div>', "a"),
    to_be_copied=("<textarea readonly>a\n b</textarea><textarea>c\nd</textarea>", "```\na\n b\n```"),
    kept_spaces=('<p>x</p><div class="whitespace-pre">a\n  b</div>', "x\n\n```\na\n  b\n```"),
    quill=('<div class="ql-code-block-container"><div>a</div><div> b</div></div>', "```\na\n b\n```"),
    numbered_with_title=(
        '<div class="language-js"><table><tr><th colspan="2">a.js<tr>'
        "<td><pre>1\n2</pre><td><div><pre>a\nb</pre></table>",
        "a.js\n\n```js\na\nb\n```",
    ),
    hexo=('<figure class="highlight js"><table><tr><td><pre>1</pre><td><pre>a</pre></table>', "```js\na\n```"),
    rouge=("<pre><code><table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table></code></pre>", "```\na\nb\n```"),
    row_for_each_line=("<table><tr><td>1<td><pre>a</pre><tr><td>2<td><pre> b</pre></table>", "```\na\n b\n```"),
    mermaid=('<div class="mermaid">\n  graph TD\n    A[a<br/>b]\n</div>', "```mermaid\ngraph TD\n  A[a<br>b]\n```"),
    kept_source=(
        '<div class="mermaid" data-source="graph TD"><svg><text>a</text></svg></div>',
        "```mermaid\ngraph TD\n```",
    ),
    script=('<script type="text/vnd.graphviz">graph {}</script>', "```dot\ngraph {}\n```"),
    drawn=('<pre class="mermaid"><svg><text>a</text><foreignObject><p>b</p></foreignObject></svg></pre>', "a · b"),
    graphviz=('<svg><g class="node"><title>n1</title><text>a</text></g></svg>', "a"),
    logo=("a<svg><text>Acme</text></svg>", "a"),
)
def test_code_and_diagrams(html, expected):
    assert markdown_of(html) == expected
