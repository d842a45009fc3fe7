"""A request, and how much of its reply's body is worth having."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from sitefold.events import Reason
from sitefold.fetch.compression import ENCODINGS, decompress
from sitefold.fetch.reply import SNIFF_SIZE, UNKNOWN_TYPES, FetchError, Reply, actual_type, declared_type
from sitefold.policy.content_types import OFFICE_TYPES, PDF_TYPE, document_type, may_hide_document, named_text_type
from sitefold.urls.parts import path_of

_UNREADABLE = ("compress", "x-compress", "dcb", "dcz")  # any other word is a server's mistake, and ignored
_MAX_ENCODINGS = 5


class Request(Struct, frozen=True):
    url: str
    max_size: int  # bytes of the body after decompression
    headers: Mapping[str, str] = {}  # names in Title-Case
    wants_type: Callable[[str], bool] = lambda _: True  # other bodies are not downloaded
    truncate: bool = False  # past `max_size`, give what came instead of failing
    any_status: bool = False  # read the body of a redirect or an error too
    method: str = "GET"
    body: bytes = b""
    filters_cookies: bool = False  # keep only some of those that the reply sets; see policy/cookies.py
    for_browser: bool = False  # its reply is never stored, and so keeps any secret; see redaction.py
    page_of_404: bool = False  # read the HTML of a 404 too, if that can be had: it may be an application


def wants_more(request: Request, reply: Reply, head: bytes | None) -> bool:
    """Asked after the headers, and again with the body's `head`. Settles the reply's type as far as they show it."""
    if head is None:
        reply.mime_type, reply.charset = _declared(reply)
    elif not _encodings(reply):
        reply.mime_type = _true_type(request, reply, head, is_whole=False)
        return request.wants_type(reply.mime_type) and not _announced_too_large(request, reply)
    if not _has_body(request, reply):
        return False
    if reply.mime_type in (*UNKNOWN_TYPES, "text/plain"):  # its first bytes will tell
        return True
    if request.wants_type(PDF_TYPE) and may_hide_document(reply.mime_type, reply.header("content-disposition")):
        return True
    return request.wants_type(reply.mime_type) and not _announced_too_large(request, reply)


def finish_body(request: Request, reply: Reply, received: bytes) -> None:
    """Give `reply` its body and its true type. `received` is short or empty if `wants_more` said no."""
    if not _has_body(request, reply):
        return
    too_large = not request.truncate and (len(received) > request.max_size or _announced_too_large(request, reply))
    body = b"" if too_large else _decoded(received, reply, request.max_size)
    if body or not reply.mime_type:
        reply.mime_type = _true_type(request, reply, body, is_whole=True)
    if request.wants_type(reply.mime_type):
        if too_large or (len(body) > request.max_size and not request.truncate):
            raise _too_large(reply, request.max_size)
        reply.body = body


def _declared(reply: Reply) -> tuple[str, str | None]:
    return declared_type(",".join(reply.every_header("content-type")))


def _true_type(request: Request, reply: Reply, data: bytes, *, is_whole: bool) -> str:
    """A document that is wanted is known by its bytes, whatever it is served as."""
    declared, _ = _declared(reply)
    found = document_type(data, is_whole=is_whole)
    if found and request.wants_type(found) and not {found, declared} <= OFFICE_TYPES:
        return found
    actual = actual_type(declared, data[:SNIFF_SIZE], reply.url, reply.charset)
    is_mislabelled = actual in OFFICE_TYPES and not found  # Windows calls a CSV file a workbook
    if is_mislabelled or (not request.wants_type(actual) and may_hide_document(actual, None)):
        named = named_text_type(path_of(reply.url), reply.header("content-disposition"))
        return named if named and request.wants_type(named) else actual
    return actual


def _decoded(body: bytes, reply: Reply, max_size: int) -> bytes:
    encodings = _encodings(reply) if body else []
    if len(encodings) > _MAX_ENCODINGS:
        raise FetchError(Reason.BAD_REPLY, f"more than {_MAX_ENCODINGS} content encodings", status=reply.status)
    for layer, encoding in enumerate(encodings):
        if encoding in _UNREADABLE:
            raise FetchError(Reason.BAD_REPLY, f"the content encoding {encoding} cannot be read", status=reply.status)
        if layer and len(body) > max_size:
            raise _too_large(reply, max_size)
        try:
            body = decompress(body, encoding, max_size)
        except EOFError:
            raise FetchError(Reason.RESET, "the body was cut short", passing=True) from None
        except ValueError:
            raise FetchError(Reason.BAD_REPLY, "the compressed body is damaged", status=reply.status) from None
    return body


def _too_large(reply: Reply, max_size: int) -> FetchError:
    return FetchError(Reason.TOO_LARGE, f"more than {max_size} bytes", status=reply.status)


def _has_body(request: Request, reply: Reply) -> bool:
    if reply.status in (204, 304) or request.method == "HEAD":
        return False
    is_404_page = request.page_of_404 and reply.status == 404 and reply.mime_type == "text/html"
    return 200 <= reply.status < 300 or request.any_status or is_404_page


def _announced_too_large(request: Request, reply: Reply) -> bool:
    length = reply.header("content-length") or ""
    return not request.truncate and length.isdecimal() and int(length[-20:]) > request.max_size


def _encodings(reply: Reply) -> list[str]:
    """In the order of undoing them. A cache may compress again what the server has compressed."""
    if not (headers := reply.every_header("content-encoding")):
        return []
    names = ",".join(headers).lower().replace(",", " ").split()
    return [name for name in reversed(names) if name in ENCODINGS or name in _UNREADABLE]
