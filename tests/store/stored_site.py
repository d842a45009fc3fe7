"""The site that the stored folders were crawled from. It is served as a proxy, so that its URLs have no port."""

from support.documents import line, pdf
from support.sites import html_page, prose, redirect, wire, with_etag

ORIGIN = "http://stored.localhost"
TREE_FLAGS = ("--layout", "tree", "--images", "--documents", "--header", "Authorization: Bearer stored-key")
PAGES = [f"/page/{number}" for number in range(12)]


def serve(site):
    def page(path, links=()):
        return with_etag(html_page(path, links=links) + f"<footer>{prose('footer', 9)}</footer>")

    routes = {path: page(path, ["/", "/page/0", "/page/1"]) for path in PAGES}
    routes["/"] = page("/", [*PAGES, "/old", "/missing", "/page/0?utm_source=x", "/a.zip"])
    routes["/page/0?utm_source=x"] = routes["/page/0"]
    routes["/old"] = redirect("/page/1", 301)
    routes["/robots.txt"] = wire("User-agent: *\nDisallow: /office", content_type="text/plain")
    site.routes = {ORIGIN + path: route for path, route in routes.items()}


def serve_unlinked(site, *, second_night):
    """On the second night, nothing links to /forgotten, and a page that only the sitemap lists leads to a calendar."""
    routes = {
        "/": wire(html_page("/", links=["/b", "/a"] if second_night else ["/b", "/a", "/forgotten"])),
        "/a": wire(html_page("/a", links=["/old"])),
        "/b": wire(html_page("/b", links=["/old"])),
        "/old": redirect("/new", 301),
        "/forgotten": wire(html_page("/forgotten", links=["/forgotten/child"])),
        "/sitemap.xml": wire(f"{ORIGIN}/listed", content_type="text/plain"),
        "/listed": wire(html_page("/listed", links=["/day/0", "http://elsewhere.localhost/"] * second_night)),
    }
    routes |= {path: wire(html_page(path)) for path in ("/new", "/forgotten/child")}
    for day in range(8):
        routes[f"/day/{day}"] = wire(html_page("day", f"<p>Day {day}</p>", [f"/day/{min(day + n, 7)}" for n in (1, 2)]))
    site.routes = {ORIGIN + path: route for path, route in routes.items()}


def serve_tree(site, *, second_night):
    """With what 0.1.0 stored wrongly: a PDF that is called text, a URL with markup, and a link that logs out."""
    links = "".join(f'<p><a href="{path}">A page</a></p>' for path in ("/a", "/b#top", "/c", "/*x*", "/report.txt"))
    routes = {path: wire(html_page(path, '<p><a href="/c">Next</a></p>')) for path in ("/a", "/c", "/*x*", "/bye")}
    routes["/"] = wire(html_page("/", f'{links}<p><img alt="A dot" src="/dot.gif"> <a href="/bye">Log out</a></p>'))
    routes["/b"] = wire(html_page("/b", "<p>Closed on Mondays.</p>" * second_night))
    routes["/dot.gif"] = wire(b"GIF89a and some pixels", content_type="image/gif")
    routes["/report.txt"] = wire(pdf([line("The tide is high.")]), content_type="text/plain")
    site.routes = {ORIGIN + path: route for path, route in routes.items()}


def crawl(command, site, *flags, output="output"):
    words = ("--url", ORIGIN, "--proxy", site.origin, "--rate", 0, "--output", output, *flags)
    return command.run(*words, output=output, origin=ORIGIN)
