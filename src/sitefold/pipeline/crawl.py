"""All that the handlers of one crawl work with."""

from collections.abc import Awaitable, Callable, Collection, Sequence

from msgspec import Struct

from sitefold.browser import Tabs
from sitefold.events import Event, Failed
from sitefold.fetch.http import Http
from sitefold.fetch.reply import Reply
from sitefold.model.pages import PageParser
from sitefold.pipeline.admission import Admission
from sitefold.pipeline.client import Client
from sitefold.pipeline.job import Job
from sitefold.pipeline.ports import Bodies, Frontier, Pages, ReplyCache, RobotsStore, Throttle
from sitefold.pipeline.silent_hosts import SilentHosts
from sitefold.policy.rules import Rules


class Hooks(Struct, frozen=True, kw_only=True):
    """The places where a program can join in a crawl. All are called on the crawl's event loop."""

    on_event: Callable[[Event], None] = lambda _: None
    url_filter: Callable[[str], object] | None = None
    # Bodies of these MIME types are fetched, stored or not, and `process` is awaited with each. It returns its failure.
    processed_types: Collection[str] = ()
    process: Callable[[Reply], Awaitable[Failed | None]] | None = None
    # Awaited before each page is requested, to hold the crawl back for a slow consumer.
    ready: Callable[[], Awaitable[None]] | None = None


class Ports(Struct, frozen=True, kw_only=True):
    """What a runtime brings."""

    frontier: Frontier
    bodies: Bodies
    pages: Pages
    throttle: Throttle
    robots: RobotsStore
    cache: ReplyCache | None = None
    # Takes the jobs that are to wait in a queue, and returns those to handle here and now.
    route: Callable[[Sequence[Job[Event]]], Awaitable[list[Job[Event]]]]


class Crawl(Client):
    def __init__(
        self, rules: Rules, ports: Ports, http: Http, parser: PageParser, hooks: Hooks, tabs: Tabs | None = None
    ) -> None:
        super().__init__(rules, http, parser, ports.throttle, ports.robots, hooks.on_event, tabs)
        self.ports = ports
        self.hooks = hooks
        self.admission = Admission(ports.frontier, rules)
        self.silent_hosts = SilentHosts(rules.settings.timeout, hooks.on_event)
