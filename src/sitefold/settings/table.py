"""Every setting, declared once. Flags, variables, help and the library's keywords are all made from this table."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

from sitefold.settings import values
from sitefold.settings.values import whole_number

_GROUPS = ("what to crawl", "output", "politeness", "log-in, network and browser", "running")
_CRAWL, _OUTPUT, _POLITENESS, _NETWORK, _RUNNING = _GROUPS


class Option(Struct, frozen=True):
    """How a setting is given. A switch needs no `metavar` or `read`, and neither does a `Literal`."""

    group: str
    help: str
    metavar: str = ""
    read: Callable[[object], object] = values.switch
    variable: str = ""
    repeatable: bool = False
    # Whether a folder keeps a value that was given: for every later run, for `refresh` alone, or not at all.
    kept: Literal["always", "refresh", "never"] = "always"
    fleet: Literal["seed", "workers", "all", "parser", ""] = ""  # the fleet's commands that take it
    rule: int = 0  # if it changes which URLs are wanted, its position in the digest that a crawl stores of those
    shapes_files: bool = False
    name: str = ""  # filled in from the field

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def opposite_flag(self) -> str:
        """Turns off a switch that a folder keeps. Empty for any other setting."""
        if self.metavar or self.kept == "never":
            return ""
        return self.flag.replace("--no-", "--") if self.name.startswith("no_") else self.flag.replace("--", "--no-")


# fmt: off
class Settings(Struct, frozen=True, kw_only=True):
    """Checked values, by the flags' names. After a change here, run scripts/make_settings.py."""

    scope: Annotated[Literal["path", "host", "domain", "any"], Option(
        _CRAWL, "stay in the start URL's folder, on its host (default), in its domain, or go anywhere",
        fleet="seed", rule=1)] = "host"
    include: Annotated[tuple[str, ...], Option(
        _CRAWL, "only URLs that match; repeatable", "REGEX", values.patterns,
        repeatable=True, fleet="seed", rule=2)] = ()
    exclude: Annotated[tuple[str, ...], Option(
        _CRAWL, "no URLs that match; repeatable", "REGEX", values.patterns, repeatable=True, fleet="seed", rule=3)] = ()
    save: Annotated[tuple[str, ...], Option(
        _CRAWL, "follow links as usual, but write a file only for pages whose URL matches; repeatable", "REGEX",
        values.patterns, repeatable=True, fleet="seed", rule=17)] = ()
    skip_words: Annotated[tuple[str, ...], Option(
        _CRAWL, "skip URLs with one of these words in the path or query", "WORD,...", values.words, "SKIP_WORDS_IN_URL",
        repeatable=True, fleet="all", rule=4)] = ()
    max_url_length: Annotated[int, Option(
        _CRAWL, "skip longer URLs (default: 0, which means 16,384)", "N", whole_number(0), "MAX_URL_LENGTH",
        fleet="all", rule=5)] = 0
    max_pages: Annotated[int | None, Option(
        _CRAWL, "save at most N pages, earlier ones included", "N", whole_number(1),
        fleet="seed", kept="refresh")] = None
    max_depth: Annotated[int | None, Option(
        _CRAWL, "follow at most N links from a start URL", "N", whole_number(0), fleet="seed", rule=6)] = None
    sitemaps: Annotated[bool | None, Option(
        _CRAWL, "also queue the URLs in sitemaps (default: on, unless --max-depth or --no-sitemaps is given)",
        fleet="seed")] = None
    all_pages: Annotated[bool, Option(
        _CRAWL, "also ask for and save junk: noindex pages, forms, and views of other pages",
        fleet="seed", rule=16)] = False
    no_trap_guard: Annotated[bool, Option(
        _CRAWL, "follow endless-looking runs of pages too", fleet="seed", rule=10)] = False

    output: Annotated[Path | None, Option(
        _OUTPUT, "where pages and state go (default: output)", "DIR", values.path, kept="never")] = None
    content: Annotated[Literal["main", "full"], Option(
        _OUTPUT, "the main content (default) or the whole page", fleet="seed", shapes_files=True)] = "main"
    select: Annotated[str, Option(
        _OUTPUT, "take these elements as the content", "CSS", values.selectors,
        repeatable=True, fleet="seed", shapes_files=True)] = ""
    remove: Annotated[str, Option(
        _OUTPUT, "leave these elements out", "CSS", values.selectors,
        repeatable=True, fleet="seed", shapes_files=True)] = ""
    field: Annotated[tuple[str, ...], Option(
        _OUTPUT, "a column for the table: the first match's text, or its attribute; repeatable",
        "NAME=CSS[@ATTRIBUTE]", values.fields, repeatable=True, fleet="seed", shapes_files=True)] = ()
    layout: Annotated[Literal["hash", "tree"], Option(
        _OUTPUT, "name files by the URL's SHA-256 (default), or mirror the URLs and link the files to each other",
        shapes_files=True)] = "hash"
    front_matter: Annotated[bool, Option(
        _OUTPUT, "begin each file with its URL, title and metadata as YAML", shapes_files=True)] = False
    documents: Annotated[bool, Option(
        _OUTPUT, "also convert linked PDF, Office, text and Markdown files", fleet="seed", rule=7)] = False
    images: Annotated[bool, Option(
        _OUTPUT, "also save the pictures that the content shows, from any host, and link the copies",
        fleet="seed", rule=8, shapes_files=True)] = False
    keep_history: Annotated[float | None, Option(
        _OUTPUT, "keep a page's earlier versions for so many days (default: forever)", "DAYS|forever",
        values.days)] = None
    defaults: Annotated[bool, Option(
        _OUTPUT, "forget the settings that the folder keeps, and that it had a log-in", kept="never")] = False
    quick: Annotated[bool, Option(
        _OUTPUT, "in a refresh, ask only for the pages whose date in the sitemap has moved, and for a sample",
        kept="never")] = False
    fresh: Annotated[bool, Option(_OUTPUT, "start over, and replace the folder's crawl", kept="never")] = False
    prune: Annotated[bool, Option(
        _OUTPUT, "remove the files and the history of pages that the rules now exclude", kept="never")] = False
    accept_changes: Annotated[bool, Option(
        _OUTPUT, "take this run's replies, although they look like an outage", kept="never")] = False

    rate: Annotated[float | None, Option(
        _POLITENESS, "requests a second to one host; 0 is no limit; auto (default) climbs from 4 to 10", "N|auto",
        values.rate, "REQ_PER_SECOND", fleet="all")] = None  # None is `auto`
    concurrency: Annotated[int, Option(
        _POLITENESS, "requests in flight (default: 16)", "N", whole_number(1), fleet="workers")] = 16
    timeout: Annotated[float, Option(
        _POLITENESS, "for one request, and again for each megabyte (default: 15)", "SECONDS", values.seconds,
        "TIME_OUT_DURATION", fleet="all")] = 15
    retries: Annotated[int, Option(
        _POLITENESS, "after a reset, time-out, 408, 429 or 5xx (default: 3)", "N", whole_number(0), fleet="all")] = 3
    max_size: Annotated[int, Option(
        _POLITENESS, "of one body after decompression (default: 32000000)", "BYTES", whole_number(1),
        "MAXIMUM_ALLOWED_SIZE", fleet="all", rule=15)] = 32_000_000
    user_agent: Annotated[str, Option(
        _POLITENESS, "the name in it picks the robots.txt group", "TEXT", values.line, "USER_AGENT",
        fleet="all", rule=14)] = values.DEFAULT_USER_AGENT
    robots_on_error: Annotated[Literal["allow", "deny"], Option(
        _POLITENESS, "when robots.txt is unreachable (default: allow)",
        variable="ROBOTS_ON_ERROR", fleet="all", rule=12)] = "allow"
    ignore_robots: Annotated[bool, Option(
        _POLITENESS, "for your own site: robots.txt and nofollow do not apply",
        fleet="seed", rule=11, kept="refresh")] = False

    header: Annotated[tuple[str, ...], Option(
        _NETWORK, "sent to the start hosts only; repeatable", "'NAME: VALUE'", values.headers,
        repeatable=True, fleet="workers")] = ()
    cookies: Annotated[Path | None, Option(
        _NETWORK, "a Netscape cookies.txt or a browser's JSON export", "FILE", values.path,
        fleet="workers", kept="never")] = None
    proxy: Annotated[str, Option(
        _NETWORK, "an HTTP or SOCKS proxy (default: the usual variables)", "URL", values.proxy, fleet="workers")] = ""
    allow_private: Annotated[bool, Option(
        _NETWORK, "also contact private addresses other than a start URL's",
        variable="ALLOW_PRIVATE_HOSTS", fleet="all", rule=13, kept="refresh")] = False
    render: Annotated[Literal["auto", "always", "never"], Option(
        _NETWORK, "use a browser; auto (default) does so for pages that are empty without scripts",
        fleet="seed", rule=9)] = "auto"
    browser: Annotated[Path | None, Option(
        _NETWORK, "Chromium or Chrome (default: found on PATH)", "PATH", values.path, "BROWSER_PATH",
        fleet="parser", kept="never")] = None

    workers: Annotated[int | None, Option(
        _RUNNING, "processes that convert pages (default: one a core; 0: this process)", "N", whole_number(0),
        fleet="parser", kept="never")] = None
    debug: Annotated[bool, Option(
        _RUNNING, "log every queued URL, and every skipped URL with its rule",
        variable="DEBUG", fleet="workers", kept="never")] = False

    @property
    def follows_sitemaps(self) -> bool:
        return self.max_depth is None if self.sitemaps is None else self.sitemaps
# fmt: on


def _option(name: str, annotation: object) -> Option:
    value_type, option = get_args(annotation)
    assert isinstance(option, Option)
    if get_origin(value_type) is Literal:
        option = replace(option, metavar="|".join(get_args(value_type)), read=values.one_of(*get_args(value_type)))
    return replace(option, name=name)


BY_NAME = {name: _option(name, hint) for name, hint in get_type_hints(Settings, include_extras=True).items()}
OPTIONS = {group: [option for option in BY_NAME.values() if option.group == group] for group in _GROUPS}
DEFAULTS = Settings()
RULE_SETTINGS = tuple(sorted((name for name in BY_NAME if BY_NAME[name].rule), key=lambda name: BY_NAME[name].rule))
FILE_SETTINGS = tuple(name for name, option in BY_NAME.items() if option.shapes_files)
