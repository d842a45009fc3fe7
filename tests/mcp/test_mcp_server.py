"""`crawler mcp`, through the SDK's own client."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp import Client, StdioServerParameters
from sitefold import CrawlError
from sitefold.library.library import Library
from sitefold.mcp.replies import MAX_REPLY, hits_text, part_of
from sitefold.searching.hits import Hit
from support.command import COMMAND, clean_environment
from support.sites import html_page, prose, wire

README = Path(__file__).parents[2] / "README.md"


class Assistant:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, *, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        [part] = result.content
        assert (bool(result.is_error), len(part.text) <= MAX_REPLY) == (fails, True), part.text
        return part.text

    async def until(self, tool, pattern, **arguments):
        async with asyncio.timeout(90):
            while not re.search(pattern, text := await self.call(tool, **arguments)):
                await asyncio.sleep(0.05)
        return text


@pytest.fixture
def connect(tmp_path):
    """With the arguments of the README's configuration, and a data directory of its own."""
    [server] = json.loads(re.search(r"(?s)```json\n(.*?)```", README.read_text("utf-8"))[1])["mcpServers"].values()

    @asynccontextmanager
    async def connect(*flags, **variables):
        environment = clean_environment(
            XDG_DATA_HOME=str(tmp_path), HOME=str(tmp_path), REQ_PER_SECOND="0", **variables
        )
        words = [*COMMAND[1:], *server["args"], *flags]
        async with Client(
            StdioServerParameters(command=COMMAND[0], args=words, env=environment, cwd=tmp_path)
        ) as client:
            yield Assistant(client)

    return connect


def test_crawl_search_read_and_fetch(site, make_site, connect):
    site.page("/docs/", links=["a", "b", "old", "/blog"])
    site.page("/docs/a", '<h2 id="z">Airships</h2><p>Zeppelins pay double.</p>')
    site.page("/docs/b", "".join(f"<p>{prose(n)}</p>" for n in range(100)))
    site.routes["/docs/old"] = wire(status=301, location="a")
    other = make_site()
    other.page("/", "<p>Zeppelins fly.</p>")

    async def whole(call, tool, url):
        parts = [await call(tool, url=url)]
        while onward := re.search(r"\n\n\d+ more .* offset=(\d+)$", parts[-1]):
            parts[-1:] = parts[-1][: onward.start()], await call(tool, url=url, offset=int(onward[1]))
        assert len(parts) > 2
        return "".join(parts)

    async def talk():
        async with connect("--allow-private") as assistant:
            call = assistant.call
            tools = (await assistant.client.list_tools()).tools
            assert [tool.name for tool in tools] == ["fetch", "crawl", "status", "search", "read", "changes"]
            assert "Call `crawl`" in await call("search", query="x", fails=True)

            await call("crawl", url=site.url("/docs/"), max_pages=1)
            await assistant.until("status", "larger max_pages")
            await call("crawl", url=site.url("/docs/b"), max_pages=9)
            await call("crawl", url=other.url())
            status = await assistant.until("status", "(?s)(: finished.*){2}")
            assert ("3 saved" in status, "/blog" in site.requested) == (True, False)

            site.log.clear()
            assert (await call("search", query="zeppelin")).count("URL: ") == 2
            for crawl in (site.origin, re.search(r"(\S+docs\S+): ", status)[1]):
                hits = await call("search", query="zeppelin", crawl=crawl)
                assert re.findall("URL: (.*)", hits) == [site.url("/docs/a#z")]
            assert "no such crawl" in await call("search", query="zeppelin", crawl="../..", fails=True)
            for path in ("/docs/a#z", "/docs/old", "/docs/a/"):
                assert "Zeppelins pay double." in await call("read", url=site.url(path))
            assert "`fetch`" in await call("read", url=site.url("/blog"), fails=True)
            for text in [await whole(call, tool, site.url("/docs/b")) for tool in ("read", "fetch")]:
                assert all(prose(n) in text for n in range(100))
            assert site.requested == {"/docs/b": 1}
            assert "404" in await call("fetch", url=site.url("/gone"), fails=True)

    asyncio.run(talk())


