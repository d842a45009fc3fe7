"""Large crawls of generated sites: many pages, a frontier of a million URLs, and many slow hosts."""

import argparse
import asyncio
import itertools
import random
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvloop
from measure import Cost, crawl_command, measure, median_cost

_WORDS = ["".join(parts) for parts in itertools.product(["ba", "do", "fen", "ka", "lo", "mir", "ra", "tu"], repeat=4)]
_MENU = "".join(f'<li><a href="/{number}">{_WORDS[number]}</a></li>' for number in range(20))

Pages = Callable[[str, int], str | None]  # from a host and a page's number to its HTML
Log = list[tuple[float, str, str]]  # when, host, path


def article(seed: str, links: list[str]) -> str:
    chance = random.Random(seed)
    text = "".join(f"<p>{' '.join(chance.choices(_WORDS, k=60))}.</p>" for _ in range(8))
    further = ", ".join(f'<a href="{link}">{chance.choice(_WORDS)}</a>' for link in links)
    return (
        f"<!doctype html><title>{seed}</title><nav><ul>{_MENU}</ul></nav>"
        f"<main><h1>{seed}</h1>{text}<p>See also {further}.</p></main><footer>Made for a benchmark.</footer>"
    )


@contextmanager
def serve(pages: Pages, delay: float = 0) -> Iterator[tuple[int, Log]]:
    """One port on 127.0.0.1 answers for every host, since NAME.localhost is loopback."""
    log: Log = []
    loop = uvloop.new_event_loop()

    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:
            self.transport = transport

        def data_received(self, data: bytes) -> None:
            _, path, _, _, host, *_ = data.decode().split()
            log.append((time.monotonic(), host, path))
            html = pages(host, int(path[1:])) if path[1:].isdigit() else None
            head = f"HTTP/1.1 {200 if html else 404} X\r\nContent-Type: text/html\r\nContent-Length: {len(html or '')}"
            loop.call_later(delay, self.answer, f"{head}\r\n\r\n{html or ''}".encode())

        def answer(self, reply: bytes) -> None:
            if not self.transport.is_closing():
                self.transport.write(reply)

    server = loop.run_until_complete(loop.create_server(Connection, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield server.sockets[0].getsockname()[1], log
    loop.call_soon_threadsafe(loop.stop)


def many_pages() -> None:
    def site_of(size: int) -> Pages:
        def page(_: str, number: int) -> str:
            numbers = [*range(number * 8 + 1, number * 8 + 9), *random.Random(number).sample(range(size), 10)]
            return article(f"Page {number}", [f"/{each}" for each in numbers if each < size])

        return page

    costs: defaultdict[int, list[Cost]] = defaultdict(list)
    # A long crawl averages the machine's quick and slow spells, so several short ones must too.
    for size in [5_000] * 3 + [50_000] + [5_000] * 3:
        with serve(site_of(size)) as (port, _), tempfile.TemporaryDirectory() as output:
            costs[size].append(cost := measure(crawl_command(f"http://127.0.0.1:{port}/0", output)))
            print(f"{size:>6} pages  {cost}  {len(list(Path(output).glob('*.md')))} files")
    small, large = map(median_cost, costs.values())
    print(f"ten times the pages: cpu {large.cpu / small.cpu:.1f}, memory {large.megabytes / small.megabytes:.2f}")


def large_frontier() -> None:
    """The first page of each of 10,000 hosts lists 100 more."""

    def page(host: str, number: int) -> str:
        if host.startswith("127."):
            return article("Hosts", [f"http://h{other}.localhost:{port}/0" for other in range(10_000)])
        return article(f"{host} {number}", [] if number else [f"/{each}" for each in range(1, 103)])

    with serve(page) as (port, log), tempfile.TemporaryDirectory() as output:
        command = crawl_command(f"http://127.0.0.1:{port}/0", output, "--scope", "any", "--no-sitemaps")
        listed: set[str] = set()

        def all_listed() -> bool:
            listed.update(host for _, host, path in log[-2000:] if path == "/0")
            return len(listed) > 10_000 and all(path != "/0" for _, _, path in log[-500:])

        print(f"filling   {measure(command, kill_when=all_listed)}")
        subprocess.run([command[0], "status", "--output", output], check=True)
        log.clear()
        start = time.monotonic()
        cost = measure(command, kill_when=lambda: time.monotonic() - start > 20)
        first = next(moment for moment, _, path in log if path[1:].isdigit())
        print(f"resuming  {cost}; the first page was requested after {first - start:.1f} s")


def many_hosts() -> None:
    """200 hosts that answer in 100 ms, at one request a second each."""
    with (
        serve(lambda host, number: article(f"{host} {number}", [f"/{each}" for each in range(45)]), 0.1) as (port, log),
        tempfile.TemporaryDirectory() as output,
    ):
        first, *others = (f"http://h{number}.localhost:{port}/0" for number in range(200))
        flags = ["--rate", "1", "--concurrency", "200", *(f"--url={url}" for url in others)]
        cost = measure(crawl_command(first, output, *flags))
    by_host = defaultdict(list)
    for moment, host, _ in log:
        by_host[host].append(moment)
    fastest = max((len(times) - 1) / (times[-1] - times[0]) for times in by_host.values())
    shortest = min(later - earlier for times in by_host.values() for earlier, later in itertools.pairwise(times))
    pages = [moment for moment, _, path in log if path[1:].isdigit()]
    print(
        f"{len(pages)} pages at {len(pages) / (pages[-1] - pages[0]):.0f} a second, from the first to the last; {cost}"
    )
    print(f"the busiest host saw {fastest:.3f} requests a second; the shortest gap at any was {shortest:.3f} s")


def main() -> None:
    parts = {"pages": many_pages, "frontier": large_frontier, "hosts": many_hosts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(parts), default=list(parts))
    for name in parser.parse_args().names:
        parts[name]()


if __name__ == "__main__":
    main()
