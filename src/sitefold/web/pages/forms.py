"""The fields of the forms, and the way from what was typed to the service's fields and back."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import parse_qsl

import msgspec
from fastapi import Depends, Request

from sitefold.model.errors import CrawlError, UrlError, UsageError, hide_logins
from sitefold.settings.table import DEFAULTS
from sitefold.urls.parts import hostname_of
from sitefold.web.pages.wording import SCHEDULES, every_words, reason_words, sentence


class Field(NamedTuple):
    label: str
    hint: str = ""
    kind: Literal["text", "url", "number", "code", "lines", "switch"] = "text"
    example: str = ""
    choices: Mapping[str, str] = {}


class FieldGroup(NamedTuple):
    title: str
    about: str
    effect: str  # when a change of it takes effect
    names: tuple[str, ...]


_PATTERNS = "One on each line: a text such as /docs/, or a regex."
# fmt: off
FIELDS = {
    "url": Field("Address", "Where the crawl starts.", "url", "https://example.com/docs/"),
    "name": Field("Name", "Letters, digits and hyphens.", example="Made from the address"),
    "every": Field("Refresh", choices={"": "Only when asked", **SCHEDULES}),
    "webhook": Field("Webhook", "A URL that is told of changes and failures.", "url"),
    "scope": Field("How far to go", choices={
        "path": "Only below the first address", "host": "The whole site",
        "domain": "The site and its subdomains", "any": "Other sites too"}),
    "max_pages": Field("Page limit", kind="number", example="No limit"),
    "include": Field("Only addresses that match", _PATTERNS, "lines"),
    "exclude": Field("Skip addresses that match", _PATTERNS, "lines"),
    "save": Field("Save only addresses that match", "Other pages are read only for their links.", "lines"),
    "max_depth": Field("Links to follow from the first page", kind="number", example="No limit"),
    "render": Field("Use a browser", choices={"auto": "For pages that need one", "always": "Always", "never": "Never"}),
    "documents": Field("Save documents", "Linked PDF, Office and text files.", "switch"),
    "images": Field("Save pictures", "They then show without a visit to the site.", "switch"),
    "all_pages": Field("Keep junk pages", "Log-in forms, print views and the like.", "switch"),
    "content": Field("What to take", choices={"main": "The main content", "full": "The whole page, with its menus"}),
    "layout": Field("File names", choices={"hash": "A code for each page", "tree": "Folders, as on the site"}),
    "select": Field("Take only", "A CSS selector, such as div.article.", "code"),
    "remove": Field("Leave out", "A CSS selector, such as .advert, .share.", "code"),
    "field": Field("Columns for the spreadsheet", "One on each line, as a name and a CSS selector: price=.price",
                   "lines"),
    "rate": Field("Requests a second", "Left empty, it adapts to the site. 0 is no limit.", example="Automatic"),
}
GROUPS = (
    FieldGroup("Schedule", "Keep it up to date.", "", ("every", "webhook")),
    FieldGroup("Which pages", "How far the crawl goes.", "A change counts from the next refresh.",
               ("scope", "max_pages", "include", "exclude", "save", "max_depth", "documents", "all_pages", "images")),
    FieldGroup("Content", "What is kept of each page.", "A change is applied to the saved pages at once.",
               ("content", "layout", "select", "remove", "field")),
    FieldGroup("Fetching", "How the site is asked.", "", ("rate", "render")),
)
# fmt: on
SETTINGS = tuple(name for group in GROUPS for name in group.names)
CONTENT = ("select", "remove", "content")


async def _posted(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


Posted = Annotated[dict[str, str], Depends(_posted)]


class Form:
    def __init__(self, names: Iterable[str], values: Mapping[str, object] = {}) -> None:
        """`values` are those in force, by the service's names."""
        self.specs = {name: FIELDS[name] for name in names}
        self._before = {name: _as_typed(values.get(name, getattr(DEFAULTS, name, None))) for name in self.specs}
        self.typed = dict(self._before)
        self.errors: dict[str, str] = {}
        self.problem = ""  # of no one field

    @property
    def shown(self) -> str:
        """For a hidden field. With it, a form that was open for long undoes no one else's change."""
        return json.dumps(self._before)

    def take(self, typed: Mapping[str, str]) -> None:
        """A browser sends nothing for a switch that is off."""
        for name, spec in self.specs.items():
            text = typed.get(name, "" if spec.kind == "switch" else self.typed[name])
            self.typed[name] = text.replace("\r\n", "\n").strip()
        try:
            self._before |= msgspec.json.decode(typed.get("shown", "{}"), type=dict[str, str])
        except msgspec.DecodeError:
            raise UsageError("the form is damaged; reload it") from None

    def changes(self) -> dict[str, Any]:
        """Those that differ from what the form first showed. None clears one."""
        return {name: self._value(name) for name, text in self.typed.items() if text != self._before[name]}

    def refuse(self, error: CrawlError) -> None:
        """Beside the field whose name the message begins with."""
        name, _, rest = (message := hide_logins(str(error))[:500]).partition(": ")
        if isinstance(error, UrlError):  # the address guard's, which names a URL and no field
            is_webhook = "url" not in self.specs or hostname_of(error.ending.url) in self.typed["webhook"].lower()
            self.errors["webhook" if is_webhook else "url"] = reason_words(error.ending.reason).meaning
        elif (name := name.partition(" ")[0]) in self.specs and rest:
            self.errors[name] = sentence(rest)
        else:
            self.problem = sentence(message)

    def choices(self, name: str) -> Mapping[str, str]:
        """With one that was set by other means, such as a schedule of 90 minutes."""
        choices, text = self.specs[name].choices, self.typed[name]
        return choices if text in choices else {**choices, text: every_words(text) if name == "every" else text}

    def has_input_in(self, group: FieldGroup) -> bool:
        return not {*self.changes(), *self.errors}.isdisjoint(group.names)

    def _value(self, name: str) -> object:
        text, kind = self.typed[name], self.specs[name].kind
        if kind == "number":
            text = re.sub(r"(?<=\d)[ ,.'\xa0\u202f](?=\d{3}\b)", "", text)  # 10,000
        if not text:
            return None
        return [line.strip() for line in text.split("\n") if line.strip()] if kind == "lines" else text


def _as_typed(value: object) -> str:
    if isinstance(value, tuple | list):
        return "\n".join(value)
    if isinstance(value, bool):
        return "on" * value
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
