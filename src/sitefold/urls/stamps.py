"""An address without the parts that differ from visit to visit, while it leads to the same thing."""

import re
from urllib.parse import unquote

from sitefold.urls.sessions import is_session_parameter

_ALWAYS = re.compile(
    r"""(?ix) x-(?:amz|goog|oss)-(?!meta).* | _nc_.* | _gl | _ga | _gac | utm_.* | (?:fb|g|d|ms|y|tt)cl[ik]i?d | mc_eid
      | __hs.* | _hsenc | .*(?:nonce|[cx]srf).* | _token | authenticity_token | sectok | form_?key
      | _ | no_?cache | cache_?bust(?:er)?"""
)
_SIGNATURE = re.compile(r"(?i)sig|sign|signature|hmac|hm|oh|jwt|hdnts|hdnea|auth_key|__token__|(?:access_?)?token")
# When, and under which key, a signature was made.
_WITH_A_SIGNATURE = re.compile(
    r"""(?ix) exp(?:ires?|iry)?(?:_?at)? | e | ex | is | oe | ts | timestamp | s[et] | sk\w+ | sv | policy
      | key-pair-id | keyname | (?:aws|oss)accesskeyid | googleaccessid"""
)
_FILE_SIGNATURE = re.compile(r"(?i)s|h|md5|hash|verify|secure")
_FILE_VERSION = re.compile(r"(?i)v|ver|cb")
_FILE_STAMP = re.compile(r"(?i)t|ts|m|rev|version|time|timestamp|mtime|modificationdate|updated|cache|itok|dpl")
_OPAQUE = re.compile(r"(?=.*[\dA-Z])[^ ]{8,}|[^ ]{16,}")
_SESSION_IN_PATH = re.compile(r"(?i);\w*sess\w*=[^/;]*|/\(S\(\w+\)\)")
_FILE = re.compile(r"(?i)\.(?!(?:[sx]?html?|php\d?|as[ph]x?|jspx?|cfm|cgi|pl|do|action)$)[a-z][a-z0-9]{1,4}$")
_MAX_NESTING = 2


def lasting_address(url: str, *, is_picture: bool = False, nesting: int = 0) -> str:
    """Only for comparing. `?v=` is a cache stamp on a picture or a file; on a page, it may name a video."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    path = _SESSION_IN_PATH.sub("", path)
    is_file = is_picture or bool(_FILE.search(re.sub(r"^\w*:?//[^/]*", "", path)))
    pairs = [pair.partition("=")[::2] for pair in query.split("&") if pair]
    is_signed = any(_is_signature(name, value, is_file) for name, value in pairs)
    kept = []
    for name, value in pairs:
        if "%3F" in value.upper() and nesting < _MAX_NESTING:  # an image service, or a redirector
            kept.append(f"{name}={lasting_address(unquote(value), is_picture=is_picture, nesting=nesting + 1)}")
        elif not (_is_stamp(name, value, is_file) or (is_signed and _WITH_A_SIGNATURE.fullmatch(name))):
            kept.append(f"{name}={value}")
    return f"{path}?{'&'.join(kept)}#{fragment}"


def _is_signature(name: str, value: str, is_file: bool) -> bool:
    return bool((_SIGNATURE.fullmatch(name) or (is_file and _FILE_SIGNATURE.fullmatch(name))) and _OPAQUE.match(value))


def _is_stamp(name: str, value: str, is_file: bool) -> bool:
    """A short value, as in `sid=12` or `t=90`, names a story or a place in a film."""
    if _ALWAYS.fullmatch(name) or _is_signature(name, value, is_file) or (is_file and _FILE_VERSION.fullmatch(name)):
        return True
    if is_file and not value:
        return bool(re.fullmatch(r"(?=.*\d)[\da-f.]{6,}", name))
    if is_session_parameter(f"{name}={value}"):
        return len(value) >= 16 or bool(_OPAQUE.match(value) and not re.fullmatch(r"[\d-]+", value))
    return bool(is_file and _FILE_STAMP.fullmatch(name) and _OPAQUE.match(value))
