"""Small imitations of a wiki, a shop and a code browser, with the junk that such software links to."""

import hashlib
import re
from urllib.parse import parse_qsl

from support.sites import html_page, prose, wire

NOINDEX = '<meta name="robots" content="noindex, follow">'
COLOURS = ["red", "green", "blue", "black", "white", "grey"]
HASHES = [hashlib.sha256(bytes([n])).hexdigest()[:40] for n in range(12)]
FILES = ["mill.c", "weir.c", "lock.c", "ferry.c"]


def serve_wiki(site, size=30):
    """Return the paths of its real pages. One is linked only from a list that says noindex."""
    names = [prose(number, 1)[:-1] + str(number) for number in range(size)]

    def article(name, links):
        tools = [f"/index.php?title={name}&{query}" for query in ("action=edit", "action=history", "oldid=7")]
        tools += [f"/wiki/Special:WhatLinksHere/{name}", f"/index.php?title=Special:Login&returnto={name}"]
        return wire(html_page(name, links=[*links, *tools]))

    def special(request):
        if request.path.startswith(("/index.php?", "/wiki/Special:")):
            return wire(html_page(request.path, links=["/", f"/index.php?diff={len(request.path)}"], head=NOINDEX))
        return wire(status=404)

    paths = [f"/wiki/{name}" for name in names]
    site.routes |= {path: article(names[n], paths[2 * n + 1 : 2 * n + 3]) for n, path in enumerate(paths)}
    site.routes["/"] = article("Main", [paths[0], "/wiki/Special:Orphans"])
    site.routes["/wiki/Special:Orphans"] = wire(html_page("orphans", links=["/wiki/Orphan"], head=NOINDEX))
    site.routes["/wiki/Orphan"] = article("Orphan", [])
    site.fallback = special
    return {"/", "/wiki/Orphan", *paths}


def serve_shop(site, size=24):
    """Return the paths of its real pages. Nothing but their text tells its filters and review forms from those."""
    goods = [f"/goods/item-{number}/" for number in range(size)]

    def listing(request):
        path, _, query = request.path.partition("?")
        if path != "/shop/":
            return wire(status=404)
        pairs = parse_qsl(query)
        chosen = {value for name, value in pairs if name == "tint"}
        page = int(dict(pairs).get("page", 1))
        shown = [each for n, each in enumerate(goods) if not chosen or COLOURS[n % len(COLOURS)] in chosen]
        cards = "".join(
            f"<li class=card><h3><a href={each}>{each[7:-1]}</a></h3><p>{prose(each, 8)}</p></li>"
            for each in shown[8 * page - 8 : 8 * page]
        )
        filters = ["&".join(f"tint={each}" for each in sorted(chosen ^ {colour})) for colour in COLOURS]
        more = ["&".join([*(f"tint={each}" for each in sorted(chosen)), f"page={page + 1}"])] * (len(shown) > 8 * page)
        links = "".join(f'<a href="/shop/{"?" * bool(query)}{query}">More</a>' for query in filters + more)
        return wire(f"<title>Shop</title><main><h1>Shop</h1><p>{len(shown)} results<ul>{cards}</ul>{links}</main>")

    form = "<form method=post><label>Name <input name=a></label><textarea></textarea><button>Send</button></form>"
    for path in goods:
        site.page(path, f'<a href="{path}reviews/add/">Review</a>', title=path[7:-1])
        site.routes[f"{path}reviews/add/"] = wire(html_page(path, form, title=path[7:-1]))
    site.page("/", links=["/shop/"])
    site.fallback = listing
    return {"/", "/shop/", "/shop/?page=2", "/shop/?page=3", *goods}


def links(paths, name="Go"):
    return " ".join(f'<a href="{path}">{name}</a>' for path in paths)


def page(title, body, menu=()):
    return wire(f"<title>{title}</title><nav>{links(menu)}</nav><main>{body}</main>")


def code(name, age=0):
    return f"<pre>{prose(name, 30)}\n{prose(name + str(age), 20)}</pre>"


def serve_code_browser(site):
    def log(hashes):
        return "".join(f'<p>2031-05-03 <a href="/r/commit/?id={each}">{prose(each, 3)}</a> Ann' for each in hashes)

    def tabs(rest):
        return [f"/r/{tab}/{rest}" for tab in ("tree", "log", "blame")]

    site.routes["/"] = page("Mill", "<p>A repository.", ["/r/tree/", "/r/log/"])
    site.routes["/r/log/"] = page("Log", log(HASHES))
    site.routes["/r/tree/"] = page("Tree", links(f"/r/tree/{name}" for name in FILES))
    for name in FILES:
        site.routes[f"/r/tree/{name}"] = page(name, code(name), tabs(name))
        site.routes[f"/r/blame/{name}"] = page(f"Blame of {name}", log(HASHES[:2]) + code(name), tabs(name))
        site.routes[f"/r/log/{name}"] = page("Log", f"<p>path: {name}{log(HASHES[::2])}", tabs(name))
    for age, each in enumerate(HASHES):
        old = [f"/r/tree/{name}?id={each}" for name in [*FILES, *["deleted.c"] * (age == 11)]]
        site.routes[f"/r/commit/?id={each}"] = page(prose(each, 3), code(each) + links(old), [f"/r/diff/?id={each}"])
        site.routes[f"/r/diff/?id={each}"] = page("Diff", code(each), [f"/r/commit/?id={each}"])
        for path in old:
            name = re.search(r"\w+\.c", path)[0]
            site.routes[path] = page(name, code(name, age))
    commits = [f"/r/commit/?id={each}" for each in HASHES]
    return {"/", "/r/log/", "/r/tree/", *commits, *(f"/r/tree/{name}" for name in FILES), old[-1]}
