"""Time the whole job, from site to Markdown files, beside the fastest peers, in alternating rounds."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import Cost, crawl_command, measure, median_cost
from sites import SITES, nginx

PEERS = ("scrapy", "crawlberg")
ONE_PAGE = "<!doctype html><title>Boat hire</title><h1>Boat hire</h1><p>Boats are let by the hour from May to October."


def command_for(who: str, url: str, output: str) -> list[str]:
    peer = [sys.executable, str(Path(__file__).parent / "peers" / f"with_{who}.py"), url, output]
    return peer if who in PEERS else crawl_command(url, output)


def race(name: str, folder: Path, rounds: int) -> None:
    runs: dict[str, list[Cost]] = {who: [] for who in ("sitefold", *PEERS)}
    files = {}
    with nginx(folder) as origin:
        for _ in range(rounds):
            for who, costs in runs.items():
                with tempfile.TemporaryDirectory() as output:
                    costs.append(measure(command_for(who, f"{origin}/index.html", output)))
                    files[who] = len(list(Path(output).glob("*.md")))
    medians = {who: median_cost(costs) for who, costs in runs.items()}
    for who, cost in medians.items():
        print(f"{name:<11}{who:<10}{cost}  {files[who]} files")
    cpu, wall = (medians["sitefold"][field] / min(medians[who][field] for who in PEERS) for field in (0, 1))
    print(f"{name:<11}against the best peer: cpu {cpu:.2f}, wall {wall:.2f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SITE", default=["python", "postgresql", "one-page"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as one_page:
        Path(one_page, "index.html").write_text(ONE_PAGE)
        for name in arguments.names:
            if name == "one-page":  # so short a run varies more than the crawlers differ
                race(name, Path(one_page), 10 * arguments.rounds)
            else:
                race(name, SITES[name].folder(), arguments.rounds)


if __name__ == "__main__":
    main()
