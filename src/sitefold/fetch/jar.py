"""The cookies of one run. libcurl parses, stores and sends them, and refuses those for a public suffix."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pycurl

from sitefold.fetch.cookies import Cookie
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.reply import Reply, as_octets
from sitefold.policy.cookies import is_ordinary_page, is_session_cookie
from sitefold.urls.parts import hostname_of, path_of

_JARS = 1024  # sites are spread over many, since a search takes longer as a jar fills
_MAX_CURL_HEADER = 8000  # from about this many bytes of cookies, or this many cookies, libcurl leaves some out
_MAX_CURL_COOKIES = 150
_MAX_HEADER = 32_768  # past this, servers refuse the request
_HTTP_ONLY = "#HttpOnly_"


class Jar:
    def __init__(self) -> None:
        self.share = pycurl.CurlShare()
        self.share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        self._curl = pycurl.Curl()  # sends nothing, but a share is reached only through a handle
        self._curl.setopt(pycurl.SHARE, self.share)

    def add(self, cookies: Iterable[Cookie]) -> None:
        for name, value, domain, subdomains, path, secure, expires, http_only in cookies:
            fields = (_HTTP_ONLY * http_only + domain, str(subdomains).upper(), path, str(secure).upper(), int(expires))
            line = "\t".join(map(str, (*fields, name, value)))
            self._curl.setopt(pycurl.COOKIELIST, line.replace("\0", "").encode("latin-1", "replace"))

    def clear(self) -> None:
        self._curl.setopt(pycurl.COOKIELIST, "ALL")

    def cookies(self) -> list[Cookie]:
        return [_from_line(line.decode("latin-1")) for line in self._curl.getinfo_raw(pycurl.INFO_COOKIELIST)]


class Loan(NamedTuple):
    """The jar of one request."""

    jar: Jar
    stored: list[Cookie]  # what it was filled with
    beside: str  # cookies to send beside the jar's


class Jars:
    """Each request gets a jar of its own, so that no other one sends what its reply sets before that is kept.

    A log-in's cookies are stored apart, and serve only the URLs that may get credentials.
    """

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials or None
        self._file_names = {cookie.name for cookie in credentials.cookies}
        self._jars = defaultdict[tuple[bool, int], Jar](Jar)
        self._idle: list[Jar] = []
        for cookie in map(_from_file, credentials.cookies):
            self._jars[True, _number(cookie.domain)].add([cookie])

    def for_scripts(self, url: str) -> dict[str, str]:
        return {
            each.name: each.value for each in _sent_to(url, self._jars[self._key(url)].cookies()) if not each.http_only
        }

    def for_request(self, url: str, headers: dict[str, str]) -> Loan:
        """Stored cookies replace their namesakes in `headers`."""
        jar = self._idle.pop() if self._idle else Jar()
        key = self._key(url)
        stored = self._jars[key].cookies() if key in self._jars else []
        if not ((key[0] or "Cookie" in headers) and (sent := _sent_to(url, stored))):
            jar.add(stored)
            return Loan(jar, stored, "")
        names = {cookie.name for cookie in sent}
        given = [pair.strip() for pair in headers.pop("Cookie", "").split(";")]
        kept = [pair for pair in given if pair and pair.partition("=")[0].strip() not in names]
        pairs = kept + [f"{cookie.name}={cookie.value}" for cookie in sent]
        if len("; ".join(pairs)) <= _MAX_CURL_HEADER and len(pairs) <= _MAX_CURL_COOKIES:
            jar.add(stored)
            return Loan(jar, stored, "; ".join(kept))
        brought = self._file_names.union(pair.partition("=")[0].strip() for pair in given)
        while len(header := "; ".join(pairs)) > _MAX_HEADER:  # the user's own cookies are the last to go
            pairs.remove(max(pairs, key=lambda pair: (pair.partition("=")[0].strip() not in brought, len(pair))))
        headers["Cookie"] = header
        return Loan(jar, [], "")  # an empty one adds no second header

    def give_back(self, loan: Loan, reply: Reply, *, filters: bool) -> None:
        """Keep what the reply has set, renewed or deleted."""
        if sets_cookies := reply.header("set-cookie") is not None:
            is_login, _ = key = self._key(reply.url)
            now = loan.jar.cookies()
            places = {cookie.place for cookie in now}
            changes = [cookie for cookie in now if cookie not in loan.stored]
            changes += [cookie._replace(expires=1) for cookie in loan.stored if cookie.place not in places]
            if filters and is_ordinary_page(reply.status, reply.body, has_refresh=bool(reply.header("refresh"))):
                renewable = self._names_of_login(reply.url) if is_login else set()
                changes = [each for each in changes if is_session_cookie(each.name) or each.name in renewable]
            self._jars[key].add(changes)
        if sets_cookies or loan.stored:
            loan.jar.clear()
        self._idle.append(loan.jar)

    def _names_of_login(self, url: str) -> set[str]:
        given = (self._credentials and self._credentials.headers_for(url)) or {}
        names = {pair.partition("=")[0].strip() for pair in given.get("Cookie", "").split(";")}
        return names.union(cookie.name for cookie in self._jars[self._key(url)].cookies())

    def _key(self, url: str) -> tuple[bool, int]:
        is_login = self._credentials is not None and self._credentials.headers_for(url) is not None
        return is_login, _number(hostname_of(url))


@lru_cache(1024)
def _number(hostname: str) -> int:
    """The same for all hosts that can share a cookie."""
    return hash(tuple(hostname.strip("[]").split(".")[-2:])) % _JARS


def _from_file(cookie: Cookie) -> Cookie:
    domain = cookie.domain.lower()
    return cookie._replace(
        value=as_octets(cookie.value),
        domain=domain.partition(":")[0] if domain.count(":") == 1 else domain.strip("[]"),  # some exports add the port
        # libcurl drops a cookie whose flags do not fit its prefix.
        subdomains=cookie.subdomains and "." in domain and not cookie.name.startswith("__Host-"),
        secure=cookie.secure or cookie.name.startswith(("__Secure-", "__Host-")),
        expires=0,  # the server judges that
    )


def _from_line(line: str) -> Cookie:
    domain, subdomains, path, secure, expires, name, value = line.removeprefix(_HTTP_ONLY).split("\t", 6)
    hidden = line.startswith(_HTTP_ONLY)
    return Cookie(name, value, domain.lstrip("."), subdomains == "TRUE", path, secure == "TRUE", int(expires), hidden)


def _sent_to(url: str, cookies: list[Cookie]) -> list[Cookie]:
    """Those that a request would carry, longest path first (RFC 6265 §5.4)."""
    return sorted((each for each in cookies if _matches(each, url)), key=lambda each: -len(each.path))


def _matches(cookie: Cookie, url: str) -> bool:
    host, domain = hostname_of(url).strip("[]"), cookie.domain.lower()
    return (
        (host == domain or (cookie.subdomains and host.endswith(f".{domain}")))
        and f"{path_of(url)}/".startswith(f"{cookie.path.removesuffix('/')}/")
        and (url.startswith("https:") or not cookie.secure)
        and not 0 < cookie.expires < time.time()
    )
