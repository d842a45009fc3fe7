"""The parts of a URL that look like a session id."""

import re

REDACTED = "REDACTED-"  # with a cookie's or a header's name, it stands for that secret wherever a site repeats it

_SESSION_NAMES = r"(?:\w*sess(?:ion)?[-_]?(?:id|key|token)?|aspsessionid\w*|sid|oscsid|zenid|cfid|cftoken)"
_NAMED_SESSION = re.compile(rf"(?i)(?<=[?&;]){_SESSION_NAMES}=[^&;/?]*|(?<=/)\(S\(\w+\)\)")
_RANDOM_VALUE = re.compile(r"(?<==)(?=[\w-]*\d)(?:[0-9A-Za-z]{16,}|[0-9a-fA-F-]{36})(?=[&;]|$)")
_NAMED = "<session>"  # no URL holds these characters
_GUESSED = "<token>"


def session_group(url: str) -> str | None:
    """The URL with its possible session ids masked, or None if it has none."""
    if "=" not in url and "(" not in url:
        return None
    group = _RANDOM_VALUE.sub(_GUESSED, _NAMED_SESSION.sub(_NAMED, url))
    return group if group != url else None


def is_guessed(group: str) -> bool:
    """Does only a value, and not its name, look like a session id?"""
    return _GUESSED in group


def shares_token(url: str, other: str) -> bool:
    return not set(_RANDOM_VALUE.findall(url)).isdisjoint(_RANDOM_VALUE.findall(other))


def is_session_parameter(pair: str) -> bool:
    return bool(_NAMED_SESSION.fullmatch(f"&{pair}", 1))
