"""Listen, serve until a signal comes, and stop cleanly."""

import gc
import logging
import signal
import socket
from contextlib import closing, suppress

import uvicorn

from sitefold.library.library import Library
from sitefold.model.errors import CrawlError
from sitefold.model.escapes import printable
from sitefold.service.service import Service
from sitefold.web.access import Access
from sitefold.web.app import make_app

_SECONDS_TO_FINISH = 5  # for the requests under way
_IDLE_SECONDS = 75  # longer than clients and proxies keep a connection, so that they close it first
_ALLOCATIONS_BETWEEN_COLLECTIONS = 2000
_log = logging.getLogger("sitefold")


class _LineFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {printable(record.message)}"


def serve(library: Library, host: str, port: int, token: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_LineFormatter())
    logging.basicConfig(handlers=[handler])
    _log.setLevel(logging.INFO)
    with closing(_listen(host, port)) as listener, closing(Service(library)) as service:
        config = uvicorn.Config(
            make_app(service, Access(token, host, service.secret)),
            ws="wsproto",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        server = uvicorn.Server(config)
        # Once it has stopped, uvicorn raises its signal again. That must not end the process before the crawls have.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        # The command collects seldom, which suits a short life. Here each finished crawl leaves cycles behind.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        service.start()
        address = f"[{host}]" if ":" in host else host
        with suppress(OSError):
            print(
                f"Serving {printable(str(library.path))} at http://{address}:{listener.getsockname()[1]}/", flush=True
            )
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].lower()
        raise CrawlError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
