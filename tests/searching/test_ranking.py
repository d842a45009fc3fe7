"""One ranking over a library, and over the versions of a manual."""

import json

import pytest

from sitefold import Crawler, UsageError, search
from support.sites import prose


def paths(query, **where):
    return ["/" + hit.url.split("/", 3)[3] for hit in search(query, **where)]


def crawl(site, start, folder, **settings):
    Crawler(site.url(start), output=folder, rate=0, scope="path", workers=0, select="main", **settings).crawl()


@pytest.fixture
def library(site, tmp_path):
    others = [f"/b/{n}" for n in range(30)]
    site.page("/a/", links=["branch"], title="Quernstone manual")
    site.page("/a/branch", "<h2>Create a branch</h2><p>To create a branch, name it. A branch is cheap.</p>")
    site.page("/b/", links=["branch", *others], title="Welcome")
    site.page("/b/branch", "<h2>Canals</h2><p>Create a branch of the canal, as for a quernstone.</p>")
    for path in others:
        site.page(path)
    crawl(site, "/a/", tmp_path / "library/small")
    crawl(site, "/b/", tmp_path / "library/sluice")
    return tmp_path / "library"


def test_a_small_crawl_is_ranked_as_if_it_were_part_of_the_large_one(site, library, tmp_path):
    Crawler([site.url("/a/"), site.url("/b/")], output=tmp_path / "both", rate=0, select="main").crawl()

    for query in ("create a branch", "cheap canal", prose("/b/3", 3)):
        assert paths(query, library=library) == paths(query, output=tmp_path / "both")


@pytest.mark.parametrize(("name", "first"), [("Quernstone", "/a"), ("quernsto", "/a"), ("sluice", "/b")])
def test_a_word_that_names_a_crawl_counts_for_it(library, name, first):
    assert paths(f"{name} create a branch", library=library)[0] == f"{first}/branch"


def test_the_command_names_each_hits_crawl_and_passes_over_a_damaged_one(library, command):
    (library / "broken/.crawl").mkdir(parents=True)
    (library / "broken/.crawl/state.sqlite").write_bytes(b"not a database" * 100)

    run = command.run("search", "branch", "--library", library, "--json")

    assert [json.loads(line)["crawl"] for line in run.stdout.splitlines()] == ["small", "sluice"]
    assert (run.status, "broken was not searched" in run.stderr) == (0, True)
    assert "[small]\n" in command.run("search", "branch", "--library", library).stdout
    assert command.run("search", "branch", "--library", library, "--output", "x").status == 2
    with pytest.raises(UsageError, match="not both"):
        search("branch", "x", library=library)


def test_a_page_that_two_crawls_hold_comes_once_in_its_newest_version(site, tmp_path):
    for name, text in (("b", "Zeppelins pay double."), ("a", "Zeppelins pay thrice."), ("b", "Zeppelins pay once.")):
        site.page("/", f"<p>{text}</p>")
        crawl(site, "/", tmp_path / name)

        assert [(hit.crawl, text in hit.markdown) for hit in search("zeppelins", library=tmp_path)] == [(name, True)]
    assert search("thrice", library=tmp_path) == []


@pytest.mark.parametrize(
    ("versions", "canonical", "query", "first"),
    [
        (["1.9/", "1.10/", "dev/"], None, "zeppelin ropes", "1.10/"),
        (["v1/", "v2/", "stable/"], None, "zeppelin ropes", "stable/"),
        (["13/", "14/", "15/"], None, "zeppelin ropes", "15/"),
        (["2.x/", "next/", ""], None, "zeppelin ropes", ""),
        (["spring/", "summer/", "autumn/"], "autumn/", "zeppelin ropes", "autumn/"),
        (["1.0/", "2.0/", "latest/"], "latest/", "zeppelin ropes in 2.0", "2.0/"),
    ],
)
def test_the_current_version_comes_before_its_copies(site, tmp_path, versions, canonical, query, first):
    head = f'<link rel="canonical" href="{site.url(f"/docs/{canonical}mooring")}">' if canonical else ""
    for n, version in enumerate(versions):
        body = f"<p>A zeppelin needs many ropes. {prose(n, 8 * (n + (version == first)))}</p>"
        site.page(f"/docs/{version}mooring", body, head=head, title="Mooring")
    site.hub(*(f"/docs/{version}mooring" for version in versions))
    crawl(site, "/", tmp_path)

    found = paths(query, output=tmp_path)

    assert (found[0], len(found)) == (f"/docs/{first}mooring", 3)


def test_a_section_that_is_only_its_heading_is_found_but_not_first(site, tmp_path):
    site.page("/", f"<h2>Zeppelin fares</h2><h2>Notes</h2><p>{prose(1)} A zeppelin is slow.</p><h2>Kites</h2>")
    crawl(site, "/", tmp_path)

    assert [hit.headings for hit in search("zeppelin fares", tmp_path)] == [["Notes"], ["Zeppelin fares"]]
    assert [hit.headings for hit in search("kites", tmp_path)] == [["Kites"]]


def test_a_hit_has_the_id_of_its_chunk_which_outlasts_other_changes(site, command):
    def hit_after_a_crawl(intro):
        site.page("/", f"{intro}<h2>Airships</h2><p>Zeppelins pay double.</p>")
        crawl(site, "/", command.output)
        return search("zeppelins", command.output)[0]

    hit = hit_after_a_crawl("")
    assert hit_after_a_crawl("<h2>Boats</h2><p>They are slow.</p>") == hit
    command.run("rebuild")
    assert search("zeppelins", command.output) == [hit]
    chunks = map(json.loads, command.run("export", "--format", "chunks").stdout.splitlines())
    assert [chunk["markdown"] for chunk in chunks if chunk["id"] == hit.id] == [hit.markdown]
