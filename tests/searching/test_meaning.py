"""Search by meaning, with the real model."""

import json
import os
import pty
import shutil
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from sitefold import Crawler, CrawlError, UsageError, search
from sitefold.library import searching
from sitefold.library.searching import BackgroundSearcher, Searcher
from sitefold.searching import meaning
from sitefold.searching.embedding import Embedder
from sitefold.searching.summaries import summaries_of
from sitefold.store.search import Chunk
from support.command import COMMAND, clean_environment, wait_until
from support.sites import Site, prose, wire

PAGES = {
    "/animals": ("Animals", "<p>Dogs and cats may travel aboard if they stay on a lead.</p>"),
    "/refunds": ("Refunds", "<p>Unused tickets are reimbursed in full within thirty days.</p>"),
    "/canteen": ("Canteen", "<p>Sandwiches, soup and coffee are sold on the upper deck.</p>"),
    "/cars": ("Vehicles", "<p>Cars and lorries are parked on the lower deck.</p>"),
    "/weather": ("Storms", f"<p>Crossings stop in a gale. {prose(1, 70)}.</p><p>The zeppelin costs nine crowns.</p>"),
    "/api": (
        "Reference",
        f"<p>{prose(2, 60)}</p><dl><dt><code>rm_tree(path, force=False)</code></dt>"
        "<dd>Delete an entire directory, with all its files.</dd></dl>",
    ),
}
PET = "Can I bring my pet along?"


def fill(site):
    for path, (title, body) in PAGES.items():
        site.routes[path] = wire(f"<!doctype html><title>{title}</title><main>{body}</main>")
    site.hub(*PAGES)


def crawl(site, folder):
    Crawler(site.url(), output=folder, rate=0, workers=0, select="main").crawl()
    return folder


def paths(query, folder, **options):
    return ["/" + hit.url.split("/", 3)[3] for hit in search(query, folder, **options)]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, model):
    with closing(Site()) as site:
        fill(site)
        return crawl(site, tmp_path_factory.mktemp("meaning"))


@pytest.fixture
def folder(crawled, tmp_path):
    return shutil.copytree(crawled, tmp_path / "output")


@pytest.fixture
def embedded(monkeypatch):
    """Each text that the model is given."""
    texts, vectors_of = [], Embedder.vectors_of
    monkeypatch.setattr(Embedder, "vectors_of", lambda self, some: texts.extend(some) or vectors_of(self, some))
    return texts


@pytest.mark.parametrize(
    ("query", "first"),
    [
        (PET, "/animals"),
        ("How do I get my money back?", "/refunds"),
        ("Where can I buy something to eat?", "/canteen"),
        ("How do I remove a folder and what it holds?", "/api"),
        ("automobile", "/cars"),
        ("rm_tree", "/api"),
        ("are parked on the lower", "/cars"),
        ("How much does a zeppelin cost?", "/weather"),
        ("What are the prime factors of thirty polynomials?", None),
        ("Who composed the opera about a barber?", None),
        ("zzzqqq", None),
        ("", None),
        ("? \0 \ud800 the of and a", None),
    ],
)
def test_what_a_question_finds(folder, query, first):
    assert paths(query, folder, meaning=True)[:1] == ([first] if first else [])


def test_the_folder_keeps_the_setting_and_then_asks_no_hub(folder, command, site):
    def first(*flags):
        run = command.run("search", PET, "--json", *flags, env={"HF_ENDPOINT": site.origin})
        return run.stdout and json.loads(run.stdout.splitlines()[0])["title"]

    flags = [[], ["--meaning"], [], ["--no-meaning"], [], ["--meaning"]]
    assert [first(*each) for each in flags] == ["", "Animals", "Animals", "", "", "Animals"]
    assert not site.log


def test_only_a_text_that_changed_is_embedded_again(site, tmp_path, model, embedded, monkeypatch, command):
    fill(site)
    search(PET, crawl(site, tmp_path), meaning=True)
    embedded.clear()
    site.routes["/animals"] = wire("<title>Bicycles</title><main><p>Bikes are chained to the rail.</p></main>")

    assert paths("What about my tricycle or tandem?", crawl(site, tmp_path))[0] == "/animals"
    assert "/animals" not in paths(PET, tmp_path)
    command.run("rebuild", "--output", tmp_path)
    (tmp_path / ".crawl/search.sqlite").unlink()
    monkeypatch.setattr(meaning, "_FORMAT", "of a later release")
    assert paths("How do I get my money back?", tmp_path)[0] == "/refunds"
    assert embedded == ["Bicycles. Bikes are chained to the rail."]


