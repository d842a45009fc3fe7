import asyncio
import os
import signal
import sys

import psutil
import pytest

from sitefold.model.blobs import pack
from sitefold.model.pages import ConvertOptions, ParsePage
from sitefold.workers import shared_pool
from sitefold.workers.shared_pool import SharedPool


def page(text):
    return ParsePage("http://localhost/", "text/html", None, pack(f"<p>{text}".encode()), None, ConvertOptions())


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_a_worker_that_hangs_delays_no_other_page_and_ends_when_its_caller_gives_up(monkeypatch):
    monkeypatch.setattr(shared_pool, "_SLOW_SECONDS", 0.2)

    async def run():
        others = set(psutil.Process().children())
        pool = SharedPool(1, asyncio.get_running_loop())
        try:
            await pool.parse(page("Warm"))
            (worker,) = set(psutil.Process().children()) - others
            os.kill(worker.pid, signal.SIGSTOP)
            hung = asyncio.create_task(pool.parse(page("Hung")))
            await asyncio.sleep(0)
            assert (await pool.parse(page("Next"))).page.markdown.strip() == b"Next"
            assert not hung.done()
            hung.cancel()
            async with asyncio.timeout(20):
                while worker.is_running():
                    await asyncio.sleep(0.05)
        finally:
            await pool.close()

    asyncio.run(run())
