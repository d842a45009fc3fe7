"""What was chosen for one run, source by source, and the settings that this comes to."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitefold.model.errors import UsageError
from sitefold.settings.headers import merged_headers
from sitefold.settings.table import BY_NAME, DEFAULTS, Option, Settings

Values = dict[str, Any]  # checked, by the settings' names


class Choices(Struct, frozen=True):
    """The sources stay apart, since a folder's settings come between them, and a folder keeps only what is given."""

    given: Values = {}  # as flags or keywords
    variables: Values = {}
    defaults: Values = {}  # those of a face, where they differ from the table's

    def settings(self, kept: Mapping[str, Any] = {}) -> Settings:
        """A given value beats a variable, which beats one that a folder has `kept`, which beats the default."""
        values = self.defaults | dict(kept) | self.variables | self.given
        values["header"] = merged_headers(kept.get("header", ()), self.given.get("header"))
        return Settings(**values)

    def giving(self, **values: Any) -> "Choices":
        return replace(self, given=self.given | values)


def read_choices(given: Mapping[str, object], variables: Mapping[str, str], *, as_flags: bool = False) -> Choices:
    """None and an empty variable count as unset. An empty text gives the default of a setting that a folder keeps."""
    for name in given.keys() - BY_NAME.keys():
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {match!r}?" for match in get_close_matches(name, BY_NAME, 1))
        raise TypeError(f"no setting is called {name!r}{hint}")
    choices = Choices()
    for name, option in BY_NAME.items():
        if (value := given.get(name)) == "" and option.kept != "never":
            choices.given[name] = getattr(DEFAULTS, name)
        elif value is not None:
            choices.given[name] = _read(option, value, option.flag if as_flags else name)
        elif text := _variable(option.variable, variables):
            choices.variables[name] = _read(option, text, option.variable)
    return choices


def load_settings(given: Mapping[str, object], variables: Mapping[str, str], *, as_flags: bool = False) -> Settings:
    """For work that has no folder."""
    return read_choices(given, variables, as_flags=as_flags).settings()


def _read(option: Option, value: object, source: str) -> object:
    try:
        return option.read(value)
    except ValueError as error:
        raise UsageError(f"{source}: {error}") from None


def _variable(name: str, variables: Mapping[str, str]) -> str:
    text = variables.get(name, "").strip()
    # Other programs use these two names as well, so an odd value is no error.
    is_odd = (name == "DEBUG" and text != "1") or (name == "MAX_URL_LENGTH" and not text.isdecimal())
    return "" if is_odd else text
