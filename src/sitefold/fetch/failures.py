"""Why a transfer failed. The detail goes into the index, so it leaves out libcurl's addresses and timings."""

import os
import re
import sys

import pycurl

from sitefold.events import Reason
from sitefold.fetch.proxies import proxy_address
from sitefold.fetch.reply import FetchError
from sitefold.fetch.transfer import HEADERS_TOO_LONG, Transfer
from sitefold.urls.parts import hostname_of

_E_HTTP2_STREAM, _E_PROXY, _E_TOO_LARGE = 92, 97, 100  # pycurl has no names for these
# libcurl sees no error in headers that are cut short.
_HUNG_UP = (pycurl.E_OK, pycurl.E_GOT_NOTHING, pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR)
# As other systems say it, and not in the user's language.
_WINSOCK_ERRORS = {
    10051: "network is unreachable",
    10060: "connection timed out",
    10061: "connection refused",
    10065: "no route to host",
}
_TRUST_ADVICE = "if its authority is your company's or its proxy's, set SSL_CERT_FILE to a PEM file that holds it"
_CHAIN_ADVICE = (
    "the server may have left out an intermediate certificate, which a browser fetches by itself: ask its owner to "
    "send the whole chain, or set SSL_CERT_FILE to a PEM file that holds that certificate, or your company's authority"
)


def failure(transfer: Transfer, curl: pycurl.Curl, proxy: str) -> FetchError:
    code, message = transfer.result
    if not transfer.is_sent:
        refusal = _proxy_failure(curl, code, message, proxy) if proxy and code != pycurl.E_URL_MALFORMAT else None
        return refusal or _connect_failure(curl, code, message, hostname_of(transfer.reply.url).strip("[]"))
    if code == _E_TOO_LARGE:
        return FetchError(Reason.BAD_REPLY, HEADERS_TOO_LONG)
    if code in (*_HUNG_UP, pycurl.E_HTTP2, _E_HTTP2_STREAM) and not re.search("(?i)chunk|hex", message):
        detail = "the body was cut short" if transfer.reply.status else "the server hung up"
        return FetchError(Reason.RESET, detail, passing=True)
    return FetchError(Reason.BAD_REPLY, f"not valid HTTP: {message}")


def _proxy_failure(curl: pycurl.Curl, code: int, message: str, proxy: str) -> FetchError | None:
    status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
    if code == _E_PROXY:  # of SOCKS
        if re.search("(?i)rejected|authentication", message):
            return FetchError(Reason.PROXY, "the proxy refused the log-in")
        return FetchError(Reason.PROXY, "the proxy made no connection", passing=True)
    if status >= 300:
        return FetchError(Reason.PROXY, f"the proxy answered HTTP {status}", passing=status // 100 != 4)
    if status or (proxy.startswith("socks") and code != pycurl.E_COULDNT_CONNECT and "proxy" not in message):
        return None  # the tunnel is open
    if code in (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE):
        cause = _certificate_fault(code, message, hostname_of(f"{proxy_address(proxy)}/"))
        return FetchError(Reason.TLS, f"the proxy's certificate is not valid: {cause}")
    if re.search("wrong version number|SEC_E_INVALID_TOKEN", message):
        return FetchError(Reason.PROXY, "no secure connection to the proxy; try its address with http://")
    detail = "the proxy hung up" if code in _HUNG_UP else f"cannot reach the proxy {proxy_address(proxy)}"
    return FetchError(Reason.PROXY, detail, passing=True)


def _connect_failure(curl: pycurl.Curl, code: int, message: str, hostname: str) -> FetchError:
    if code in (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE):
        return FetchError(Reason.TLS, f"the certificate is not valid: {_certificate_fault(code, message, hostname)}")
    if (found := re.search("routines:[^:]*:([^,]*)", message)) and "eof" not in found[1]:
        advice = "try the URL with http://" if "wrong version" in found[1] else "ask the site's owner about its TLS"
        return FetchError(Reason.TLS, f"no secure connection: {found[1].lower()}; {advice}")
    if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_URL_MALFORMAT):
        return FetchError(Reason.DNS, f"the name {hostname} does not resolve")
    if "SEC_E_INVALID_TOKEN" in message:
        return FetchError(Reason.TLS, "no secure connection: the reply is not TLS; try the URL with http://")
    if found := re.search(r"SEC_E_(ILLEGAL_MESSAGE|ALGORITHM_MISMATCH|UNSUPPORTED_FUNCTION)", message):
        cause = found[1].lower().replace("_", " ")
        return FetchError(Reason.TLS, f"no secure connection: {cause}; ask the site's owner about its TLS")
    cause = _socket_error(number) if (number := curl.getinfo(pycurl.OS_ERRNO)) else "the server hung up"
    return FetchError(Reason.UNREACHABLE, f"cannot connect: {cause}", passing=True)


def _socket_error(number: int) -> str:
    if sys.platform == "win32":  # its C library has no words for the errors of sockets
        from ctypes import FormatError

        return _WINSOCK_ERRORS.get(number) or FormatError(number).lower().rstrip(".")
    return os.strerror(number).lower()


def _certificate_fault(code: int, message: str, hostname: str) -> str:
    """What is wrong, and what to do about it."""
    if code == pycurl.E_SSL_CACERT_BADFILE:
        return "there is no authority to trust; set SSL_CERT_FILE to a PEM file of authorities"
    found = re.search(r"(?:result|problem): (.*?)(?: \(\d+\))?$", message)
    if not (found := found or re.search(r"schannel: (?!.*name)(.*)", message)):
        return f"it is not for {hostname}; use the host name that it was issued for"
    if re.search("expired|not (yet|time) valid", found[1]):
        return f"{found[1]}; check this machine's clock, or ask the owner to renew it"
    # An unknown root that is not sent looks the same as an intermediate that is not sent.
    lacks_issuer = re.search("local issuer|first certificate|chain is incomplete", found[1])
    return f"{found[1]}; {_CHAIN_ADVICE if lacks_issuer else _TRUST_ADVICE}"
