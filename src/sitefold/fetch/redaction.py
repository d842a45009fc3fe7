"""Keep the secrets of a log-in inside the HTTP client.

A site may repeat a secret in its replies, as in `/rota;jsessionid=9F2A`. Each reply gets a placeholder instead, such as
`REDACTED-JSESSIONID`, before anything else sees it. So no store, file, event or export can hold the secret. A request
for such a link gets the value back as it leaves.
"""

import re
import zlib
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from sitefold.fetch.compression import inflate
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.reply import Reply
from sitefold.model.pages import Converted
from sitefold.policy.secrets import Spelling, has_secret_name, spellings_of
from sitefold.urls.parts import hostname_of, origin_of, target_of
from sitefold.urls.sessions import REDACTED

_VALUES_A_COOKIE = 16  # some sites renew a cookie with each reply, and a reply under way may repeat an earlier value
_MAX_COOKIES = 200
_MAX_INFLATED = 100_000_000  # bytes
_GZIP = 16 + zlib.MAX_WBITS
_AS_A_VALUE = rb"(?:(?<==)|(?<=%%3[Dd]))%b(?![\w-]|\.\w)|(?<=:)%b(?=@)"
_HOLDS_AN_ADDRESS = r"(?i)[=/;]https?(?::|%3A)|=(?:/|%2F){2}"


class _Secret(NamedTuple):
    domain: str | None  # of the hosts that may get it back: "" for all that get credentials, None for none
    spellings: dict[bytes, Spelling]  # by placeholder


class Redactor:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._given = [secret for each in credentials.values() if (secret := _secret(*each)).spellings]
        self._set_by_site: dict[tuple[str, str], deque[_Secret]] = {}

    def learn(self, reply: Reply) -> None:
        """The cookies that a site sets behind a log-in are part of that log-in."""
        for line in reply.every_header("set-cookie") if self._credentials.are_sent_to(reply.url) else ():
            name, _, value = map(str.strip, line.partition(";")[0].partition("="))
            named = re.search(r"(?i);\s*domain\s*=\s*\.?([^;\s]+)", line)
            domain = named[1].lower() if named else hostname_of(reply.url)
            is_part_of_address = value in reply.url and not has_secret_name(name)  # it notes what was looked at
            if is_part_of_address or not (secret := _secret(name, value, domain)).spellings:
                continue
            values = self._set_by_site.pop((name, domain), None) or deque(maxlen=_VALUES_A_COOKIE)
            if not values or values[-1] != secret:
                values.append(secret)
            self._set_by_site[name, domain] = values
            if len(self._set_by_site) > _MAX_COOKIES:
                del self._set_by_site[next(iter(self._set_by_site))]

    def hide_in_reply(self, reply: Reply) -> None:
        if self._given or self._set_by_site:
            reply.headers = [(name, self.hide_in_text(value)) for name, value in reply.headers]
            reply.body = self._hide_in_body(reply.body, reply.mime_type)

    def hide_in_page(self, page: Converted) -> None:
        page.markdown = self.hide(page.markdown)
        page.title, page.heading = self.hide_in_text(page.title), self.hide_in_text(page.heading)
        page.metadata = {name: self.hide_in_text(value) for name, value in page.metadata.items()}

    def hide_in_text(self, text: str) -> str:
        return self.hide(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def hide(self, data: bytes, *, keeps_length: bool = False) -> bytes:
        patterns, substitutes = {}, {}
        secrets = self._secrets()
        has_placeholders = bool(secrets) and REDACTED.encode() in data
        for secret in secrets:
            for placeholder, spelling in secret.spellings.items():
                if (text := _octets(spelling)) in data:
                    literal = re.escape(text)
                    patterns[text] = literal if spelling.is_unmistakable else _AS_A_VALUE % (literal, literal)
                    substitutes[text] = b"x" * len(text) if keeps_length else placeholder
                if has_placeholders:  # a page must not get a secret by writing its placeholder
                    patterns[placeholder], substitutes[placeholder] = placeholder, placeholder.lower()
        if not patterns:
            return data
        longest_first = b"|".join(patterns[text] for text in sorted(patterns, key=len, reverse=True))
        return re.sub(longest_first, lambda found: substitutes[found[0]], data)

    def address_to_send(self, url: str) -> str:
        """Not if it holds another address, to which the site might pass the secret on."""
        if REDACTED not in url or re.search(_HOLDS_AN_ADDRESS, target_of(url)):
            return url
        return origin_of(url) + self._restore(target_of(url).encode(), url).decode().replace(" ", "%20")

    def as_received(self, page: Reply) -> Reply:
        """For the browser, whose scripts may need a token that the page repeats."""
        return replace(page, body=self._restore(page.body, page.url))

    def _restore(self, data: bytes, url: str) -> bytes:
        if not self._credentials.are_sent_to(url):
            return data
        host = f".{hostname_of(url)}"
        latest = {
            placeholder: _octets(spelling)
            for secret in self._secrets()
            if secret.domain == "" or (secret.domain and host.endswith(f".{secret.domain}"))
            for placeholder, spelling in secret.spellings.items()
        }
        longest_first = sorted(latest, key=len, reverse=True)
        return re.sub(b"|".join(longest_first), lambda found: latest[found[0]], data) if latest else data

    def _hide_in_body(self, body: bytes, mime_type: str) -> bytes:
        if body.startswith(b"\x1f\x8b"):  # a sitemap
            with suppress(EOFError, zlib.error):
                plain = inflate(body, _MAX_INFLATED)
                return body if (hidden := self.hide(plain)) == plain else zlib.compress(hidden, wbits=_GZIP)
        if body.startswith(b"PK\x03\x04"):  # any change would fail its checksums
            return body
        is_text = mime_type.startswith("text/") or mime_type.endswith(("xml", "json"))
        return self.hide(body, keeps_length=not is_text)  # a PDF finds its parts by their offsets

    def _secrets(self) -> list[_Secret]:
        """Oldest first."""
        return self._given + [secret for values in self._set_by_site.values() for secret in values]


def _secret(name: str, value: str, domain: str | None) -> _Secret:
    """A placeholder owes nothing to the value, so a new session changes no file."""
    stem = f"{REDACTED}{re.sub('[^A-Za-z0-9]', '', name)[:40]}"
    spellings = enumerate(spellings_of(name, value))
    return _Secret(domain, {f"{stem}{f'-{number}' * bool(number)}".encode(): each for number, each in spellings})


def _octets(spelling: Spelling) -> bytes:
    return spelling.text.encode(errors="replace")
