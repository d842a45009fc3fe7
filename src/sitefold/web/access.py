"""Who may call: the token, the session cookie that stands for it, a feed's own key, and no foreign web page."""

import hmac
import re
import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import quote

from starlette.requests import HTTPConnection

SESSION_COOKIE = "sitefold_session"
SESSION_SECONDS = 30 * 86_400
_OPEN_WITH_TOKEN = re.compile(r"/login|/static/[\w.-]+")
_FEED = re.compile(r"/api/crawls/([^/]+)/changes\.atom")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host.lower().removesuffix(".") == "localhost"


class Access:
    def __init__(self, token: str, host: str, secret: bytes) -> None:
        """`host` is the address that the service listens on. A new token ends all sessions and feed addresses."""
        self._token = token.encode()
        self._host = host.lower().strip("[]")
        self._secret = secret

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        path, headers = request.scope["path"], request.headers
        if path == "/health":
            return None
        host = headers.get("host", "").lower()
        is_from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if (origin := headers.get("origin")) is not None and origin.lower().partition("://")[2] != host:
            return 403, "a page of another site may not call this service"
        if is_from_elsewhere and not (
            request.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
        ):
            return 403, "a page of another site may only link to this service"
        if self._token:
            is_allowed = self._has_token(request) or _OPEN_WITH_TOKEN.fullmatch(path) or self._has_feed_key(request)
            return None if is_allowed else (401, "this service needs its token, as `Authorization: Bearer TOKEN`")
        # Any site can have its own name resolve to this machine.
        name = re.sub(r":\d*$", "", host).strip("[]")
        return None if is_loopback(name) or name == self._host else (403, "without a token, call it as localhost")

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(errors="replace"), self._token)

    def new_session(self) -> str:
        expires = str(int(time.time()) + SESSION_SECONDS)
        return f"{expires}.{self._sign('session', expires)}"

    def feed_path(self, name: str) -> str:
        key = f"?key={self._sign('feed', name)}" if self._token else ""
        return f"/api/crawls/{quote(name, safe='')}/changes.atom{key}"

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        # A browser's WebSocket can set no other header.
        keys = [*[key] * (scheme.lower() == "bearer"), *request.scope.get("subprotocols", ())]
        if any(map(self.is_token, keys)):
            return True
        expires, _, signature = request.cookies.get(SESSION_COOKIE, "").partition(".")
        return self._is_signed("session", expires, signature) and int(expires) > time.time()

    def _has_feed_key(self, request: HTTPConnection) -> bool:
        feed = _FEED.fullmatch(request.scope["path"])
        return bool(feed and self._is_signed("feed", feed[1], request.query_params.get("key", "")))

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.digest(self._secret + self._token, f"{purpose} {text}".encode(errors="replace"), "sha256")[
            :20
        ].hex()

    def _is_signed(self, purpose: str, text: str, signature: str) -> bool:
        return hmac.compare_digest(signature.encode(errors="replace"), self._sign(purpose, text).encode())
