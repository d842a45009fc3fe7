"""Post to webhooks. A post is stored with what caused it, and deleted once it has been taken, so a kill loses none."""

import asyncio
import logging
import time
import uuid
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.fetch.reply import FetchError, as_octets
from sitefold.fetch.request import Request
from sitefold.library.addresses import refuse_private, web_url
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.escapes import safe_json
from sitefold.settings import Settings, read_choices
from sitefold.store.service import PostRow, ServiceState, ServiceTables
from sitefold.urls.parts import host_of

_SECONDS_TO_ANSWER = 10
_MAX_SENDING = 16  # queues at once
_MAX_PAUSE = 3600  # seconds
_GIVE_UP_SECONDS = 24 * 3600
_TRIES_AFTER_REFUSAL = 3
_log = logging.getLogger("sitefold")


class Webhook(Struct, frozen=True, omit_defaults=True):
    url: str
    headers: dict[str, str] = {}
    metadata: dict[str, Any] = {}
    events: list[str] = []  # none means all


async def check_webhook(given: str | Webhook, settings: Settings) -> Webhook:
    webhook = Webhook(given) if isinstance(given, str) else given
    try:
        if "://" not in webhook.url:
            raise UsageError("expected a whole URL, which begins with https:// or http://")
        url = web_url(webhook.url)
        read_choices({"header": webhook.headers}, {})
    except UsageError as error:
        raise UsageError(f"webhook: {error}") from None
    await refuse_private(url, settings)
    return msgspec.structs.replace(webhook, url=url)


def add_post(
    tables: ServiceTables, queue: str, webhook: Webhook | None, kind: str, fields: Mapping[str, object]
) -> None:
    """`kind` is as in `crawl.page`. A receiver may get a post twice, and can tell by its `webhookId`."""
    if webhook and (not webhook.events or kind.partition(".")[2] in webhook.events):
        body = {"type": kind, "webhookId": str(uuid.uuid4()), **fields, "metadata": webhook.metadata}
        tables.posts.add(queue, msgspec.json.encode(webhook), safe_json(body), time.time())


class Poster:
    """It lives on one event loop."""

    def __init__(self, state: ServiceState, settings: Settings) -> None:
        self._state = state
        self._settings = msgspec.structs.replace(settings, timeout=_SECONDS_TO_ANSWER)
        self._sending: dict[str, asyncio.Task[None]] = {}  # by queue

    def send_due(self) -> None:
        self._sending = {queue: task for queue, task in self._sending.items() if not task.done()}
        with self._state.transaction() as tables:
            queues = tables.posts.due_queues(time.time())
        for queue in queues:
            if queue not in self._sending and len(self._sending) < _MAX_SENDING:
                self._sending[queue] = asyncio.create_task(self._send_queue(queue))

    async def _send_queue(self, queue: str) -> None:
        """Until it is empty, or a post has to wait."""
        settings = self._settings
        http = Http(settings, AddressGuard(allow_private=settings.allow_private), Credentials(settings, []))
        try:
            while post := self._first(queue):
                is_settled = await _send(http, post)
                with self._state.transaction() as tables:
                    if not is_settled:
                        tables.posts.put_off(post.id, time.time() + min(2**post.tries, _MAX_PAUSE))
                        return
                    tables.posts.delete(post.id)
        except CrawlError as error:
            _log.warning("%s", error)
        finally:
            await http.close()

    def _first(self, queue: str) -> PostRow | None:
        with self._state.transaction() as tables:
            return tables.posts.first(queue)


async def _send(http: Http, post: PostRow) -> bool:
    """Return whether it was taken or is given up. A redirect is not followed."""
    webhook = msgspec.json.decode(post.webhook, type=Webhook)
    headers = {name.title(): as_octets(value) for name, value in webhook.headers.items()}
    headers |= {"Content-Type": "application/json", "Accept": "*/*"}
    try:
        reply = await http.send(Request(webhook.url, 1000, headers, truncate=True, method="POST", body=post.body))
    except FetchError as error:
        problem, is_refusal = f"{error.reason} ({error.detail})", False
    else:
        if 200 <= reply.status < 300:
            return True
        problem, is_refusal = f"HTTP {reply.status}", reply.status < 500 and reply.status not in (404, 408, 429)
    is_last = time.time() - post.made > _GIVE_UP_SECONDS or (is_refusal and post.tries + 1 >= _TRIES_AFTER_REFUSAL)
    # The rest of a webhook's address is often its password.
    _log.warning("a post to %s failed: %s; %s", host_of(webhook.url), problem, "given up" if is_last else "it waits")
    return is_last
