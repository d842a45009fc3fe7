"""Small imitations of a wiki and a shop, with the junk that such software links to."""

from urllib.parse import parse_qsl

from support.sites import html_page, prose, wire

NOINDEX = '<meta name="robots" content="noindex, follow">'
COLOURS = ["red", "green", "blue", "black", "white", "grey"]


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
