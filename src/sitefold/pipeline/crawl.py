"""All that the handlers of one crawl work with."""

from collections.abc import Awaitable, Callable, Collection, Sequence

from msgspec import Struct

from sitefold.browser import Browser
from sitefold.events import Event, Failed
from sitefold.fetch.http import Http
from sitefold.fetch.reply import FetchError, Reply
from sitefold.model.pages import PageParser, Rendering
from sitefold.pipeline.admission import Admission
from sitefold.pipeline.downloader import Downloader
from sitefold.pipeline.job import Job
from sitefold.pipeline.ports import Bodies, Frontier, Pages, ReplyCache, RobotsStore, Throttle
from sitefold.pipeline.reader import ReplyReader
from sitefold.pipeline.robots import RobotsCache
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


class Crawl:
    def __init__(self, rules: Rules, ports: Ports, http: Http, parser: PageParser, hooks: Hooks) -> None:
        self.settings = settings = rules.settings
        self.rules = rules
        self.ports = ports
        self.hooks = hooks
        self.parser = parser
        self.reads_for_others = False  # its pages are fetched by other workers
        self.admission = Admission(ports.frontier, rules)
        self.downloader = Downloader(http, ports.throttle, settings.concurrency)
        self.robots = RobotsCache(settings, self.downloader, ports.robots, hooks.on_event)
        self.silent_hosts = SilentHosts(settings.timeout, hooks.on_event)
        self.reader = ReplyReader(rules, parser, self._render, hooks.on_event, http.redactor)
        self._redactor = http.redactor
        self._browser = Browser(
            settings, self.downloader.send_for_browser, http.script_cookies, http.credentials.are_sent_to
        )

    async def close(self) -> None:
        await self._browser.close()

    async def _render(self, reply: Reply) -> Rendering:
        if self.reads_for_others:
            await self.robots.verdict(reply.url)  # for the Crawl-delay, which the page's own requests keep to
        redactor = self._redactor
        try:
            rendering = await self._browser.render(redactor.as_received(reply))
        except FetchError as error:
            error.detail = redactor.hide_in_text(error.detail)
            raise
        return Rendering(redactor.hide(rendering.html), redactor.hide_in_text(rendering.failed_request))
