"""What outlives a stop or a kill of the service, and what expires."""

import json
import threading
import time
from contextlib import closing

import psutil
import pytest

from sitefold.library.library import Library
from sitefold.model.errors import NoCrawlError
from sitefold.service import jobs
from sitefold.service.documents import ScrapeOptions
from sitefold.service.job_work import JobOrder
from sitefold.service.service import Service
from sitefold.settings import Choices
from support.command import wait_until
from support.service import Served
from support.sites import wire

PATHS = [f"/{letter}" for letter in "abcdefghijkl"]


def stall(site, path):
    """Its reply waits until the event that is returned is set."""
    go_on, reply = threading.Event(), site.routes[path]
    site.routes[path] = lambda _: go_on.wait(60) and reply
    return go_on


def test_jobs_crawls_and_posts_go_on_after_a_kill(tmp_path, site, make_site):
    site.hub(*PATHS)
    go_on = stall(site, "/f")
    receiver = make_site()
    receiver.fallback = wire(status=503)
    with Served(tmp_path) as served:
        crawl = served.job("crawl", url=site.url(), webhook=receiver.url())
        batch = served.job("batch/scrape", urls=list(map(site.url, PATHS)))
        secret = served.job("batch/scrape", urls=[site.url("/f")], headers={"Authorization": "Bearer x"})
        served.ask("POST", "/api/crawls", {"url": site.url(), "name": "town", "exclude": "/l"})
        wait_until(lambda: site.requested["/f"] == 4 and served.get(batch)["completed"] == 11, pause=0.1)
        served.kill()
        go_on.set()
        receiver.fallback = wire()
        served.start()

        assert [served.ended(job)["completed"] for job in (crawl, batch)] == [13, 12]
        assert (served.ended(secret)["status"], "secret headers" in served.get(secret)["error"]) == ("failed", True)
        wait_until(lambda: served.get("/api/crawls/town")["finished"], pause=0.1)
        assert served.get("/api/crawls/town")["files"] == 12
        wait_until(lambda: b"crawl.completed" in receiver.log[-1].body)
    pages = [post for request in receiver.log if (post := json.loads(request.body))["type"] == "crawl.page"]
    assert sorted(post["data"][0]["metadata"]["url"] for post in pages) == list(map(site.url, ["/", *PATHS]))


def test_sigterm_stops_it_cleanly_and_a_missed_time_is_made_up_once(tmp_path, site, make_site):
    site.page("/")
    stopped = make_site()
    stopped.hub("/slow")
    go_on = stall(stopped, "/slow")
    with Served(tmp_path) as served:
        served.add(site.url(), "town")
        served.ask("POST", "/api/crawls", {"url": stopped.url(), "name": "stopped"})
        wait_until(lambda: stopped.requested["/slow"])
        served.ask("POST", "/api/crawls/stopped/stop")
        served.ask("PATCH", "/api/crawls/town", {"every": "1h"})
        children = psutil.Process(served.process.pid).children(recursive=True)
        served.process.terminate()
        assert (served.process.wait(30), psutil.wait_procs(children, 5)[1]) == (0, [])
        go_on.set()

        with closing(Service(Library(served.library))) as service, service._state.transaction() as tables:
            tables.schedules.put(tables.schedules.of("town")._replace(attempted=time.time() - 5 * 3600))
        served.restart()
        wait_until(lambda: served.get("/api/crawls/town")["run"] == 2, pause=0.1)
        time.sleep(1)
        assert (site.requested["/"], stopped.requested["/slow"]) == (2, 1)


def test_a_job_expires_and_its_text_goes_with_it(tmp_path, site, monkeypatch):
    site.page("/")
    with closing(Service(Library(tmp_path, Choices({"allow_private": True, "workers": 1})))) as service:
        job = service.jobs.add(JobOrder([site.url()], ScrapeOptions()))
        wait_until(lambda: service.jobs.report(job, 0, 1).status == "completed")
        service.jobs.expire()
        assert service.jobs.report(job, 0, 1).completed == 1
        monkeypatch.setattr(jobs, "KEPT_SECONDS", 0)
        service.jobs.expire()
        with pytest.raises(NoCrawlError):
            service.jobs.report(job, 0, 1)
    assert [file for file in tmp_path.rglob("*") if file.is_file() and site.origin.encode() in file.read_bytes()] == []
