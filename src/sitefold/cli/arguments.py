"""Flags made from the settings table, and the settings that flags, variables and `.env` come to."""

import argparse
import os
import re
import sys
from collections.abc import Collection, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from msgspec.structs import replace

from sitefold.cli.terminal import terminal_width
from sitefold.model.errors import UsageError, hide_logins
from sitefold.model.text import decode_text
from sitefold.pipeline.options import check_selectors
from sitefold.settings import BY_NAME, OPTIONS, Choices, Option, Settings, read_choices
from sitefold.settings.files import read_dotenv, read_text
from sitefold.urls.start_urls import read_url_list, start_url

_SECRET_FLAGS = ("--header", "--proxy", "--cookies")


class _Once(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, arguments: argparse.Namespace, value: Any, *_: Any) -> None:
        if getattr(arguments, self.dest) not in (None, value):
            parser.error(f"--{self.dest} is given twice; for several crawls, put them in one folder and give --library")
        setattr(arguments, self.dest, value)


class Parser(argparse.ArgumentParser):
    """Reports bad usage in one line."""

    def __init__(self, prog: str, description: str, **others: Any) -> None:
        # Left to find the width itself, argparse loads shutil, and with it every compression library.
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=terminal_width() - 2)
        self._flags: list[str] = []  # to suggest in place of a mistyped one
        super().__init__(prog, description=description, formatter_class=formatter, allow_abbrev=False, **others)

    def add_argument(self, *names: str, **details: Any) -> argparse.Action:
        action = super().add_argument(*names, **details)
        self._flags += action.option_strings
        return action

    def add_settings(self, names: Collection[str] | None = None, helps: Mapping[str, str] = {}) -> None:
        """All of them, in their groups, unless `names` picks some. `helps` replaces the table's help, by name."""
        for title, options in OPTIONS.items():
            group = self.add_argument_group(title) if names is None else self
            for option in options:
                if names is None or option.name in names:
                    text = helps.get(option.name, option.help) + (f" [{option.variable}]" if option.variable else "")
                    self._flags += group.add_argument(option.flag, help=text, **_how_to_read(option)).option_strings
                    if option.opposite_flag:  # to turn off what a folder keeps
                        how: dict[str, Any] = {"dest": option.name, "action": "store_false", "default": None}
                        group.add_argument(option.opposite_flag, help=argparse.SUPPRESS, **how)

    def add_output(self) -> None:
        self.add_argument("--output", action=_Once, metavar="DIR", help="the crawl's folder (default: output)")

    def add_library(self) -> None:
        self.add_argument("--library", action=_Once, metavar="DIR", help="every crawl in this folder of folders")

    def add_meaning(self) -> None:
        text = "also rank by meaning; the first use downloads a model and embeds the pages, and folders keep it"
        self.add_argument("--meaning", action=argparse.BooleanOptionalAction, help=text)
        self.add_argument("--model", metavar="NAME|DIR", help="another embedding model, from Hugging Face or a folder")

    def add_events(self) -> None:
        text = "write each event as a line of JSON (default: to stdout)"
        self.add_argument("--events", nargs="?", const="-", metavar="FILE", help=text)

    def add_quiet(self) -> None:
        self.add_argument("--quiet", action="store_true", help="say nothing unless something is wrong")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")

    def parse(self, words: list[str]) -> argparse.Namespace:
        arguments, unknown = self.parse_known_args(words)
        if unknown:
            self.error(self._describe_unknown(unknown[0], words))
        return arguments

    def parse_with_urls(self, words: list[str], commands: Collection[str]) -> tuple[argparse.Namespace, list[str]]:
        """Words that follow no flag are URLs. One that may be something else is refused, and never looked up."""
        arguments, urls = self.parse_known_args(words)
        unknown, flag = set(urls), ""
        for before, word in pairwise(["", *words]):
            flag = _last_flag([before]) or flag
            if word in unknown and not _is_url(word, before, flag):
                self.error(self._describe_unknown(word, words, commands))
        return arguments, urls

    def similar_flags(self, word: str) -> list[str]:
        from difflib import get_close_matches

        return get_close_matches(word, self._flags, 1, 0.8)

    def _describe_unknown(self, word: str, words: list[str], commands: Collection[str] = ()) -> str:
        """Repeats only a flag's name or a URL, since any other word may be part of a credential."""
        from difflib import get_close_matches

        last_flag = _last_flag(words[: words.index(word)] if word in words else [])
        if not word.startswith("--") and last_flag in _SECRET_FLAGS:
            return f"unknown argument after {last_flag}; put a value that has spaces in quotes"
        if flag := re.match(r"--[\w-]*|-[a-z-]*(?=$|=)|-.", word):
            name, hints = flag[0], get_close_matches(flag[0], self._flags, 1)
        else:
            name = re.split(r"[=\s]", hide_logins(word).replace("***@", ""))[0]
            hints = [f"`crawler {command} ...`" for command in get_close_matches(name, commands, 1)]
            if commands and not hints:
                hints = [f"--urls {name}" if os.path.isfile(word) else f"--url {name}"]  # noqa: PTH113, it never raises
        return f"unknown argument {name}" + "".join(f"; did you mean {hint}?" for hint in hints)


def choices_from(arguments: argparse.Namespace, defaults: Mapping[str, object] = {}) -> Choices:
    """The environment beats `.env`. `defaults` are the command's own."""
    offered = [option for option in BY_NAME.values() if hasattr(arguments, option.name)]
    variables = read_variables([option.variable for option in offered if option.variable])
    given = {option.name: getattr(arguments, option.name) for option in offered}
    choices = replace(read_choices(given, variables, as_flags=True), defaults=dict(defaults))
    check_selectors(choices.settings(), as_flags=True)
    return choices


def settings_from(arguments: argparse.Namespace, defaults: Mapping[str, object] = {}) -> Settings:
    """For a command that has no folder."""
    return choices_from(arguments, defaults).settings()


def read_variables(names: Collection[str]) -> dict[str, str]:
    return read_dotenv(Path(".env"), names) | {name: os.environ[name] for name in names if name in os.environ}


def start_urls_from(typed: list[str], lists: list[str]) -> list[str]:
    """A list called `-` is read from stdin."""
    urls = [start_url(text) for text in typed]
    for name in lists:
        text = decode_text(sys.stdin.buffer.read()) if name == "-" else read_text(Path(name).expanduser())
        urls += read_url_list(text, "stdin" if name == "-" else name)
    return urls


def _last_flag(words: list[str]) -> str:
    return next((word.partition("=")[0] for word in reversed(words) if word.startswith("--")), "")


def _is_url(word: str, before: str, flag: str) -> bool:
    """Not a file's name, a mistyped command, or the rest of a credential that lacks its quotes."""
    has_scheme = word.lower().startswith(("http://", "https://"))
    if flag == "--header" and " " not in before.strip():
        return has_scheme and not before.strip().endswith(":")
    if flag in _SECRET_FLAGS and "@" in word:
        return has_scheme
    return has_scheme or bool(re.match(r"(?!-)(?:\S*[.:]\S|localhost\b)", word) and not os.path.isfile(word))  # noqa: PTH113


def _how_to_read(option: Option) -> dict[str, Any]:
    if option.metavar:
        return {"metavar": option.metavar, "action": "append" if option.repeatable else "store"}
    return {"default": None, "action": "store_true"}
