"""What a page shows only after a scroll or a click, and what a script replaces."""

import re

import pytest

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.model.pages import ConvertOptions
from support.browsers import needs_chromium, shell
from support.sites import prose, wire

pytestmark = needs_chromium

TALL = '<div style="height: 3000px">Top</div>'
WHEN_SEEN = """
    const whenSeen = (element, action) => new IntersectionObserver(([entry], observer) => {
      if (entry.isIntersecting) action(observer);
    }).observe(element);"""


@pytest.fixture
def markdown_of(render, site):
    def markdown_of(html, code):
        site.routes["/"] = shell(code=f"{WHEN_SEEN} root.innerHTML = `{html}`; {code}")
        document = parse_html(render.start(site.url()).result().encode(), "utf-8")
        return convert(document, site.url(), ConvertOptions("full")).markdown.decode()

    return markdown_of


def words(markdown):
    return " ".join(re.findall(r"\w+", markdown))


SCROLLING = {
    "observer, with a request": (
        f"{TALL}<p id=a>Loading…</p>{TALL}",
        "whenSeen(a, async () => a.textContent = await (await fetch('/more')).text())",
        "Top More Top",
    ),
    "one part after another": (
        f"{TALL}<div id=a></div>",
        f"""const next = () => whenSeen(b, () => b.append('End'));
        whenSeen(a, (it) => {{it.disconnect(); a.innerHTML = `{TALL}<p id=b></p>`; next()}})""",
        "Top Top End",
    ),
    "debounced listener": (
        f"{TALL}<p id=a></p>",
        """let timer;
        const load = () => scrollY + innerHeight > 2900 && (a.textContent = 'End');
        addEventListener('scroll', () => {clearTimeout(timer); timer = setTimeout(load, 150)})""",
        "Top End",
    ),
    "a pane of its own": (
        f'<div id=a style="height: 90vh; overflow: auto">{TALL}</div>',
        "a.onscroll = () => {if (a.scrollTop > 2000) {a.onscroll = null; a.append('End')}}",
        "Top End",
    ),
    "pinned under a notice": (
        f"<style>body {{position: fixed}}</style>{TALL}<p id=a></p>",
        "whenSeen(a, () => a.textContent = 'End')",
        "Top End",
    ),
    "too short to scroll": ("<p>Top</p>", "onscroll = () => {onscroll = null; root.append('End')}", "Top End"),
    "the next article is another page": (
        f"<h1>One</h1>{TALL}<p id=a></p>",
        "whenSeen(a, () => {a.innerHTML = '<h1>Two</h1>'; history.pushState(0, '', '/two')})",
        "One Top",
    ),
    "a scroll that leaves or posts": (
        f"{TALL}<p id=a></p>",
        "whenSeen(a, () => {fetch('/read', {method: 'POST'}); location = '/away'})",
        "Top",
    ),
}


@pytest.mark.parametrize("name", SCROLLING)
def test_what_loads_on_scrolling_is_taken_in(markdown_of, site, name):
    html, code, expected = SCROLLING[name]
    site.routes["/more"] = wire("More")

    assert words(markdown_of(html, code)) == expected
    assert site.requested.keys() <= {"/", "/more"}


def test_an_endless_feed_is_cut(markdown_of):
    code = "let n = 0; whenSeen(a, () => a.insertAdjacentHTML('beforebegin', `<p style='height: 2000px'>Post ${++n}`))"

    assert words(markdown_of("<p>Feed</p><p id=a></p>", code)).endswith("Post 25 Post 26")


def test_a_virtual_list_is_saved_with_all_its_rows(markdown_of):
    code = """
        const draw = onscroll = onresize = () => {
          const rows = [...Array(100).keys()].filter((n) => n * 50 >= scrollY - 50 && n * 50 < scrollY + innerHeight);
          a.innerHTML = rows.map((n) => `<p style="position: absolute; top: ${n * 50}px"><b>Row</b> ${n}`).join("");
        };
        draw();"""

    markdown = markdown_of('<div id=a style="height: 5000px"></div>', code)

    assert re.findall(r"\d+", markdown) == [str(n) for n in range(100)]


