"""What the user writes into the folder is never destroyed, and what we wrote is never taken for it."""

import os
import shutil

import pytest

from sitefold import Crawler
from sitefold.model.errors import CrawlError
from sitefold.output import disk
from support.command import read_files
from support.sites import html_page, prose, wire, with_etag

NOTE = b"\nMy own note.\n"
GIF = b"GIF89a\r\n and some pixels"
LAYOUTS = pytest.mark.parametrize("layout", ["hash", "tree"])


@pytest.fixture(autouse=True)
def pages(site):
    site.hub("/a", "/b")
    site.routes["/a"] = with_etag(html_page("/a", '<p>See <a href="/b">the other page</a>.</p><img alt=x src=/p.gif>'))
    site.routes["/p.gif"] = wire(GIF, content_type="image/gif")


def edit(run, path, note=NOTE):
    """Return the file's name and its new bytes."""
    name = run.index[path]["file"]
    (run.output / name).write_bytes(edited := run.files[name] + note)
    return name, edited


def set_aside(run):
    return {name: data for name, data in run.files.items() if ".edited" in name}


@LAYOUTS
def test_an_edited_file_stays_while_its_page_does(site, command, layout):
    flags = ("--layout", layout, "--images")
    name, edited = edit(command.crawl(site, *flags), "/a")
    del site.routes["/b"], site.routes["/p.gif"]  # so that its links would change

    for run in (command.crawl(site, *flags), command.run("rebuild"), command.crawl(site, *flags, "--fresh")):
        assert (run.status, run.files[name], set_aside(run)) == (0, edited, {})


def test_a_file_whose_edit_is_undone_is_brought_up_to_date(site, command):
    first = command.crawl(site, "--layout", "tree")
    name, _ = edit(first, "/a")
    del site.routes["/b"]
    command.crawl(site, "--layout", "tree")
    (command.output / name).write_bytes(first.files[name])
    run = command.crawl(site, "--layout", "tree")

    assert (f"]({site.url('/b')})" in run.pages["/a"], set_aside(run)) == (True, {})


@LAYOUTS
def test_an_edited_file_is_set_aside_each_time_its_page_changes(site, command, layout):
    run, expected = command.crawl(site, "--layout", layout), {}
    for ending in (".edited", ".edited-2"):
        name, edited = edit(run, "/a")
        site.page("/a", f"<p>{prose(ending)}</p>")
        run = command.crawl(site, "--layout", layout)
        expected[name + ending] = edited

        assert (run.status, set_aside(run)) == (0, expected)
        assert prose(ending) in run.pages["/a"]
        assert NOTE not in run.files[name]
        assert f"{name}{ending}\n" in run.stderr


@pytest.mark.parametrize("cause", ["gone", "duplicate", "prune", "layout", "fresh", "damaged state", "no state"])
def test_an_edited_file_is_set_aside_when_it_loses_its_name(site, command, cause):
    first = command.crawl(site, "--layout", "tree")
    name, edited = edit(first, "/b")
    flags = {"prune": ("--exclude", "/b$", "--prune"), "layout": ("--layout", "hash")}.get(cause, ())
    if cause == "duplicate":
        site.routes["/b"] = site.routes["/a"]
    elif not flags:
        del site.routes["/b"]
    if cause == "damaged state":
        (command.output / ".crawl/state.sqlite").write_bytes(b"junk" * 5000)
    elif cause == "no state":
        shutil.rmtree(command.output / ".crawl")
    is_fresh = cause in ("fresh", "damaged state", "no state")
    run = command.crawl(site, "--layout", "tree", *flags, *["--fresh"] * is_fresh)

    assert (run.status, name in run.files, set_aside(run)) == (0, False, {f"{name}.edited": edited})
    assert f"{site.url('/b')}: a file that may hold your edits" in run.stderr


def test_rebuild_sets_aside_what_it_converts_anew_or_renames(site, command):
    first = command.crawl(site, "--images")
    page, picture = edit(first, "/a"), edit(first, "/p.gif")
    converted = command.run("rebuild", "--remove", "img")
    renamed = command.run("rebuild", "--layout", "tree")

    assert set_aside(converted) == {f"{page[0]}.edited": page[1]}
    assert set_aside(renamed) == {f"{name}.edited": data for name, data in (page, picture)}


def test_what_stands_where_a_new_file_must_go_is_set_aside(site, command):
    names = [command.crawl(site, output="other").index[path]["file"] for path in ("/", "/a", "/b")]
    (command.output / names[0]).mkdir(parents=True)
    for name in (f"{names[0]}/inside", names[1], "images"):
        (command.output / name).write_bytes(NOTE)
    (command.output / names[2]).symlink_to("nowhere")
    run = command.crawl(site, "--images")

    assert (run.status, set(run.pages), run.files[run.index["/p.gif"]["file"]]) == (0, {"/", "/a", "/b"}, GIF)
    assert set_aside(run) == dict.fromkeys([f"{names[0]}.edited/inside", f"{names[1]}.edited", "images.edited"], NOTE)
    assert os.readlink(command.output / f"{names[2]}.edited") == "nowhere"  # noqa: PTH115


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_checkout_of_the_folder_has_no_edits(site, command, line_end):
    for name, data in command.crawl(site, "--layout", "tree", "--images").files.items():
        (command.output / name).unlink()
        (command.output / name).write_bytes(data.replace(b"\n", line_end) if name.endswith(".md") else data)

    assert (
        command.run("rebuild", "--layout", "hash").files.keys()
        == command.crawl(site, "--images", output="new").files.keys()
    )


