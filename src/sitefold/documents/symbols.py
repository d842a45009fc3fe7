"""Fonts whose codes are not the letters that they show: in Symbol, "m" is μ. Files use the code, or U+F000 above it."""

import re

_UNKNOWN = "\ufffd"
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_WINGDINGS = {0x20: " ", 0x28: "☎✆✉✉", 0x4A: "☺😐☹", 0x6C: "●○■☐☐☐☐◆◆◆❖", 0x78: "☒", 0x9F: "•▪○", 0xA7: "▪☐", 0xAB: "★"}
_WINGDINGS |= {0xD8: "➢", 0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xEF: "⇦⇨⇧⇩", 0xFB: "✗✓☒☑"}
_FONT = re.compile(r"(?i)(?:\w{6}\+)?(symbol|wingdings)(?: ?MT|-Regular)?(?:,\w+)?")  # a PDF prefixes a subset
_PRIVATE = 0xF000


def _table(runs: dict[int, str]) -> dict[int, str]:
    known = {code: sign for start, signs in runs.items() for code, sign in enumerate(signs, start)}
    table = {_PRIVATE + code: known.get(code, _UNKNOWN) for code in range(0x20, 0x100)}
    return table | {code: table[_PRIVATE + code] for code in range(0x20, 0x7F)}  # above ASCII, ° may mean itself


_TABLES = {"symbol": _table(_SYMBOL), "wingdings": _table(_WINGDINGS)}


def as_shown(text: str, font: str) -> str:
    """What `text` shows in that font, character for character."""
    found = _FONT.fullmatch(font)
    return text.translate(_TABLES[found[1].lower()]) if found else text
