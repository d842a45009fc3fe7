"""Put a line that has Arabic or Hebrew in it into reading order. A PDF has its letters from left to right."""

import re
import unicodedata

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")

# Unicode's classes as one letter each: right-to-left, left-to-right, digit, separator in a number, and its unit.
_CLASSES = {"R": "R", "AL": "R", "NSM": "R", "L": "L", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "U"}
_LEFTWARD = re.compile("R(?:[^L]*R)?")
_RIGHTWARD = re.compile("D*+L(?:[^R]*[LD])?|U?D++(?:SD++)*U?")
_OPENING = re.compile(r"(?<!\S)[)\]](?=\w)")
_CLOSING = re.compile(r"(?<=\S)[(\[](?![\w(\[)\]])")
_MIRRORED = str.maketrans("()[]", ")(][")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def reading_order(text: str) -> list[int]:
    """The places of its characters, in the order in which they are read."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(char), " ") for char in text)
    order = list(range(len(text)))
    for start, end in [(0, len(text))] if is_right_to_left(text) else map(re.Match.span, _LEFTWARD.finditer(classes)):
        for run in _RIGHTWARD.finditer(classes, start, end):
            order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
        order[start:end] = reversed(order[start:end])
    return order


def with_brackets_turned(text: str) -> str:
    """Some programs mirror them, and PDFium mirrors some, so only their places tell which way they face."""
    for wrong in (_OPENING, _CLOSING):
        text = wrong.sub(lambda bracket: bracket[0].translate(_MIRRORED), text)
    return text
