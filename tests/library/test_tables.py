"""Fields through a crawl: the index, the exports, and their changes."""

import csv
import json

import pytest

import sitefold
from sitefold import Crawler, UsageError
from sitefold.events import SavePage
from sitefold.output.exports.csv_table import as_cell
from support.command import read_files
from support.sites import html_page, with_etag

PRICE = {"price": "meta[name=price]"}


def stock(site, path, price, size="S", body=""):
    site.page(path, body, head=f'<meta name="price" content="{price}"><meta name="size" content="{size}">')


def crawl(site, folder, **settings):
    return Crawler(site.url(), output=folder, rate=0, **settings).crawl()


def table(saved, **options):
    saved.export("csv", file := saved.path.parent / "table.csv", **options)
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def changed(saved, **options):
    return {change.url.rpartition("/")[2]: change.fields for change in saved.changes(**options)}


@pytest.fixture
def shop(site, tmp_path):
    stock(site, "/kettle", "£12")
    stock(site, "/ladder", "£31")
    site.hub("/kettle", "/ladder")
    assert crawl(site, tmp_path / "output", field=PRICE).warnings == []
    return sitefold.open(tmp_path / "output")


def test_fields_are_in_the_index_the_exports_and_the_page(site, shop, tmp_path):
    shop.export("jsonl", tmp_path / "all.jsonl")
    for file in (shop.path / "index.jsonl", tmp_path / "all.jsonl"):
        lines = map(json.loads, file.read_bytes().splitlines())
        assert [line.get("fields") for line in lines] == [None, {"price": "£12"}, {"price": "£31"}]
    assert shop.pages[site.url("/kettle")].fields == {"price": "£12"}
    rows = table(shop)
    assert ",".join(rows[0]) == "url,title,language,description,author,date,canonical,site,price"
    assert [row["price"] for row in rows] == ["", "£12", "£31"]


def test_a_field_changes_although_the_markdown_does_not(site, shop, command):
    stock(site, "/kettle", "£11")
    stock(site, "/ladder", "£31", body="<p>Now in green.</p>")
    assert shop.refresh().changes["changed"] == 2
    assert changed(shop) == {"kettle": {"price": ("£12", "£11")}, "ladder": {}}
    assert command.run("changes", "--field", "price").stdout == f"changed  {site.url('/kettle')}\n  price: £12 -> £11\n"
    assert json.loads(command.run("changes", "--field", "price", "--json").stdout)["fields"] == {
        "price": ["£12", "£11"]
    }
    assert [table(shop, at=run)[1]["price"] for run in (1, 2)] == ["£12", "£11"]

    assert shop.rebuild().changes == {"unchanged": 3}
    assert (changed(shop), list(changed(shop, since=1, field="price"))) == ({}, ["kettle"])
    stock(site, "/kettle", "£12")
    del site.routes["/ladder"]
    shop.refresh()
    assert changed(shop, since=1, field="price") == {"ladder": {"price": ("£31", None)}}


@pytest.mark.parametrize("is_rebuilt", [True, False])
def test_a_new_field_is_no_change_and_has_its_old_value(site, shop, is_rebuilt):
    fields = PRICE | {"size": "meta[name=size]"}
    if is_rebuilt:
        shop.rebuild(field=fields)
        assert changed(shop) == {}
    stock(site, "/kettle", "£12", size="M")
    shop.refresh(field=fields)
    assert changed(shop, since=1) == {"kettle": {"size": ("S", "M")}}
    shop.rebuild(field={"price": "h1"})
    assert changed(shop) == {}
    assert changed(shop, since=1, field="price") == {}


def test_a_stamp_in_an_address_is_no_change(site, tmp_path):
    for stamp in ("1a2b3c", "4d5e6f"):
        site.page("/", head=f'<link rel="icon" href="/kettle.png?v={stamp}">')
        crawl(site, tmp_path, field="icon=link@href")
    saved = sitefold.open(tmp_path)
    assert (saved.changes(), saved.pages[site.url()].fields) == ([], {"icon": site.url("/kettle.png?v=4d5e6f")})


def test_pages_that_differ_only_in_a_field_are_no_duplicates(site, shop):
    site.routes["/ladder"] = site.routes["/kettle"].replace(b"12", b"31")
    shop.refresh()
    assert [row["price"] for row in table(shop)] == ["", "£12", "£31"]


