"""The settings that a folder keeps: how they join those of a run, and what a run leaves of its own."""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from sitefold.settings.choices import Choices, Values
from sitefold.settings.headers import is_secret, merged_headers
from sitefold.settings.table import BY_NAME, DEFAULTS


class Kept(Struct, frozen=True):
    """No value is a default, or a secret."""

    settings: Values = {}
    last_crawl: Values = {}  # what `refresh` alone repeats
    logged_in: bool = False
    # False if the last crawl had rules that are not here: a program's filter, or any of an earlier release.
    has_all_rules: bool = True
    # False if the start URLs came from an assistant or a caller, and so must pass the address guard.
    trusts_start: bool = True


class CrawlRequest(Struct, frozen=True):
    """What a face asks of a folder."""

    urls: list[str]  # as typed, so they may hold a log-in
    choices: Choices
    # False for an assistant or a schedule, which may neither reach a private start URL nor lower a guard.
    is_trusted: bool = True
    is_repeat: bool = False  # it is the last crawl again


def offered(kept: Kept, request: CrawlRequest) -> Values:
    """The folder's part in the settings of this crawl."""
    return kept.settings | (_repeatable(kept.last_crawl, request) if request.is_repeat else {})


def trusts_start(kept: Kept, request: CrawlRequest) -> bool:
    return request.is_trusted and (kept.trusts_start or not request.is_repeat)


def kept_after(kept: Kept, request: CrawlRequest, *, logged_in: bool, has_filter: bool) -> Kept:
    given = request.choices.given
    last_crawl = kept.last_crawl | _repeatable(given, request) if request.is_repeat else given
    return Kept(
        settings=settings_to_keep(kept.settings, request.choices),
        last_crawl=_not_default(last_crawl, "refresh"),
        logged_in=logged_in,
        has_all_rules=not has_filter,
        trusts_start=kept.trusts_start if request.is_repeat else request.is_trusted,
    )


def kept_with(kept: Kept, choices: Choices) -> Kept:
    """For a change that comes with no crawl."""
    last_crawl = _not_default(kept.last_crawl | choices.given, "refresh")
    return replace(kept, settings=settings_to_keep(kept.settings, choices), last_crawl=last_crawl)


def settings_to_keep(kept: Values, choices: Choices) -> Values:
    values = kept | choices.given
    headers = merged_headers(kept.get("header", ()), choices.given.get("header"))
    values["header"] = tuple(header for header in headers if not is_secret(header))
    values["proxy"] = re.sub("//.*@", "//", values.get("proxy", ""))
    return _not_default(values, "always")


def settings_taken(kept: Values, choices: Choices) -> Values:
    """Those of the folder that the run's own choices leave in force."""
    taken = {name: value for name, value in kept.items() if name not in choices.given | choices.variables}
    in_force = set(choices.settings(kept).header) - set(choices.given.get("header", ()))
    return taken | ({"header": tuple(sorted(in_force))} if in_force else {})


def as_flags(values: Values) -> str:
    """As they would be typed."""
    return shlex.join(word for name in BY_NAME if name in values for word in _words(name, values[name]))


def _words(name: str, value: object) -> Iterator[str]:
    option = BY_NAME[name]
    if isinstance(value, bool):
        yield option.flag if value else option.opposite_flag
        return
    for each in value if isinstance(value, tuple) else [value]:
        yield from (option.flag, f"{each:g}" if isinstance(each, float) else str(each))


def _repeatable(values: Values, request: CrawlRequest) -> Values:
    return {name: value for name, value in values.items() if request.is_trusted or name == "max_pages"}


def _not_default(values: Values, kept: str) -> Values:
    return {
        name: value for name, value in values.items() if BY_NAME[name].kept == kept and value != getattr(DEFAULTS, name)
    }
