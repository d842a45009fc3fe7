"""Rewrite the XML of texts and slides into what their reader sees, where anydoc would read it otherwise.

It drops symbols and non-breaking hyphens, keeps hidden text, sets exponents on the line, and takes a slide's boxes from
back to front.
"""

import re

from turbohtml import Document, Element, Text

from sitefold.documents.marks import END, LOWERED, RAISED
from sitefold.documents.office.package import Package, zipped
from sitefold.documents.office.slides import put_in_order
from sitefold.documents.symbols import as_shown

_Style = dict[str, str]  # such as {"w:vertAlign": "superscript", "w:rFonts w:ascii": "Symbol"}

_HAS_TEXT = re.compile(rb"<(?:w:r|a:r|text:p|text:h)[ >]")
_STYLES = r"w\:style, style\:style"
_PROPERTIES = r":scope > :is(w\:rPr, a\:rPr) > *, :scope > :is(a\:rPr, style\:text-properties)"
_ODF = "style:text-properties"
_FONTS = ("w:rFonts w:ascii", "a:latin typeface", f"{_ODF} style:font-name")
_POSITIONS = ("w:vertAlign", "a:rPr baseline", f"{_ODF} style:text-position")
_MAX_INHERITANCE = 10


def as_seen(package: Package) -> bytes:
    """A copy of the package, without its pictures."""
    common = package.only(package.main, "styles") or package.parts.get("styles.xml", "")
    styles = _named_styles(package.tree(common))
    parts: dict[str, str | bytes] = {}
    for name in package.parts.values():
        parts[name] = xml = package.read(name)
        if _HAS_TEXT.search(xml) and not (root := package.tree(name)).select_one(":root:empty"):
            _rewrite_runs(root, styles | _named_styles(root))
            put_in_order(root, package, name)
            parts[name] = root.inner_xml
    return zipped(parts)


def _named_styles(root: Document) -> dict[str, _Style]:
    found = {each.attr("w:styleId") or each.attr("style:name") or "": each for each in root.select(_STYLES)}
    own = {name: _own_style(each) for name, each in found.items()}
    parents = {name: each.attr("style:parent-style-name") or _value(each, "basedOn") for name, each in found.items()}
    styles = own
    for _ in range(_MAX_INHERITANCE):
        styles = {name: styles.get(parents[name], {}) | own[name] for name in own}
    return styles


def _own_style(element: Element) -> _Style:
    style = {}
    for each in element.select(_PROPERTIES):
        style[each.tag] = each.attr("w:val") or ""
        style.update({f"{each.tag} {name}": each.attr(name) or "" for name in each.attrs})
    return style


def _value(element: Element | None, *path: str) -> str:
    found = element.select_one(":scope" + "".join(rf" > w\:{tag}" for tag in path)) if element is not None else None
    return found.attr("w:val") or "" if found is not None else ""


def _rewrite_runs(root: Document, styles: dict[str, _Style]) -> None:
    for run in root.select(r"w\:r, a\:r, text\:span"):
        names = _value(run.closest(r"w\:p"), "pPr", "pStyle"), _value(run, "rPr", "rStyle"), run.attr("text:style-name")
        style = {key: value for name in names for key, value in styles.get(name or "", {}).items()} | _own_style(run)
        is_hidden = style.get("w:vanish") in ("", "1", "true", "on") or style.get(f"{_ODF} text:display") == "none"
        for holder in run.select(r":scope > :is(w\:t, a\:t, w\:sym, w\:noBreakHyphen)") or [run]:
            if holder.tag in ("w:sym", "w:noBreakHyphen"):
                holder.set_text(_symbol(holder))
                holder.tag = "w:t"
            for text in (node for node in holder if isinstance(node, Text) and holder.tag not in ("w:r", "a:r")):
                text.data = "" if is_hidden else _as_set(text.data, style)


def _symbol(element: Element) -> str:
    code = int(element.attr("w:char") or "2D", 16)
    private = chr(0xF000 + code % 0x100)
    shown = as_shown(private, element.attr("w:font") or "") if code >> 8 in (0, 0xF0) else private
    return shown if shown != private else chr(code) if chr(code).isprintable() else "\ufffd"


def _as_set(text: str, style: _Style) -> str:
    text = re.sub("[\uf020-\uf0ff]+", lambda signs: as_shown(signs[0], style.get("a:sym typeface", "")), text)
    text = as_shown(text, next(filter(None, map(style.get, _FONTS)), ""))
    position = next(filter(None, map(style.get, _POSITIONS)), "")
    mark = RAISED if re.match("sup|[1-9]", position) else LOWERED if re.match("sub|-[1-9]", position) else ""
    return f"{mark}{text}{END}" if mark and text.strip() else text
