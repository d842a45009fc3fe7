"""Made-up sites for the template's tests. Their class names say nothing, unless a test is about names."""

import random
from collections.abc import Callable, Iterable

import msgspec
from turbohtml import Document, Element

from sitefold.extract import single_page
from sitefold.extract.convert import CHOOSING, Conversion
from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.template.learning import learn
from sitefold.extract.template.model import Template
from sitefold.model.pages import ConvertOptions

PAGES = 20
SYLLABLES = ["ba", "del", "fi", "gor", "han", "ke", "lum", "mo", "nar", "pe", "ris", "so", "tav", "ul", "ven", "wi"]

MENU = '<a href="/">Home</a> <a href="/guide">Guide</a> <a href="/news">News</a> <a href="/about">About us</a>'
HEADER = f'<div class="k1">{MENU}</div>'
IMPRINT = "Published by the Harbour Society, which has looked after the quay for a hundred years."
FOOTER = f'<div class="k9"><p>{IMPRINT}</p><a href="/legal">Legal</a> <a href="/contact">Contact</a></div>'


def words(seed: object, count: int) -> str:
    dice = random.Random(str(seed))
    return " ".join("".join(dice.sample(SYLLABLES, 3)) for _ in range(count))


def title(number: int) -> str:
    return words(("title", number), 3).title()


def prose(seed: object, paragraphs: int = 3) -> str:
    return "".join(f"<p>{words((seed, turn), 18)}, {words((turn, seed), 14)}.</p>" for turn in range(paragraphs))


def story(number: int) -> str:
    return f"<h1>{title(number)}</h1>{prose(number)}"


def links(numbers: Iterable[int]) -> str:
    return "<ul>" + "".join(f'<li><a href="/{number}">{title(number)}</a></li>' for number in numbers) + "</ul>"


def page(number: int, body: str, head: str = "") -> str:
    return f"<!doctype html><meta charset=utf-8><title>{title(number)} | Harbour</title>{head}<body>{body}"


def framed(number: int, content: str, head: str = "") -> str:
    return page(number, f'{HEADER}<div class="k5">{content}</div>{FOOTER}', head)


def parse(html: str) -> Document:
    return parse_html(html.encode(), "utf-8")


def learnt(make: Callable[[int], str], pages: int = PAGES) -> Template:
    return learn(parse(make(number)) for number in range(pages))


def text_of(source: Element | str) -> str:
    root = parse(source).select_one("body") if isinstance(source, str) else source
    return " ".join(" ".join(root.stripped_strings).split())


def choose_content(document: Document, templates: Iterable[Template]) -> tuple[Element, int | None]:
    conversion = Conversion(Facts(document), ConvertOptions(templates=tuple(map(msgspec.json.encode, templates))))
    for _, run_pass in CHOOSING:
        run_pass(conversion)
    return conversion.root, conversion.fit


def main_content(document: Document, model=None) -> Element:
    return single_page.main_content(Facts(document), model)


def content_of(html: str, *templates: Template) -> str:
    return text_of(choose_content(parse(html), templates)[0])


def fit_of(html: str, *templates: Template) -> int | None:
    return choose_content(parse(html), templates)[1]