def test_a_crawl_is_searched_while_it_runs_and_resumes_with_the_next_server(site, connect, tmp_path):
    released = threading.Event()
    site.page("/a", "<p>Zeppelins pay double.</p>")
    site.hub("/a", "/slow")
    site.routes["/slow"] = lambda _: iter([wire(html_page("/slow"))] * released.wait(120))
    flags = "--allow-private", "--library", "shelf"

    async def talk():
        async with connect(*flags, TIME_OUT_DURATION="120") as assistant:
            assert ": running" in await assistant.call("crawl", url=site.url())
            assert "still being crawled" in await assistant.until("search", "pay double", query="zeppelins")
            assert "under way already" in await assistant.call("crawl", url=site.url())
            await assistant.client.call_tool("crawl", {"url": site.url("/wrong/")})
            await assistant.until("status", "no page was saved: .*not-found")
        released.set()
        site.log.clear()
        async with connect(*flags[1:]) as assistant:
            await assistant.until("status", "(?s): unfinished.*private address")
        assert site.log == []
        async with connect(*flags) as assistant:
            assert "3 saved" in await assistant.until("status", ": finished")

    asyncio.run(talk())
    assert site.requested == {"/slow": 1}
    assert [folder.parent.name for folder in tmp_path.glob("*/*")] == ["shelf"]


def test_folders_without_a_last_slash_and_an_llms_txt_each_have_a_crawl(site, connect):
    for folder in ("/docs", "/blog", "/help"):
        site.page(folder, links=[f"{folder}/a"])
        site.page(f"{folder}/a", "<p>Zeppelins pay double.</p>")
    site.text("/llms.txt", "# Fares\n\n- [Air](/air.md)\n", "text/plain")
    site.text("/air.md", "# Air\n\nZeppelins fly.\n", "text/markdown")

    async def talk():
        async with connect("--allow-private") as assistant:
            for path in ("/docs", "/blog", "/help", "/llms.txt"):
                await assistant.call("crawl", url=site.url(path))
            await assistant.until("status", "(?s)(: finished.*){4}")
            return await assistant.call("search", query="zeppelins")

    assert asyncio.run(talk()).count("URL: ") == 4


def test_an_anchor_says_where_to_begin_and_null_means_the_default(site, connect):
    site.page("/", "".join(f'<h2 id="s{n}">Rule {n}</h2><p>{prose(n)}</p>' for n in range(60)))

    async def talk():
        async with connect("--allow-private") as assistant:
            await assistant.call("crawl", url=site.url(), max_pages=None, scope=None)
            await assistant.until("status", "finished", offset=None)
            assert "#s50" in await assistant.call("search", query=prose(50), crawl=None, limit=None)
            for tool in ("read", "fetch"):
                text = await assistant.call(tool, url=site.url("/#s20"), offset=None)
                assert re.search(r"# Rule (\d+)", text)[1] == "20"
                offset = int(re.search(r"offset=(\d+)$", text)[1])
                text += await assistant.call(tool, url=site.url("/#s20"), offset=offset)
                assert re.findall(r"# Rule (\d+)", text) == [str(n) for n in range(20, 60)]
                assert "# Rule 0" in await assistant.call(tool, url=site.url("/#absent"))

    asyncio.run(talk())


def test_the_server_searches_by_meaning(site, connect, model):
    site.page("/", "<h2>Dogs</h2><p>Puppies and kittens travel free of charge.</p>")

    async def talk():
        async with connect("--allow-private", "--model", str(model)) as assistant:
            await assistant.call("crawl", url=site.url())
            await assistant.until("search", "Puppies", query="Can I bring my pet along?")

    asyncio.run(talk())


def test_only_the_flag_lets_a_tool_reach_a_private_address(site, connect, tmp_path):
    site.hub()
    (file := tmp_path / "own.html").write_text(html_page("own"))

    async def talk():
        async with connect(ALLOW_PRIVATE_HOSTS="1") as assistant:
            for tool in ("fetch", "crawl"):
                for url in (site.url(), site.url().replace("127.0.0.1", "localhost")):
                    assert "private address" in await assistant.call(tool, url=url, fails=True)
                assert "must begin with http" in await assistant.call(tool, url=file.as_uri(), fails=True)
                assert "password" in await assistant.call(tool, url=site.url().replace("//", "//a:b@"), fails=True)

    asyncio.run(talk())
    assert (site.log, list(tmp_path.iterdir())) == ([], [file])


def test_the_crawl_itself_does_not_trust_the_url(site, tmp_path):
    with pytest.raises(CrawlError, match="private-address"), closing(Library(tmp_path)) as library:
        asyncio.run(library.fetch(site.url()))
    assert site.log == []


def test_without_the_extra_one_line_says_how_to_get_it():
    source = "import sys; sys.modules['mcp'] = None; from sitefold.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", source, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "sitefold[mcp]" in done.stderr


@given(st.lists(st.tuples(st.sampled_from(["x", " ", "\n", "\n\n"]), st.integers(1, 30_000)), max_size=5))
def test_no_reply_is_too_long(runs):
    text = "".join(piece * count for piece, count in runs)
    assert len(part_of(text, 0)) <= MAX_REPLY
    assert len(hits_text([Hit(text, text, [text], None, text)] * 9, [text])) <= MAX_REPLY
