"""The words, class names and selectors that the rules look for. Each topic is a TOML file in this folder.

A name such as "consent.accept" stands for the key `accept` of consent.toml, at its top and in the table of each
language. A value is a string of words, a list of phrases, or a CSS selector. A file is read at its first use.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _topic(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


@cache
def entries(name: str) -> tuple[str, ...]:
    """The words or phrases of all languages, in the order of the file."""
    topic, key = name.split(".")
    tables = [_topic(topic), *(value for value in _topic(topic).values() if isinstance(value, dict))]
    values = [table[key] for table in tables if key in table]
    return tuple(entry for value in values for entry in (value.split() if isinstance(value, str) else value))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(entries(name))


@cache
def css(name: str) -> str:
    return " ".join(entries(name))


@cache
def regex(name: str, frame: str = "{}") -> re.Pattern[str]:
    """Any one of the entries, each of which is a regular expression, in the place of the `{}` in `frame`."""
    return re.compile(frame.replace("{}", f"(?:{'|'.join(entries(name))})"))


@cache
def pairs(name: str) -> dict[str, str]:
    """Of entries that are written as `key=value`."""
    return dict(entry.split("=") for entry in entries(name))
