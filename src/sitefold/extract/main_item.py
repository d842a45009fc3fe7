"""What a page declares about its own main item, in JSON-LD, microdata or Open Graph: its type, price and so on."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Element, unescape

from sitefold.extract.dom import enclosing, letters, one_line
from sitefold.extract.facts import Facts
from sitefold.extract.json_ld import (
    MAX_VALUE,
    Thing,
    address_of,
    as_list,
    is_post,
    things_in,
    types_of,
    without_surrogates,
)
from sitefold.extract.vocabulary import entries, listed, pairs
from sitefold.model.fields import DECLARED_FIELDS
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import target_of

_MAX_THINGS = 200  # a page with more is a list
_MAX_NESTING = 4
_USED_PROPERTIES = "url name sku offers hasVariant price lowPrice priceCurrency priceSpecification availability"
_HAS_USED_PROPERTY = ", ".join(f"[itemprop~={name}]" for name in _USED_PROPERTIES.split())


def declared_fields(facts: Facts, base_url: str) -> dict[str, str]:
    """A price and its currency come from one source, and the first source that has a price gives the type too."""
    page = _DeclaringPage(facts, base_url)
    linked = [thing for source in facts.json_ld for thing in things_in(source)]
    sources = [*map(page.fields_of, filter(None, (linked, _microdata(facts)))), _open_graph(facts)]
    first, *others = sorted(sources, key=lambda fields: "price" not in fields)
    for fields in others:
        if fields.get("price") != first.get("price"):
            fields.pop("currency", None)
        first = fields | first
    return {name: first[name] for name in DECLARED_FIELDS if name in first}


class _DeclaringPage:
    def __init__(self, facts: Facts, base_url: str) -> None:
        self._facts = facts
        self._base_url = base_url or "http://localhost/"
        self._by_id: dict[str, Thing] = {}

    def fields_of(self, things: list[Thing]) -> dict[str, str]:
        self._by_id = {key: thing for thing in things if len(thing) > 1 and isinstance(key := thing.get("@id"), str)}
        items = self._own([thing for thing in things if _is_item(thing)])
        if not items:
            return {}
        # Two plug-ins may describe one product, and only one of them its offer.
        described = [self._describe(item) for item in items]
        return max(described, key=lambda fields: ("price" in fields, len(fields)))

    def _own(self, items: list[Thing]) -> list[Thing]:
        """Not the entries of a list, a teaser for another page, or the firm that every page describes."""
        others = [item for item in items if not (_is_for_sale(item) or is_post(item))]
        for kind in (list(filter(_is_for_sale, items)), list(filter(is_post, items)), others):
            for is_own in (self._is_here, self._is_named_here):
                if own := list(filter(is_own, kind)):
                    return own
            unplaced = [item for item in kind if not address_of(item).partition("#")[0]]
            if unplaced and unplaced == kind and len({_text(item.get("name")) for item in kind} - {""}) <= 1:
                return kind
        return []

    def _describe(self, item: Thing) -> dict[str, str]:
        variants = self._things(item.get("hasVariant"))
        sold = item if "offers" in item or not variants else self._asked_for(variants)
        offer = self._asked_for(self._things(sold.get("offers")) or [sold])
        if not _price_of(offer) and (inner := self._things(offer.get("offers"))):
            offer = self._asked_for(inner)
        current = [each for each in self._things(offer.get("priceSpecification")) if not _is_former_price(each)]
        priced = next(filter(_price_of, [offer, *current]), {})
        found = {
            "type": _text(types_of(item)),
            "price": _price_of(priced),
            "currency": _text(priced.get("priceCurrency") or offer.get("priceCurrency")).upper(),
            "availability": _availability(_text(offer.get("availability"))),
            "sku": _text(sold.get("sku") or offer.get("sku") or item.get("sku")),
        }
        return {name: value for name, value in found.items() if value}

    def _things(self, value: object) -> list[Thing]:
        things = (each for each in as_list(value)[:_MAX_THINGS] if isinstance(each, dict))
        return [self._by_id.get(_text(thing.get("@id")), thing) if len(thing) == 1 else thing for thing in things]

    def _asked_for(self, variants: list[Thing]) -> Thing:
        """The one that the page's address names, or else the first."""
        here = self._target(self._facts.url)
        for variant in variants:
            if any(self._target(address_of(each)) == here for each in [variant, *self._things(variant.get("offers"))]):
                return variant
        return variants[0]

    def _is_here(self, item: Thing) -> bool:
        return bool(target := self._target(address_of(item))) and target in self._targets

    def _is_named_here(self, item: Thing) -> bool:
        return letters(_text(item.get("name") or item.get("headline"))) in self._names

    def _target(self, address: str) -> str:
        """Without the host, which a site often states wrongly. Empty for no address."""
        url = normalize(address, self._base_url) if address.partition("#")[0] else None
        return target_of(url).rstrip("/") or "/" if url else ""

    @cached_property
    def _targets(self) -> set[str]:
        facts = self._facts
        return set(map(self._target, [facts.url, *facts.canonical_hrefs, facts.meta("og:url")]))

    @cached_property
    def _names(self) -> set[str]:
        facts = self._facts
        headline = facts.body.select_one("h1")
        return set(map(letters, [facts.title, facts.meta("og:title"), "" if headline is None else headline.text])) - {
            ""
        }


