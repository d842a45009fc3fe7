"""Log-in secrets, and the rule for who gets them: the start hosts only, and never from https to http."""

from base64 import b64encode
from collections.abc import Iterable

from sitefold.fetch.cookies import Cookie, read_cookies
from sitefold.settings import Settings
from sitefold.urls.normalize import login_of, normalize
from sitefold.urls.parts import host_of, origin_of


class Credentials:
    def __init__(self, settings: Settings, start_urls: Iterable[str]) -> None:
        """A start URL may hold a user name and password."""
        self.cookies: list[Cookie] = read_cookies(settings.cookies) if settings.cookies else []
        given = {name.strip().title(): value.strip() for name, _, value in (h.partition(":") for h in settings.header)}
        self._headers: dict[str, dict[str, str]] = {}  # by origin
        for typed in start_urls:
            url = normalize(typed) or typed
            for origin in {origin_of(url), f"https://{host_of(url)}"}:
                self._headers.setdefault(origin, given)
                if login := login_of(typed):
                    basic = b64encode(":".join(login).encode()).decode()
                    self._headers[origin] = {"Authorization": f"Basic {basic}"} | given

    def __bool__(self) -> bool:
        return bool(self.cookies) or any(self._headers.values())

    def headers_for(self, url: str) -> dict[str, str] | None:
        """None if this URL must get no credentials, cookies included."""
        return self._headers.get(origin_of(url))
