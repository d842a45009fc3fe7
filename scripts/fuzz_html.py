#!/usr/bin/env python3
"""Convert random, broken and huge pages under a memory cap, and check what comes out.

    python scripts/fuzz_html.py [--seconds 300] [--seed 0]

A page fails if converting it raises or takes too long, or if its Markdown holds raw HTML, a control character, or a
link that is not absolute. `--show SEED` prints a page. Needs markdown-it-py, and a Unix for the cap.
"""

import argparse
import faulthandler
import itertools
import random
import re
import resource
import sys
import time

from markdown_it import MarkdownIt

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.model.pages import ConvertOptions

MEMORY_CAP = 1 << 30
HANG_SECONDS = 60
CPU_SECONDS_A_PAGE = 5
HUGE_PAGE = 300_000  # characters
MAX_CHECKED_SIZE = 20_000  # the checking parser is slower than what it checks

TAGS = """a a a b blockquote br br button caption code code dd del details div div div dl dt em em figure form h1 h2 hr
i iframe img input kbd label li li math mfrac mi msup noscript ol p p picture pre pre q rt ruby script select source
span span strong sub summary sup svg table tbody td td template textarea tfoot th thead tr tt ul var video xmp
ins slot svg><text ol><li
table><tr><td ul><li dl><dt pre><code sup><a""".split()  # noqa: SIM905
CLASSES = """admonition note admonitionblock icon title sig memname math katex line lineno gutter fragment copybtn
language-c lang tabbed-labels tabbed-block sr-only summary-table table-header syntaxhighlighter flex block hidden
line-through ql-indent-1 MsoListParagraph mermaid add del fa-check fa-times old""".split()  # noqa: SIM905
ADDRESSES = ["#a", "#b", "#", "", "/x y", "a(b", "a)|\\", "javascript:f()", " jAva\tscript:f()", "data:,x", "http://["]
ATTRIBUTES = {
    "class": CLASSES,
    "href": ADDRESSES,
    "src": ADDRESSES,
    "srcset": ["a.png 2x, b,c.png 9w", ",,"],
    "id": ["a", "b"],
    "alt": ["<b>", "]\n\n[", "\x05\x0f", "$x$"],
    "title": ['"\n\n<b>', "\x07\x0f", "a hint"],
    "colspan": ["0", "3", "999999999"],
    "rowspan": ["0", "2", "999999999"],
    "start": ["-1", "999999999999"],
    "align": ["right"],
    "role": ["tab", "tablist", "tabpanel", "table", "row", "cell", "presentation", "alert", "img", "checkbox"],
    "type": ["checkbox", "radio", "math/tex", "application/ld+json", "a", "I"],
    "style": [
        *("font-weight:700", "font-weight:400", "font-style:italic", "text-decoration:line-through", "display:none"),
        *("display:flex", "vertical-align:super", "mso-list:l0 level2", "mso-list:Ignore"),
    ],
    "value": ["-1", "7"],
    "reversed": [""],
    "disabled": [""],
    "data-list": ["checked", "bullet"],
    "aria-label": ["<b>\x0f", "|"],
    "shadowrootmode": ["open"],
    "srcdoc": ["<p>a<li>", "<pre>\x1c"],
    "data-cfemail": ["003c623e", "000f"],
    "data-lang": ["c", "`\x0f"],
}
TEXTS = [
    *"word Two 1 2 [1] 1. - + # > = | |-| : ! ( ) [ ] * _ ` ``` ~ \\ $ $$ \\( \\) \\frac ¶ 「語」 é".split(),  # noqa: SIM905
    *["&lt;", "&lt;b&gt;", "&lt;/em&gt;", "&amp;", "&amp;lt;", "](x)", "b>", "&nbsp;", "&#13;", "\x01", "\x0f"],
    *[" ", " ", " ", "\n", "\n\n", "    ", "\t", "\u200b", "\u2003"],
]

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda url: True  # it would hide the very links that must not be there
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def start_tag(rng: random.Random, tag: str) -> str:
    names = rng.sample(list(ATTRIBUTES), rng.randrange(3)) + ["href"] * tag.endswith("a") + ["class"] * rng.randrange(2)
    attributes = "".join(f" {name}='{rng.choice(ATTRIBUTES[name])}'" for name in names)
    return f"<{tag}{attributes}>"


def fragment(rng: random.Random, length: int, *, closed: bool = False) -> str:
    parts = []
    open_tags = []
    for _ in range(length):
        kind = rng.random()
        if kind < 0.35:
            tag = rng.choice(TAGS)
            parts.append(start_tag(rng, tag))
            open_tags += tag.split("><")
        elif kind < 0.6 and open_tags:
            parts.append(f"</{open_tags.pop()}>")
        else:
            parts.append(rng.choice(TEXTS))
    return "".join(parts + [f"</{tag}>" for tag in reversed(open_tags) if closed])


def page(seed: int) -> str:
    """Mostly small. One in a hundred repeats a few tags, which makes it very deep or very wide."""
    rng = random.Random(seed)
    if seed % 100:
        return fragment(rng, rng.choice([10, 30, 200]))
    around = "".join(start_tag(rng, rng.choice(TAGS)) for _ in range(rng.randrange(3)))
    repeated = fragment(rng, rng.randint(1, 10), closed=rng.random() < 0.6)
    return around + repeated * (HUGE_PAGE // len(repeated)) + fragment(rng, 6)


def fault_in(markdown: str) -> str | None:
    if CONTROL.search(markdown):
        return "a control character"
    blocks = PARSER.parse(markdown) if len(markdown) <= MAX_CHECKED_SIZE else []
    for token in itertools.chain(blocks, *(block.children or () for block in blocks)):
        if token.type in ("html_block", "html_inline"):
            return f"raw HTML: {token.content[:40]!r}"
        address = token.attrs.get("href", token.attrs.get("src"))
        if address is not None and not str(address).startswith("https://"):
            return f"a link to {address!r}"
    return None


def check(html: str) -> str | None:
    started = time.process_time()
    try:
        conversion = convert(parse_html(html.encode(), "utf-8"), "https://example.com/a/b", ConvertOptions("full"))
    except Exception as error:  # finding these is the point
        return repr(error)
    seconds = time.process_time() - started
    return f"{seconds:.1f} s of CPU" if seconds > CPU_SECONDS_A_PAGE else fault_in(conversion.markdown.decode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seed", type=int, default=0, help="of the first page")
    parser.add_argument("--show", type=int, metavar="SEED")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(page(arguments.show))
        return 0

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    deadline = time.monotonic() + arguments.seconds
    seed = arguments.seed
    failures = 0
    while time.monotonic() < deadline:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        if fault := check(page(seed)):
            failures += 1
            print(f"seed {seed}: {fault}", flush=True)
        seed += 1
    faulthandler.cancel_dump_traceback_later()
    print(f"{seed - arguments.seed} pages, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
