"""TeX for presentation MathML that does not carry its own source."""

import re

from turbohtml import Element

from sitefold.extract.dom import children_of
from sitefold.extract.vocabulary import pairs, regex

_MAX_DEPTH = 40
_LAYOUTS = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msub": (2, "{0}_{{{1}}}"),
    "msup": (2, "{0}^{{{1}}}"),
    "msubsup": (3, "{0}_{{{1}}}^{{{2}}}"),
    "munder": (2, r"\underset{{{1}}}{{{0}}}"),
    "mover": (2, r"\overset{{{1}}}{{{0}}}"),
    "munderover": (3, "{0}_{{{1}}}^{{{2}}}"),
}
_ACCENTS = pairs("maths.accents")
_RESERVED = {character: f"\\{character}" for character in "{}%#&$_"}
_SYMBOLS = str.maketrans(
    {symbol: f"\\{name} " for symbol, name in pairs("maths.symbols").items()}
    | _RESERVED
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # invisible operators
    | {"−": "-", "′": "'"}
)
_TEXT = str.maketrans(_RESERVED | {"\\": r"\textbackslash "})
_SPACE_AFTER_COMMAND = re.compile(r"(\\[A-Za-z]+) (?![A-Za-z])")


def to_tex(math: Element) -> str:
    return _SPACE_AFTER_COMMAND.sub(r"\1", _tex(math, 0))


def _tex(element: Element, depth: int) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = children_of(element)
    if not children or depth > _MAX_DEPTH:
        return _token(tag, element.text)
    parts = [_tex(child, depth + 1) for child in children]
    if tag == "mover" and len(parts) == 2 and not len(children_of(children[1])) and children[1].text in _ACCENTS:
        return f"\\{_ACCENTS[children[1].text]}{{{parts[0]}}}"
    if tag in _LAYOUTS and len(parts) == _LAYOUTS[tag][0]:
        if tag.startswith(("msu", "munderover")) and children_of(children[0]):
            parts[0] = f"{{{parts[0]}}}"
        return _LAYOUTS[tag][1].format(*parts)
    match tag:
        case "msqrt":
            return f"\\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = element.attr("open", "("), element.attr("close", ")")
            return f"{_token('mo', opening or '')}{','.join(parts)}{_token('mo', closing or '')}"
        case _:
            return "".join(parts)


def _token(tag: str, text: str) -> str:
    if tag == "mspace":
        return "\\,"
    if tag in ("mtext", "ms") and text.strip():
        return f"\\text{{{text.translate(_TEXT)}}}"
    text = text.strip()
    if regex("maths.functions").fullmatch(text):
        return f"\\{text} "
    if tag == "mi" and len(text) > 1:
        return f"\\mathrm{{{text.translate(_SYMBOLS)}}}"
    return text.translate(_SYMBOLS)