def test_an_empty_file_is_damage(site, command):
    first = command.crawl(site)
    for path in ("/a", "/b"):
        (command.output / first.index[path]["file"]).write_bytes(b"")
    del site.routes["/b"]
    run = command.crawl(site)

    assert (run.pages["/a"], set_aside(run)) == (first.pages["/a"], {})


def test_a_kill_at_any_change_of_a_file_loses_no_edit_and_invents_none(site, command):
    (command.folder / "sitecustomize.py").write_text(
        "import os, sys\nleft = int(os.environ['CHANGES'])\n"
        "def count(event, values):\n    global left\n"
        "    if event in ('os.rename', 'os.remove') and '.md' in str(values):\n"
        "        left -= 1\n        if left < 0: os._exit(9)\n"
        "sys.addaudithook(count)\n"
    )
    site.hub("/a", "/b", "/c")
    first = command.crawl(site, "--layout", "tree")
    expected = {f"{name}.edited": data for name, data in (edit(first, "/a"), edit(first, "/c"))}
    del site.routes["/c"]
    for changes in range(9):
        output = shutil.copytree(command.output, command.folder / str(changes)).name
        for path in ("/a", "/b"):
            site.page(path, f"<p>{prose(f'second {path}')}</p>")
        environment = {"PYTHONPATH": str(command.folder), "CHANGES": str(changes)}
        killed = command.crawl(site, "--layout", "tree", output=output, env=environment)
        command.crawl(site, "--layout", "tree", output=output)
        for path in ("/a", "/b"):
            site.page(path, f"<p>{prose(f'third {path}')}</p>")
        run = command.crawl(site, "--layout", "tree", output=output)

        assert (set_aside(run), prose("third /b") in run.pages["/b"]) == (expected, True)
        if killed.status == 0:
            break
    assert 3 < changes < 8


@pytest.mark.parametrize("files_before", [0, 2])
def test_after_ctrl_c_the_index_names_only_files_that_are_there(site, command, files_before):
    (command.folder / "sitecustomize.py").write_text(
        f"import sys\nleft = {files_before}\n"
        "def count(event, values):\n    global left\n"
        "    if event == 'os.rename' and '.md' in str(values):\n"
        "        left -= 1\n        if left == -1: raise KeyboardInterrupt\n"
        "sys.addaudithook(count)\n"
    )
    run = command.crawl(site, env={"PYTHONPATH": str(command.folder)})

    assert (run.status, len(run.pages)) == (130, files_before)
    assert {path for path, line in run.index.items() if line["outcome"] == "saved" or "file" in line} == set(run.pages)
    assert set(command.crawl(site).pages) == {"/", "/a", "/b"}


@pytest.fixture
def held_open(monkeypatch):
    """As on Windows: the names that cannot be replaced, each with whether it can still be written."""
    held = {}

    def refusing(change, is_refused):
        def changed(source, target):
            if is_refused(held.get(os.path.basename(target))):  # noqa: PTH119
                raise PermissionError
            return change(source, target)

        return changed

    monkeypatch.setattr(disk, "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(disk, "_PAUSES", (0,))
    monkeypatch.setattr(os, "replace", refusing(os.replace, lambda may_write: may_write is not None))
    monkeypatch.setattr(shutil, "copyfile", refusing(shutil.copyfile, lambda may_write: may_write is False))
    return held


def test_a_reader_that_holds_the_index_open_does_not_end_the_crawl(site, command, held_open):
    def crawl():
        Crawler(site.url("/"), output=command.output, rate=0).crawl()
        return read_files(command.output)["index.jsonl"]

    held_open["index.jsonl"] = True
    assert b'"pending"' not in crawl()

    held_open["index.jsonl"] = False
    site.page("/b", "<p>Closed on Mondays.</p>")
    with pytest.raises(CrawlError, match=r"another program has locked .*index\.jsonl"):
        crawl()
    assert site.requested["/b"] == 2

    held_open.clear()
    assert (crawl().count(b'"changed"'), site.requested["/b"]) == (1, 2)


@LAYOUTS
def test_all_that_a_crawl_with_a_log_in_writes_or_sets_aside_is_its_owners_alone(site, command, layout):
    flags = ("--layout", layout, "--images", "--header", "Authorization: Bearer walnut-7731")
    name, _ = edit(command.crawl(site, *flags), "/a")
    (command.output / name).chmod(0o644)  # as an editor that saves by renaming does
    site.page("/a", "<p>Closed on Mondays.</p>")

    assert list(set_aside(command.crawl(site, *flags))) == [f"{name}.edited"]
    written = [path for path in command.output.rglob("*") if path.parent.name != ".crawl"]
    assert [path for path in written if path.stat().st_mode & 0o077] == []
