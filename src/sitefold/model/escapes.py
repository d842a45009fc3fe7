"""Keep web text as text in JSON, in YAML and on a terminal, by escaping what a reader could act on."""

import re

import msgspec

# Beside C0: DEL and C1, Unicode's line ends, the controls that reorder text, and what YAML forbids.
_CONTROLS = r"\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
_LEFT_BY_JSON = re.compile(f"[{_CONTROLS}]")
_UNPRINTABLE = re.compile(rf"[\x00-\x1f{_CONTROLS}]")


def safe_json(value: object) -> bytes:
    """One line, also to a reader that breaks lines wherever Unicode does. It is valid YAML too."""
    data = msgspec.json.encode(value)
    if data.isascii():
        return data.replace(b"\x7f", b"\\u007f")
    return _LEFT_BY_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", data.decode()).encode()


def json_line(value: object) -> bytes:
    return safe_json(value) + b"\n"


def printable(text: str) -> str:
    """One line, which cannot move a terminal's cursor."""
    return _UNPRINTABLE.sub(lambda char: char[0].encode("unicode_escape").decode(), text)
