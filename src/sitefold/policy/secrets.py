"""Which values of a log-in are secret, and how a site may spell them when it repeats them.

A header or a cookie is a secret if its name says so, or if its value is random. `lang=en` and a user's name are
neither, and must stay in the text.
"""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote

# Compiled at their first use, since only a crawl with credentials needs them.
_SECRET_NAME = r"""(?ix) sess | sid\b | [cx]srf | token | auth(?!or(?!iz)) | secret | passw | jwt | credential | bypass
    | (?:api|access|\b)_?key"""
_ABOUT_A_SESSION = r"""(?ix) (?: user | name | login | mail | lang(?:uage)? | locale | theme | zone | role | type | mode
    | method | provider | stat(?:e|us) | start | time | expir\w+ | count ) $"""
# These hold the id of something that has an address of its own.
_NAMES_A_RECORD = r"(?i)last|recent|viewed|current|workspace|project|org|team|tenant|space|version|user.?id"
_SCHEME = r"(?i)^(?:bearer|basic|token|oauth|jwt|api-?key|ssws|bot) +"
_ADDRESS_OR_DATE = r"https?://|/[a-z][a-z-]*(?:/|$)|[\w.+-]+@[\w-]+\.[a-z.]+$|\d{4}-\d\d-\d\d"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SHORTEST = 6  # characters; a shorter value stands in any text by chance
_SHORTEST_RANDOM = 12
_LONGEST_WORD = 14
_MAX_PARTS = 4


class Spelling(NamedTuple):
    text: str
    is_unmistakable: bool  # else it could be a word or a number, and is the secret only as a value in an address


def spellings_of(name: str, value: str) -> list[Spelling]:
    """The forms to look for, the value itself first. There are none if it is no secret."""
    value = re.sub(_SCHEME, "", value.strip('"'))
    plain = unquote(value)
    is_named = has_secret_name(name)
    if len(plain) < _SHORTEST or re.match(_ADDRESS_OR_DATE, plain):
        return []
    # A signed cookie has several parts, and a site may repeat one. They also survive any kind of escaping.
    parts = [part for part in re.findall(r"[A-Za-z0-9_-]+", plain) if _is_random(part) and not re.match(_UUID, part)]
    is_random = bool(parts) or _is_random(plain)
    if not (is_named or (is_random and not re.search(_NAMES_A_RECORD, name))):
        return []
    is_unmistakable = is_random or not _may_be_word(plain)
    forms = [value, plain, quote(plain, safe=""), quote_plus(plain), quote(value, safe=""), *parts[:_MAX_PARTS]]
    return [Spelling(text, is_unmistakable) for text in dict.fromkeys(forms)]


def has_secret_name(name: str) -> bool:
    """`auth_token`, but not `auth_user` or `comment_author`."""
    return bool(re.search(_SECRET_NAME, name)) and not re.search(_ABOUT_A_SESSION, name)


def _is_random(text: str) -> bool:
    """It keeps changing between digits, capitals and small letters, as `ann.smith1984` and a date do not."""
    kinds = [(char.isdigit(), char.isupper()) for char in text if char.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    is_token = len(text) >= _SHORTEST_RANDOM and re.fullmatch(r"[\w+/=.~-]+", text, re.ASCII)
    is_name = re.fullmatch(r"(?:[A-Z]?[a-z]{2,}+[_./-]?){2,8}\d{0,4}", text[:60])
    return bool(is_token and not is_name and changes >= min(max(4, len(kinds) / 5), 8))


def _may_be_word(text: str) -> bool:
    is_word = (text.isalpha() and text[1:].islower()) or text.isdigit()
    return len(text) < _SHORTEST + 2 or (is_word and len(text) <= _LONGEST_WORD)
