from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold.extract import shells, signs
from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from support.sites import prose

BUNDLE = '<script type="module" src="/assets/index-4f2a.js"></script>'
ANALYTICS = """<script async src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>
    <script>window.dataLayer = window.dataLayer || []; gtag("js", new Date())</script>"""
HEADER = "<header><img src=brand.png><nav>" + "<a href=/p>Products and prices</a> " * 30 + "</nav></header>"
FOOTER = f"<footer>{prose('footer', 100)}</footer>"
ARTICLE = f"<h1>Title</h1><p>{prose('article')}</p>"
NOTICE = f"<p>{prose('cookies')}</p><button>Accept</button>"
CONSENT_NAMES = ['id="onetrust-banner-sdk"', 'class="cc-window"', 'class="CookieConsent"', 'role="alertdialog"']

SHELLS = {
    "custom element and header": f"{HEADER}<div><tide-tables></tide-tables></div>{FOOTER}{BUNDLE}",
    "react": f'<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>{BUNDLE}',
    "vue": f'<div id="app"></div>{BUNDLE}{ANALYTICS}',
    "angular": f"<app-root>Loading...</app-root>{BUNDLE}",
    "angularjs": f'<body ng-app="shop"><ul class="menu"><li>Home</ul><div ng-view></div>{BUNDLE}',
    "docsify": '<div id="app">Please wait...</div><script>$docsify = {}</script><script src="//cdn/d.js"></script>',
    "swagger": f'<div id="swagger-ui"></div>{BUNDLE}',
    "no mount point": BUNDLE,
    "custom element": f"<my-shop></my-shop>{BUNDLE}",
    "static header and footer": f'{HEADER}<div id="root">Loading…</div>{FOOTER}{BUNDLE}',
    "boilerplate by name": f'<div class="site-header">{prose(1)}</div><div id="content"></div>{BUNDLE}',
    "heading and placeholder": f"{HEADER}<main><h1>Shop</h1><div id=list>Loading products…</div></main>{BUNDLE}",
    "heading and mount point": f'<h1>Our shop</h1><div id="app"></div>{BUNDLE}',
    **{f"consent by {name}": f'<div id="root"></div><div {name}>{NOTICE}</div>{BUNDLE}' for name in CONSENT_NAMES},
    "consent in the mount point": f'<div id="root"><div class="gdpr">{NOTICE}</div></div>{BUNDLE}',
    "consent and no mount point": f'<div id="didomi-host">{NOTICE}</div>{BUNDLE}',
    "very long consent": f'<div id="root"></div><div id="CybotCookiebotDialog">{NOTICE * 30}</div>{BUNDLE}',
    "spinner": f'<div id="root"><img src="/spinner.gif"><svg><title>Spin</title></svg></div>{BUNDLE}',
    "notice in the mount point": f'<div id="app"><p>This site requires JavaScript.</p></div>{BUNDLE}',
    "another language": f'<div id="app">正在加载...</div>{BUNDLE}',
    "inline data": "<h1>Quotes</h1><script>for (const q of [{text: 'a'}]) document.write(q.text)</script>",
    "script redirect": "<p>Redirecting…</p><script>location.replace('/new')</script>",
    "unfilled template": '<div id="app"><h1>{{ title }}</h1><p v-for="p in posts">{{ p.text }}</p></div>' + BUNDLE,
}
LIKELY_SHELLS = {
    "custom element below a sentence": "<p>Tides for today.</p><tide-tables></tide-tables><script src=/a.js></script>",
    "slogan": f'<h1>Our shop</h1><p>The best in town.</p><div id="app"></div>{BUNDLE}',
    "a few sentences": f'<section>{ARTICLE}</section><div id="root"></div>{BUNDLE}',
    "a few sentences in main": f'<main>{ARTICLE}<div id="root"></div></main>{BUNDLE}',
    "unnamed consent": f'<div id="root"></div><div class="fixed bottom-0">{NOTICE}</div>{BUNDLE}',
    "with a widget": f'{ARTICLE}<div id="app">Loading…</div>{BUNDLE}',
    "placeholder": f"{ARTICLE}<ul><li>Loading results…</ul>{BUNDLE}",
    "mount point of its own name": f'{ARTICLE}<div id="shop-root"></div>{BUNDLE}',
    "long unnamed consent": f'<div id="shop"></div><div>{"<p>We keep cookies.</p>" * 99}<a>OK</a>{BUNDLE}',
    "fixed text in the mount point": f'<body><noscript>Enable JavaScript.</noscript><div id="root">{ARTICLE}{BUNDLE}',
    "custom element": f"{ARTICLE}<shop-app></shop-app>{BUNDLE}",
    "skeleton": f'<main>{ARTICLE}<div class="CardSkeleton"></div></main>{BUNDLE}',
    "island": f'<main>{ARTICLE}<astro-island client="only"></astro-island></main>{BUNDLE}',
    "left out by Next.js": f'<main>{ARTICLE}<template data-dgst="BAILOUT"></template></main>{BUNDLE}',
    "htmx": f'{ARTICLE}<div hx-get="/rows" hx-trigger="load"></div>{BUNDLE}',
    "named by a script": f"{ARTICLE}<ul id=x></ul><script>fetch('/a').then(a => $('#x').html(a))</script>",
    "a few paragraphs": f'<section>{ARTICLE * 3}</section><div id="root"></div>{BUNDLE}',
    "empty main": f"<p>Call 555 0100.</p><main></main>{BUNDLE}",
    "a page about cookies": f'<div id="app"></div><div class="privacy-notice"><h1>Cookies</h1>{NOTICE}</div>{BUNDLE}',
}
PAGES = {
    "custom elements beside the content": """<header><theme-switch></theme-switch></header><ion-icon></ion-icon>
        <p>Closed since <local-time></local-time>.</p><chat-box></chat-box><script src=/parts.js></script>""",
    "empty, without scripts": '<div id="root"></div>',
    "empty, with analytics": f"<main></main>{ANALYTICS}",
    "only data": '<div id="app"></div><script type="application/ld+json">{}</script>',
    "tiny, with analytics": f"<p>Coming soon</p>{ANALYTICS}",
    "tiny, with a script": f"<h1>Thanks</h1><a href=/>Home</a><div id=x></div>{BUNDLE}",
    "a plea, but no application": f"<noscript>JavaScript is disabled.</noscript>{ARTICLE}{BUNDLE}",
    "text beside a notice": f"<div id=top></div><div>{ARTICLE}</div><div>We keep cookies. <a>OK</a></div>{BUNDLE}",
    "only a header": f"<header><h1>Ada Lovelace</h1><p>Mathematician</p></header>{BUNDLE}",
    "a picture": f'{HEADER}<main><img src="/comic.png"></main>{BUNDLE}',
    "a form": f"<form><input name=q></form>{BUNDLE}",
    "frames": f'{BUNDLE}<frameset><frame src="/a"></frameset>',
    "about loading": f"<h1>Loading data</h1><p>Call load().</p>{BUNDLE}",
    "a title about loading": f"<h1>Loading bays</h1>{BUNDLE}",
    "server-rendered": f'<div id="__next">{ARTICLE}</div>{BUNDLE}',
    "tiny and server-rendered": f'<div id="app"><h1>Hi</h1></div>{BUNDLE}',
    "long, with a widget": f'{ARTICLE * 3}<div id="app">Loading…</div>{BUNDLE}',
    "places for dialogs": f'{ARTICLE}<div id="fb-root"></div><div id="modal-root"></div>{BUNDLE}',
    "a widget in the footer": f'{ARTICLE}<footer><div id="letter-root"></div></footer>{BUNDLE}',
    "content in noscript": f'<div id="app"></div><noscript>{ARTICLE * 3}</noscript>{BUNDLE}',
    "wrapper named like a menu": f'<div class="sidebar"><main>{ARTICLE * 3}</main></div><div id=app></div>{BUNDLE}',
    "year in the footer": "<h1>Hello</h1><footer><script>document.write(new Date().getFullYear())</script></footer>",
}


