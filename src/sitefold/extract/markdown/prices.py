"""What a shop's own style sheet says about a price: that it holds no longer, or that its raised digits are cents."""

import re
from functools import lru_cache

from turbohtml import Element, Text

from sitefold.extract.dom import parent_of
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import css, listed, regex

MAX_PRICE = 16  # characters, where only the currency shows that it is one

_MAX_NEIGHBOURS = 8


def has_amount(text: str) -> bool:
    return regex("shops.currencies", r"{}\s?\d|\d(?:[.,]-)?\s?{}").search(text) is not None


def old_prices(page: PageTree) -> list[Element]:
    named = page.classed(frozenset(filter(_names_an_old_price, page.classes)))
    prices = [each for each in named if len(each.text.strip()) <= 2 * MAX_PRICE and len(_amounts(each.text)) == 1]
    return [price for price in prices if price.matches(css("shops.surely_struck")) or _is_beside_a_lower(price)]


def _is_beside_a_lower(price: Element) -> bool:
    """Some shops give the name to every price, or to the new one."""
    parent, own = parent_of(price), _amounts(price.text)[0]
    if parent is None or len(parent) > 2 * _MAX_NEIGHBOURS:
        return False
    return any(amount < own for node in parent for amount in _amounts(node.text)[:1])


@lru_cache(4096)
def _names_an_old_price(name: str) -> bool:
    lower = name.lower()
    if not ("price" in lower or "str" in lower) or not name.replace("-", "_").isidentifier() or name[0] == "-":
        return False
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)}
    return bool(
        words & listed("shops.struck") or ("price" in words and words & listed("shops.old"))
    ) and words.isdisjoint(("has", "no", "with"))


def _amounts(text: str) -> list[float]:
    numbers = re.findall(r"\d+(?:[.,]\d+)*", text) if has_amount(text) else []
    return [float(re.sub(r"[.,](?!\d\d?$)", "", number).replace(",", ".")) for number in numbers]


def lower_cents(raised: Element) -> bool:
    """Write `$12<sup>99</sup>` as `$12.99`. Say whether it was such a price."""
    cents, before, price = raised.text.strip(), raised.previous_sibling, parent_of(raised)
    if len(cents) > len(".99") or not cents[-2:].isdecimal() or len(cents) < len("99") or before is None:
        return False
    if not (price and before.text[-1:].isdecimal() and len(price) <= _MAX_NEIGHBOURS):
        return False
    if len(text := price.text.strip()) > MAX_PRICE or not has_amount(text):
        return False
    if cents.isdecimal():
        raised.insert(0, Text("," if "." in before.text else "."))
    return True
