"""The one table of settings that serves the command, the library and the fleet."""

from sitefold.settings.table import FILE_SETTINGS, OPTIONS, RULE_SETTINGS, Option, Settings, load_settings

__all__ = ["FILE_SETTINGS", "OPTIONS", "RULE_SETTINGS", "Option", "Settings", "load_settings"]
