"""The ways in which a page with status 200 sends its reader on: a refresh, or a script."""

import re

from sitefold.events import Moved
from sitefold.extract.facts import Facts
from sitefold.urls.languages import is_language
from sitefold.urls.normalize import normalize
from sitefold.urls.refresh import refresh_to

_MAX_NOTICE = 600  # characters of the body; a page with more is read, whatever its scripts do
_MAX_SCRIPT = 5000
_MAX_LANGUAGES = 100

_ASSIGNMENT = r"""(?x) (?:(?:window|document|top|self)\.){0,3}
    location (?:(?:\.href|\.pathname)?\s*=|\.(?:replace|assign)\()
    \s* (?:(?:window\.)?location\.origin\s*\+\s*)? (?:["'`]([^"'`\s$]+)["'`] | (\w+)(?=\s*(?:[;)}]|$)))"""
_COMMENT = r"(?<![^\s;{])//.*"
_VARIABLE = r"""(?:\b(?:var|let|const)\s+)?\b(\w+)\s*=\s*["'`]([^"'`\s$]+)["'`](?!\s*\+)"""
_ASKS_FOR_LANGUAGE = r"navigator\.(?:user|browser)?[lL]anguage"
_STRING = r"""(["'`])([^"'`\n]{0,200})\1"""
_AROUND_A_VARIABLE = r"""(?x) (?: ["']([^"'\s]*[/.=_-])["']\s*\+ | location(?:\.href)?\s*= | \.(?:replace|assign)\( )
    \s* (?:\([^;\n]{1,200}\) | [\w.\[\]]+) (?:\s*\+\s*["']([/.][^"'\s]*)["'] | (?=\s*[;)}\n]|$))"""
_PATH = r"[\w./:?=-]*(?:/|\.html?|\.php|=)[\w./?=-]*"
# What may stand around an assignment that always runs: a timer, a handler of `load`, and the URL's own ending.
_WRAPPING = r"""(?x) (?: [\s;(){},+] | \d | => | function\b
    | (?:window\.|document\.)?(?:setTimeout|onload\s*=|addEventListener)
    | ["'](?:load|DOMContentLoaded)["'] | (?:window\.)?location\.(?:hash|search) | <!-- | (?://)?--> | ["'] )*+"""


def meta_refresh(facts: Facts, base: str) -> Moved | None:
    for meta in facts.tagged("meta"):
        # One in <noscript> leads to "please turn on scripts", away from a page that may be whole.
        is_refresh = (meta.attr("http-equiv") or "").strip().lower() == "refresh" and not meta.closest("noscript")
        if is_refresh and (moved := refresh_to(meta.attr("content") or "", facts.url, base)):
            return moved
    return None


def script_targets(facts: Facts, base: str) -> tuple[Moved | None, list[str]]:
    """Of a page with next to no text: where a script always sends its reader, and where one may."""
    text, url = facts.text, facts.url
    if len(text) > 10 * _MAX_NOTICE:
        return None, []
    codes = [script.text for script in facts.tagged("script")] + [facts.body.attr("onload") or ""]
    codes = [re.sub(_COMMENT, "", code) for code in codes if len(code) <= _MAX_SCRIPT and "location" in code]
    if not codes or len(" ".join(text.split())) > _MAX_NOTICE:
        return None, []
    targets = []
    for code in codes:
        variables = dict(re.findall(_VARIABLE, code))
        for found in re.finditer(_ASSIGNMENT, code):
            href = found[1] or variables.get(found[2])
            target = href and normalize(href.replace("\\/", "/"), base)
            if not target or target == url.partition("#")[0]:
                continue
            if re.fullmatch(_WRAPPING, re.sub(_VARIABLE, "", code.replace(found[0], ""))):
                return Moved(url, target, 200, permanent=False), []
            targets.append(target)
        if re.search(_ASKS_FOR_LANGUAGE, code):
            targets += _language_targets(code)
    return None, targets


def _language_targets(code: str) -> list[str]:
    """A chooser has an address for each language, or puts one together from a language's code."""
    strings = [text for _, text in re.findall(_STRING, code)]
    languages = [text for text in [*strings, *re.findall(r"[{,]\s*(\w+)\s*:", code)] if is_language(text)] or ["en"]
    patterns = [text for text in strings if "${" in text]
    patterns += [f"{before}${{}}{after}" for before, after in re.findall(_AROUND_A_VARIABLE, code)]
    built = [re.sub(r"\$\{[^}]*\}", each, text) for text in patterns if text.count("${") == 1 for each in languages]
    fixed = [text for text in strings if re.fullmatch(_PATH, text) and any(map(is_language, re.split(r"[/.=]", text)))]
    return list(dict.fromkeys([*fixed, *(text for text in built if re.fullmatch(_PATH, text))]))[:_MAX_LANGUAGES]
