"""Write to a terminal. Web text stays text: it can neither move the cursor nor start a new line."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from sitefold.model.errors import CrawlError
from sitefold.model.escapes import json_line, printable

_COLOURS = {"red": 31, "green": 32, "cyan": 36}


def is_terminal(stream: TextIO) -> bool:
    """`isatty` alone is also true of NUL, on Windows."""
    try:
        return stream.isatty() and bool(os.get_terminal_size(stream.fileno()))
    except OSError:
        return False


def has_styles(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def encoding_for(stream: TextIO) -> str:
    """For a pipe or a file, Windows would choose a code page that lacks most letters."""
    return "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else stream.encoding


def say(*lines: str) -> None:
    """Progress, logs and summaries go to stderr."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def warn(*warnings: str) -> None:
    say(*(f"Warning: {warning}" for warning in warnings))


def show(*lines: str) -> None:
    """What a command was asked for goes to stdout."""
    _print(map(printable, lines))


def show_text(text: str) -> None:
    """Whole lines. A pipe or a file gets them as they are, tabs included."""
    if is_terminal(sys.stdout):
        show(*text.expandtabs().removesuffix("\n").split("\n"))
    else:
        _print([text.removesuffix("\n")])


def show_styled(pieces: list[tuple[str, bool]], colour: str) -> None:
    """One line on a terminal, in a colour or none. Its marked pieces are in reverse."""
    texts = ((printable(text.expandtabs()), is_marked) for text, is_marked in pieces)
    line = "".join(f"\x1b[7m{text}\x1b[27m" if is_marked else text for text, is_marked in texts)
    _print([f"\x1b[{_COLOURS[colour]}m{line}\x1b[0m" if colour else line])


def show_marked(pieces: list[tuple[str, bool]], indent: str = "", width: int = 0) -> None:
    """Text in pieces, of which the marked ones are bold on a terminal. With a `width`, it is wrapped at spaces."""
    has_bold = has_styles(sys.stdout)
    words: list[list[tuple[str, bool]]] = [[]]
    for text, is_marked in pieces:
        first, *others = printable(text).split(" ")
        words[-1].append((first, is_marked))
        words += ([(other, is_marked)] for other in others)
    lines: list[list[str]] = [[]]
    used = len(indent)
    for word in words:
        length = sum(len(text) for text, _ in word)
        if width and lines[-1] and used + length > width:
            lines.append([])
            used = len(indent)
        lines[-1].append("".join(f"\x1b[1m{text}\x1b[0m" if bold and has_bold else text for text, bold in word))
        used += length + 1
    _print(indent + " ".join(line) for line in lines)


def terminal_width() -> int:
    return min(max(os.get_terminal_size().columns, 60), 120) if is_terminal(sys.stdout) else 100


def show_bytes(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
    except OSError as error:
        raise write_error(error) from None


def show_json(value: object) -> None:
    show_bytes(json_line(value))


def write_error(error: OSError, target: str = "stdout") -> Exception:
    """A broken pipe needs no message: its reader, such as `head`, has had enough."""
    if isinstance(error, BrokenPipeError):
        return error
    return CrawlError(f"cannot write to {target}: {str(error.strerror).lower()}")


def _print(lines: Iterable[str]) -> None:
    try:
        for line in lines:
            print(line)
    except OSError as error:
        raise write_error(error) from None
