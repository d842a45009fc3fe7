"""What a page says about itself."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from turbohtml import Document

from sitefold.extract import json_ld
from sitefold.extract.dom import one_line
from sitefold.extract.json_ld import LinkedData
from sitefold.extract.metadata.byline import Byline, without_by
from sitefold.extract.metadata.dates import day_in_address, read_day
from sitefold.extract.metadata.site import choose_name
from sitefold.extract.vocabulary import css, entries, pairs
from sitefold.urls.normalize import normalize

MAX_LENGTH = 1000  # characters of a title, description or author


_META_FIELDS = {"og:url": ("canonical", 0), "og:type": ("type", 0)} | {
    name: (field, rank)
    for field in ("language", "description", "author", "date", "any_date", "site")
    for rank, name in enumerate(entries(f"metadata.{field}"))
}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,4}(?=$|[,; ])")
_ADDRESSES = ("http:", "https:", "/")  # Open Graph's author is a link to a profile

_Statements = dict[str, list[str]]  # for each field, best first


def read_title(document: Document) -> str:
    """The title as one line of plain text, or an empty string."""
    element = document.select_one("title:not(svg *)")
    title = one_line(element.text) if element else ""
    if not title and (meta := document.select_one('meta[property="og:title"], meta[name="twitter:title"]')):
        title = one_line(meta.attr("content") or "")
    return title[:MAX_LENGTH].rstrip()


def read_metadata(document: Document, base_url: str, title: str = "") -> dict[str, str]:
    """Language, description, author, date (of publication, YYYY-MM-DD), canonical URL and site, where stated."""
    stated = _meta_statements(document)
    links = document.select("link[rel~=canonical i]")
    scripts = json_ld.sources_in(document)
    root = document.root
    language = (root and (root.attr("lang") or root.attr("xml:lang"))) or ""
    if not (stated or links or scripts or _may_have_byline(document)):
        found = {"language": language and _language(language), "date": day_in_address(base_url)}
        return {key: value for key, value in found.items() if value}

    hrefs = [link.attr("href") or "" for link in links] + stated.get("canonical", [])
    addresses = [url for href in hrefs if href.strip() and (url := normalize(href.strip(), base_url))]
    data = LinkedData(scripts, [base_url, *addresses]) if scripts else None
    if data:
        _add_linked_data(stated, data)
    found = {
        "language": _first(map(_language, [language, *stated.get("language", ())])),
        "description": _first(stated.get("description", ())),
        **({} if data and data.is_listing else _author_and_date(document, title, stated, base_url)),
        "canonical": _first(addresses),
        "site": choose_name(title, stated["site"]) if "site" in stated else "",
    }
    return {key: value if key == "canonical" else value[:MAX_LENGTH] for key, value in found.items() if value}


def _meta_statements(document: Document) -> _Statements:
    metas: dict[str, str] = {}
    for meta in document.select("meta"):
        name = meta.attr("name") or meta.attr("property") or meta.attr("http-equiv")
        if not name and meta.attr("itemprop") == "datePublished" and meta.closest("head"):
            name = "datePublished"
        if name and (name := name.lower()) in _META_FIELDS and (content := one_line(meta.attr("content") or "")):
            if name == "citation_author" and name in metas:  # one element for each author
                metas[name] = f"{metas[name][:MAX_LENGTH]}; {content}"
            metas.setdefault(name, content)
    stated: _Statements = {}
    for name in sorted(metas, key=_META_FIELDS.__getitem__):
        stated.setdefault(_META_FIELDS[name][0], []).append(metas[name])
    return stated


def _add_linked_data(stated: _Statements, data: LinkedData) -> None:
    """It ranks below the meta elements, except for the author: many themes name the site's owner on every page."""
    for key, field in pairs("metadata.properties").items():
        if values := data.values(key):
            stated.setdefault(field, []).extend(values)
    if authors := data.values("author") or data.values("creator"):
        stated["author"] = authors + stated.get("author", [])
    stated.setdefault("site", []).extend(data.site_names())


def _may_have_byline(document: Document) -> bool:
    """The search walks the page several times. A page of a manual, with code and no feed, is spared it."""
    if document.select("time") or document.select('link[type$="+xml"][rel=alternate]'):
        return True
    return document.find("code") is None and document.select_one(css("metadata.may_have_byline")) is not None


def _author_and_date(document: Document, title: str, stated: _Statements, url: str) -> dict[str, str]:
    author = _first(without_by(name) for name in stated.get("author", ()) if not name.startswith(_ADDRESSES))
    date = _first(map(read_day, stated.get("date", []) + stated.get("any_date", [])))
    is_article = "article" in stated.get("type", ())
    if not (author and date) and (is_article or date or _may_have_byline(document)):
        byline = Byline(document, title, is_article)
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
