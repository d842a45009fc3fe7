"""What a page says about itself."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from sitefold.extract.dom import one_line
from sitefold.extract.facts import MAX_LENGTH, Facts
from sitefold.extract.json_ld import LinkedData
from sitefold.extract.metadata.byline import Byline, without_by
from sitefold.extract.metadata.dates import day_in_address, read_day
from sitefold.extract.metadata.site import choose_name
from sitefold.extract.vocabulary import css, entries, pairs
from sitefold.urls.normalize import normalize

__all__ = ["MAX_LENGTH", "read_metadata", "title_or_name"]

_FIELDS = ("language", "description", "author", "date", "any_date", "site")
_META_FIELDS = {name: (field, rank) for field in _FIELDS for rank, name in enumerate(entries(f"metadata.{field}"))}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,4}(?=$|[,; ])")
_ADDRESSES = ("http:", "https:", "/")  # Open Graph's author is a link to a profile

_Statements = dict[str, list[str]]  # for each field, best first


def read_metadata(facts: Facts, base_url: str) -> dict[str, str]:
    """Language, description, author, date (of publication, YYYY-MM-DD), canonical URL and site, where stated."""
    stated = _meta_statements(facts)
    hrefs = [*facts.canonical_hrefs, facts.meta("og:url")]
    addresses = [url for href in hrefs if href and (url := normalize(href, base_url))]
    data = LinkedData(facts.json_ld, [base_url, *addresses]) if facts.json_ld else None
    if data:
        _add_linked_data(stated, data)
    root = facts.document.root
    language = (root and (root.attr("lang") or root.attr("xml:lang"))) or ""
    found = {
        "language": _first(map(_language, [language, *stated["language"]])),
        "description": _first(stated["description"]),
        **({} if data and data.is_listing else _author_and_date(facts, stated, base_url)),
        "canonical": _first(addresses),
        "site": choose_name(facts.title, stated["site"]) if stated["site"] else "",
    }
    return {key: value if key == "canonical" else value[:MAX_LENGTH] for key, value in found.items() if value}


def _meta_statements(facts: Facts) -> _Statements:
    stated: _Statements = {field: [] for field in _FIELDS}
    for name in sorted(_META_FIELDS.keys() & facts.metas, key=_META_FIELDS.__getitem__):
        values = facts.metas[name] if name == "citation_author" else facts.metas[name][:1]  # one for each author
        stated[_META_FIELDS[name][0]].append(one_line("; ".join(values)))
    return stated


def _add_linked_data(stated: _Statements, data: LinkedData) -> None:
    """It ranks below the meta elements, except for the author: many themes name the site's owner on every page."""
    for key, field in pairs("metadata.properties").items():
        stated[field] += data.values(key)
    stated["author"][:0] = data.values("author") or data.values("creator")
    stated["site"] += data.site_names()


def _may_have_byline(facts: Facts) -> bool:
    """The search walks the page several times. A page of a manual, with code and no feed, is spared it."""
    if facts.tagged("time") or facts.matching("link", '[type$="+xml"][rel=alternate]'):
        return True
    return facts.body.find("code") is None and facts.document.select_one(css("metadata.may_have_byline")) is not None


def _author_and_date(facts: Facts, stated: _Statements, url: str) -> dict[str, str]:
    author = _first(without_by(name) for name in stated["author"] if not name.startswith(_ADDRESSES))
    date = _first(map(read_day, stated["date"] + stated["any_date"]))
    if not (author and date) and (facts.og_type == "article" or date or _may_have_byline(facts)):
        byline = Byline(facts)
        date = date or byline.date()
        author = author or byline.author(is_dated=bool(date))
    return {"author": author, "date": date or day_in_address(url)}


def _first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")


def _language(text: str) -> str:
    tag = _LANGUAGE_TAG.match(text.strip())
    return tag[0].replace("_", "-") if tag else ""


def title_or_name(title: str, url: str) -> str:
    """`title` as one line, or else the name of the file."""
    name = unquote(urlsplit(url).path.rpartition("/")[2])
    return (one_line(title) or one_line(name) or url)[:MAX_LENGTH].rstrip()
