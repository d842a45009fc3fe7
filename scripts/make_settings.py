#!/usr/bin/env python3
"""Write what follows from the settings table: the typed keywords of `Crawler`, and the manual's tables of flags.

python scripts/make_settings.py
"""

import re
from pathlib import Path
from typing import get_type_hints

from sitefold.settings import OPTIONS, Option, Settings, values

KEYWORDS = Path(__file__).parents[1] / "src/sitefold/api/keywords.py"
REFERENCE = Path(__file__).parents[1] / "docs/settings.md"
KEPT = {"always": "yes", "refresh": "for `refresh`", "never": ""}
HEAD = '''"""The settings as keyword arguments, for type checkers. Written by scripts/make_settings.py; do not edit."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

Texts = str | Iterable[str]


class Options(TypedDict, total=False):
'''
# The readers that take more than the type that they return.
ACCEPTED = {
    values.days: 'float | Literal["forever"]',
    values.fields: "Texts | Mapping[str, str]",
    values.headers: "Texts | Mapping[str, str]",
    values.path: "str | os.PathLike[str] | None",
    values.patterns: "str | re.Pattern[str] | Iterable[str | re.Pattern[str]]",
    values.proxy: "str | None",
    values.rate: 'float | Literal["auto"]',
    values.selectors: "Texts",
    values.words: "Texts",
}


def accepted_type(option: Option) -> str:
    declared = get_type_hints(Settings)[option.name]
    spelled = declared.__name__ if isinstance(declared, type) else str(declared)
    return ACCEPTED.get(option.read, spelled.removeprefix("typing.").replace("'", '"'))


def keywords() -> str:
    options = [option for group in OPTIONS.values() for option in group]
    return HEAD + "".join(f"    {option.name}: {accepted_type(option)}\n" for option in options)


def table(options: list[Option]) -> str:
    rows = [("Flag", "Variable", "Kept", "Meaning"), ("---",) * 4]
    for option in options:
        flag = f"`{option.flag} {option.metavar}`".replace(" `", "`")
        meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", option.help)
        rows.append((flag, option.variable and f"`{option.variable}`", KEPT[option.kept], meaning))
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)


def reference() -> str:
    """The page as it is, but for the table under each group's heading."""
    page = REFERENCE.read_text("utf-8")
    for group, options in OPTIONS.items():
        before, heading, after = page.partition(f"\n## {group.capitalize()}\n\n")
        assert heading, f"{REFERENCE} lacks a heading for {group}"
        page = before + heading + table(options) + re.sub(r"\A(\|.*\n)*", "", after)
    return page


def files() -> dict[Path, str]:
    return {KEYWORDS: keywords(), REFERENCE: reference()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
