"""The one table of settings that serves the command, the library and the fleet, and where their values come from."""

from sitefold.settings.choices import Choices, load_settings, read_choices
from sitefold.settings.table import BY_NAME, FILE_SETTINGS, OPTIONS, RULE_SETTINGS, Option, Settings

__all__ = [
    "BY_NAME",
    "FILE_SETTINGS",
    "OPTIONS",
    "RULE_SETTINGS",
    "Choices",
    "Option",
    "Settings",
    "load_settings",
    "read_choices",
]
