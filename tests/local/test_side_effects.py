"""Behind a log-in, no way to a URL gets past the rule on controls. policy/test_controls.py has the rule itself."""

from support.browsers import needs_chromium, shell
from support.sites import prose, redirect, wire

LOG_IN = ("--header", "Cookie: sid=1")


def test_a_redirect_leads_to_no_control_but_to_a_records_title(site, command):
    site.page("/", links=["/a", "/b", "/c", "/d", "/t/12"])
    site.routes["/a"] = redirect("/servers/2/drain", 302)
    site.routes["/b"] = redirect("/sair", 302)
    site.page("/c", head='<meta http-equiv="refresh" content="0; url=/orders/8/anuluj">')
    site.routes["/d"] = wire("<p>Wait", refresh="0; url=/posts/7/delete")
    site.routes["/t/12"] = redirect("/t/12/flour", 301)
    site.page("/t/12/flour")

    run = command.crawl(site, *LOG_IN)

    assert set(site.requested) == {"/", "/a", "/b", "/c", "/d", "/t/12", "/t/12/flour"}
    assert set(run.pages) == {"/", "/t/12/flour"}


def test_robots_txt_and_sitemaps_lead_to_no_control(site, command):
    site.page("/")
    site.page("/servers/1/firewall")
    sitemaps = ("/logout", "/moved.xml", "/pages.txt")
    site.text("/robots.txt", "\n".join(f"Sitemap: {site.url(path)}" for path in sitemaps))
    site.routes["/moved.xml"] = redirect("/posts/7/delete", 302)
    site.text("/pages.txt", "\n".join(map(site.url, ("/servers/1/firewall", "/posts/8/delete", "/abmelden"))))

    run = command.crawl(site, *LOG_IN)

    assert {"/logout", "/posts/7/delete", "/posts/8/delete", "/abmelden"}.isdisjoint(site.requested)
    assert set(run.pages) == {"/", "/servers/1/firewall"}


def test_a_robots_txt_that_redirects_to_the_log_out_has_no_rules(site, command):
    site.page("/")
    site.routes["/robots.txt"] = redirect("/logout", 302)

    assert set(command.crawl(site, *LOG_IN).pages) == {"/"}
    assert "/logout" not in site.requested


@needs_chromium
def test_scripts_get_their_data_but_give_no_order(site, command):
    site.routes["/api/servers/2/uptime"] = wire(prose("uptime"), content_type="text/plain")
    site.routes["/api/session"] = redirect("/logout", 302)
    site.routes["/"] = shell(
        code="""
        const post = (body) => ({method: "POST", body});
        await Promise.allSettled([
          fetch("/sair"), fetch("/api/session"), fetch("/api/messages/5/delete"),
          fetch("/api/servers/2/drain", post("")),
          fetch("/graphql", post(JSON.stringify({query: "mutation { markRead }"}))), fetch("/api/search", post("mill")),
        ]);
        const text = await (await fetch("/api/servers/2/uptime")).text();
        root.innerHTML = `<p>${text}</p><a href="/servers/2/hibernate">Hibernate</a>`;"""
    )

    run = command.crawl(site, *LOG_IN, "--render", "always")

    assert set(site.requested) == {"/", "/api/session", "/api/search", "/api/servers/2/uptime"}
    assert run.ending("/servers/2/hibernate") == ("skipped", "changes-site")
