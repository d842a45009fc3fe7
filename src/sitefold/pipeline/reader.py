"""A reply in; what it says out, through a browser if the page needs one."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from sitefold.events import Failed, Notice, Reason, Skipped
from sitefold.fetch.redaction import Redactor
from sitefold.fetch.reply import FetchError, Reply
from sitefold.model.blobs import pack
from sitefold.model.pages import (
    PAGE_TYPE,
    ConvertOptions,
    PageParser,
    PageScan,
    ParsePage,
    Rendering,
    ScanOptions,
    Signs,
)
from sitefold.pipeline.job import ReadResult
from sitefold.pipeline.routes import RouteCheck, says_it_is_missing
from sitefold.pipeline.style_sheets import StyleSheets
from sitefold.policy.content_types import wants_pictures
from sitefold.policy.retries import as_ending
from sitefold.policy.robots import header_directives, product_token
from sitefold.policy.rules import Rules

_MAX_NOTICES = 5


class ReplyReader:
    def __init__(
        self,
        rules: Rules,
        parser: PageParser,
        render: Callable[[Reply], Awaitable[Rendering]],
        sheets: StyleSheets,
        notify: Callable[[Notice], None],
        redactor: Redactor,
    ) -> None:
        """`render` gives a page once its scripts have run, or raises FetchError."""
        self._rules = rules
        self._settings = settings = rules.settings
        self._parser = parser
        self._render = render
        self._sheets = sheets
        self._notify = notify
        self._redactor = redactor
        self._notices = 0
        self._routes = RouteCheck(parser, self._read_rendering)
        product = product_token(settings.user_agent)
        # By `logged_in`, which a worker of the fleet may learn from another.
        wanted = wants_pictures(rules.wanted_types), rules.wanted_types != {PAGE_TYPE}
        self._scan_options = [ScanOptions(product, *wanted, actions=each) for each in (False, True)]
        self._scan_keys = [options.cache_key(settings.render) for options in self._scan_options]

    @property
    def scan_key(self) -> bytes:
        return self._scan_keys[self._rules.logged_in]

    async def read(self, reply: Reply, options: ConvertOptions | None) -> ReadResult:
        """Without `options`, the page is only scanned."""
        task = self._task(reply, options)
        mode = self._settings.render if reply.mime_type == PAGE_TYPE else "never"
        # A hash route names a page that only scripts can show.
        must_render = mode == "always" or (mode == "auto" and "#" in reply.url)
        if reply.status == 404:
            result = await self._routes.read(reply, task)
        else:
            result = await self._parse(replace(task, convert_options=None) if must_render else task)
            if not result.ending and (must_render or result.scan.needs_browser):
                result = await self._read_in_browser(reply, task, result.scan)
            elif not result.ending and result.scan.may_need_browser:
                result = await self._read_likely_shell(reply, task, result)
        if result.scan.style_questions:
            await self._apply_styles(task, result)
        directives = header_directives(reply.every_header("x-robots-tag"), self._settings.user_agent)
        result.scan.nofollow |= "nofollow" in directives
        if "noindex" in directives and reply.mime_type == PAGE_TYPE:  # many servers say so of all their documents
            result.scan.signs = replace(result.scan.signs or Signs(), noindex=True)
        return replace(result, options=options, reply=reply, packed_body=task.packed_body)

    async def may_be_route(self, reply: Reply) -> bool:
        """Is this 404 worth reading? A static host answers each route of an application so."""
        if self._settings.render == "never" or reply.mime_type != PAGE_TYPE or b"<script" not in reply.body.lower():
            return False
        scan = (await self._parse(self._task(reply, None))).scan
        is_shell = scan.needs_browser or scan.may_need_browser or self._settings.render == "always"
        return is_shell and not scan.refresh and not says_it_is_missing(scan)

    def read_picture(self, reply: Reply) -> ReadResult:
        return ReadResult(PageScan(), reply=reply, scan_key=self.scan_key, packed_body=pack(reply.body))

    def _task(self, reply: Reply, options: ConvertOptions | None) -> ParsePage:
        scan_options = self._scan_options[self._rules.logged_in]
        return ParsePage(reply.url, reply.mime_type, reply.charset, pack(reply.body), scan_options, options)

    async def _parse(self, task: ParsePage) -> ReadResult:
        parsed = await self._parser.parse(task)
        if isinstance(parsed, Failed):
            return ReadResult(PageScan(), ending=parsed)
        if parsed.page and task.mime_type != PAGE_TYPE:  # a document's text is compressed in its reply
            self._redactor.hide_in_page(parsed.page)
        return ReadResult(parsed.scan, parsed.page, parsed.scan.refresh, scan_key=self.scan_key)

    async def _apply_styles(self, task: ParsePage, result: ReadResult) -> None:
        """The rules stay in the scan, for every later conversion of this body."""
        scan = result.scan
        if scan.style_questions and not result.ending:
            scan.styles, is_lasting = await self._sheets.answer(scan.style_questions)
            if not is_lasting:
                result.scan_key = b""  # so a refresh reads the page again
        scan.style_questions = None
        if scan.styles and result.page:
            body, rendered = result.packed_rendering or task.packed_body, bool(result.packed_rendering)
            task = replace(task, packed_body=body, rendered=rendered, scan_options=None, styles=scan.styles)
            result.page = (await self._parse(task)).page or result.page

    async def _read_in_browser(self, reply: Reply, task: ParsePage, unrendered: PageScan) -> ReadResult:
        if self._settings.render == "never":
            detail = "it is empty without scripts, and --render is never"
            return ReadResult(unrendered, ending=Skipped(reply.url, Reason.NEEDS_BROWSER, detail))
        if unrendered.needs_browser and unrendered.wall == "challenge":
            detail = "it is a challenge for bots, which is not attempted"
            return ReadResult(unrendered, ending=Failed(reply.url, Reason.FORBIDDEN, detail, reply.status))
        result = await self._read_rendering(reply, task, unrendered)
        ending = result.ending
        is_empty = isinstance(ending, Failed) and ending.reason == Reason.RENDER_FAILED and not ending.passing
        # Under `always`, scripts may take away the text that a page had without them.
        return await self._parse(task) if is_empty and not unrendered.needs_browser else result

    async def _read_likely_shell(self, reply: Reply, task: ParsePage, unrendered: ReadResult) -> ReadResult:
        """It has text of its own, which is saved if a browser gives nothing better."""
        if unrendered.scan.wall == "challenge":
            return unrendered
        if self._settings.render == "never":
            self._point_out(reply.url, "see --render")
            return unrendered
        result = await self._read_rendering(reply, task, unrendered.scan)
        if not isinstance(failure := result.ending, Failed) or failure.passing:
            return result
        if failure.reason == Reason.NEEDS_BROWSER:
            self._point_out(reply.url, f"for --render {failure.detail}")
            unrendered.scan.failed_request = "no browser ran its scripts"  # so a refresh keeps a fuller file
            unrendered.scan_key = b""  # and reads it again, when there may be a browser
        return unrendered

    def _point_out(self, url: str, advice: str) -> None:
        self._notices += 1
        if self._notices <= _MAX_NOTICES:
            others = " (further such pages are not named)" * (self._notices == _MAX_NOTICES)
            self._notify(Notice(url, f"saved as it was sent, but its scripts may add text{others}; {advice}"))

    async def _read_rendering(self, reply: Reply, task: ParsePage, unrendered: PageScan) -> ReadResult:
        try:
            rendering = await self._render(reply)
        except FetchError as error:
            return ReadResult(unrendered, ending=as_ending(error.as_event(reply.url)))
        packed = pack(rendering.html)
        result = await self._parse(replace(task, packed_body=packed, rendered=True))
        result.scan.failed_request = rendering.failed_request
        if result.scan.needs_browser:
            failure = Failed(reply.url, Reason.RENDER_FAILED, "it is still empty in a browser")
            return ReadResult(result.scan, ending=failure)
        result.packed_rendering = packed
        return result
