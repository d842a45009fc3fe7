"""From a parsed page to its scan."""

from turbohtml import Document

from sitefold.extract import links, page_type, redirects, shells
from sitefold.extract.controls import link_kinds
from sitefold.extract.metadata import read_title
from sitefold.extract.outline import read_outline, without_layout
from sitefold.extract.signs import read_signs
from sitefold.model.pages import PageScan, ScanOptions
from sitefold.policy.traps import can_count, text_digests
from sitefold.urls.normalize import normalize_all


def scan_page(document: Document, url: str, options: ScanOptions, *, rendered: bool) -> PageScan:
    if options.outline:
        return PageScan(outline=read_outline(document, read_title(document)))
    base = links.base_of(document, url)
    metas = document.select("meta")
    text = page_type.visible_text(document)
    moved = redirects.meta_refresh(metas, url, base)
    script_links: list[str] = []
    if not moved:
        moved, script_links = redirects.script_targets(document, text, url, base)
    if moved:
        return PageScan(refresh=moved)

    head_links = links.HeadLinks(document)
    embedded = links.embedded_documents(document, base) if options.documents else []
    hrefs = links.hrefs_of(document) + embedded + head_links.pages + script_links
    directives = links.robots_directives(metas, options.product)
    exact, words = text_digests(url, without_layout(document, text) if can_count(url) else text)
    log_out, changing, controls, shown = link_kinds(document, url, base) if options.actions else ([], [], [], [])
    noindex = not directives.isdisjoint(("noindex", "none"))
    shell = shells.shell_of(document, text, rendered=rendered)
    return PageScan(
        links=normalize_all(hrefs, base) + (links.hash_routes(hrefs, base) if rendered else []),
        pictures=normalize_all(links.picture_sources(document), base) if options.pictures else [],
        sitemaps=normalize_all(head_links.sitemaps, base),
        log_out=log_out,
        changing=changing,
        controls=controls,
        shown=shown,
        unendorsed=links.unendorsed_links(document, url, base),
        nofollow=not directives.isdisjoint(("nofollow", "none")),
        signs=read_signs(document, url, base, read_title(document), text, noindex=noindex),
        needs_browser=shell == "empty",
        may_need_browser=shell == "likely",
        wall=page_type.wall_of(document, text),
        exact=exact,
        words=words,
    )
