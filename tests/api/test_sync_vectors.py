"""The recipe in examples/, against a real sqlite-vec."""

import runpy
import zlib
from contextlib import closing
from pathlib import Path

RECIPE = runpy.run_path(str(Path(__file__).parents[2] / "examples/sync_vectors.py"))
DIMENSIONS = 512


def bag_of_words(text):
    places = {zlib.crc32(word.encode()) % DIMENSIONS for word in text.lower().split()}
    return [(place in places) / len(places) ** 0.5 for place in range(DIMENSIONS)]


def test_a_store_that_missed_runs_ends_as_a_new_one_and_embeds_only_new_text(site, crawl, tmp_path):
    folder, embedded = tmp_path / "output", []

    def sync(name):
        with closing(RECIPE["open_store"](tmp_path / name, DIMENSIONS)) as store:
            RECIPE["sync"](folder, store, lambda text: embedded.append(text) or bag_of_words(text))
            rows = [store.execute(f"SELECT * FROM {table} ORDER BY id").fetchall() for table in ("chunks", "vectors")]
            return rows, RECIPE["nearest"](store, bag_of_words("zeppelins moor here"), 1)

    site.hub("/a", "/b", "/c")
    crawl(output=folder)
    sync("kept")
    site.page("/a", f'<h2 id="z">Airships</h2><p>{"zeppelins moor here " * 20}</p>')
    crawl(output=folder)
    del site.routes["/b"]
    crawl(output=folder)
    embedded.clear()

    rows, [(url, anchor, _)] = sync("kept")

    assert (url, anchor, len(embedded)) == (site.url("/a"), "z", 1)
    assert {row[1] for row in rows[0]} == {site.url(path) for path in ("/", "/a", "/c")}
    assert rows == sync("kept")[0] == sync("new")[0]