def test_a_selector_that_matched_no_page_is_named(shop):
    warnings = shop.rebuild(field=PRICE | {"colour": ".colour"}, select=".absent").warnings
    assert [" ".join(warning.split()[:2]) for warning in warnings] == ["--select matched", "--field colour"]
    assert shop.refresh().warnings == warnings
    assert table(shop)[1]["colour"] == ""


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["refresh", "--field", "price=p["], "--field price: 'p['"),
        (["rebuild", "--field", "the price=p"], "'the price'"),
        (["rebuild", "--select", "p::"], "--select: 'p::'"),
        (["changes", "--field", "prize"], "'prize'; it has price"),
        (["changes", "--field", "prize", "--library", "."], "'prize'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(site, shop, command, words, named):
    site.log.clear()
    before = read_files(shop.path), shop.status()
    run = command.run(*words)
    assert (run.status, run.stderr.count("\n"), named in run.stderr) == (2, 1, True), run.stderr
    assert (read_files(shop.path), shop.status(), site.log) == (*before, [])


def test_the_library_refuses_an_unknown_field(shop):
    with pytest.raises(UsageError, match="prize"):
        shop.changes(field="prize")


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "-1+1", "+cmd|' /C x'!A0", " =1", "\t1", "-A1", "\uff1d1"])
def test_no_cell_is_a_formula(text):
    assert as_cell(text) == f"'{text}"
    assert as_cell(f"a;{text.strip()}") in (f"a;'{text.strip()}", "a;1", "a;\uff1d1")


@pytest.mark.parametrize("text", ["-4.5", "+3", "-1,299.00", "-20%", "-£5", "-1e3", "£12", "a = b", "a; b", "1;-2", ""])
def test_numbers_and_plain_text_stay(text):
    assert as_cell(text) == text


@pytest.fixture
def lists(site):
    site.page("/", links=["/list/1"])
    for number in (1, 2, 3):
        links = [f"/item/{number}", f"/list/{min(number + 1, 3)}"]
        site.routes[f"/list/{number}"] = with_etag(html_page(f"list {number}", links=links))
        site.page(f"/item/{number}")
    return [site.url(f"/item/{number}") for number in (1, 2, 3)]


def test_save_follows_every_link_and_writes_only_what_matches(site, lists, tmp_path):
    events = []
    result = crawl(site, tmp_path, save="/item/", on_event=events.append)
    saved = sitefold.open(tmp_path)
    assert (result.ok, result.warnings, result.reasons) == (True, [], {"skipped": {"not-saved": 4}})
    assert list(saved.pages) == sorted({event.url for event in events if isinstance(event, SavePage)}) == lists
    assert len(list(tmp_path.glob("*.md"))) == saved.export("markdown", tmp_path / "all.txt") == 3
    assert "--save" in saved.explain("/list/2").detail

    del site.routes["/item/2"]
    assert saved.refresh().changes == {"removed": 1, "unchanged": 2}
    assert "if-none-match" in site.requests("/list/2")[-1].headers
    assert (saved.rebuild().files, saved.refresh(fresh=True).files, saved.refresh(save="").files) == (2, 2, 6)


def test_only_saved_pages_count_towards_the_limit(site, lists, tmp_path):
    for _ in range(2):
        result = crawl(site, tmp_path, save="/item/", max_pages=2)
        assert (result.ok, result.warnings, list(sitefold.open(tmp_path).pages)) == (True, [], lists[:2])
    assert site.requested["/item/3"] == 0


def test_files_from_before_save_stay_until_they_are_pruned(site, lists, tmp_path):
    crawl(site, tmp_path)
    assert crawl(site, tmp_path, save="/item/").files == 7
    assert crawl(site, tmp_path, prune=True).files == 3
    assert {change.cause for change in sitefold.changes(tmp_path)} == {"conversion"}


def test_a_run_points_from_include_to_save_and_names_a_save_that_matches_nothing(site, lists, tmp_path):
    assert "--save" in crawl(site, tmp_path / "a", include="/item/").notes[0]
    result = crawl(site, tmp_path / "b", save="/product/")
    assert (result.exit_status, "--save matches no URL of the 7 pages" in result.problem) == (1, True)
