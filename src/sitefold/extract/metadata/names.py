"""The names of people and of sites."""

import re

MAX_NAME = 60  # characters
MAX_NAME_WORDS = 5

# "Von Miller" is a name, and "Von Anna Meier" a byline.
_BY = (
    r"^(?i:(?:(?:written|posted|published|story|words) )?(?:by|author|autor|auteur)(?: ?: ?| |$))"
    r"|^(?:von|par|por|door) |^(?:Von|Par|Por) (?=\S+ )"
)
_NOT_IN_A_NAME = r"(?i)[\d:|·•?©]|\b(?:about|all|alles|bio|follow|mehr|more|posts|profile|see|share|unknown|view)\b"
_PARTICLES = frozenset({"and", "und", "et", "y", "&", "de", "del", "der", "den", "di", "da", "la", "le", "van", "von"})
_NOT_A_LETTER = re.compile(r"[\W_]+")


def without_by(name: str) -> str:
    return re.sub(_BY, "", name).strip(" ,|-–—·•")


def reads_as_name(text: str) -> bool:
    words = text.split()
    if not 0 < len(words) <= MAX_NAME_WORDS or len(text) > MAX_NAME or re.search(_NOT_IN_A_NAME, text):
        return False
    return len(words) == 1 or all(not word[0].islower() or word in _PARTICLES for word in words)


def letters(text: str) -> str:
    """What is left to compare once case, spaces and signs are gone."""
    return _NOT_A_LETTER.sub("", text).casefold()
