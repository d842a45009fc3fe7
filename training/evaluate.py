"""Score the extractor on domains that its model has not seen: by the words of the gold text, and by phrases."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest import mock

from corpus import FOLDS, Example, read_corpus
from fitting import fit_model
from labels import words_in
from markdown_it import MarkdownIt
from phrases import Phrases

from sitefold.extract import single_page
from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import escape_line
from sitefold.extract.single_page.model import Model
from sitefold.model.pages import ConvertOptions
from sitefold.output.page_text import page_text

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def trials(examples: list[Example], held_out: bool) -> Iterator[tuple[Example, Model]]:
    """Pair each page to be scored with a model that has not seen its domain."""
    if held_out:
        model = fit_model([example for example in examples if not example.is_held_out])
        yield from ((example, model) for example in examples if example.is_held_out)
        return
    for fold in range(FOLDS):
        model = fit_model([example for example in examples if example.is_held_out or example.fold != fold])
        yield from ((example, model) for example in examples if not example.is_held_out and example.fold == fold)


def markdown_of(example: Example, model: Model) -> tuple[str, str]:
    """The title and the text, by the whole conversion but with this model."""
    with mock.patch.object(single_page, "main_content", partial(single_page.main_content, model=model)):
        page = convert(parse_html(example.html), "", ConvertOptions())
    return page.title, page.markdown.decode()


def word_score(text: str, gold: str) -> tuple[float, float, float]:
    """WCXB's measure: F1, precision and recall of the words, in any order."""
    got, wanted = Counter(words_in(text)), Counter(words_in(gold))
    return _f1((got & wanted).total(), got.total(), wanted.total())


def phrase_counts(text: str, phrases: Phrases) -> tuple[int, int, int]:
    """For trafilatura's measure: the wanted phrases that are there, all that are there, and all that are wanted."""
    text = " ".join(text.split())
    right, wrong = (sum(" ".join(phrase.split()) in text for phrase in some) for some in phrases)
    return right, right + wrong, len(phrases.wanted)


def _f1(right: int, got: int, wanted: int) -> tuple[float, float, float]:
    return (2 * right / (got + wanted), right / got, right / wanted) if right else (0.0, 0.0, 0.0)


def _print_row(name: str, pages: int, figures: Iterable[float]) -> None:
    print(f"{name:<20}{pages:>6}" + "".join(f"{figure:>8.3f}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders with html/, and gold/ or phrases.json")
    parser.add_argument("--held-out", action="store_true", help="score the held-out domains; never tune on this")
    parser.add_argument("--output", type=Path, help="a folder for each page's Markdown")
    arguments = parser.parse_args()
    scores, counts = defaultdict(list), defaultdict(list)
    for example, model in trials(read_corpus(arguments.data), arguments.held_out):
        title, markdown = markdown_of(example, model)
        text = parse_html(RENDERER.render(markdown).encode(), "utf-8").text
        source = "wcxb" if example.gold else "news"
        counts[source].append(phrase_counts(f"{title} {text}", example.phrases))
        for kind in ("all", example.kind) if example.gold else ():
            scores[kind].append(word_score(text, example.gold))
        if arguments.output:
            (arguments.output / source).mkdir(parents=True, exist_ok=True)
            saved = page_text(escape_line(title), example.url, markdown.encode(errors="replace"))
            (arguments.output / source / f"{example.name}.md").write_bytes(saved)
    print(f"{'':<20}{'pages':>6}{'F1':>8}{'P':>8}{'R':>8}")
    for kind, rows in sorted(scores.items()):
        _print_row(f"words, {kind}", len(rows), map(fmean, zip(*rows, strict=True)))
    for source, found in sorted(counts.items()):
        _print_row(f"phrases, {source}", len(found), _f1(*map(sum, zip(*found, strict=True))))


if __name__ == "__main__":
    main()
