"""The address of each view, and how a crawled URL is shown."""

import re
from urllib.parse import quote, unquote, urlencode

from sitefold.model.escapes import printable

TARGET = "section"  # the id of the block that a view's `section` names


def href(path: str, /, **query: object) -> str:
    """None and an empty text leave a parameter out."""
    given = {name: value for name, value in query.items() if value is not None and str(value)}
    return f"{path}?{urlencode(given, safe=':/', errors='replace')}" if given else path


def crawl_href(name: str, view: str = "", /, **query: object) -> str:
    return href(f"/crawls/{quote(name, safe='', errors='replace')}{view and '/'}{view}", **query)


def page_href(name: str, url: str, /, section: str = "", **query: object) -> str:
    return crawl_href(name, "page", url=url, **query, section=section) + (section and f"#{TARGET}")


def heading_id(name: str) -> str:
    """With a prefix, a crawled page cannot take an id of ours."""
    return f"h-{name}"


def is_web_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def address(url: str, near: str = "") -> str:
    """For the eye: decoded, without `https://`, and without its site if that is the site of `near`."""
    site = re.match(r"[^/]*//[^/]*(?=/)", near)
    text = url.removeprefix(site[0]) if site and url.startswith(f"{site[0]}/") else url.removeprefix("https://")
    return printable(unquote(text))


def folder_name(path: str, whole: bool = False) -> str:
    if whole or path.count("/") <= 3:
        return address(path).removesuffix("/") or "All sites"
    return address(path.split("/")[-2]) or "(no name)"
