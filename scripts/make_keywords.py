#!/usr/bin/env python3
"""Write the typed keywords of `Crawler` from the settings table. A type checker cannot derive them by itself.

python scripts/make_keywords.py
"""

from pathlib import Path
from typing import get_type_hints

from sitefold.settings import OPTIONS, Option, Settings, values

TARGET = Path(__file__).parents[1] / "src/sitefold/api/keywords.py"
HEAD = '''"""The settings as keyword arguments, for type checkers. Written by scripts/make_keywords.py; do not edit."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

Texts = str | Iterable[str]


class Options(TypedDict, total=False):
'''
# The readers that take more than the type that they return.
ACCEPTED = {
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


def source() -> str:
    options = [option for group in OPTIONS.values() for option in group]
    return HEAD + "".join(f"    {option.name}: {accepted_type(option)}\n" for option in options)


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8")
