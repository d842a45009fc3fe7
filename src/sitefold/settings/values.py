"""Readers of single settings. Each takes typed text or a Python value, and says what it expected in a ValueError."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from sitefold.model.fields import parse_field
from sitefold.version import VERSION

DEFAULT_USER_AGENT = f"sitefold/{VERSION}"
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_FLAG_LETTERS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError(f"expected 1 or 0, not {value!r}")
    return word in ("1", "true", "yes", "on")


def whole_number(least: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        number = _number(value)
        if not (number >= least and number.is_integer()):
            raise ValueError(f"expected a whole number of {least} or more, not {value!r}")
        return int(number)

    return read


def seconds(value: object) -> float:
    if not (number := _number(value)) > 0:
        raise ValueError(f"expected a number of seconds above 0, not {value!r}")
    return number


def rate(value: object) -> float | None:
    if str(value).strip().lower() == "auto":
        return None
    if not (number := _number(value)) >= 0:
        raise ValueError(f"expected auto, or requests a second such as 5 or 0.5, not {value!r}")
    return number


def days(value: object) -> float | None:
    if (text := str(value).strip().lower()) in ("forever", ""):
        return None
    if not (number := _number(text.removesuffix("d"))) >= 0:
        raise ValueError(f"expected forever, or a number of days such as 90, not {value!r}")
    return number


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(f"expected {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}")
        return word

    return read


def line(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or _CONTROL.search(value.strip()):
        raise ValueError(f"expected one line of text, not {value!r}")
    return value.strip()


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError(f"expected a path, not {value!r}")
    return Path(value).expanduser()


def words(value: object) -> tuple[str, ...]:
    return tuple(word.strip() for text in _texts(value) for word in text.split(",") if word.strip())


def selectors(value: object) -> str:
    return ", ".join(text.strip() for text in _texts(value) if text.strip())


def fields(value: object) -> tuple[str, ...]:
    texts = [f"{name}={text}" for name, text in value.items()] if isinstance(value, Mapping) else _texts(value)
    by_name: dict[str, str] = {}
    for text in filter(None, map(str.strip, texts)):
        if by_name.setdefault(name := parse_field(text).name, text) != text:
            raise ValueError(f"{name!r} is given twice; to take either, join the selectors with a comma")
    return tuple(by_name.values())


def patterns(value: object) -> tuple[str, ...]:
    texts = tuple(filter(None, _texts(value)))
    for text in texts:
        try:
            re.compile(text)
        except (re.error, OverflowError) as error:
            raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return texts


def headers(value: object) -> tuple[str, ...]:
    """An empty one stays: it clears those of the folder. The error never repeats a value, which may be a credential."""
    texts = tuple(f"{name}: {text}" for name, text in value.items()) if isinstance(value, Mapping) else _texts(value)
    for text in filter(None, texts):
        name, colon, _ = text.partition(":")
        if not (colon and _HEADER_NAME.fullmatch(name.strip())) or _CONTROL.search(text.strip()):
            raise ValueError("expected 'Name: value' on one line")
    return texts


def proxy(value: object) -> str:
    text = str(value).strip()
    url = text if "://" in text else f"http://{text}"
    if not re.fullmatch(r"(?i)(https?|socks(4a?|5h?))://(\S*@)?(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?/?", url):
        raise ValueError("expected an HTTP or SOCKS proxy, such as http://localhost:3128")
    if _CONTROL.search(url) or "%00" in url:
        raise ValueError("its user name or password has a character that cannot be sent")
    return re.sub(r"^\w+", lambda scheme: scheme[0].lower(), url)


def _number(value: object) -> float:
    """NaN, which passes no comparison, for what is not a finite number."""
    try:
        number = float(str(value))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    texts = tuple(_with_inline_flags(item) if isinstance(item, re.Pattern) else item for item in items)
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("expected text, or a list of texts")
    return tuple(map(str, texts))


def _with_inline_flags(pattern: re.Pattern[Any]) -> object:
    """Settings hold a pattern as text, so the flags of a compiled one go into that."""
    letters = "".join(letter for flag, letter in _FLAG_LETTERS.items() if pattern.flags & flag)
    return f"(?{letters}){pattern.pattern}" if letters and isinstance(pattern.pattern, str) else pattern.pattern
