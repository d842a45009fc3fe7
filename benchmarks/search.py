"""Search: how often it answers a question about a real manual, and what it costs there and on large generated sites."""

import argparse
import itertools
import json
import random
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import CRAWLER, Cost, crawl_command, measure, median_cost
from scale import serve
from sites import SITES, nginx

_HERE = Path(__file__).parent
_SYLLABLES = ["ba", "do", "fen", "gri", "ka", "lo", "mir", "nu", "pel", "ra", "sto", "tu", "vin", "wex", "yo"]
_WORDS = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=4)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # as in natural text
_QUERIES = {
    "two rare words": [5_000, 20_000],
    "a question": [3, 40, 200, 900, 5_000],
    "the three commonest words": [0, 1, 2],
    "its forty commonest words": list(range(40)),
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


def trial(count: int, release: str | None) -> dict[str, Cost]:
    night = 0
    with tempfile.TemporaryDirectory() as scratch, serve(lambda _, number: page(number, count, night)) as (port, _):
        output, copy = f"{scratch}/output", f"{scratch}/copy"

        def crawl(crawler: str) -> None:
            command = crawl_command(f"http://127.0.0.1:{port}/0", output, "--select", "main")
            subprocess.run([crawler, *command[1:]], check=True, capture_output=True)

        def search(ranks: list[int], *flags: str) -> list[str]:
            return [CRAWLER, "search", *(_WORDS[rank] for rank in ranks), "--output", output, *flags]

        def cost_of(command: list[str]) -> Cost:
            subprocess.run(command, check=True, capture_output=True)  # it has hits
            return median_cost(measure(command) for _ in range(3))

        crawl(release or CRAWLER)  # which could not read a later format
        costs = {}
        if release:
            shutil.copytree(f"{output}/.crawl", f"{copy}/.crawl")
            costs["the release builds its index"] = measure([release, "search", _WORDS[5_000], "--output", copy])
        costs["building the index"] = measure(search([5_000]))
        costs |= {name: cost_of(search(ranks)) for name, ranks in _QUERIES.items()}
        python = _HERE.parent / ".venv/bin/python"
        subprocess.run([python, _HERE / "random_vectors.py", output], check=True)
        costs["a question, with --meaning"] = cost_of(search(_QUERIES["a question"]))
        for file in Path(output).glob(".crawl/[sv]e*.sqlite"):
            print(f"{count:,} pages: {file.name} takes {file.stat().st_size / 1e6:.0f} MB")
        night = 1
        crawl(CRAWLER)
        costs["after 1% changed"] = measure(search([5_000], "--no-meaning"))
    return costs


def scale(counts: list[int], release: str | None) -> None:
    small, large = (trial(count, release) for count in counts)
    for name in small:
        print(f"{name}:\n  {counts[0]:>7,}  {small[name]}\n  {counts[1]:>7,}  {large[name]}", end="  ")
        print(f"{large[name].cpu / small[name].cpu:.1f} times the CPU")


def manuals(names: list[str]) -> None:
    """A question is answered if one of its pages is among the first five hits. No tuning saw every third question."""
    answered = defaultdict(list)
    for name in names:
        lines = (_HERE / f"questions/{name}.tsv").read_text("utf-8").splitlines()
        rows = [line.split("\t") for line in lines]
        with tempfile.TemporaryDirectory() as output:
            with nginx(SITES[name].folder()) as origin:
                command = crawl_command(f"{origin}/index.html", output, "--exclude", "bookindex")
                subprocess.run(command, check=True, capture_output=True)
            for flag in ("--no-meaning", "--meaning"):
                search = [CRAWLER, "search", "--output", output, "--limit", "5", "--json", flag]
                print(f"{name} {flag}:\n  the first search  {measure([*search, 'start'])}")
                print(f"  a question        {median_cost(measure([*search, row[0]]) for row in rows[:9])}")
                results = [is_answered([*search, question], pages.split()) for question, pages in rows]
                print(f"  answered          {sum(results)} of {len(results)}")
                answered[f"{flag}, all"] += results
                answered[f"{flag}, unseen"] += results[2::3]
    print(f"--version           {median_cost(measure([CRAWLER, '--version']) for _ in range(9))}")
    for name, results in answered.items():
        print(f"{name}: {sum(results)} of {len(results)}, {sum(results) / len(results):.2f}")


def is_answered(command: list[str], pages: list[str]) -> bool:
    lines = subprocess.run(command, capture_output=True).stdout.splitlines()
    return any(json.loads(line)["url"].endswith(tuple(f"/{page}.html" for page in pages)) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = sorted(file.stem for file in _HERE.glob("questions/*.tsv"))
    parser.add_argument("--only", choices=["manuals", "scale"])
    parser.add_argument("--manuals", nargs="+", choices=names, default=names)
    parser.add_argument("--pages", type=int, nargs=2, default=[5_000, 50_000], metavar=("SMALL", "LARGE"))
    parser.add_argument("--release", metavar="CRAWLER", help="also time the index of this earlier release")
    arguments = parser.parse_args()
    if arguments.only != "scale":
        manuals(arguments.manuals)
    if arguments.only != "manuals":
        scale(arguments.pages, arguments.release)


if __name__ == "__main__":
    main()
