"""Where the services are."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from sitefold.model.errors import CrawlError, UsageError

FRONTIER, PARSING = "crawler-frontier", "crawler-parsing"
FRONTIER_DLQ, PARSING_DLQ = "crawler-frontier-dlq", "crawler-parsing-dlq"
URL_TABLE, DOMAIN_TABLE = "UrlMetadata", "CrawlerDomains"
QUEUE_VARIABLES = {FRONTIER: "FRONTIER_QUEUE_URL", PARSING: "PARSING_QUEUE_URL", FRONTIER_DLQ: "FRONTIER_DLQ_URL"}
VARIABLES = ("S3_BUCKET", "REDIS_URL", "AWS_REGION", "AWS_ENDPOINT_URL", *QUEUE_VARIABLES.values())
_REDIS_PY = (5, 0, 2)  # 5.0.1 hangs when a connection fails, and earlier ones lack calls that we use


class ServiceConfig(NamedTuple):
    bucket: str
    redis_url: str
    region: str | None
    endpoint: str | None
    queue_urls: dict[str, str]  # those that need no looking up, by name

    @classmethod
    def from_variables(cls, variables: Mapping[str, str]) -> Self:
        _check_redis_py()  # before any backend is imported, which an old one would break
        given = {name: value for name in VARIABLES if (value := variables.get(name, "").strip())}
        if "S3_BUCKET" not in given:
            raise UsageError("set S3_BUCKET to a bucket's name; `crawler fleet init` creates the bucket")
        return cls(
            bucket=given["S3_BUCKET"].removeprefix("s3://").removesuffix("/"),
            redis_url=given.get("REDIS_URL", "redis://127.0.0.1:6379"),
            region=given.get("AWS_REGION"),
            endpoint=given.get("AWS_ENDPOINT_URL"),
            queue_urls={name: given[variable] for name, variable in QUEUE_VARIABLES.items() if variable in given},
        )


def _check_redis_py() -> None:
    """pip does not refuse an old one, if it was installed apart from the extra."""
    from redis import __version__ as found

    if tuple(map(int, re.findall(r"\d+", found))) < _REDIS_PY:
        needed = ".".join(map(str, _REDIS_PY))
        raise CrawlError(f"the fleet needs redis-py {needed} or later, not {found}; run: pip install -U redis")
