"""The library in scripts of its own: the examples, the manual's code, and what is left behind."""

import re
import signal
import sys
from pathlib import Path

import pytest

import sitefold
from sitefold.api.keywords import Options
from sitefold.settings import Settings
from support.command import wait_until
from support.documents import gif
from support.sites import wire

ROOT = Path(__file__).parent.parent.parent
RECIPE = ROOT / "examples" / "sync_vectors.py"  # it has a test of its own
EXAMPLES = {
    "async_pages.py": "A post",
    "broken_links.py": "/missing  not-found: HTTP 404, linked from http://127.0.0.1",
    "count_words.py": "/blog/post",
    "gifs_and_tags.py": "/a.gif  8x6, 2 frames, 2 colours",
    "print_pages.py": "# A post",
}

EVERY_WAY = """
import asyncio, os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
import psutil
from sitefold import Crawler
from sitefold.processors import GifStats, TagCounter

url = sys.argv[1]
handlers = lambda: [signal.getsignal(number) for number in signal.Signals]
handlers_before, files_before = handlers(), psutil.Process().num_fds()

def example(workers=0):
    crawler = Crawler(url, rate=50, workers=workers)
    crawler.user_agent = "My crawler"
    crawler.crawl()
    extended = Crawler(url, rate=50, url_filter=lambda url: "/blog/" in url,
                       processors={"image/gif": GifStats(), "text/html": [TagCounter()]})
    extended.crawl()
    results = crawler.visited_links, crawler.raw_html, crawler.errors, crawler.external_links, extended.results
    return [len(each) for each in results]

async def in_a_loop():
    return example()

print(example(), example(workers=1), asyncio.run(in_a_loop()), sep="\\n")
with ThreadPoolExecutor(2) as threads:
    print(*threads.map(example, [0, 0]), sep="\\n")

assert os.listdir() == [], os.listdir()
assert threading.enumerate() == [threading.main_thread()], threading.enumerate()
assert psutil.Process().children() == []
assert (handlers(), psutil.Process().num_fds()) == (handlers_before, files_before)
"""


@pytest.fixture
def blog(site, make_site):
    site.routes["/blog/a.gif"] = wire(gif("red", "blue"), content_type="image/gif")
    site.page("/blog/post", '<img src="a.gif">', title="A post")
    site.page("/", links=["/blog/post", "/missing", make_site().url()])
    return site


@pytest.mark.skipif(sys.platform == "win32", reason="it counts file descriptors")
def test_it_runs_unguarded_in_a_loop_and_twice_at_once_and_leaves_nothing_behind(blog, scripts):
    by_name = blog.url().replace("127.0.0.1", "localhost")  # a name is looked up on yet another thread
    assert scripts.run(EVERY_WAY, by_name).splitlines() == ["[3, 2, 1, 1, 3]"] * 5


def test_a_script_that_ends_with_an_iterator_half_used_exits_cleanly(long_site, scripts):
    source = """
        import sys, sitefold
        pages = sitefold.Crawler(sys.argv[1], rate=0, content="full", processors={"text/html": repr}).iter_pages()
        print(next(pages).url)
    """
    assert scripts.run(source, long_site.url()) == f"{long_site.url()}\n"
    assert list(scripts.folder.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_stops_the_crawl_and_is_raised(long_site, scripts):
    source = """
        import signal, sys, threading, sitefold
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores it
        try:
            sitefold.Crawler(sys.argv[1], rate=2).crawl()
        except KeyboardInterrupt:
            print(threading.active_count())
    """
    process = scripts.start(source, long_site.url())
    wait_until(lambda: long_site.log)
    process.send_signal(signal.SIGINT)
    assert scripts.finish(process) == "1\n"
    assert list(scripts.folder.iterdir()) == []


def test_memory_does_not_grow_with_the_bodies(site, scripts):
    paths = [f"/{number}" for number in range(40)]
    for path in paths:
        site.page(path, f"<!-- {'x' * 500_000} -->")
    site.hub(*paths)
    source = """
        import sys, tracemalloc, sitefold
        crawler = sitefold.Crawler(sys.argv[1], rate=0, concurrency=2, content="full")
        sitefold.convert("<p>The code is loaded before memory is traced.")
        tracemalloc.start()
        crawler.crawl()
        print(sum(map(len, crawler.raw_html.values())), tracemalloc.get_traced_memory()[1])
    """
    size, peak = map(int, scripts.run(source, site.url()).split())
    assert peak < size / 2


@pytest.mark.parametrize("example", sorted(set(ROOT.glob("examples/*.py")) - {RECIPE}), ids=lambda path: path.name)
def test_the_examples(blog, scripts, example):
    assert EXAMPLES[example.name] in scripts.run(example.read_text(encoding="utf-8"), blog.url(), REQ_PER_SECOND="0")


def test_the_code_in_the_manual(blog, scripts):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "library.md").read_text(encoding="utf-8"))
    source = "\n".join(blocks).replace("https://example.com", blog.origin)
    assert set(re.findall(r"https?://[\w.:]+", source)) == {blog.origin}
    assert "A post" in scripts.run(source, REQ_PER_SECOND="0")


def test_importing_the_package_loads_nothing_else(scripts):
    source = "import sys; before = set(sys.modules); import sitefold; print(*sorted(set(sys.modules) - before))"
    assert scripts.run(source) == "sitefold sitefold.version\n"


def test_the_public_names():
    assert all(getattr(sitefold, name) and name in dir(sitefold) for name in sitefold.__all__)
    assert not hasattr(sitefold, "Crawl")
    assert Path(sitefold.__file__).with_name("py.typed").exists()


def test_every_setting_is_a_typed_keyword():
    assert set(Options.__annotations__) == set(Settings.__struct_fields__)
