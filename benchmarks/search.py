"""The time and memory of building a search index, of a search, and of the first search after a refresh."""

import argparse
import itertools
import random
import subprocess
import tempfile
from pathlib import Path

from measure import CRAWLER, Cost, crawl_command, measure, median_cost
from scale import serve

_SYLLABLES = ["ba", "do", "fen", "gri", "ka", "lo", "mir", "nu", "pel", "ra", "sto", "tu", "vin", "wex", "yo"]
_WORDS = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=4)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # as in natural text
_QUERIES = {
    "two rare words": [5_000, 20_000],
    "a question": [3, 40, 200, 900, 5_000],
    "the three commonest words": [0, 1, 2],
}
_SECTIONS = 4
_LINKS = 10


def page(number: int, count: int, night: int) -> str:
    """About 4 KB of text. One page in a hundred changes overnight."""
    chance = random.Random(f"{number} {night if number % 100 == 0 else 0}")

    def text(length: int, between: str = " ") -> str:
        return between.join(chance.choices(_WORDS, cum_weights=_ZIPF, k=length))

    sections = "".join(
        f'<h2 id="s{each}">{text(3)}</h2><p>{text(50)} <code>{text(2, "_")}</code>.</p><p>{text(45)}.</p>'
        for each in range(_SECTIONS)
    )
    children = range(number * _LINKS + 1, min((number + 1) * _LINKS + 1, count))
    links = " ".join(f'<a href="/{child}">{text(1)}</a>' for child in children)
    return f"<!doctype html><title>{text(4)}</title><nav>{links}</nav><main>{sections}</main>"


def trial(count: int) -> dict[str, Cost]:
    night = 0
    with tempfile.TemporaryDirectory() as output, serve(lambda _, number: page(number, count, night)) as (port, _):

        def crawl() -> None:
            command = crawl_command(f"http://127.0.0.1:{port}/0", output, "--select", "main")
            subprocess.run(command, check=True, capture_output=True)

        def search(ranks: list[int]) -> list[str]:
            return [CRAWLER, "search", *(_WORDS[rank] for rank in ranks), "--output", output]

        crawl()
        costs = {"building the index": measure(search([5_000]))}
        print(f"{count:,} pages; the index takes {Path(output, '.crawl/search.sqlite').stat().st_size / 1e6:.0f} MB")
        for name, ranks in _QUERIES.items():
            subprocess.run(search(ranks), check=True, capture_output=True)  # it has hits
            costs[name] = median_cost(measure(search(ranks)) for _ in range(3))
        night = 1
        crawl()
        costs["after 1% changed"] = measure(search([5_000]))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs=2, default=[5_000, 50_000], metavar=("SMALL", "LARGE"))
    small, large = map(trial, (counts := parser.parse_args().pages))
    for name in small:
        print(f"{name}:\n  {counts[0]:>7,}  {small[name]}\n  {counts[1]:>7,}  {large[name]}", end="  ")
        print(f"{large[name].cpu / small[name].cpu:.1f} times the CPU")


if __name__ == "__main__":
    main()
