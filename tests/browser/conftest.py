"""A browser that is driven as the library drives it: by a standard loop in another thread."""

import asyncio
import threading

import pytest

from sitefold.browser import Browser
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.fetch.request import Request
from sitefold.settings import Settings


class Renderer:
    def __init__(self, settings):
        self.pace = 0  # seconds that each of the browser's requests waits for its turn
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        guard = AddressGuard(allow_private=False, trusted=["127.0.0.1"])
        self._http = Http(Settings(timeout=60), guard, Credentials(settings, []))
        self._browser = Browser(settings, self._send)

    def start(self, url):
        return asyncio.run_coroutine_threadsafe(self._render(url), self._loop)

    def __call__(self, site, path="/"):
        """What the page has drawn in its mount point."""
        html = self.start(site.url(path)).result()
        return html.partition('<div id="root">')[2].partition("</div><script")[0] or html

    def close(self):
        for part in (self._browser, self._http):
            asyncio.run_coroutine_threadsafe(part.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _render(self, url):
        return (await self._browser.render(await self._http.send(Request(url, 10**6)))).html.decode()

    async def _send(self, request):
        await asyncio.sleep(self.pace)
        return await self._http.send(request)


@pytest.fixture(scope="module")
def render():
    from sitefold.browser import chromium

    with pytest.MonkeyPatch.context() as patch:
        # WebRTC ignores loopback, the only network that a test may have, and would pass without trying.
        patch.setattr(chromium, "_FLAGS", (*chromium._FLAGS, "--allow-loopback-in-peer-connection"))
        renderer = Renderer(Settings(retries=1, max_size=100_000, timeout=60))
        yield renderer
        renderer.close()


@pytest.fixture
def hasty_render():
    renderer = Renderer(Settings(timeout=4))
    yield renderer
    renderer.close()
