"""Drive the HTTP client from a test."""

import asyncio
from contextlib import asynccontextmanager

from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.fetch.reply import FetchError
from sitefold.fetch.request import Request
from sitefold.settings import Settings

PAGE = b"<p>" + b"word " * 300


@asynccontextmanager
async def client(start=(), guard=None, **settings):
    chosen = Settings(**settings)
    http = Http(chosen, guard or AddressGuard(allow_private=False, trusted=["127.0.0.1"]), Credentials(chosen, start))
    try:
        yield http
    finally:
        await http.close()


def send(*requests, **settings):
    """Send requests or URLs in turn, and give the last one's reply or FetchError."""

    async def run():
        async with client(**settings) as http:
            for each in requests:
                request = Request(each, 10_000, wants_type="text/html".__eq__) if isinstance(each, str) else each
                try:
                    result = await http.send(request)
                except FetchError as error:
                    result = error
            return result

    return asyncio.run(run())


def fetch(*requests, **settings):
    """The last one's body, or the reason why there is none."""
    result = send(*requests, **settings)
    return result.reason if isinstance(result, FetchError) else result.body