@pytest.mark.parametrize(
    "row",
    [
        '`<p style="position: absolute; margin: 0; height: 50px; top: ${n * 50}px"><b>Row</b> ${n % 7}</p>`',
        '`<p style="margin: 0; height: 50px; transform: translateY(${rows[0] * 50}px)"><b>Row</b> ${n % 7}</p>`',
    ],
    ids=["placed", "shifted"],
)
def test_a_virtual_list_in_a_box_of_fixed_height_is_saved_with_all_its_rows(markdown_of, row):
    code = f"""
        const draw = box.onscroll = () => {{
          const rows = [...Array(40).keys()].filter((n) => Math.abs(n * 50 - box.scrollTop - 150) < 250);
          a.innerHTML = rows.map((n) => {row}).join("");
        }};
        draw();"""
    html = '<div id=box style="height: 300px; overflow: auto"><div id=a style="height: 2000px; position: relative">'

    markdown = markdown_of(f"{html}</div></div>", code.replace("Row</b>", "Row ${'x'.repeat(n % 20)}</b>"))

    assert re.findall(r"\d+", markdown) == [str(n % 7) for n in range(40)]


LIST = "<ul id=list><li>Item 1</li><li>Item 2</li><li>Item 3</li></ul>"
ADD_ITEMS = """go.onclick = async () => {
      await fetch(`/more?${list.children.length}`);
      for (const _ of "ab") list.insertAdjacentHTML("beforeend", `<li>Item ${list.children.length + 1}</li>`);
      if (list.children.length > 6) go.remove();
    }"""


@pytest.mark.parametrize(
    "button",
    [
        "<button id=go>Load more</button>",
        "<p>3 of seven</p><div><div><a id=go href=#>Weitere Beiträge laden…</a></div></div>",
        "<div id=go role=button>さらに表示</div>",
        "<span id=go class=js-load-more>Tuilleadh</span>",
    ],
)
def test_a_list_behind_a_button_is_saved_whole(markdown_of, site, button):
    site.routes["/more"] = wire("")
    assert re.findall(r"Item (\d)", markdown_of(LIST + button, ADD_ITEMS)) == list("1234567")


def test_items_that_a_button_uncovers_are_saved(markdown_of):
    html = LIST.replace("</ul>", "<li id=last hidden>Item 4</li></ul><button id=go>Show 1 more</button>")
    assert "Item 4" in markdown_of(html, "go.onclick = () => last.hidden = !last.hidden")


def test_a_button_that_turns_the_page_takes_nothing_away(markdown_of):
    code = "go.onclick = () => list.innerHTML = list.innerHTML.replaceAll('Item', 'Later item')"
    assert words(markdown_of(f"{LIST}<button id=go>Older</button>", code)).startswith("Item 1 Item 2 Item 3")


@pytest.mark.parametrize(
    "html",
    [
        f"{LIST}<button id=go>Buy more</button>",
        f"{LIST}<form><button id=go>Load more</button></form>",
        f"{LIST}<a id=go href=/page/2>Load more</a>",
        f"{LIST}<button id=go aria-haspopup=menu>More</button>",
        f"<button id=go>Load more</button>{LIST}",
        LIST.replace("</ul>", "<li><p>Item 4</p><button id=go>More</button></li></ul>"),
    ],
)
def test_other_buttons_beside_a_list_are_not_pressed(markdown_of, site, html):
    markdown_of(html, ADD_ITEMS)
    assert not [path for path in site.requested if path.startswith("/more")]


def test_load_more_is_not_pressed_behind_a_log_in(site, command):
    site.routes["/"] = shell(code=f"root.innerHTML = `{LIST}<button id=go>Load more</button>`; {ADD_ITEMS}")

    result = command.crawl(site, "--header", "Authorization: Bearer s3cret-t0ken")

    assert "Item 3" in result.pages["/"]
    assert set(site.requested) == {"/"}


def strip(tab, attributes="role=tablist"):
    return f"<div {attributes}>{tab.format(0, 'Linux')}{tab.format(1, 'Windows')}</div>"


