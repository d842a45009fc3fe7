"""A shop's pages: every price and value of their own stays, and the offers of other products go.

The single-page extractor looks for prose, and drops a price or a size as it would a label. So once a template has cut
the boilerplate, these rules take its place.
"""

import re
from collections import Counter
from itertools import islice

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, first_of, fits, is_longer, is_or_holds, outermost, text_size
from sitefold.extract.facts import Facts
from sitefold.extract.markdown.prices import MAX_PRICE, has_amount
from sitefold.extract.vocabulary import css, listed

MAX_NAMED_PRICE = 40  # characters: "From £12.50 incl. VAT"
MAX_ABOVE, MAX_BELOW = 200, 1200  # characters between a product's price and its name
MAX_CARD = 500  # characters
MAX_LABEL = 100  # characters: the heading and the buttons of a row of cards
MAX_LEAD = 400  # characters beside a list, however few products it has: its title, count and sort orders
MAX_EXTRA = 400  # characters: a longer dialog or form may hold a size guide or the product's options

_PAGER = css("shops.pagers")
_CARD_LINK = "a[href]:has(img, h2, h3, h4, h5, h6), :is(h2, h3, h4, h5, h6) a[href]"
_FILE = r"(?i)\.(?!s?html?\b|php\b|aspx?\b|jsp\b)[a-z][a-z0-9]{1,3}(?:$|\?)"


def find_shop_extras(facts: Facts, boilerplate: list[Node]) -> list[Node] | None:
    """What to cut from a product's page or a list of products, beside its boilerplate. None for any other page."""
    body = facts.body
    says_product = facts.og_type in listed("kinds.product_og_types")
    if not says_product and (facts.is_dated or body.select_one(css("shops.signs")) is None):
        return None
    gone = frozenset(boilerplate)
    title = next((each for each in body.select("h1") or body.select("h2") if _is_left(each, gone)), None)
    if title is None or not (prices := _prices(body, title, gone, says_product or _sells_one(body))):
        return None
    around_title = frozenset((title, *title.ancestors))
    card_of = _cards(prices, around_title)
    cards = outermost(list(dict.fromkeys(filter(None, card_of.values()))))
    is_product = says_product or card_of[prices[0]] is None
    in_cards = sum(map(text_size, cards))
    if not is_product and text_size(body) - sum(map(text_size, boilerplate)) - in_cards > max(in_cards, MAX_LEAD):
        return None
    own = [price for price in prices if not is_product or price == prices[0] or card_of[price] is None]
    needed = around_title.union(*((price, *price.ancestors) for price in own))
    extras = body.select(css("shops.extras"))
    extras += [each for each in body.select(css("shops.small_extras")) if text_size(each) <= MAX_EXTRA]
    buttons = body.select(css("shops.buttons"))
    extras += [link for link in buttons if not (_is_to_a_file(link) or link.select_one("img, h2, h3, h4"))]
    return [*(each for each in extras if each not in needed), *(_rows_of(cards, needed) if is_product else ())]


def _sells_one(body: Element) -> bool:
    """Then the price may stand below a long description."""
    return len(body.select(css("shops.to_buy"))) == 1


def _is_left(element: Element, gone: frozenset[Node]) -> bool:
    return element not in gone and gone.isdisjoint(element.ancestors)


def _prices(body: Element, title: Element, gone: frozenset[Node], is_sure: bool) -> list[Element]:
    """The boxes that hold a price and little else, from the title on. The first must be near it."""
    found: list[tuple[int, Element]] = []
    position, start = 0, None
    for node in body.descendants:
        if node == title:
            start = position
            found = [(at, box) for at, box in found if start - at <= MAX_ABOVE and _is_named(box)]
        elif isinstance(node, Text) and (text := node.data.strip()):
            if isinstance(box := node.parent, Element) and _is_price(text, box) and _is_left(box, gone):
                found.append((position, box))
            position += len(text)
            if start is not None and not (found or is_sure) and position - start > MAX_BELOW:
                break
    return [box for _, box in found]


def _is_price(text: str, box: Element) -> bool:
    if len(text) > MAX_NAMED_PRICE or not any(map(str.isdigit, text)) or is_longer(box, MAX_NAMED_PRICE):
        return False
    is_amount = text_size(box) <= MAX_PRICE and has_amount(box.text)
    return (is_amount or _is_named(box)) and box.closest(css("shops.no_offer")) is None


def _is_named(box: Element) -> bool:
    return any(fits(each, css("shops.prices")) for each in (box, *islice(box.ancestors, 2)))


def _cards(prices: list[Element], around_title: frozenset[Node]) -> dict[Element, Element | None]:
    """A box around several cards is none, however small."""
    found = {price: _card(price, around_title) for price in prices}
    held = Counter(box for card in set(found.values()) if card for box in card.ancestors)
    return {price: card if card and held[card] < 2 else None for price, card in found.items()}


def _card(price: Element, around_title: frozenset[Node]) -> Element | None:
    """The small box in which this price stands with a picture or a heading that leads to another page."""
    for box in price.ancestors:
        if not isinstance(box, Element) or box in around_title or is_longer(box, MAX_CARD):
            break
        links = [box] if box.matches(_CARD_LINK) else box.select(_CARD_LINK)
        if any(not (_is_to_a_file(link) or (link.attr("href") or "").startswith(("#", "java"))) for link in links):
            return box
    return None


def _rows_of(cards: list[Element], needed: frozenset[Node]) -> list[Node]:
    """The rows of cards that have a heading of their own, such as "Others bought", with that heading."""
    in_cards: Counter[Node] = Counter()
    for card in cards:
        in_cards.update(dict.fromkeys((card, *card.ancestors), text_size(card)))
    boxes = [box for box in in_cards if isinstance(box, Element) and box not in needed]
    is_card = frozenset(cards)
    found: list[Node] = []
    for row in outermost([box for box in boxes if not is_longer(box, in_cards[box] + MAX_LABEL)]):
        after = first_of(row.next_siblings)
        if row.select_one(_PAGER) or (after is not None and is_or_holds(after, _PAGER)):  # a list that goes on
            continue
        if any(is_card.isdisjoint(heading.ancestors) for heading in row.select(ANY_HEADING)):
            found.append(row)
        elif isinstance(above := first_of(row.previous_siblings), Element) and above not in needed:
            found += (above, row) if is_or_holds(above, ANY_HEADING) and not is_longer(above, MAX_LABEL) else ()
    return found


def _is_to_a_file(link: Element) -> bool:
    """Such as a larger picture, or a data sheet."""
    return bool(re.search(_FILE, re.sub(r"^(?:https?:)?//[^/]*", "", link.attr("href") or "")))