def test_embedding_goes_on_where_it_was_stopped(folder, embedded, monkeypatch):
    def stop(_, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(meaning, "_BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        Searcher(meaning=True, progress=stop).find([folder], PET, 1)
    assert 0 < len(embedded) <= 2

    assert paths(PET, folder)[0] == "/animals"
    assert len(embedded) == len(set(embedded)) > len(PAGES)


def test_damaged_vectors_are_made_again_and_are_as_private_as_the_state(folder):
    (folder / ".crawl/state.sqlite").chmod(0o600)
    search(PET, folder, meaning=True)
    [file] = folder.glob(".crawl/vectors-*")
    file.write_bytes(b"not a database" * 100)

    assert paths(PET, folder)[0] == "/animals"
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_model_from_a_folder_and_what_happens_when_it_is_gone(folder, model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    assert paths(PET, folder, model=copy)[0] == "/animals"
    shutil.rmtree(copy)

    with pytest.warns(UserWarning, match="went by words alone"):
        assert paths("dogs", folder) == ["/animals"]
    copy.mkdir()
    shutil.copy(model / "tokenizer.json", copy)
    (copy / "model.onnx").write_bytes(b"no model")
    with pytest.raises(UsageError, match="cannot run"):
        search(PET, folder, model=copy)


def test_a_library_is_ranked_as_one(site, folder, tmp_path):
    site.page("/", "<h2>Luggage</h2><p>Each passenger may carry two suitcases.</p>")
    crawl(site, tmp_path / "trains")

    for query, name in ((PET, "output"), ("How many bags are allowed?", "trains")):
        assert search(query, library=tmp_path, meaning=True)[0].crawl == name


def test_a_server_answers_by_words_until_it_has_embedded(folder, monkeypatch):
    may_embed, vectors_of = threading.Event(), Embedder.vectors_of
    monkeypatch.setattr(Embedder, "vectors_of", lambda *given: may_embed.wait() and vectors_of(*given))
    with closing(BackgroundSearcher(meaning=True)) as searcher:
        with monkeypatch.context() as patch:
            patch.setattr(searching, "_PATIENCE", 0)
            wait_until(lambda: "(0 of " in searcher.find([folder], "dogs", 5).notes[0])
            hits, [note] = searcher.find([folder], "dogs", 5)
        may_embed.set()
        assert (hits[0].title, "by words alone" in note) == ("Animals", True)

        wait_until(lambda: not searcher.find([folder], PET, 5).notes)
        assert searcher.find([folder], PET, 5).hits[0].title == "Animals"


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--meaning"], 1, "cannot download the model"),
        (["--model", "no such"], 2, "neither a folder nor a name"),
        (["--model", "."], 2, "must have tokenizer.json"),
        (["--model", ".", "--no-meaning"], 2, "--no-meaning"),
    ],
)
def test_without_a_model_one_line_says_what_to_do(folder, command, site, flags, status, message):
    hub = {"HF_HUB_CACHE": str(folder.parent / "empty"), "HF_ENDPOINT": site.origin}

    run = command.run("search", PET, *flags, env=hub)

    assert (run.status, message in run.stderr, run.stderr.count("\n")) == (status, True, 1)
    assert not (folder / ".crawl/meaning.json").exists()


def test_without_the_extra_only_the_flag_is_an_error(folder, monkeypatch):
    search(PET, folder, meaning=True)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    with pytest.raises(CrawlError, match=r"pip install 'sitefold\[meaning\]'"):
        search(PET, folder, meaning=True)
    with pytest.warns(UserWarning, match="words alone.*pip install"):
        assert paths("dogs", folder) == ["/animals"]


def test_a_question_gets_a_hint_on_a_terminal(folder, command):
    def has_hint(*words):
        ours, theirs = pty.openpty()
        subprocess.run([*COMMAND, "search", *words], cwd=folder.parent, env=clean_environment(), stderr=theirs)
        os.write(theirs, b".")
        said = os.read(ours, 10_000)
        os.close(ours), os.close(theirs)
        return b"--meaning" in said

    assert [has_hint(PET), has_hint("dogs"), has_hint(PET, "--no-meaning")] == [True, False, False]
    assert "--meaning" not in command.run("search", PET).stderr


@pytest.mark.parametrize(
    ("markdown", "summaries"),
    [
        ("## 3.1. Air\n\nSee [the `fares`](http://127.0.0.1/).\n\n```c\nx = 1\n```", ["Fares: Air. See the fares."]),
        ("- [Boats](http://127.0.0.1/a)\n- [Kites](http://127.0.0.1/b)", []),
        (
            "Intro.\n\n- `pay(day, *, cash=f(1))`\n\n  Settle the bill for one day.",
            ["Fares: Air. Intro. pay Settle the bill for one day.", "pay: Settle the bill for one day."],
        ),
        (
            "| Name | Use |\n| --- | --- |\n| `tip` | Adds a tenth to the bill |",
            ["Fares: Air. tip Adds a tenth to the bill", "tip Adds a tenth to the bill"],
        ),
        ("```text\n## Air\n\nZeppelins pay double.\n```", ["Fares: Air. Zeppelins pay double."]),
    ],
)
def test_what_stands_for_a_section(markdown, summaries):
    assert summaries_of(Chunk("", "", "Chapter 3. Fares", ["3.1. Air"], markdown, None)) == summaries
