"""Score PDF converters on Debian's manuals, against the HTML of the same manuals. docs/documents.md has the method."""

import argparse
import gzip
import io
import re
import subprocess
import time
import unicodedata
from pathlib import Path
from statistics import fmean

import lxml.html
from markdown_it import MarkdownIt

# The PDF and the HTML of each, below usr/share.
MANUALS = {
    "tuned": [
        ("doc/debian-policy/policy.pdf.gz", "doc/debian-policy/policy.html/[acu][hp]*.html"),
        ("doc/debian-policy/fhs/fhs-3.0.pdf.gz", "doc/debian-policy/fhs/fhs-3.0.html"),
        ("doc/bzip2/manual.pdf.gz", "doc/bzip2/manual.html"),
        ("doc/nettle-dev/nettle.pdf.gz", "doc/nettle-dev/nettle.html"),
        ("debian-reference/debian-reference.ja.pdf", "debian-reference/[acp]*.ja.html"),
    ],
    "unseen": [
        ("doc/valgrind/valgrind_manual.pdf.gz", "doc/valgrind/html/*.html"),
        ("developers-reference/developers-reference.pdf", "developers-reference/developers-reference.html"),
        ("doc/debian/FAQ/debian-faq.en.pdf.gz", "doc/debian/FAQ/*.en.html"),
        ("debian-reference/debian-reference.de.pdf", "debian-reference/[acp]*.de.html"),
    ],
}
# In two columns, below usr/share/doc/texlive-doc/latex. TeX draws them in reading order.
PAPERS = [
    "acmart/samples/sample-sigconf.pdf",
    "revtex/sample/aps/apssamp.pdf",
    "jacow/JACoW_LaTeX_A4.pdf",
    "mnras/mnras_guide.pdf",
]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LAYOUT = (
    "ancestor::table[contains(@summary, 'avigation') or contains(@class, 'index') or contains(@class, 'menu')"
    " or contains(@class, 'footnote') or contains(@class, 'nav')] | .//img"
)


def sitefold(body):
    from sitefold.processors import Document, PdfToMarkdown

    return PdfToMarkdown().process(Document("http://localhost/a.pdf", "application/pdf", io.BytesIO(body))).markdown


def liteparse(body):
    from liteparse import LiteParse

    return LiteParse(ocr_enabled=False, output_format="markdown", image_mode="off", quiet=True).parse(body).text


def inspector(body):
    from pdf_inspector import process_pdf_bytes

    return process_pdf_bytes(body).markdown or ""


def oxide(body):
    from pdf_oxide import PdfDocument

    return PdfDocument.from_bytes(body).to_markdown_all(include_artifacts=False)


def pdftext(body):
    from pdftext.extraction import plain_text_output

    return plain_text_output(body)


CONVERTERS = {each.__name__: each for each in (sitefold, liteparse, inspector, oxide, pdftext)}


def words(text):
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", unicodedata.normalize("NFKC", text).lower())


def shingles(text):
    each = words(text)
    return set(zip(*(each[start:] for start in range(5)), strict=False))


def letters(text):
    return "".join(words(text))


def features(roots):
    """The headings, lines of code, rows of tables and outward links."""
    headings = [letters(each.text_content()) for root in roots for each in root.iter(*(f"h{n}" for n in range(1, 7)))]
    code = [line for root in roots for each in root.iter("pre") for line in each.text_content().split("\n")]
    rows = [row for root in roots for row in root.iter("tr") if len(row) > 1 and not row.xpath(LAYOUT)]
    return (
        {re.sub(r"^(chapter|kapitel|第)?\d*章?", "", each) for each in headings} - {""},
        set(map(letters, code)) - {""},
        {tuple(letters(cell.text_content()) for cell in row.iterchildren("td", "th")) for row in rows},
        {href.rstrip("/") for root in roots for href in root.xpath(".//a/@href") if href.startswith("http")},
    )


def f1(pairs):
    return 2 * sum(len(true & found) for true, found in pairs) / sum(len(true) + len(found) for true, found in pairs)


def converted(convert, path):
    """The Markdown as a tree, and the CPU seconds that it took."""
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    start = time.process_time()
    markdown = convert(body)
    seconds = time.process_time() - start
    return lxml.html.fromstring(f"<div>{MARKDOWN.render(markdown)}</div>"), seconds


def score_manuals(convert, share, manuals):
    prose, pairs, cpu = [], [], 0
    for pdf, html in manuals:
        tree, seconds = converted(convert, share / pdf)
        cpu += seconds
        roots = [lxml.html.parse(file).getroot() for file in share.glob(html)]
        paragraphs = [each for root in roots for each in root.xpath("//p[not(ancestor::table)]")]
        true = set().union(*(shingles(each.text_content()) for each in paragraphs))
        prose.append(len(true & shingles(tree.text_content())) / len(true))
        pairs.append(list(zip(features(roots), features([tree]), strict=True)))
    headings, code, rows, links = map(f1, zip(*pairs, strict=True))
    scores = f"headings {headings:.2f} code {code:.2f} rows {rows:.2f} links {links:.2f}"
    return f"prose {fmean(prose):.3f} {scores} {cpu:.1f} s"


def score_columns(convert, share):
    scores = []
    for path in (share / "doc/texlive-doc/latex" / paper for paper in PAPERS):
        drawn = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout
        true = shingles(re.sub(r"-\n(?=[a-z])", "", drawn))
        scores.append(len(true & shingles(converted(convert, path)[0].text_content())) / len(true))
    return f"{fmean(scores):.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", choices=CONVERTERS)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where the packages' usr/share is")
    arguments = parser.parse_args()
    for name, manuals in MANUALS.items():
        print(name, score_manuals(CONVERTERS[arguments.converter], arguments.share, manuals))
    print("columns", score_columns(CONVERTERS[arguments.converter], arguments.share))
