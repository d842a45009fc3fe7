"""A host's queue gives its URLs in order, although it reads them in batches."""

import asyncio

import pytest
from msgspec.structs import replace

from sitefold.events import Reason, Skipped
from sitefold.local.frontier import LocalFrontier
from sitefold.model.records import Discovery, State
from sitefold.policy.admission import discovered
from sitefold.policy.rules import Rules
from sitefold.settings import Settings
from sitefold.store import open_to_write

HOME = "http://a.test/"


class HostQueue:
    def __init__(self, store):
        self.store = store
        self.rules = Rules(Settings())
        self.rules.scope.add(HOME)
        self.frontier = LocalFrontier(store, self.rules, lambda _: None, lambda _: None)

    def add(self, names, depth):
        found = Discovery(depth=depth, referrer=HOME)
        urls = [f"{HOME}{name}" for name in names]
        asyncio.run(self.frontier.add(urls, found, lambda url, old: discovered(url, old, found, self.rules)))
        return urls

    def take(self):
        return self.frontier.take("a.test")

    def take_all(self):
        return list(iter(self.take, None))


@pytest.fixture
def queue(tmp_path):
    with open_to_write(tmp_path) as store:
        yield HostQueue(store)


def test_each_url_is_given_once_and_in_order(queue):
    urls = queue.add([f"deep{n}" for n in range(50)], 2) + queue.add([f"near{n}" for n in range(50)], 1)
    taken = queue.take_all()
    assert sorted(record.url for record in taken) == sorted(urls)
    assert taken == sorted(taken, key=lambda record: record.found.position)


def test_a_deeper_url_is_not_taken_ahead_of_links_that_are_yet_to_come(queue):
    (deep,), (first,) = queue.add(["deep"], 3), queue.add(["first"], 1)
    assert queue.take().url == first
    (link,) = queue.add(["link"], 2)
    assert [record.url for record in queue.take_all()] == [link, deep]


def test_a_url_that_ends_while_it_waits_in_a_batch_is_not_given(queue):
    urls = queue.add("abc", 1)
    urls.remove(queue.take().url)
    record = asyncio.run(queue.frontier.get(ended := urls.pop()))
    ending = Skipped(ended, Reason.LOG_OUT)
    asyncio.run(queue.frontier.update([record], lambda latest: replace(latest, state=State.DONE, ending=ending)))
    assert [record.url for record in queue.take_all()] == urls


def test_the_rest_of_a_batch_is_queued_again_after_a_kill(queue):
    urls = queue.add("abc", 1)
    queue.take()
    queue.store.urls.requeue_unfinished()
    assert sorted(record.url for record in HostQueue(queue.store).take_all()) == urls
