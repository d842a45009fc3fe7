"""Keep a vector store in step with a crawl. Run it after any crawl, or after several: it misses nothing.

pip install apsw sqlite-vec sentence-transformers
python sync_vectors.py output vectors.sqlite
"""

import json
import subprocess
import sys
from contextlib import closing

import apsw  # SQLite with extensions, which some builds of Python's own lack
import sqlite_vec

import sitefold


def open_store(file, dimensions):
    store = apsw.Connection(str(file))
    store.enable_load_extension(True)
    store.load_extension(sqlite_vec.loadable_path())
    store.execute(f"""
        CREATE TABLE IF NOT EXISTS chunks (id TEXT PRIMARY KEY, url TEXT, anchor TEXT, markdown TEXT);
        CREATE INDEX IF NOT EXISTS chunks_by_url ON chunks (url);
        CREATE VIRTUAL TABLE IF NOT EXISTS vectors USING vec0(id TEXT PRIMARY KEY, vector FLOAT[{dimensions}])""")
    return store


def chunks_of(folder):
    command = [sys.executable, "-m", "sitefold", "export", "--format", "chunks", "--output", folder]
    with subprocess.Popen([*command, "--chunk-size", "1000", "--chunk-min", "200"], stdout=subprocess.PIPE) as export:
        yield from map(json.loads, export.stdout)
    if export.returncode:
        raise RuntimeError("the export failed")


def sync(folder, store, embed):
    """Return the number of pages that changed. `embed` turns a text into a vector."""
    changes = sitefold.changes(folder, since=store.pragma("user_version"))  # 0 in a new store
    if not changes:
        return 0
    urls = {change.url for change in changes}
    with store:  # one transaction, so the run's number is stored only with its changes
        stale = {key for url in urls for (key,) in store.execute("SELECT id FROM chunks WHERE url = ?", (url,))}
        for chunk in (chunk for chunk in chunks_of(folder) if chunk["url"] in urls):
            if chunk["id"] not in stale:  # a chunk that kept its id has kept its text
                vector = embed("\n".join([chunk["title"], *chunk["headings"], chunk["markdown"]]))
                store.execute("INSERT INTO vectors VALUES (?, ?)", (chunk["id"], sqlite_vec.serialize_float32(vector)))
            store.execute("REPLACE INTO chunks VALUES (:id, :url, :anchor, :markdown)", chunk)
            stale.discard(chunk["id"])
        for table in ("chunks", "vectors"):
            store.executemany(f"DELETE FROM {table} WHERE id = ?", zip(stale))
        store.pragma("user_version", changes[0].run)
    return len(changes)


def nearest(store, vector, count=5):
    query = """SELECT url, anchor, markdown FROM vectors JOIN chunks USING (id)
               WHERE vector MATCH ? AND k = ? ORDER BY distance"""
    return store.execute(query, (sqlite_vec.serialize_float32(vector), count)).fetchall()


if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    with closing(open_store(sys.argv[2], dimensions=384)) as vectors:
        print(sync(sys.argv[1], vectors, model.encode), "pages changed")