def _is_item(thing: Thing) -> bool:
    kinds = types_of(thing)
    return bool(kinds) and not any(
        kind in listed("metadata.other_types") or kind.endswith(entries("shops.no_item_endings")) for kind in kinds
    )


def _is_for_sale(item: Thing) -> bool:
    return "offers" in item or any(kind.startswith("Product") for kind in types_of(item))


def _is_former_price(specification: Thing) -> bool:
    return _text(specification.get("priceType")).endswith(entries("shops.former_price_types"))


def _price_of(offer: Thing) -> str:
    return _text(offer.get("price")) or _text(offer.get("lowPrice"))


def _availability(text: str) -> str:
    """In the words of schema.org, if it has them."""
    word = text.rpartition("/")[2].rpartition(":")[2]
    return pairs("shops.availability").get(letters(word), word)


def _text(value: object) -> str:
    value = next(iter(as_list(value)), None)
    value = value.get("@value") or value.get("@id") if isinstance(value, dict) else value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return one_line(unescape(without_surrogates(str(value)[:MAX_VALUE])))


def _microdata(facts: Facts) -> list[Thing]:
    """In the form of JSON-LD."""
    scopes = facts.with_attribute("[itemtype]")
    tops = [scope for scope in scopes if (scope.attr("itemprop") or "mainEntity").startswith("mainEntity")]
    if len(tops) > _MAX_THINGS:
        tops = [scope for scope in tops[:_MAX_NESTING] if scope.select_one("h1")]
    return [_thing(scope, _MAX_NESTING) for scope in tops]


def _thing(scope: Element, depth: int) -> Thing:
    values: dict[str, list[object]] = {}
    for element in islice(_properties(scope), _MAX_THINGS) if depth else ():
        for name in (element.attr("itemprop") or "").split():
            values.setdefault(name, []).append(_thing(element, depth - 1) if _is_scope(element) else _value(element))
    return {"@type": (scope.attr("itemtype") or "").split(), **{name: _one(each) for name, each in values.items()}}


def _one(values: list[object]) -> object:
    return values if isinstance(values[0], dict) else values[0]


def _properties(scope: Element) -> Iterator[Element]:
    return (each for each in scope.select(_HAS_USED_PROPERTY) if enclosing(each, "[itemscope], [itemtype]") == scope)


def _is_scope(element: Element) -> bool:
    return "itemscope" in element.attrs or "itemtype" in element.attrs


def _value(element: Element) -> str:
    """A link that marks a name is common, and means its text."""
    stated = ("content", "value") if "name" in (element.attr("itemprop") or "") else ("content", "href", "value")
    return next(filter(None, map(element.attr, stated)), None) or element.text


def _open_graph(facts: Facts) -> dict[str, str]:
    if not facts.has_open_graph and not facts.says_post_or_product:
        return {}
    price = facts.meta("product:sale_price:amount", "product:price:amount", "og:price:amount")
    found = {
        "type": pairs("shops.open_graph_types").get(facts.og_type.removeprefix("og:"), "Product" if price else ""),
        "price": price,
        "currency": facts.meta("product:price:currency", "og:price:currency", "product:sale_price:currency").upper(),
        "availability": _availability(facts.meta("product:availability", "og:availability")),
        "sku": facts.meta("product:retailer_item_id", "product:retailer_part_no"),
    }
    return {name: value[:MAX_VALUE] for name, value in found.items() if value}
