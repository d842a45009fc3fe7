"""Would a reader call two texts the same? Addresses may have new stamps, and an age may have grown beside its date."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from sitefold.urls.stamps import lasting_address

# The date and the text of each element that states a date in an attribute, as <time> does.
DatedTexts = Sequence[tuple[str, str]]

_AN_AGE = "\0"
_ADDRESS = re.compile(
    r"(?P<before>(?P<picture>!\[(?:\\.|[^\[\]\\]){0,500}+)?\]\(|[\[<])(?P<url>https?://(?:[^\s()<>\]\\]|\\.|\([^\s()]*+\))++)"
)
_UNITS = r"""se[ck]\w*|segundos?|minut\w*|min|stunden?|heures?|horas?|hodin\w+|tag(?:en)?|jours?|d[ií]as?|dn\w+
    |wochen?|semaines?|semanas?|týdn\w+|monat(?:en)?|mois|m[eê]s(?:es)?|měsíc\w+|jahr(?:en)?|ans?|a[ñn]os?|rokem|lety"""
_AGE = rf"""(?ix:
      \b(?:(?:about|over|almost|(?:less|more)\sthan)\s)?(?:(?:\d{{1,4}}\s?|(?:a\sfew|an?|one|een|una?)\s)[^\W\d]{{1,12}}\.?,?\s(?:and\s)?){{1,3}}
        (?:ago|fa|geleden|назад|тому|temu|sedan|siden|sitten|önce|atrás|yang\slalu|trước)\b
    | \b(?:vor|il\sy\sa|hace|há|před)\s(?:\d{{1,4}}\s|eine[mr]\s|un[ea]?\s|uma?\s)?(?:{_UNITS})\b
    | \d{{1,4}}\s?(?:秒|分[钟鐘]?|小[时時]|時間|[天日周年]|週間?|[个個かヶカ]月|[초분일주년]|시간|개월)\s?[前전]
    | \b(?:just\snow|today|yesterday|last\s(?:week|month|year)|heute|gestern|hier|aujourd.hui|hoy|ayer|hoje|ontem
        |oggi|ieri|vandaag|gisteren|сегодня|вчера)\b | [今昨][天日] | 오늘 | 어제 )"""
_DATE = r"""(?x: \d{4}[-./年년]\s?\d\d?[-./月월]\s?\d\d? | \d\d?[./-]\s?\d\d?[./-]\s?\d{4} | \d\d?/\d\d?/\d\d\b
    | \d\d?(?:st|nd|rd|th|er|\.)?\s(?:de\s|of\s)?[^\W\d]{3,12}\.?,?\s(?:de\s)?\d{4}
    | [A-Z][a-z]{2,8}\.?\s\d\d?\w{0,2},?\s\d{4} )"""
_BESIDE = 30  # characters: room for a time of day, or an author's name
_SHORT_AGE = r"\d+ ?(?:[smhdwy]|mo|min|hrs?|yrs?)"


def line_key(old: DatedTexts, new: DatedTexts) -> Callable[[str], str]:
    """For the lines of two versions: it gives equal keys to those that say the same."""
    ages = sorted(set(_grown_ages(old, new)), key=len, reverse=True)
    either = "|".join(r"\s+".join(map(re.escape, age.split())) for age in ages)
    marked_up = re.compile(rf"(?<![0-9A-Za-z])(?:{either})(?![0-9A-Za-z])") if ages else None

    def key(line: str) -> str:
        if "://" in line:
            line = _ADDRESS.sub(_lasting, line)
        return _without_ages_beside_dates(marked_up.sub(_AN_AGE, line) if marked_up else line)

    return key


def is_same_to_a_reader(old: str, new: str, key: Callable[[str], str]) -> bool:
    old_lines, new_lines = old.split("\n"), new.split("\n")
    return len(old_lines) == len(new_lines) and all(
        one == other or key(one) == key(other) for one, other in zip(old_lines, new_lines, strict=True)
    )


def _lasting(found: re.Match[str]) -> str:
    url = re.sub(r"\\(\W|_)", r"\1", found["url"])
    return found["before"] + lasting_address(url, is_picture=bool(found["picture"]))


def _without_ages_beside_dates(line: str) -> str:
    def unless_alone(age: re.Match[str]) -> str:
        reach = _BESIDE + len("September 30th, 2031")
        before, after = line[max(age.start() - reach, 0) : age.start()], line[age.end() : age.end() + reach]
        return _AN_AGE if re.search(_DATE, before) or re.search(_DATE, after) else age[0]

    return re.sub(_AGE, unless_alone, line) if re.search(r"\d{4}|\d/\d", line) else line


def _grown_ages(old: DatedTexts, new: DatedTexts) -> Iterator[str]:
    texts: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, dated in enumerate((old, new)):
        for date, text in dated:
            texts[date][side].add(text)
    for date, (before, after) in texts.items():
        if before - after and after - before and any(_is_age(text, date) for text in before ^ after):
            yield from before ^ after


def _is_age(text: str, date: str) -> bool:
    """In any language, a few words with one small number are an age if they stand for an exact moment."""
    is_moment = re.search(r"\d:\d\d|^\d{10}", date)
    has_one_number = is_moment and re.fullmatch(r"\D{0,20}\d{1,3}\D{0,20}", text)
    return bool(has_one_number or re.fullmatch(_SHORT_AGE, text) or re.search(_AGE, text))


def is_same_value(old: str | None, new: str | None) -> bool:
    """Of a field. An address with another stamp is the same."""
    if old and new and old != new and all(re.fullmatch(r"https?://\S+", each) for each in (old, new)):
        return lasting_address(old, is_picture=False) == lasting_address(new, is_picture=False)
    return old == new
