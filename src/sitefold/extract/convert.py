"""From a parsed page to its title, Markdown and metadata. `PASSES` lists every step, in order."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice

import msgspec
from turbohtml import Document, Element, Text

from sitefold.extract.content import ContentChoice
from sitefold.extract.dom import one_line, outermost
from sitefold.extract.facts import MAX_LENGTH, Facts
from sitefold.extract.fields import read_fields
from sitefold.extract.links import base_of
from sitefold.extract.markdown import (
    code,
    code_spans,
    emphasis,
    footnotes,
    headings,
    hidden,
    icons,
    inline,
    links,
    list_levels,
    list_markers,
    lists,
    maths,
    sections,
    styled,
    tables,
    widgets,
    writer,
)
from sitefold.extract.markdown.fingerprint import fingerprint
from sitefold.extract.markdown.invisible import strip_invisible
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.metadata import read_metadata
from sitefold.extract.metadata.site import split_title
from sitefold.extract.restore import article_body
from sitefold.extract.template.model import Template
from sitefold.model.blobs import digest
from sitefold.model.pages import Converted, ConvertOptions

_MAX_FALLBACK_TEXTS = 100


class Conversion(ContentChoice):
    """One page on its way through `PASSES`. It uses the page's tree up."""

    def __init__(self, facts: Facts, options: ConvertOptions, linked_styles: str = "") -> None:
        super().__init__(facts, list(map(_template, options.templates)))
        self._options = options
        self._sheets = [linked_styles] if linked_styles else []
        self._base_url = base_of(facts)
        self._title = facts.title
        self._metadata = read_metadata(facts, self._base_url)
        self._affixes = self.templates[0].affixes if self.templates else ()
        self._title_box: Element | None = None
        self._fields = read_fields(facts, self._base_url, options.fields)

    def restore_body(self) -> None:
        """After the scan, which must still see that the page is for a browser."""
        if body := self.facts.body_in_data:
            article_body.insert(self.facts.document, body)

    def strip_invisible(self) -> None:
        self._sheets += strip_invisible(self.facts)

    def remove(self) -> None:
        self._remove_matched = remove_matches(self.facts.document, self._options.remove)
        if self._remove_matched and self.facts.document.find("body") is None:
            self.root.clear()

    def select(self) -> None:
        document = self.facts.document
        self._title = self._title or _first_heading(document)
        if self.templates and (selector := self.templates[0].shared_titles.get(self._title)):
            self._take_own_title(selector)
        self._fallback_texts = list(islice(self.root.stripped_strings, _MAX_FALLBACK_TEXTS))
        self._selected = outermost(document.select(self._options.select)) if self._options.select else []
        if len(self._selected) > 1:
            self.root = Element("div", None, [Element("div", None, [element]) for element in self._selected])
        elif self._selected:
            self.root = self._selected[0]
        if self._selected or self._options.content != "main":
            self.is_chosen = True
        if self._selected and self._options.content == "main":
            self.fit = 0  # its title depends on the first template

    def _take_own_title(self, selector: str) -> None:
        from sitefold.extract.template.titles import own_title

        name, self._title_box = own_title(self.facts.document, selector)
        shared = split_title(self._title, self._affixes, "", "")[0]
        if name and shared == self._title != name:
            self._metadata.setdefault("site", shared)
            self._title = name
        elif name:  # beside the site's name stands that of a kind of page, such as "Index"
            self._title = name if shared in name else f"{shared}: {name}"

    def index(self) -> None:
        if self._title_box and self._title_box.matches("div:not(:has(*))"):
            self._title_box.tag = "h1"  # so that it is not said twice
        resolver = LinkResolver(self._base_url, self.facts.url)
        self.tree = PageTree(self.root, self.root.text, self._title, resolver, self._sheets)
        self.root = self.tree.root
        self._fingerprint = fingerprint(self.tree)

    def result(self) -> Converted:
        text = self.tree.markdown
        if not text and not self._selected:  # all its text was in controls, or the choice of content took nothing
            text = to_markdown(Element("p", None, [Text(" ".join(self._fallback_texts))]), "")
            self._fingerprint = digest(self._fingerprint + text.encode(errors="replace"))
        if self._fields:  # the variants of a product may differ in nothing else
            self._fingerprint = digest(self._fingerprint + repr(self._fields).encode())
        title, site = split_title(self._title, self._affixes, self._metadata.get("site", ""), self.facts.url)
        title = title or self.facts.url
        return Converted(
            title=title,
            heading=writer.escape_line(title),
            markdown=text.encode(errors="replace"),
            metadata=self._metadata | {"site": site} if site else self._metadata,
            fingerprint=self._fingerprint,
            fit=self.fit,
            select_matched=bool(self._selected),
            remove_matched=self._remove_matched,
            fields=self._fields,
        )


