"""The language that a URL names in its path, host or query."""

import re

_CODES = """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja ka
    kk km kn ko ku lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr
    uk ur uz vi zh"""
_LANGUAGE = rf"(?:{'|'.join(_CODES.split())})(?:[-_](?:[a-z]{{2}}|hans|hant|latn|419))?"
_IN_A_URL = rf"(?i)(?<=[/=.]){_LANGUAGE}(?=[/.&]|$)"
_TOP_LEVEL_DOMAIN = r"(?<=\w)\.[a-z]{2}(?=[/:])"


def is_language(text: str) -> bool:
    return bool(re.fullmatch(_LANGUAGE, text.lower()))


def without_languages(url: str) -> str:
    """Equal for the translations of a page."""
    return re.sub(_IN_A_URL, "*", url)


def languages_in(url: str) -> set[str]:
    """Without their regions."""
    return {code[:2].lower() for code in re.findall(_IN_A_URL, re.sub(_TOP_LEVEL_DOMAIN, "", url))}
