"""Rewrite the expected Markdown of the pages in tests/pages, so that a change of output is a diff to review."""

import json
import re
from pathlib import Path

import sitefold

PAGES = Path(__file__).parents[1] / "tests" / "pages"


def page_names() -> list[str]:
    return sorted(path.relative_to(PAGES).with_suffix("").as_posix() for path in PAGES.glob("*/*.html"))


def known_faults() -> dict[str, str]:
    """What is still wrong with each of these pages. Its expected file holds the right Markdown, and is left alone."""
    lines = (PAGES / "known_faults.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(": ", 1) for line in lines if line and not line.startswith("#"))


def converted(name: str) -> str:
    """With the title and the metadata. A page may give its address in a comment, as `<!-- url: https://... -->`."""
    html = (PAGES / f"{name}.html").read_bytes()
    given = re.search(rb"<!-- url: (\S+) -->", html)
    page = sitefold.convert(html, given[1].decode() if given else "https://example.com/page")
    fields = {"title": page.title, **dict(sorted(page.metadata.items()))}
    header = "".join(f"{field}: {json.dumps(value, ensure_ascii=False)}\n" for field, value in fields.items())
    return f"---\n{header}---\n\n{page.markdown.strip()}\n"


def expected(name: str) -> str:
    path = PAGES / f"{name}.md"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def main() -> None:
    faults = known_faults()
    for name in page_names():
        text = converted(name)
        if name in faults and text == expected(name):
            print(f"{name} is right now: take it out of known_faults.txt")
        elif name not in faults and text != expected(name):
            (PAGES / f"{name}.md").write_text(text, encoding="utf-8", newline="\n")
            print(f"rewrote {name}.md")


if __name__ == "__main__":
    main()