def _on_tree(run_pass: Callable[[PageTree], None]) -> Callable[[Conversion], None]:
    return lambda conversion: run_pass(conversion.tree)


# Each pass has the name under which `--removed` lists the text that it leaves out.
CHOOSING: tuple[tuple[str, Callable[[Conversion], None]], ...] = (
    ("data", Conversion.restore_body),
    ("invisible", Conversion.strip_invisible),
    ("remove", Conversion.remove),
    ("select", Conversion.select),
    ("template", Conversion.cut_manual),
    ("comments", Conversion.drop_comments),
    ("template", Conversion.cut_template),
    ("shop", Conversion.cut_shop),
    ("extractor", Conversion.extract),
    ("posts", Conversion.put_posts),
    ("quotes", Conversion.shorten_quotes),
    ("characters", Conversion.index),
)
WRITING = (
    ("tables", tables.rewrite_divs),
    ("maths", maths.rewrite),  # these read labels, buttons, boxes and icons, which the widgets take away
    ("tabs", sections.rewrite_tabs),
    ("hidden", hidden.rewrite),
    ("code", code.rewrite),
    ("icons", icons.rewrite),
    ("lists", list_levels.rewrite),
    ("lists", list_markers.rewrite_tasks),
    ("controls", widgets.rewrite),
    ("styles", styled.rewrite),
    ("footnotes", footnotes.rewrite),
    ("images", links.rewrite_images),
    ("headings", headings.rewrite),
    ("links", links.rewrite),
    ("headings", headings.drop_empty),
    ("title", headings.drop_title),
    ("code", code_spans.rewrite),
    ("inline", inline.rewrite),
    ("callouts", sections.rewrite_callouts),
    ("lists", lists.rewrite),
    ("lists", list_markers.rewrite_numbers),
    ("tables", tables.rewrite),  # late: a table's form depends on what its cells have become
    ("emphasis", emphasis.rewrite),
    ("code", code_spans.protect),
    ("writer", writer.write),
    ("writer", writer.repair),
)
PASSES = (*CHOOSING, *((name, _on_tree(run_pass)) for name, run_pass in WRITING))


def convert(document: Document, url: str, options: ConvertOptions) -> Converted:
    """Convert one page. With an empty `url`, links stay as written unless the page has a base."""
    conversion = Conversion(Facts(document, url), options)
    for _, run_pass in PASSES:
        run_pass(conversion)
    return conversion.result()


def to_markdown(root: Element, base_url: str, *, page_url: str = "", title: str = "") -> str:
    """All of `root`, which is changed on the way. A leading heading that `title` already says is left out."""
    page = PageTree(root, root.text, title, LinkResolver(base_url, page_url))
    for _, run_pass in WRITING:
        run_pass(page)
    return page.markdown


def remove_matches(document: Document, selector: str) -> bool:
    """Return whether there were any. An empty `selector` matches nothing."""
    matches = document.select(selector) if selector else []
    for element in matches:
        element.extract()
    return bool(matches)


@lru_cache(256)
def _template(text: bytes) -> Template:
    return msgspec.json.decode(text, type=Template)


def _first_heading(document: Document) -> str:
    heading = document.select_one("h1") or document.select_one("h2, h3, h4, h5, h6")
    return one_line(heading.text).strip("¶ ")[:MAX_LENGTH] if heading else ""
