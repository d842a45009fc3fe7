"""From a parsed page to its scan."""

from collections.abc import Generator

from msgspec.structs import replace

from sitefold.extract import links, redirects, shells
from sitefold.extract.controls import link_kinds
from sitefold.extract.facts import Facts
from sitefold.extract.frames import content_frames
from sitefold.extract.outline import read_outline, without_layout
from sitefold.extract.signs import links_about_errors, read_signs, wall_of
from sitefold.model.pages import PageScan, ScanOptions
from sitefold.policy.traps import can_count, text_digests
from sitefold.urls.normalize import normalize_all


def scan_in_passes(facts: Facts, options: ScanOptions, *, rendered: bool) -> Generator[None, None, PageScan]:
    """It yields after each pass, so that a batch of pages can take that together."""
    document, url, base = facts.document, facts.url, links.base_of(facts)
    if options.outline:
        return PageScan(outline=replace(read_outline(facts, base), about_errors=links_about_errors(facts, base)))
    moved = redirects.meta_refresh(facts, base)
    moved, script_links = (moved, []) if moved else redirects.script_targets(facts, base)
    if moved:
        return PageScan(refresh=moved)
    yield

    head_links = links.HeadLinks(facts)
    embedded = links.embedded_documents(facts, base) if options.documents else []
    hrefs = links.hrefs_of(facts) + embedded + head_links.pages + script_links
    log_out, changing, controls, shown = link_kinds(document, url, base) if options.actions else ([], [], [], [])
    if clicked := links.click_targets(facts):
        if options.actions:  # behind a log-in, what is no link may well be a button
            controls = sorted(set(normalize_all(clicked, base)).difference(normalize_all(hrefs, base)).union(controls))
        hrefs += clicked
    yield

    urls = normalize_all(hrefs, base)
    in_prose = links.prose_links(facts, urls, base)
    yield

    exact, words = text_digests(url, without_layout(facts) if can_count(url) else facts.text)
    yield

    shell = shells.shell_of(facts, rendered=rendered)
    yield

    directives = links.robots_directives(facts, options.product)
    signs = read_signs(facts, base, urls, noindex=not directives.isdisjoint(("noindex", "none")))
    yield

    return PageScan(
        links=urls + (links.hash_routes(hrefs, base) if rendered else []),
        pictures=normalize_all(links.picture_sources(document), base) if options.pictures else [],
        sitemaps=normalize_all(head_links.sitemaps, base),
        log_out=log_out,
        changing=changing,
        controls=controls,
        shown=shown,
        unendorsed=links.unendorsed_links(facts, base),
        in_prose=in_prose,
        frames=content_frames(facts),
        nofollow=not directives.isdisjoint(("nofollow", "none")),
        signs=signs,
        needs_browser=shell == "empty",
        may_need_browser=shell == "likely",
        wall=wall_of(facts),
        exact=exact,
        words=words,
    )
