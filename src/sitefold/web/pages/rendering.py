"""Fill a template, and send it under a policy that lets nothing run but our own script."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sitefold.model.wording import counted
from sitefold.web.pages import urls, wording
from sitefold.web.pages.diffs import chart_of
from sitefold.web.pages.forms import FIELDS

STATIC = {file.name: file.read_bytes() for file in (Path(__file__).parent / "static").iterdir()}
_VERSIONS = {name: hashlib.sha256(data).hexdigest()[:10] for name, data in STATIC.items()}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)

Number = Annotated[int, Query(ge=1, le=10**9)]  # of a list's page, or of a part
Run = Annotated[int | None, Query(ge=0, le=10**6)]


class Paging(NamedTuple):
    text: str
    back: str | None
    onward: str | None


def render(
    request: Request, template: str, status: int = 200, /, *, with_pictures: bool = False, **values: Any
) -> Response:
    values |= {
        "here": request.scope["path"],
        "has_token": request.app.state.access.has_token,
        "done": wording.DONE.get(request.query_params.get("done", "")),
        "link": lambda **changes: link(request, **{"p": None, "part": None, "section": None} | changes),
        "with_pictures": with_pictures,
    }
    html = _TEMPLATES.get_template(template).render(values).encode(errors="replace")
    headers = {
        "Content-Security-Policy": _POLICY + " http: https:" * with_pictures,
        "X-DNS-Prefetch-Control": "off",
    }
    return HTMLResponse(html, status, headers)


def see(target: str) -> Response:
    """After a form, so that a reload does not send it again."""
    return RedirectResponse(target, 303)


def link(request: Request, **changes: object) -> str:
    """This view with other parameters."""
    return urls.href(quote(request.scope["path"]), **{**request.query_params, "done": None, **changes})


def paging(request: Request, number: int, size: int, total: int, noun: str = "") -> Paging:
    first, last = min((number - 1) * size + 1, total), min(number * size, total)
    text = f"{noun}{first:,}–{last:,} of {total:,}" if total > size else f"{noun}{total:,} in all"
    back = link(request, p=number - 1 if number > 2 else None) if number > 1 else None
    return Paging(text, back, link(request, p=number + 1) if last < total else None)


def _time(moment: datetime, text: str, attribute: str = "") -> Markup:
    return Markup('<time datetime="{}"{}>{}</time>').format(moment.isoformat(), Markup(attribute), text)


def _ago(moment: datetime) -> Markup:
    span = wording.span((datetime.now(UTC) - moment).total_seconds())
    return _time(moment, f"{span} ago" if span else "just now")


def _ahead(moment: datetime) -> Markup:
    span = wording.span((moment - datetime.now(UTC)).total_seconds())
    return _time(moment, f"in {span}" if span else "any moment")


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "static": lambda name: f"/static/{name}?v={_VERSIONS[name]}",
    "href": urls.href,
    "crawl_href": urls.crawl_href,
    "page_href": urls.page_href,
    "chart_of": chart_of,
    "standing": wording.standing,
    "reason_words": wording.reason_words,
    "FIELDS": FIELDS,
    "OUTCOMES": wording.OUTCOMES,
    "PASSES": wording.PASSES,
    "STAGES": wording.STAGES,
    "WALLS": wording.WALLS,
}
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "counted": counted,
    "sentence": wording.sentence,
    "detail": wording.without_flags,
    "every": wording.every_words,
    "address": urls.address,
    "folder_name": urls.folder_name,
    "fragment": lambda name: f"#{quote(urls.heading_id(name))}",
    "ago": _ago,
    "ahead": _ahead,
    "day": _day,
    "date": lambda moment: _time(moment, _day(moment), " data-local"),
}
_TEMPLATES.tests |= {"web_url": urls.is_web_url, "about_flags": wording.is_about_flags}
