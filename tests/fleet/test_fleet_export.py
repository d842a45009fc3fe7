"""An export takes the place of an earlier one only if it is as good."""

import sitefold
from fleet.harness import CRAWLER, PARSER
from sitefold import changes
from support.sites import wire

PATHS = [f"/p{n}" for n in range(5)]


def test_an_export_is_replaced_only_by_a_good_one(fleet, site):
    workers = [fleet.start(program) for program in (CRAWLER, PARSER)]
    site.hub(*PATHS)
    good = fleet.crawl(site, "--retries", 0).files

    for answer, status in ((wire(status=503), 1), (wire("<title>Maintenance</title><p>Back soon.</p>"), 3)):
        site.routes = dict.fromkeys(["/", *PATHS], answer)
        run = fleet.crawl(site, "--retries", 0)
        assert (run.status, run.files) == (status, good)
    assert "--accept-changes" in run.stderr

    site.routes = {}
    site.hub(*PATHS[:2])
    smaller = fleet.crawl(site)
    assert (smaller.status, set(smaller.pages)) == (0, {"/", *PATHS[:2]})
    assert [(each.change, each.run) for each in changes(smaller.output, since=1)].count(("removed", 2)) == 3
    assert sitefold.open(smaller.output).show("/p4", at=1).text.encode() in good.values()

    for worker in workers:
        worker.kill()
        worker.wait()
    fleet.seed(site.url(), "--fresh")
    unfinished = fleet.export(site.origin)
    assert (unfinished.status, unfinished.files) == (3, smaller.files)


def test_a_crawl_that_forgot_the_log_in_replaces_no_export(fleet, site):
    fleet.start(PARSER)
    worker = fleet.start(CRAWLER, "--header", "Cookie: session=1")
    site.hub(*PATHS)
    good = fleet.crawl(site).files
    site.hub(PATHS[0])
    expired = fleet.crawl(site)
    assert (expired.status, expired.files) == (3, good)

    worker.terminate()
    worker.wait()
    fleet.start(CRAWLER)
    forgotten = fleet.crawl(site)
    assert (forgotten.status, forgotten.files) == (2, good)
    assert set(fleet.export(site.origin, "--defaults").pages) == {"/", PATHS[0]}


def test_an_export_keeps_the_pages_of_a_small_outage(fleet, site):
    for program in (CRAWLER, PARSER):
        fleet.start(program)
    others = [f"/other{n}" for n in range(12)]
    site.hub("/guide/", *PATHS, *others)
    site.page("/guide/", links=["/guide/a"])
    site.page("/guide/a")
    site.page("/unlinked")
    site.text("/sitemap.xml", site.url("/unlinked"))
    good = fleet.crawl(site).pages
    assert {"/guide/a", "/unlinked"} < good.keys()

    site.routes |= dict.fromkeys(["/guide/", "/guide/a", "/sitemap.xml"], wire(status=404))
    site.routes["/p0"] = wire(status=403)
    site.routes["/p1"] = wire("<title>Chyba</title><nav><a href=/>Domů</a></nav><p>Zkuste to později.</p>")
    for _ in range(2):
        run = fleet.crawl(site)
        assert (run.status, run.pages) == (3, good)
