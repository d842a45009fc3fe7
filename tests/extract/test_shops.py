"""A shop's pages keep every value of their own, and lose the offers of other products."""

import pytest

from extract.made_sites import content_of, framed, learnt, prose, story, text_of, title
from sitefold.extract import single_page

SHARED = '<meta property="og:image" content="/logo.png">'
GALLERY = '<a href="/media/large.jpg"><img src="/media/small.jpg"></a>'
CART = '<form action="/cart"><button></button></form>'


def card(n):
    return f'<li><a href="/p/{n}"><img src="/{n}.jpg"></a><h3><a href="/p/{n}">{title(n)}</a></h3><p>£{n}.50</p></li>'


def cards(n, count=4):
    return f"<ul>{''.join(card(k) for k in range(n + 1, n + 1 + count))}</ul>"


def details(n):
    return f"<div>Only {n} left</div>{prose(n, 1)}<table><tr><th>Weight<td>{n} g<tr><th>Colour<td>Blue</table>"


OFFERS = {
    "named": lambda n: f'<h1>{title(n)}</h1><p class="price">£{n}.99</p>',
    "only a currency": lambda n: f"<h1>{title(n)}</h1><p>{n},99 zł</p>",
    "in parts": lambda n: f'<h1>{title(n)}</h1><p class="Price"><span>$</span><span>{n}</span><sup>99</sup></p>',
    "above the name": lambda n: f'<span itemprop="price">{n}.99</span><h1>{title(n)}</h1>',
    "below a long text": lambda n: f"<h1>{title(n)}</h1>{prose(n, 9)}<p>£9<form><input name=qty></form>",
    "beside the gallery": lambda n: f"<h1>{title(n)}</h1><div>{GALLERY}<b>€{n}.99</b></div>",
}
EXTRAS = {
    "nothing": lambda n: "",
    "row under a heading": lambda n: f"<div><h2>Recently viewed</h2></div>{cards(n)}",
    "row in a section": lambda n: f"<section><h2>Others bought</h2>{cards(n)}<a href='/all'>See all</a></section>",
    "one card": lambda n: f"<h2>Recently viewed</h2>{cards(n, 1)}",
    "buttons": lambda n: f'<a class="btn" href="/p/{n}/review">Write a review</a><div class="share">Tweet this</div>',
    "cards with small headings": lambda n: f"<h2>Related</h2>{cards(n).replace('h3', 'h6').replace('img', 'i')}",
    "forms": lambda n: '<label for="id_qty">Quantity</label><form action="/rating/"><label>1</label></form>',
    "alert": lambda n: '<form><p>We can tell you when it is back.</p><input type="email"></form>',
}


@pytest.fixture(autouse=True)
def no_extractor(monkeypatch):
    monkeypatch.setattr(single_page, "main_content", lambda page: page.body.select_one("h1"))


def listing(n):
    return framed(n, f"<h1>{title(n)}</h1>{cards(n, 9)}", SHARED)


@pytest.mark.parametrize(("offer", "extra"), [(key, "nothing") for key in OFFERS] + [("named", key) for key in EXTRAS])
def test_product_is_whole_and_alone_although_the_sample_had_only_listings(offer, extra):
    own = OFFERS[offer](50) + CART + details(50)

    assert content_of(framed(50, own + EXTRAS[extra](50)), learnt(listing)) == text_of(own)


@pytest.mark.parametrize(
    "part",
    [
        '<a class="btn" href="/sheets/50.pdf">Data sheet</a>',
        '<h2>Sizes</h2><table><tr><td><a href="/p/51">Large</a><td class="price">£9</table>',
        f'<h2>Parts</h2>{cards(50)}<div class="pagination">Page 1 of 3</div>',
    ],
    ids=["download", "variants", "list that goes on"],
)
def test_part_of_a_product_stays(part):
    own = OFFERS["named"](50) + details(50) + part

    assert content_of(framed(50, own), learnt(listing)) == text_of(own)


@pytest.mark.parametrize(
    "lead", ["", "<p>Free delivery on orders over £50</p>", '<div class="filters"><b class="price">£10</b></div>']
)
def test_listing_keeps_its_products(lead):
    content = f'<h1>{title(50)}</h1>{lead}<h2>Products</h2><div class="products">{cards(50, 9)}</div>'

    assert content_of(framed(50, content), learnt(listing)) == text_of(content)


def test_last_page_of_a_listing_keeps_its_one_product():
    content = f"<h1>{title(50)}</h1><p>13 results, of which this page shows number 13 to number 13</p>{cards(50, 1)}"
    content = f'<div class="products">{content}</div>'

    assert content_of(framed(50, content), learnt(listing)) == text_of(content)


def test_shop_whose_descriptions_show_code_is_no_manual():
    def make(n, extra=""):
        return framed(n, f"{OFFERS['named'](n)}{details(n)}<pre>run({n})</pre>{extra}")

    assert content_of(make(50, EXTRAS["one card"](50)), learnt(make)) == content_of(make(50), learnt(make))


def test_article_that_names_a_price_goes_to_the_extractor():
    html = framed(50, f'{story(50)}<p class="price">£5</p>', '<meta property="article:published_time" content="2024">')

    assert content_of(html, learnt(listing)) == title(50)


def test_short_product_in_one_box_with_other_offers_is_no_list():
    html = framed(50, f'<h1>{title(50)}</h1><div><p class="price">£9</p><h2>Related</h2>{cards(50, 2)}</div>')

    assert content_of(html, learnt(listing)) == f"{title(50)} £9"
