"""Read the pages of both data sets, label their blocks, and divide them by domain."""

import gzip
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from labels import block_words, cut_short, gold_shares, words_in
from phrases import Phrases, phrase_labels, phrase_weights

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.extract.markdown.invisible import strip_invisible
from sitefold.extract.single_page import read_page
from sitefold.extract.single_page.page import SegmentedPage

FOLDS = 4
PAGE_WEIGHT = 2  # a page that weighs more, as a little gold text amid much clutter does, is scaled down towards this
LINE_WEIGHT = 0.01  # of a block in or beside an article, however short: a reader notices a stray label


@dataclass
class Example:
    name: str
    url: str
    kind: str  # article, forum, product...
    html: bytes
    gold: str  # empty if only phrases are known
    phrases: Phrases
    page: SegmentedPage
    labels: list[float]  # for each block, the share of it that is content
    weights: list[float]  # for each block, how much a wrong answer would cost the page's score

    @property
    def domain(self) -> str:
        """Without subdomains, which often share a design."""
        parts = (urlsplit(self.url).hostname or self.name).split(".")
        under_country = len(parts) > 2 and len(parts[-1]) == 2 and parts[-2] in {"ac", "co", "com", "gov", "net", "org"}
        return parts[-3] if under_country else parts[-2:][0]

    @property
    def is_held_out(self) -> bool:
        """A fifth of the domains, which no choice of feature, rule or setting may be judged on."""
        return self._digest()[0] % 5 == 0

    @property
    def fold(self) -> int:
        return self._digest()[1] % FOLDS

    def _digest(self) -> bytes:
        return hashlib.sha256(self.domain.encode()).digest()


def read_corpus(folders: list[Path]) -> list[Example]:
    """Each folder has `html/NAME.html`, and either `gold/NAME.json` or `phrases.json`. HTML and gold may be gzipped."""
    examples = [
        example
        for folder in folders
        for example in (_with_phrases(folder) if (folder / "phrases.json").exists() else _with_gold(folder))
    ]
    return sorted(examples, key=lambda example: (example.kind, example.name))


def segmented(html: bytes) -> SegmentedPage:
    """The page as the extractor gets it."""
    strip_invisible(facts := Facts(parse_html(html)))
    return read_page(facts)


def _with_gold(folder: Path) -> Iterator[Example]:
    for path in (folder / "gold").glob("*.json*"):
        name = path.name.partition(".")[0]
        record = json.loads(_read(path))
        truth = record["ground_truth"]
        kind, gold, phrases = _kind(record), truth["main_content"], _phrases(truth)
        html = _html(folder, name)
        page = segmented(html)
        labels, weights = _labels_and_weights(page, gold)
        weights = _balanced(weights, labels, phrase_weights(page, phrases, labels), kind)
        yield Example(name, record.get("url") or "", kind, html, gold, phrases, page, labels, weights)


def _with_phrases(folder: Path) -> Iterator[Example]:
    for name, record in json.loads((folder / "phrases.json").read_bytes()).items():
        html, phrases = _html(folder, name), _phrases(record)
        page = segmented(html)
        yield Example(name, record["url"], "news", html, "", phrases, page, *phrase_labels(page, phrases))


def _phrases(record: dict[str, Any]) -> Phrases:
    return Phrases(record.get("with") or [], record.get("without") or [])


def _html(folder: Path, name: str) -> bytes:
    plain = folder / "html" / f"{name}.html"
    return _read(plain if plain.exists() else plain.with_suffix(".html.gz"))


def _balanced(weights: list[float], labels: list[float], stated: list[float], kind: str) -> list[float]:
    raised = []
    for index, weight in enumerate(weights):
        is_near = kind == "article" and weight > 0 and max(labels[max(0, index - 4) : index + 5]) > 0.5
        raised.append(weight + stated[index] + LINE_WEIGHT * is_near)
    scale = sqrt(PAGE_WEIGHT / max(PAGE_WEIGHT, sum(raised)))
    return [weight * scale for weight in raised]


def _labels_and_weights(page: SegmentedPage, gold: str) -> tuple[list[float], list[float]]:
    words = [block_words(block) for block in page.blocks]
    labels = gold_shares(words, gold)
    gold_size = len(words_in(gold))
    found = sum(len(block) * label for block, label in zip(words, labels, strict=True)) / (gold_size or 1)
    # Gold text that is mostly not in the HTML came from a script's data, and says little about the blocks.
    trust = min(1.0, found / 0.8) ** 2
    weights = [trust * min(0.25, (len(block) + 1) / (gold_size + 100)) for block in words]
    for index in cut_short(page, labels):
        weights[index] = 0.0
    return labels, weights


def _kind(record: dict[str, Any]) -> str:
    kind = (record.get("_internal") or {}).get("page_type")
    kind = kind.get("primary") if isinstance(kind, dict) else kind
    return "collection" if kind == "category" else kind or "article"


def _read(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
