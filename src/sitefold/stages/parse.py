"""A stored body in; its links and its Markdown out. This is all that a worker process runs."""

from functools import lru_cache

import msgspec
from turbohtml import Document

from sitefold.events import Failed, Moved, Reason
from sitefold.extract import links, signs
from sitefold.extract.convert import ContentOptions, convert, remove_matches
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import escape_line
from sitefold.extract.template import Template
from sitefold.links.traps import page_prints
from sitefold.links.urls import normalize_all
from sitefold.stages.jobs import (
    NO_TEMPLATE,
    Converted,
    Learnt,
    LearnTemplate,
    Reading,
    ReadPage,
    Recipe,
    Survey,
    Wants,
    digest,
    unpack,
)
from sitefold.steps import Steps, alone, together

_GIANT = 5  # times the usual size
_NEVER_GIANT = 50_000  # bytes, packed


def read_page(job: ReadPage) -> Reading | Failed:
    return alone(_read(job))


def read_pages(jobs: list[ReadPage]) -> list[Reading | Failed]:
    """Cheaper than one by one, but their trees are all in memory at once."""
    return together(map(_read, jobs))


def learn_template(job: LearnTemplate) -> Learnt | Failed:
    from sitefold.extract.template import learn

    # A giant, such as a whole index, costs as much as all the others and shows the same frame.
    middle = sorted(len(page.packed_body) for page in job.sample)[len(job.sample) // 2]
    sample = [page for page in job.sample if len(page.packed_body) <= max(_GIANT * middle, _NEVER_GIANT)]
    try:
        return Learnt(msgspec.json.encode(learn(_without(_parse(page), job.remove) for page in sample)))
    except Exception as error:  # the pages can still be converted, each alone
        return _failure(job.url, error)


def convert_html(document: Document, url: str, recipe: Recipe) -> Converted:
    return alone(_convert(document, url, recipe))


def _read(job: ReadPage) -> Steps[Reading | Failed]:
    try:
        return (yield from _read_html(job)) if job.mime_type == "text/html" else _read_document(job)
    except Exception as error:  # a fault in a parser, or in us, must cost this page alone
        return _failure(job.url, error)


def _convert(document: Document, url: str, recipe: Recipe) -> Steps[Converted]:
    options = ContentOptions(recipe.content, recipe.select, recipe.remove)
    done = yield from convert(document, url, options, [_template(text) for text in recipe.templates])
    return Converted(
        title=done.title,
        heading=escape_line(done.title),
        markdown=done.markdown.encode(errors="replace"),
        metadata=done.metadata,
        fingerprint=done.fingerprint,
        fit=NO_TEMPLATE if done.select_matched or recipe.content == "full" else done.fit,
        select_matched=done.select_matched,
        remove_matched=done.remove_matched,
    )


def _read_html(job: ReadPage) -> Steps[Reading | Failed]:
    document = _parse(job)
    yield
    survey = _survey(document, job, job.wants) if job.wants else Survey()
    if len(survey.links) > links.MOST_LINKS:
        return Failed(job.url, Reason.TOO_MANY_LINKS, f"more than {links.MOST_LINKS} links")
    if job.recipe is None or survey.refresh or survey.needs_browser:
        return Reading(survey)
    yield
    return Reading(survey, (yield from _convert(document, job.url, job.recipe)))


def _read_document(job: ReadPage) -> Reading | Failed:
    from io import BytesIO

    from sitefold.extract.processors import base, converters

    document = base.Document(job.url, job.mime_type, BytesIO(unpack(job.packed_body)), job.charset)
    try:
        page = converters.convert_document(document)
    except base.DocumentError as error:
        return Failed(job.url, error.reason, str(error))
    heading, markdown = escape_line(page.title), page.markdown.encode(errors="replace")
    fingerprint = digest(heading.encode() + b"\n" + markdown)
    return Reading(Survey(), Converted(page.title, heading, markdown, page.metadata, fingerprint))


def _survey(document: Document, job: ReadPage, wants: Wants) -> Survey:
    base, metas = links.base_of(document, job.url), document.select("meta")
    if refresh := links.refresh_target(metas, job.url, base):
        return Survey(refresh=Moved(job.url, refresh[0], 200, permanent=refresh[1] == 0))
    hrefs, text = links.hrefs_of(document), signs.visible_text(document)
    exact, words = page_prints(job.url, text)
    return Survey(
        links=normalize_all(hrefs, base) + (links.hash_routes(hrefs, base) if job.rendered else []),
        pictures=normalize_all(links.picture_sources(document), base) if wants.pictures else [],
        log_out=links.log_out_links(document, base) if wants.log_out else [],
        nofollow=not links.robots_directives(metas, wants.product).isdisjoint(("nofollow", "none")),
        needs_browser=(signs.is_still_empty if job.rendered else signs.is_empty_shell)(document, text),
        wall=signs.wall_of(document, text),
        exact=exact,
        words=words,
    )


def _failure(url: str, error: Exception) -> Failed:
    return Failed(url, Reason.CONVERSION_FAILED, f"{type(error).__name__}: {error}"[:200])


def _parse(job: ReadPage) -> Document:
    return parse_html(unpack(job.packed_body), "utf-8" if job.rendered else job.charset)


def _without(document: Document, selector: str) -> Document:
    remove_matches(document, selector)
    return document


@lru_cache(256)
def _template(text: bytes) -> Template:
    return msgspec.json.decode(text, type=Template)
