"""Read a file of cookies: Netscape's cookies.txt, or JSON from a browser extension or Playwright."""

import os
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from sitefold.model.errors import UsageError
from sitefold.settings.files import read_text

# Between tabs, a name may be empty or hold a space, and a spreadsheet may have written the expiry in its own way.
_WITH_TABS = re.compile(r"(?i)(?:#HttpOnly_)?(\S+)\t(true|false)\t([^\t]+)\t(true|false)\t([^\t]*)\t([^\t]*)\t(.+)")
_NETSCAPE_LINE = re.compile(
    r"(?i)(?:#HttpOnly_)?(\S+)\s+(true|false)\s+(\S+)\s+(true|false)(?:\s+(-?[\d.]+)\s+|\t\t)([^\s=;]+)(?:\s+(.*))?"
)
_SENDABLE = re.compile(r"[^\x00-\x1f\x7f\ud800-\udfff=;]+=[^\x00-\x1f\x7f\ud800-\udfff;]*")


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float  # 0 or less: with the session
    http_only: bool = False

    @property
    def place(self) -> tuple[str, str, str]:
        """A later cookie with the same one replaces it."""
        return self.name, self.domain, self.path


def read_cookies(path: Path) -> list[Cookie]:
    """Errors name the place, never the value."""
    if re.search('[="]', str(path)) and not os.path.exists(path):  # noqa: PTH110 (Path.exists fails on a long name)
        raise UsageError("--cookies takes a file that exists; to give a cookie itself, use --header 'Cookie: ...'")
    text = read_text(path)
    cookies = _from_json(text, path) if text.lstrip().startswith(("[", "{")) else _from_netscape(text, path)
    for number, cookie in enumerate(cookies, 1):
        if cookie.name and not _SENDABLE.fullmatch(f"{cookie.name}={cookie.value}"):
            raise UsageError(f"{path}, cookie {number}: its name or value has a character that no cookie may have")
    cookies = [cookie for cookie in cookies if cookie.name]  # browsers keep nameless ones, which libcurl cannot send
    alive = [cookie for cookie in cookies if not 0 < cookie.expires < time.time()]
    if not alive:
        raise UsageError(f"{path} holds {'only expired' if cookies else 'no'} cookies: log in and export them again")
    return alive


def _from_netscape(text: str, path: Path) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith('"'):  # a spreadsheet has quoted every field
            line = "\t".join(cell.removeprefix('"').removesuffix('"').replace('""', '"') for cell in line.split("\t"))
        if fields := _WITH_TABS.fullmatch(line) or _NETSCAPE_LINE.fullmatch(line):
            domain, subdomains, folder, secure, expires, name, value = map(str.strip, fields.groups(""))
            if not domain.startswith("#"):
                wide = subdomains.lower() == "true"
                https = secure.lower() == "true"
                hidden = line.lower().startswith("#httponly_")
                cookies.append(Cookie(name, value, domain.lstrip("."), wide, folder, https, _expiry(expires), hidden))
        elif line.strip() and (not line.startswith("#") or line.startswith("#HttpOnly_")):
            expected = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, between tabs; or JSON"
            raise UsageError(f"{path}, line {number}: expected {expected}")
    return cookies


def _from_json(text: str, path: Path) -> list[Cookie]:
    import json

    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path}: its JSON is too deep, or has too long a number") from None
    entries = found.get("cookies", [found]) if isinstance(found, dict) else found
    cookies = []
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        try:
            cookies.append(_from_entry({key.lower(): value for key, value in entry.items()}))
        except (AttributeError, KeyError, TypeError):
            raise UsageError(f"{path}, cookie {number}: expected an object with name, value and domain") from None
    return cookies


def _from_entry(entry: dict[str, Any]) -> Cookie:
    domain = entry["domain"].strip()
    expires = _expiry(entry.get("expirationdate") or entry.get("expires") or entry.get("expiry"))
    subdomains = domain.startswith(".") or entry.get("hostonly") is False
    secure, hidden = (str(entry.get(flag)).lower() in ("true", "1") for flag in ("secure", "httponly"))
    name = entry["name"].strip()
    value = str(entry["value"] if entry["value"] is not None else "").strip()
    return Cookie(name, value, domain.lstrip("."), subdomains, str(entry.get("path") or "/"), secure, expires, hidden)


def _expiry(value: object) -> float:
    """An expiry that cannot be read is left to the server to judge."""
    try:
        return float(str(value))
    except ValueError:
        return 0