ARIA = strip("<button role=tab id=t{0} aria-controls=p{0}>{1}</button>")
BARE = strip("<button role=tab id=t{0}>{1}</button>")
PANELS = "<div role=tabpanel id=p0>apt</div><div role=tabpanel id=p1 hidden></div>"
PANEL = "<div role=tabpanel id=p>apt</div>"
SWAP = "t0.onclick = () => p.textContent = 'apt'; t1.onclick = () => p.textContent = 'winget';"
TABS = {
    "a panel for each, on the press": (
        ARIA + PANELS,
        "t1.onmousedown = () => {p0.textContent = ''; p0.hidden = true; p1.hidden = false; p1.textContent = 'winget'}",
    ),
    "one panel for all": (BARE + PANEL, SWAP),
    "a panel with no role": (f"<div>{BARE}</div><div id=p>apt</div>", SWAP),
    "by a request": (ARIA + PANELS, "t1.onclick = async () => p1.textContent = await (await fetch('/text')).text()"),
    "by a GraphQL query": (
        ARIA + PANELS,
        """const query = {method: 'POST', body: JSON.stringify({query: 'query { text }'})};
        t1.onclick = async () => p1.textContent = await (await fetch('/text', query)).text()""",
    ),
    "bootstrap": (
        strip("<li><a data-bs-toggle=tab id=t{0} href=#p{0}>{1}</a></li>", "class=nav-tabs")
        + "<div><div class=tab-pane id=p0>apt</div><div class=tab-pane id=p1 hidden>Loading…</div></div>",
        "t1.onclick = () => setTimeout(() => p1.textContent = 'winget', 200)",
    ),
    "plain buttons": (
        strip("<button id=t{0}>{1}</button>", "class=tabs") + "<div id=p>apt</div>",
        f"t0.className = 'active'; {SWAP}",
    ),
    "tabs with no list": (strip("<button role=tab id=t{0}>{1}</button>", "") + PANEL, SWAP),
    "names from CSS modules": (
        strip("<li class=Os_tab__x1 id=t{0}>{1}</li>", "") + "<div id=p>apt</div>",
        f"t0.classList.add('Os_active__y2'); {SWAP}",
    ),
    "all drawn anew": (
        BARE + PANEL,
        """const html = root.innerHTML;
        root.onclick = ({target}) => root.innerHTML = html.replace('apt', target.id == 't1' ? 'winget' : 'apt')""",
    ),
    "in a shadow root": (
        "<x-tabs id=a></x-tabs>",
        f"""const inner = a.attachShadow({{mode: 'closed'}});
        inner.innerHTML = `{BARE}{PANEL}`;
        const [t0, t1, p] = inner.querySelectorAll('[id]'); {SWAP}""",
    ),
    "all there, so none is clicked": (ARIA + PANELS, "p1.append('winget'); t1.onclick = () => fetch('/clicked')"),
}


@pytest.mark.parametrize("name", TABS)
def test_each_tab_is_saved_under_its_label(markdown_of, site, name):
    html, code = TABS[name]
    site.routes["/text"] = wire("winget")

    assert words(markdown_of(f"<p>Before</p>{html}<p>After</p>", code)) == "Before Linux apt Windows winget After"
    assert "/clicked" not in site.requested


def test_tabs_inside_a_tab_are_opened_too(markdown_of):
    inner = "<div role=tablist><b role=tab>Old</b><b role=tab id=u>New</b></div><div role=tabpanel id=q>choco</div>"
    code = f"t1.onclick = () => {{p.innerHTML = `{inner}`; u.onclick = () => q.textContent = 'winget'}}"

    assert words(markdown_of(BARE + PANEL, code)) == "Linux apt Windows Old choco New winget"


SECTIONS = {
    "one open at a time": (
        "<h3><button id=t{0} aria-expanded=false aria-controls=p{0}>{1}</button></h3><div id=p{0} hidden></div>",
        "t0.onclick = () => p0.append('apt'); t1.onclick = () => {p0.textContent = ''; p1.append('winget')}",
    ),
    "no panel until then": (
        "<div><button id=t{0} aria-expanded=false>{1}?</button></div>",
        "t0.onclick = () => t0.after('apt'); t1.onclick = async () => t1.after(await (await fetch('/text')).text())",
    ),
    "details": (
        "<details id=t{0}><summary>{1}</summary></details>",
        "t0.ontoggle = () => t0.append('apt'); t1.ontoggle = () => t1.append('winget')",
    ),
}


