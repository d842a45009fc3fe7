"""boto3 in threads. Throttling and outages are waited out; any other refusal becomes one line."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import ParamSpec, TypeVar

import boto3
from botocore import exceptions
from botocore.config import Config

from sitefold.fleet import telemetry
from sitefold.fleet.backends.service_urls import check_url
from sitefold.fleet.config import ServiceConfig
from sitefold.model.errors import CrawlError, UsageError, hide_logins
from sitefold.policy.retries import back_off

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LAST_RESORT_REGION = "ap-south-1"
_THREADS = 32
_FIRST_RETRIES = 2
_COMMAND_RETRIES = 8  # about a minute
_NO_ANSWER = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)
_THROTTLING = ("Throttl", "ThroughputExceeded", "RequestLimitExceeded", "SlowDown", "RequestTimeout", "OverLimit")
_MISSING = ("NonExistentQueue", "QueueDoesNotExist", "ResourceNotFound", "NoSuchBucket", "404")
_BAD_KEYS = ("InvalidClientTokenId", "UnrecognizedClient", "InvalidAccessKeyId", "Signature", "ExpiredToken")
_DENIED = ("AccessDenied", "403")
_BAD_HEADER = "Invalid header value"  # the value follows, and holds the key or the token
_BAD_ENDPOINT = "AWS_ENDPOINT_URL: expected a URL such as http://127.0.0.1:4566"
_KEYS_FIX = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give this machine a role"


class SetupError(CrawlError):
    """No job can succeed until someone mends this."""


class MissingError(SetupError):
    """A queue, a table or the bucket."""


class DeniedError(SetupError):
    """These credentials may not do that."""


class RefusedError(CrawlError):
    """AWS refused this one request."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class Aws:
    def __init__(self, config: ServiceConfig, *, waits_out_outages: bool = False) -> None:
        """Until AWS has answered or throttled a call, the endpoint may be wrong, and so a failure is soon reported."""
        self._retries = math.inf if waits_out_outages else _COMMAND_RETRIES
        self._is_found = False
        self._threads = ThreadPoolExecutor(_THREADS)
        limits = Config(
            connect_timeout=5, read_timeout=20, max_pool_connections=_THREADS, retries={"total_max_attempts": 1}
        )
        try:
            session = boto3.Session()
            self.chosen_region = config.region or session.region_name
            self.region = self.chosen_region or _LAST_RESORT_REGION
            self.sqs = session.client("sqs", self.region, endpoint_url=config.endpoint, config=limits)
            self.dynamodb = session.client("dynamodb", self.region, endpoint_url=config.endpoint, config=limits)
            self.s3 = session.client("s3", self.region, endpoint_url=config.endpoint, config=limits)
            for client in (self.sqs, self.dynamodb, self.s3):
                check_url(client.meta.endpoint_url)
        except exceptions.BotoCoreError as error:
            raise UsageError(f"{_one_line(error)}; check AWS_REGION, AWS_ENDPOINT_URL and the credentials") from None
        except ValueError:  # its text could show a password
            raise UsageError(_BAD_ENDPOINT) from None

    async def call(
        self, method: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        operation = method.__name__.title().replace("_", "")
        loop, attempts = asyncio.get_running_loop(), count()
        while True:
            telemetry.CALLS.labels(operation).inc()
            try:
                result = await loop.run_in_executor(self._threads, partial(method, *args, **kwargs))
            except (exceptions.BotoCoreError, exceptions.ClientError) as error:
                if not _is_temporary(error):
                    target = kwargs.get("QueueName") or kwargs.get("QueueUrl") or kwargs.get("TableName")
                    raise self._explain(error, operation, target or kwargs.get("Bucket")) from None
                self._is_found |= _is_throttling(error)
                await self.wait_to_retry(next(attempts), _one_line(error))
            else:
                self._is_found = True
                return result

    async def wait_to_retry(self, attempt: int, problem: str) -> None:
        if attempt >= (self._retries if self._is_found else _FIRST_RETRIES):
            raise CrawlError(f"AWS does not answer: {problem}; check the network, AWS_REGION and AWS_ENDPOINT_URL")
        telemetry.RETRIES.labels("aws").inc()
        if attempt:  # one refusal is routine
            telemetry.warn("waiting for AWS", problem=problem)
        await asyncio.sleep(back_off(attempt - 1))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _explain(self, error: Exception, operation: str, target: object) -> CrawlError:
        if isinstance(error, exceptions.NoCredentialsError):
            return SetupError(f"no AWS credentials were found; {_KEYS_FIX}")
        if _BAD_HEADER in str(error):
            return SetupError(f"an AWS key or token holds a line break; {_KEYS_FIX}")
        if not isinstance(error, exceptions.ClientError):
            return SetupError(f"{operation}: {_one_line(error)}")
        code = _code(error)
        target = _one_line(target or "a resource")
        if any(word in code for word in _MISSING):
            return MissingError(f"{target} does not exist in {self.region}; run `crawler fleet init`")
        if any(word in code for word in _BAD_KEYS):
            return SetupError(f"AWS does not accept the credentials ({code}); {_KEYS_FIX}")
        if operation == "HeadBucket" and code == "403":  # S3 does not say which of the two it is
            problem = f"the bucket {target} belongs to another account, or the IAM policy lacks s3:ListBucket on it"
            return DeniedError(f"{problem}; set S3_BUCKET to another name, or see docs/fleet.md")
        if any(word in code for word in _DENIED):
            return DeniedError(f"AWS denies {operation} on {target}; allow it in the IAM policy (see docs/fleet.md)")
        return RefusedError(f"{target}: {_one_line(error)}", code)


def _is_temporary(error: Exception) -> bool:
    if not isinstance(error, exceptions.ClientError):
        return isinstance(error, _NO_ANSWER) and _BAD_HEADER not in str(error)
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    return status == 429 or status >= 500 or _is_throttling(error)


def _is_throttling(error: Exception) -> bool:
    return isinstance(error, exceptions.ClientError) and any(word in _code(error) for word in _THROTTLING)


def _code(error: exceptions.ClientError) -> str:
    return error.response.get("Error", {}).get("Code") or ""


def _one_line(subject: object) -> str:
    return hide_logins(" ".join(str(subject).split()))[:300]
