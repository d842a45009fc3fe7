"""robots.txt by RFC 9309, with the common extensions Crawl-delay and Sitemap."""

import re
from typing import NamedTuple, Self

from sitefold.model.text import decode
from sitefold.policy.robots import product_token

ROBOTS_SIZE = 512_000  # §2.5: at least 500 KiB must be read
MAX_CRAWL_DELAY = 3600.0

_LINE = re.compile(rb"[ \t]*([A-Za-z][A-Za-z _-]{0,20}?)[ \t]*:(.*)")
_LINE_WITHOUT_COLON = re.compile(rb"[ \t]*([A-Za-z-]+)[ \t]+(\S+)[ \t]*$")
_PRODUCT = re.compile(rb"[A-Za-z_-]*")
_TO_NORMALIZE = re.compile(rb"""%[0-9A-Fa-f]{2}|[^!-~]|["'<>`{}|^]""")
_PLAIN = re.compile(rb"[A-Za-z0-9._~:@\[\]!(),;-]")  # escaping changes the meaning only of / ? & = +
_QUERY_START = re.compile(rb"[?&=]")  # a rule's wildcard may stand for the ?


class _PathRule(NamedTuple):
    length: int
    allows: bool
    pieces: list[bytes]  # what lies between the wildcards
    anchored: bool

    def matches(self, target: bytes) -> bool:
        """Each piece at its earliest place, so no pattern can make this backtrack."""
        first, *others = self.pieces
        if not target.startswith(first):
            return False
        position = len(first)
        for piece in others:
            if (found := target.find(piece, position)) < 0:
                return False
            position = found + len(piece)
        return not self.anchored or position == len(target) or (bool(others) and target.endswith(others[-1]))


class _Group:
    def __init__(self) -> None:
        self.rules: list[_PathRule] = []
        self.delay = 0.0

    def add(self, key: bytes, value: bytes) -> None:
        if key == b"crawl-delay":
            if number := re.match(rb"\d+\.?\d*|\.\d+", value.replace(b",", b".")):
                self.delay = max(self.delay, min(float(number[0]), MAX_CRAWL_DELAY))
        elif value:
            path = _normalize(value)
            spellings = _spellings(path.removesuffix(b"$").replace(b"$", b"%24"))
            length = len(path) - 2 * (path.count(b"%2F") + path.count(b"%3F"))  # however the rule spells them
            self.rules += [
                _PathRule(length, key == b"allow", each.split(b"*"), path[-1:] == b"$") for each in spellings
            ]


class Robots:
    """The rules of one robots.txt for one crawler."""

    def __init__(self, group: _Group | None = None, sitemaps: list[str] | None = None) -> None:
        group = group or _Group()
        self.crawl_delay = group.delay
        self.sitemaps = sitemaps or []
        self._rules = sorted(group.rules, reverse=True)  # §2.2.2: the longest match wins, and then "allow"

    @classmethod
    def parse(cls, body: bytes, user_agent: str) -> Self:
        ours = _names(product_token(user_agent).encode())
        groups: dict[bool, _Group] = {}  # by whether they name us; §2.2.1 merges those of a kind
        addressed: set[bool] = set()
        sitemaps = []
        in_rules = True
        for key, value in _records(body):
            if key == b"user-agent":
                if in_rules:
                    addressed = set()
                    in_rules = False
                name = re.split(rb"[/\s(;]", value)[0].lower()
                if name == b"*" or name in ours or (not re.search(rb"\d", name) and _names(name) & ours):
                    addressed.add(name != b"*")
                    groups.setdefault(name != b"*", _Group())
            elif key in (b"allow", b"disallow", b"crawl-delay"):
                # Beyond the RFC: a Crawl-delay ends the run of names too, or it would slow the next group's crawlers.
                in_rules = True
                for kind in addressed:
                    groups[kind].add(key, value)
            elif key == b"sitemap" and value:
                sitemaps.append(value.decode(errors="replace"))
        return cls(groups.get(True) or groups.get(False), sitemaps)

    def allows(self, target: str) -> bool:
        """`target` is a URL's path and query."""
        if not self._rules or target == "/robots.txt":
            return True
        paths = _spellings(_normalize(target.encode()).replace(b"*", b"%2A").replace(b"$", b"%24"))
        _, allows = max(map(self._best_match, paths))
        return allows

    def _best_match(self, path: bytes) -> tuple[int, bool]:
        matching = (rule for rule in self._rules if path.startswith(rule.pieces[0]) and rule.matches(path))
        return next(((rule.length, rule.allows) for rule in matching), (0, True))


def _names(token: bytes) -> set[bytes]:
    """A token such as "mj12bot" as it stands, and as the RFC reads it: up to the first character that is no letter."""
    product = _PRODUCT.match(token)
    return {token.lower(), product[0].lower() if product else b""} - {b""}


def _records(body: bytes) -> list[tuple[bytes, bytes]]:
    is_cut = len(body) > ROBOTS_SIZE
    body = body[:ROBOTS_SIZE]
    # UTF-16. Other bytes stay as they are, since rules are matched as octets (§2.2.2).
    if b"\0" in body[:4] and b"user-agent" not in body.lower():
        body = decode(body, "utf-8").encode()
    if is_cut:
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]  # no half rule
    lines = (line.partition(b"#")[0] for line in re.sub(rb"\A\xef(\xbb\xbf?)?", b"", body).splitlines())
    records = (_LINE.match(line) or _LINE_WITHOUT_COLON.match(line) for line in lines)
    return [
        (re.sub(rb"user.?agent", b"user-agent", record[1].lower()), record[2].strip()) for record in records if record
    ]


def _normalize(path: bytes) -> bytes:
    """One spelling for each octet (§2.2.2): plain if that means the same, else in upper-case hex."""

    def respell(match: re.Match[bytes]) -> bytes:
        octet = bytes.fromhex(match[0][1:].decode()) if len(match[0]) == 3 else match[0]
        return octet if _PLAIN.match(octet) else b"%%%02X" % octet[0]

    return _TO_NORMALIZE.sub(respell, path)


def _spellings(path: bytes) -> set[bytes]:
    """As it is, and with / and ? escaped in its query, where they are only data (§2.2.2, figure 4)."""
    start = found.end() if (found := _QUERY_START.search(path)) else len(path)
    return {path, path[:start] + path[start:].replace(b"/", b"%2F").replace(b"?", b"%3F")}
