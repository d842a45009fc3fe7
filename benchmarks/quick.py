"""The requests of `refresh --quick` on a generated site: when a few pages change, and when the sitemap lies."""

import sys
import tempfile
from pathlib import Path

from measure import CRAWLER, crawl_command, measure
from scale import article
from sites import nginx

PAGES = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
CHANGED = range(7, PAGES, PAGES // 10)
PAGES_A_SITEMAP = 1000


def write_page(site: Path, number: int, edition: int) -> None:
    text = article(f"Page {number}", []).replace('<a href="/', '<a href="/#')
    (site / f"{number}.html").write_text(text.replace("</main>", f"<p>Edition {'I' * edition}.</p></main>"))


def write_sitemaps(site: Path, origin: str, moved: range) -> None:
    starts = range(0, PAGES, PAGES_A_SITEMAP)
    for start in starts:
        numbers = range(start, min(start + PAGES_A_SITEMAP, PAGES))
        urls = (
            f"<url><loc>{origin}/{n}.html</loc><lastmod>2020-0{3 + (n in moved)}-01</lastmod></url>" for n in numbers
        )
        (site / f"map{start}.xml").write_text(f"<urlset>{''.join(urls)}</urlset>")
    maps = "".join(f"<sitemap><loc>{origin}/map{start}.xml</loc></sitemap>" for start in starts)
    (site / "sitemap.xml").write_text(f"<sitemapindex>{maps}</sitemapindex>")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site, output, log = (Path(scratch, name) for name in ("site", "output", "log"))
        site.mkdir()
        (site / "index.html").write_text(article("Home", []).replace('<a href="/', '<a href="/#'))

        def run(name: str, command: list[str]) -> None:
            log.write_text("")
            cost = measure(command)
            changed = (output / "index.jsonl").read_text().count('"change":"changed"')
            print(f"{name:<28}{len(log.read_text().splitlines()):>7} requests {changed:>6} changed  {cost}", flush=True)

        with nginx(site, log) as origin:
            quick = [CRAWLER, "refresh", "--quick", "--output", str(output)]
            for number in range(PAGES):
                write_page(site, number, 1)
            write_sitemaps(site, origin, range(0))
            run("first crawl", crawl_command(f"{origin}/", output))
            for number in CHANGED:
                write_page(site, number, 2)
            write_sitemaps(site, origin, CHANGED)
            run("10 change, with their dates", quick)
            for number in range(0, PAGES, 10):
                write_page(site, number, 3)
            run("a tenth change, dates stay", quick)


if __name__ == "__main__":
    main()
