"""The fields that a selector finds, and those that a page declares."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold import UsageError, convert

URL = "https://shop.example/kettle"
KETTLE = {"type": "Product", "price": "12.50", "currency": "GBP"}
OFFER = {"@type": "Offer", "price": "12.50", "priceCurrency": "GBP"}


def product(name="Kettle", **more):
    return {"@type": "Product", "name": name, "offers": OFFER, **more}


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def item(name, price, more=""):
    offer = f'<span itemprop="price" content="{price}">£</span><meta itemprop="priceCurrency" content="gbp">'
    return f"""<div itemscope itemtype="https://schema.org/Product">{more}<b itemprop="name">{name}</b>
        <p itemprop="offers" itemscope itemtype="https://schema.org/Offer">{offer}</p></div>"""


def metas(**contents):
    return "".join(f'<meta property="{name.replace("_", ":")}" content="{text}">' for name, text in contents.items())


def fields_of(body, url=URL, **options):
    return convert(f"<title>Kettle - Shop</title><h1>Kettle</h1>{body}", url, **options).fields


@pytest.mark.parametrize(
    ("body", "selector", "value"),
    [
        ("<p> £12<sup>.50</sup>\n </p><p>£3</p>", "p", "£12.50"),
        ("<ul><li>Red</li><li>Blue<br>Green<script>x()</script></ul>", "ul", "Red Blue Green"),
        ("<nav hidden><b>7</b></nav>", "nav b", "7"),
        ('<a>No</a><a href=" ../makers?a=1#top">Yes</a>', "a@HREF", "https://shop.example/makers?a=1#top"),
        ('<base href="/x/"><img data-src="k.png" alt="a/b">', "img @data-src", "https://shop.example/x/k.png"),
        ('<img alt="a/b">', "img@alt", "a/b"),
        ('<a href="mailto:a@b.example">Mail</a>', 'a[href*="@"]', "Mail"),
        ('<p class="@wide" data-id="7">', r".\@wide@data-id", "7"),
        ('<meta name="weight" content="2 kg">', "meta[name=weight]", "2 kg"),
        ("<p></p>", "p", ""),
        ("<p>Text</p>", "p@title", None),
    ],
)
def test_a_selector_takes_the_first_match_in_the_whole_page(body, selector, value):
    assert fields_of(body, field={"x": selector}, select="h1", remove="nav").get("x") == value


@pytest.mark.parametrize(
    "text", ["price", "price=", "=.a", "2nd=.a", "a b=.a", "url=.a", "a=.b@", "a=@href", "a=p[", ["a=b", "a=c"]]
)
def test_a_bad_field_is_named_in_one_line(text):
    with pytest.raises(UsageError, match=r"^field.*$"):
        fields_of("", field=text)


def offer(price, **more):
    return OFFER | {"price": price, **more}


LADDER = product("Ladder", url="/ladder", offers=offer("31"))
FORMER = {"price": 20, "priceType": "https://schema.org/ListPrice"}


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        (linked(product(sku=77, offers=[offer("12.50", availability="http://schema.org/InStock")])),
         KETTLE | {"sku": "77", "availability": "InStock"}),
        (linked({"@graph": [{"@type": "WebPage"}, product(offers={"@id": "#o"}), OFFER | {"@id": "#o"}]}), KETTLE),
        (linked({"@type": "ItemPage", "mainEntity": product()}), KETTLE),
        (linked([LADDER, product("Steel kettle", url=f"{URL}/")]), KETTLE),
        (linked([product("Ladder", offers=offer("31")), product()]), KETTLE),
        (linked({"@type": "Product", "name": "Kettle"}) + linked(product()), KETTLE),
        (linked(product(offers={"@type": "AggregateOffer", "lowPrice": "12.50", "priceCurrency": "GBP"})), KETTLE),
        (linked(product(offers={"priceSpecification": [FORMER, OFFER]})), KETTLE),
        (linked(product(offers=[offer("9", url="?size=s"), offer("12.50", url=URL)])), KETTLE),
        (linked(product(offers=offer(0))), KETTLE | {"price": "0"}),
        (linked({"@type": "ProductGroup", "hasVariant": [product(sku="S"), LADDER]}),
         KETTLE | {"type": "ProductGroup", "sku": "S"}),
        (linked({"@type": "Event", "name": "Fair", "offers": OFFER}), KETTLE | {"type": "Event"}),
        (linked([{"@type": "NewsArticle"}, LADDER]), {"type": "NewsArticle"}),
        (linked([LADDER, product("Pail", url="/pail")]), {}),
        (linked([product("Ladder"), product("Pail")]), {}),
        (linked({"@type": "ItemList", "itemListElement": [product()]}), {}),
        (linked([{"@type": "HardwareStore"}, {"@type": "Dentist", "url": "https://shop.example/"}]), {}),
        (item("Kettle", "12.50"), KETTLE),
        (item("Ladder", "31") + item("Kettle", "12.50"), KETTLE),
        (item("Kettle", "12.50", item("Ladder", "31").replace("itemscope", 'itemprop="isRelatedTo" itemscope', 1)),
         KETTLE),
        (item("Ladder", "31") + item("Pail", "4"), {}),
        (item("Ladder", "31", '<a itemprop="url" href="/ladder">More</a>'), {}),
        (metas(og_type="product", og_price_amount="12.50", og_price_currency="GBP", og_availability="in stock"),
         KETTLE | {"availability": "InStock"}),
        (linked({"@type": "Product"}) + metas(product_price_amount="12.50", product_price_currency="GBP"), KETTLE),
        (linked(product(offers={"price": "5"})) + metas(product_price_amount="6", product_price_currency="USD"),
         {"type": "Product", "price": "5"}),
        (metas(og_type="website"), {}),
    ],
)  # fmt: skip
def test_only_the_pages_own_item_gives_fields(body, fields):
    assert fields_of(body) == fields


def test_a_selector_replaces_the_declared_field_of_its_name():
    assert fields_of(linked(product()), field="price=.absent") == {"type": "Product", "currency": "GBP"}


KEYS = st.sampled_from(
    ["@type", "@id", "@value", "url", "name", "offers", "hasVariant", "price", "priceSpecification", "availability"]
)
LEAVES = st.sampled_from([None, True, 0, 1.5, "", "Product", "Kettle", "#a", "http://[", "\ud800", URL])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12)


@given(st.dictionaries(KEYS, VALUES))
def test_no_json_fails_the_page(data):
    assert all(value.encode() for value in fields_of(linked({"@type": "Product"} | data)).values())
