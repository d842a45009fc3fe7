#!/usr/bin/env python3
"""Feed mangled and huge files to a parser under a memory cap: python scripts/fuzz_parsers.py robots|sitemap"""

import argparse
import faulthandler
import gzip
import itertools
import random
import resource
import sys
import time

from sitefold.fetch.robots import Robots
from sitefold.fetch.sitemaps import parse_sitemap

MEMORY_CAP = 1 << 30
HANG_SECONDS = 60
CPU_SECONDS_A_FILE = 5
HUGE_FILE = 600_000

ROBOTS = b"""\xef\xbb\xbfUser-agent: *\r\nUser-agent: bot/1 # us\nDisallow: /a*b$\nAllow: /%e3%83/\xe3\x83\x84*
Crawl-delay: 1.5\ndisallow /c\rSitemap: http://a.test/map\n"""
SITEMAPS = [
    b"""<?xml version="1.0" encoding="latin-1"?><s:urlset xmlns:s="x"><url><loc>http://a.test/?a&b&#65;</loc></url>
    <url><loc><![CDATA[/c]]></loc></url><!-- d --><sitemap><loc> /e.gz </loc></sitemap></s:urlset>""",
    b"""<!DOCTYPE r [<!ENTITY a "b"><!ATTLIST link href CDATA "/f">]><r><item><link>/&a;</link></item></r>""",
    b"""<feed><entry><link rel="alternate" href="//[::1]:80/g"/></entry></feed>""",
    b""" "http://a.test/h"\r\n\n# i\nhttps://\xc3\xbc.test/\n""",
]
ODD_PIECES = [
    b"*",
    b"$",
    b"%",
    b"\0",
    b"\xff\xfe",
    b"\n",
    b" ",
    b"<",
    b"&",
    b"9" * 400,
    b"utf-7",
    b"idna",
    b"hex",
    b"big5",
]


def mangle(chance: random.Random, data: bytes) -> bytes:
    for _ in range(chance.randint(1, 6)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 2, 7, 30])
        piece = chance.choice([b"", chance.randbytes(2), chance.choice(ODD_PIECES), data[start:end] * 2])
        if chance.random() < 0.001:  # where a quadratic step would show
            piece *= HUGE_FILE // (len(piece) or 1)
        data = data[:start] + piece + data[end:]
    return data


def try_robots(chance: random.Random) -> None:
    robots = Robots.parse(mangle(chance, ROBOTS), "bot/1")
    assert 0 <= robots.crawl_delay < float("inf")
    for target in ("/", "/c", "/ab" * 5000, "/%E3%83/"):
        robots.allows(target)


def try_sitemap(chance: random.Random) -> None:
    data = mangle(chance, chance.choice(SITEMAPS))
    packed = gzip.compress(data, 1, mtime=0)
    forms = [data, data, data, packed, mangle(chance, packed), data.decode("latin-1").encode("utf-16")]
    pages, sitemaps, *_ = parse_sitemap(chance.choice(forms), "http://a.test/map")
    assert all(url.startswith(("http://", "https://")) for url in pages + sitemaps)


def main() -> None:
    parsers = {"robots": try_robots, "sitemap": try_sitemap}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=parsers)
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0, help="of the first file")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for seed in itertools.count(arguments.seed):
        if (start := time.process_time()) > arguments.seconds:
            print(f"{seed - arguments.seed} files, no fault")
            return
        if seed % 100 == 0:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            parsers[arguments.parser](random.Random(seed))
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise
        if time.process_time() - start > CPU_SECONDS_A_FILE:
            sys.exit(f"seed {seed} took more than {CPU_SECONDS_A_FILE} s")


if __name__ == "__main__":
    main()
