"""Convert one page, with no crawl."""

from collections.abc import Mapping
from typing import Literal

from sitefold.api.keywords import Texts
from sitefold.documents.base import Page, make_page
from sitefold.model.errors import UsageError, hide_logins
from sitefold.pipeline.options import check_selectors, convert_options_for
from sitefold.settings import load_settings
from sitefold.urls.normalize import as_typed, normalize


def convert(
    html: str | bytes,
    url: str = "",
    *,
    content: Literal["main", "full"] = "main",
    select: Texts = "",
    remove: Texts = "",
    field: Texts | Mapping[str, str] = "",
) -> Page:
    """Convert HTML, or the bytes of a document, as `crawler convert` does, with no network. Raises CrawlError.

    Links are resolved against `url`. Without it, relative links stay as written, and are not in `Page.links`.
    """
    from sitefold.read import read_file

    if not isinstance(html, str | bytes):
        raise TypeError(f"expected HTML as str or bytes, not {type(html).__name__}")
    settings = load_settings({"content": content, "select": select, "remove": remove, "field": field}, {})
    check_selectors(settings)
    url = _address(url) if url else ""
    page, links = read_file(html, url, convert_options_for(settings), settings.max_size)
    return make_page(url, page.title, page.markdown.decode(), links, page.metadata, page.fields)


def _address(text: str) -> str:
    try:
        return normalize(as_typed(text)) or ""
    except ValueError as error:
        raise UsageError(f"url: cannot resolve links against {hide_logins(text)[:200]!r}: {error}") from None