@pytest.mark.parametrize("name", SECTIONS)
def test_each_section_is_saved_under_its_title(markdown_of, site, name):
    section, code = SECTIONS[name]
    site.routes["/text"] = wire("winget")

    assert words(markdown_of(strip(section, ""), code)) == "Linux apt Windows winget"


def test_styles_and_states_that_are_not_in_the_markup_are_kept(markdown_of):
    html = """<p><u class=a>9</u> 5<p class=b><u>ab</u><u>cd</u><ol><li>x</ol>
        <ul><li><input id=c type=checkbox disabled>y</ul>"""
    code = """c.checked = true; document.adoptedStyleSheets = [new CSSStyleSheet()];
        document.adoptedStyleSheets[0].replaceSync(
          '.a {text-decoration: line-through} .b {display: flex} ol {list-style: upper-roman}')"""

    assert markdown_of(html, code).split() == ["~~9~~", "5", "ab", "cd", "-", "I.", "x", "*", "[x]", "y"]


NO_TABS = {
    "a menu": ("<p>apt</p><button id=t1 aria-expanded=false>Share</button>", "fetch('/clicked')"),
    "a section that is filled": ("<h3 id=t1 aria-expanded=false>Q</h3><p hidden>apt</p>", "fetch('/clicked')"),
    "a link": (strip("<a role=tab id=t{0} href=/os/{0}>{1}</a>") + PANEL, "fetch('/clicked')"),
    "a hash route": (strip("<a role=tab id=t{0} href=#/os/{0}>{1}</a>") + PANEL, "fetch('/clicked')"),
    "a submit button": (f"<form action=/order>{BARE}</form>{PANEL}", "fetch('/clicked')"),
    "buttons of which none is chosen": (
        strip("<button id=t{0}>{1}</button>", "class=tabs") + PANEL,
        "fetch('/clicked')",
    ),
    "a script that leaves": (BARE + PANEL, "location = '/away'"),
    "a script that reloads": (BARE + PANEL, "location.reload()"),
    "a router that leaves": (BARE + PANEL, "{history.pushState(0, '', '/away'); p.textContent = 'Away'}"),
    "a script that posts": (BARE + PANEL, "fetch('/choice', {method: 'POST', body: 'os=1'})"),
    "a mutation": (BARE + PANEL, """fetch('/graphql', {method: 'POST', body: '{"query": "mutation { a }"}'})"""),
    "a script that wipes the page": (BARE + PANEL, "root.textContent = 'Away'"),
}


@pytest.mark.parametrize("name", NO_TABS)
def test_no_click_leaves_the_page_or_changes_the_site(markdown_of, site, name):
    html, action = NO_TABS[name]

    markdown = markdown_of(html, f"t1.onclick = () => {action}")

    assert "apt" in markdown
    assert "Away" not in markdown
    assert site.requested == {"/": 1}


SOURCE = "\n    graph TD\n      Quay --&gt; Lock\n  "
SVG = "<svg><text>Quay</text></svg>"
DIAGRAMS = {
    "drawn inside": (f"<pre id=a class=mermaid>{SOURCE}</pre>", f"a.innerHTML = ''; await 0; a.innerHTML = '{SVG}'"),
    "put in its place": (
        f"<pre id=a><code class=language-mermaid>{SOURCE}</code></pre>",
        f"a.outerHTML = '<figure>{SVG}</figure>'",
    ),
    "put beside it": (
        f"<pre id=a><code class=language-mermaid>{SOURCE}</code></pre>",
        f"a.insertAdjacentHTML('afterend', '<div>{SVG}</div>'); a.remove()",
    ),
    "in a closed shadow root": (
        f"<pre id=a class=mermaid><code>{SOURCE}</code></pre>",
        f"""a.className = '';
        const host = Object.assign(document.createElement('div'), {{className: 'mermaid'}});
        host.attachShadow({{mode: 'closed'}}).innerHTML = '{SVG}';
        a.replaceWith(host)""",
    ),
}


@pytest.mark.parametrize("name", DIAGRAMS)
def test_a_drawn_diagram_is_saved_as_its_source(markdown_of, name):
    html, code = DIAGRAMS[name]

    markdown = markdown_of(f"<p>{prose(1)}</p>{html}", code)

    assert markdown.strip() == f"{prose(1)}\n\n```mermaid\ngraph TD\n  Quay --> Lock\n```"
