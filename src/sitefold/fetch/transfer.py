"""One request under way: libcurl's callbacks collect its reply, and stop it at a limit."""

import asyncio
import re
import socket
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import pycurl

from sitefold.events import Reason
from sitefold.fetch.guard import refusal
from sitefold.fetch.reply import SNIFF_SIZE, FetchError, Reply
from sitefold.fetch.request import Request, finish_body, wants_more

_MAX_HEADER_SIZE = 262_144
HEADERS_TOO_LONG = f"headers longer than {_MAX_HEADER_SIZE} bytes"
_MAX_DRAIN_SIZE = 65_536  # bytes of an unwanted body that are read to keep the connection
_DRAIN_SECONDS = 1
_MEGABYTE = 1_000_000
_FRAMED = re.compile(rb"(?im)^(HTTP/2|content-length:|transfer-encoding:)")
_STATUS = re.compile(r"\d{3}")
_HEADER = re.compile(r"\n([\w!#$%&'*+.^`|~-]+):([^\r\n]*)", re.ASCII)  # as browsers do, pass over any other line


class Transfer:
    def __init__(self, request: Request, timeout: float, on_sending: Callable[[], object]) -> None:
        self.reply = Reply(request.url, 0, [])
        self._chunks: list[bytes] = []
        self.deadline = asyncio.timeout(timeout)
        self._error: Exception | None = None  # that a callback raised
        self.has_enough = False  # if so, it does not matter how the transfer ends
        self.is_sent = False
        self.result = pycurl.E_OK, ""  # libcurl's code and message
        self._request = request
        self._timeout = timeout
        self._on_sending = on_sending
        self._head = bytearray()
        self._size = 0

    async def perform(self, multi: pycurl.AsyncCurlMulti, curl: pycurl.Curl, allows: Callable[[str], bool]) -> None:
        """`allows` judges the address of each new connection. Raises what a callback raised."""
        curl.setopt(pycurl.OPENSOCKETFUNCTION, partial(self._call, pycurl.SOCKET_BAD, self._open_socket, allows))
        curl.setopt(pycurl.PREREQFUNCTION, partial(self._call, pycurl.PREREQFUNC_ABORT, self._on_connected))
        curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
        curl.setopt(pycurl.WRITEFUNCTION, partial(self._call, 0, self._on_body))
        try:
            await multi.add_handle(curl)
        except pycurl.error as error:
            self.result = int(error.args[0]), str(error.args[-1])
        if self._error:
            raise self._error
        _, message = self.result
        if "Multiple Location" in message and self._head[9:10] == b"3":  # the first one holds
            self._on_headers()
        elif self.reply.status and not self.has_enough:
            # Many servers end a body by closing the connection, with no TLS shutdown.
            is_closed = "close_notify" in message and not _FRAMED.search(self._head)
            self.has_enough = is_closed or not message

    def finish(self) -> Reply:
        """An idle handle holds on to this object, which therefore keeps no body."""
        reply = copy(self.reply)
        body = b"".join(self._chunks)
        self._chunks.clear()
        finish_body(self._request, reply, body)
        return reply

    def _call(self, abort: int, callback: Callable[..., object], *arguments: object) -> object:
        """pycurl would print an exception, and then forget it."""
        try:
            return callback(*arguments)
        except Exception as error:
            self._error = error
            return abort

    def _open_socket(self, allows: Callable[[str], bool], _purpose: int, target: Any) -> socket.socket:
        self.is_sent = False  # libcurl starts again if a kept-alive connection was stale
        if not allows(target.addr[0]):
            raise refusal(target.addr[0])
        try:
            opened = socket.socket(target.family, target.socktype, target.protocol)
        except OSError as error:  # such as IPv6 on a machine without it
            raise FetchError(Reason.UNREACHABLE, f"cannot connect: {error.strerror}".lower(), passing=True) from None
        asyncio.get_running_loop().call_soon(opened.close)  # pycurl takes a duplicate
        return opened

    def _on_connected(self, *_: object) -> int:
        self._error = None  # an earlier address may have been refused
        self.is_sent = True
        self._on_sending()
        return pycurl.PREREQFUNC_OK

    def _on_header(self, line: bytes) -> object:
        """None goes on, and 0 stops the transfer."""
        if self.is_sent and not self.reply.status:  # else a proxy's answer to CONNECT, or a trailer
            self._head += line
            if len(line) <= 2:
                return self._call(0, self._on_headers)
        return None

    def _on_headers(self) -> int | None:
        head = self._head.decode("latin-1")
        status = int(found[0]) if (found := _STATUS.search(head)) else 0
        if len(head) > _MAX_HEADER_SIZE:
            raise FetchError(Reason.BAD_REPLY, HEADERS_TOO_LONG)
        if status == 101:
            raise FetchError(Reason.BAD_REPLY, "not valid HTTP: a switch of protocols that was not asked for")
        if status < 200:  # an interim reply, such as 103 Early Hints
            self._head.clear()
            return None
        self.reply.status = status
        self.reply.headers = [(name.lower(), value.strip(" \t")) for name, value in _HEADER.findall(head)]
        return None if wants_more(self._request, self.reply, None) else self._stop()

    def _on_body(self, chunk: bytes) -> int | None:
        before, self._size = self._size, self._size + len(chunk)
        if self.has_enough:
            return None if self._size <= _MAX_DRAIN_SIZE else 0
        self._chunks.append(chunk)
        if self._size // _MEGABYTE > before // _MEGABYTE:
            self._move_deadline((self.deadline.when() or 0) + self._timeout)
        # A body that is already whole is judged once, by `finish`.
        if before < SNIFF_SIZE <= self._size and str(self._size) != self.reply.header("content-length"):
            head = b"".join(self._chunks)[:SNIFF_SIZE]
            if not wants_more(self._request, self.reply, head):
                self._chunks.clear()
                return self._stop()
        return self._stop() if self._size > self._request.max_size else None

    def _stop(self) -> int | None:
        self.has_enough = True
        length = "0" if self.reply.status in (204, 304) else self.reply.header("content-length") or ""
        if not (length.isdecimal() and int(length[-20:]) <= _MAX_DRAIN_SIZE):
            return 0
        self._move_deadline(asyncio.get_running_loop().time() + min(_DRAIN_SECONDS, self._timeout))
        return None

    def _move_deadline(self, when: float) -> None:
        if not self.deadline.expired():
            self.deadline.reschedule(when)
