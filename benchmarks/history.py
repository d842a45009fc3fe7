"""What the history costs: room over 100 refreshes of the PostgreSQL docs, the time of `show`, and CPU at scale."""

import argparse
import os
import random
import re
import shutil
import tempfile
from pathlib import Path

from measure import CRAWLER, crawl_command, measure, median_cost
from scale import article, serve
from sites import SITES, nginx

NIGHTS = 100
# The command, with a clock around all that the final pass does for the history. It logs those CPU seconds.
_CLOCKED = """
import sys, time
from sitefold.cli.main import main
from sitefold.output.versions import VersionRecorder

log, add_run, study = sys.argv.pop(1), VersionRecorder.add_run, VersionRecorder.study_earlier_bodies

def note(start):
    with open(log, "a") as file:
        print(time.process_time() - start, file=file)

def clocked_add_run(self, *arguments):
    start = time.process_time()
    add_run(self, *arguments)
    note(start)

async def clocked_study(self, *arguments):
    start = time.process_time()
    await study(self, *arguments)
    note(start)

VersionRecorder.add_run, VersionRecorder.study_earlier_bodies = clocked_add_run, clocked_study
main()
"""


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def edit_a_line(file: Path, night: int, chance: random.Random) -> None:
    html = file.read_text()
    if ends := [found.start() for found in re.finditer("</p>", html)]:
        place, later = chance.choice(ends), file.stat().st_mtime + 60
        file.write_text(f"{html[:place]} This was revised on night {night}.{html[place:]}")
        os.utime(file, (later, later))


def room(_: argparse.Namespace) -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # for nginx's worker
        site, output = shutil.copytree(SITES["postgresql"].folder(), Path(scratch, "site")), Path(scratch, "output")
        pages = sorted(site.glob("*.html"))
        with nginx(site) as origin:
            measure(command := crawl_command(f"{origin}/index.html", output))
            first = size_of(output)
            for night in range(NIGHTS):
                for page in chance.sample(pages, round(len(pages) / 100)):
                    edit_a_line(page, night, chance)
                measure(command)
        print(f"{first / 1e6:.2f} MB after the crawl, {size_of(output) / first - 1:+.1%} after {NIGHTS} refreshes")
        commands = [CRAWLER, "show", "/sql-select.html", "--at", "1", "--output", str(output)], [CRAWLER, "--version"]
        show, version = map(median_cost, zip(*(map(measure, commands) for _ in range(15)), strict=True))
        print(f"show --at 1  {show}\n--version    {version}")
        print(f"ratio: cpu {show.cpu / version.cpu:.2f}, wall {show.wall / version.wall:.2f}")


def cpu(arguments: argparse.Namespace) -> None:
    for size in arguments.pages:
        _refreshes(size)


def _refreshes(size: int) -> None:
    editions = [0] * size

    def page(_: str, number: int) -> str:
        links = [f"/{each}" for each in range(number * 8 + 1, min(number * 8 + 9, size))]
        return article(f"Page {number}", links).replace("</main>", f"<p>Edition {editions[number]}.</p></main>")

    with serve(page) as (port, _), tempfile.TemporaryDirectory() as scratch:
        log, python = Path(scratch, "log"), str(Path(CRAWLER).with_name(".venv") / "bin/python")
        words = crawl_command(f"http://127.0.0.1:{port}/0", Path(scratch, "output"))[1:]
        for name, step in [("first crawl", 0), ("1% changed", 100), *[("all changed", 1)] * (size <= 10_000)]:
            for number in range(0, size, step) if step else ():
                editions[number] += 1
            log.write_text("")
            cost = measure([python, "-c", _CLOCKED, str(log), *words])
            history = sum(map(float, log.read_text().split()))
            print(f"{size:>6} pages, {name:<12} {cost}  history {history:.2f} s, {history / (cost.cpu - history):+.1%}")


def main() -> None:
    trials = {trial.__name__: trial for trial in (room, cpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=trials)
    parser.add_argument("--pages", type=int, nargs="+", default=[5_000, 50_000], help="the sizes for `cpu`")
    arguments = parser.parse_args()
    for trial in [trials[arguments.only]] if arguments.only else trials.values():
        trial(arguments)


if __name__ == "__main__":
    main()
