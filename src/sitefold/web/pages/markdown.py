"""A page's Markdown as HTML. The text is hostile: raw HTML stays text, and we write every attribute ourselves."""

from collections.abc import Callable, Collection, Iterator, Mapping
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urljoin

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from sitefold.library.viewing import PagePart, SavedFile
from sitefold.web.pages.urls import TARGET, crawl_href, heading_id, is_web_url, page_href

Locate = Callable[[Collection[str]], Mapping[str, SavedFile]]


class Article(NamedTuple):
    html: Markup
    remote_pictures: int


def article_of(reading: PagePart, url: str, locate: Locate, *, with_pictures: bool = False) -> Article:
    """`url` is the page's. Links to what the library holds stay in it."""
    tokens = _PARSER.parse(reading.markdown)
    _prepare_blocks(tokens, reading)
    if reading.target_line is not None:
        _mark_target(tokens, reading.target_line)
    addresses = [(token, _absolute(token, url)) for token in _inline(tokens) if token.type in ("link_open", "image")]
    saved = locate({address for _, address in addresses if is_web_url(address)})
    remote_pictures = 0
    for token, address in addresses:
        file = saved.get(address)
        token.attrs = {"title": token.attrs["title"]} if "title" in token.attrs else {}
        if token.type == "link_open":
            token.attrs |= _link(address, file)
        elif file and file.kind == "picture":
            token.attrs["src"] = crawl_href(file.crawl, "picture", url=file.url)
        elif is_web_url(address):
            remote_pictures += 1
            token.attrs |= {"src": address, "referrerpolicy": "no-referrer"} if with_pictures else {}
    return Article(Markup(_PARSER.renderer.render(tokens, _PARSER.options, {})), remote_pictures)


def _prepare_blocks(tokens: list[Token], reading: PagePart) -> None:
    headings = {each.line: each for each in reading.headings if each.part == reading.part}
    depth = 0
    for place, token in enumerate(tokens):
        if style := token.attrs.pop("style", None):  # which the content security policy forbids
            token.attrs["class"] = str(style).removeprefix("text-align:")
        if token.nesting == 1 and token.level == 0:
            token.attrs["dir"] = "auto"
        if token.type == "heading_open" and token.map:
            if heading := headings.get(token.map[0]):
                token.attrs["id"], depth = heading_id(heading.name), heading.depth
            token.tag = tokens[place + 2].tag = f"h{min(depth + (1 if heading else 2), 6)}"  # h1 is the title's
        elif token.type == "thead_open" and not any(each.content for each in _until(tokens, place, "thead_close")):
            token.attrs["hidden"] = ""


def _mark_target(tokens: list[Token], line: int) -> None:
    """The last block that begins by that line; in a table's row, the first cell."""
    starts = [
        (token.map[0], -place)
        for place, token in enumerate(tokens)
        if token.type in ("inline", "fence", "code_block") and token.map and token.map[0] <= line
    ]
    place = -max(starts, default=(0, 0))[1]
    if tokens and (children := tokens[place].children) is not None:
        children.insert(0, Token("target", "", 0))
    else:
        tokens.insert(place, Token("target", "", 0))


def _until(tokens: list[Token], place: int, kind: str) -> Iterator[Token]:
    while tokens[place := place + 1].type != kind:
        yield tokens[place]


def _inline(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


def _absolute(token: Token, base: str) -> str:
    address = str(token.attrs.get("href") or token.attrs.get("src") or "")
    try:
        return address if is_web_url(address) else urljoin(base, address)
    except ValueError:
        return ""


def _link(address: str, file: SavedFile | None) -> dict[str, str]:
    if file and file.kind == "page":
        anchor = "" if "#" in file.url else unquote(address.partition("#")[2])
        return {"href": page_href(file.crawl, file.url, anchor)}
    if file:
        return {"href": crawl_href(file.crawl, "picture", url=file.url)}
    if is_web_url(address) or address.lower().startswith(("mailto:", "tel:")):
        return {"href": address, "rel": "noreferrer", "class": "outside"}
    return {}


def _picture(renderer: Any, tokens: list[Token], place: int, options: Any, environment: Any) -> str:
    token = tokens[place]
    text = escape(renderer.renderInlineAsText(token.children, options, environment))
    if "src" in token.attrs:
        return f'<img{renderer.renderAttrs(token)} alt="{text or "Picture"}" loading="lazy">'
    return f'<span class="picture">Picture{": " if text else ""}{text}</span>'


def _label(token: Token) -> tuple[str, str]:
    """A footnote's, as text and in an id."""
    return escape(token.meta["label"]), quote(token.meta["label"], safe="", errors="replace").replace("%", "_")


def _code(token: Token) -> str:
    return f'<div class="code"><pre tabindex="0"><code>{escape(token.content)}</code></pre></div>\n'


_WRITERS: dict[str, Callable[[Token], str]] = {
    "fence": _code,
    "code_block": _code,
    "math_block": _code,
    "math_inline": lambda token: f'<code class="maths">${escape(token.content)}$</code>',
    "table_open": lambda _: '<div class="table" tabindex="0"><table dir="auto">',
    "table_close": lambda _: "</table></div>\n",
    "footnote_ref": lambda token: '<sup><a href="#note-{1}">[{0}]</a></sup>'.format(*_label(token)),
    "footnote_reference_open": lambda token: '<div class="note" id="note-{1}"><b>[{0}]</b>'.format(*_label(token)),
    "footnote_reference_close": lambda _: "</div>\n",
    "target": lambda _: f'<span id="{TARGET}" class="target"></span>',
}


def _make_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, allow_blank_lines=False)
    parser.normalizeLink = str  # type: ignore[method-assign,assignment]  # as written, a link is the crawl's own URL
    parser.add_render_rule("image", _picture)
    for kind in _WRITERS:
        parser.add_render_rule(kind, lambda _, tokens, place, *__: _WRITERS[tokens[place].type](tokens[place]))
    return parser


_PARSER = _make_parser()
