"""Join the words that were broken at the end of a line, and keep the hyphens that belong to them."""

import re

from sitefold.documents.pdf.line import BROKEN_WORD

_BROKEN = re.compile(rf"\b(\w*+){BROKEN_WORD}(\w*)|{BROKEN_WORD}")
_COMPOUND = re.compile(r"\b(?=(\w++-\w+))")
_WORD = re.compile(rf"[\w{BROKEN_WORD}]+")


class Hyphens:
    """The document's own spelling decides, so no dictionary is needed."""

    def __init__(self, text: str) -> None:
        spaced = set(text.lower().split()) if BROKEN_WORD in text else set()
        self._words = {word for each in spaced for word in _WORD.findall(each)}
        self._compounds = {compound for each in spaced if "-" in each for compound in _COMPOUND.findall(each)}
        broken = [word for word in self._words if BROKEN_WORD in word]
        joined = sum(word.replace(BROKEN_WORD, "") in self._words for word in broken)
        # Browsers and word processors break a line only at a hyphen that is there already.
        self._hyphenates = joined > len(broken) / 10

    def mend(self, text: str) -> str:
        return _BROKEN.sub(self._mended, text) if BROKEN_WORD in text else text

    def _mended(self, broken: re.Match[str]) -> str:
        start, end = broken.groups("")
        compound = f"{start}-{end}"
        if compound.lower() in self._compounds or not start[-1:].isalpha():
            return compound
        if (start + end).lower() in self._words and end:
            return start + end
        are_words = min(len(start), len(end)) > 2 and {start.lower(), end.lower()} <= self._words
        return compound if not end.islower() or (are_words and not self._hyphenates) else start + end