shell_once_rendered = partial(shells.shell_of, rendered=True)


def judge(check, html):
    return check(Facts(parse_html(html.encode(), "utf-8")))


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell_is_recognised(name):
    assert judge(shells.shell_of, SHELLS[name]) == "empty"


@pytest.mark.parametrize("name", LIKELY_SHELLS)
def test_a_page_with_a_little_text_of_its_own_is_only_likely_to_be_a_shell(name):
    assert judge(shells.shell_of, LIKELY_SHELLS[name]) == "likely"


@pytest.mark.parametrize("name", PAGES)
def test_an_ordinary_page_is_no_shell(name):
    assert not judge(shells.shell_of, PAGES[name])


@pytest.mark.parametrize(
    ("html", "is_empty"),
    [
        (SHELLS["react"], True),
        (SHELLS["static header and footer"], True),
        (f'<div id="root">{HEADER}<p>Loading…</p>{FOOTER}</div>', True),
        (f'<div id="root">{HEADER}<main></main></div>', True),
        (SHELLS["heading and placeholder"], True),
        (SHELLS["heading and mount point"], False),
        (SHELLS["very long consent"], True),
        ('<div id="root"><header><p>Learn React</p></header></div>', False),
        ('<div id="root"><img src="/chart.png"></div>', False),
    ],
)
def test_what_is_still_empty_once_rendered(html, is_empty):
    assert bool(judge(shell_once_rendered, html)) == is_empty


@pytest.mark.parametrize(
    ("html", "wall"),
    [
        ("<form><input type=PASSWORD></form>", "log-in"),
        ("<title>Just a moment...</title>", "challenge"),
        (f"<p>{prose('long', 500)}</p><form><input type=password></form>", None),
    ],
)
def test_walls(html, wall):
    assert judge(signs.wall_of, html) == wall


@given(st.lists(st.sampled_from([*SHELLS.values(), HEADER, FOOTER, "<table>", "<b>", "</div>", "<div id=app>"])))
def test_no_markup_after_an_article_makes_it_an_empty_shell(parts):
    html = ARTICLE + "".join(parts)

    assert judge(shells.shell_of, html) != "empty"
    assert not judge(shell_once_rendered, html)
