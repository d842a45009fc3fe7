"""The authorities to trust: the system's, and those that the usual variables name."""

import os
import re
import ssl
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pycurl

from sitefold.model.errors import UsageError

_CERTIFICATE = re.compile(rb"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----[^-]+-----END [A-Z0-9 ]*CERTIFICATE-----")


def ca_bundle(cleanup: ExitStack) -> str:
    """One file with them all, since libcurl parses it again for each connection if it is given a folder too."""
    defaults = ssl.get_default_verify_paths()  # follows SSL_CERT_FILE and SSL_CERT_DIR
    folders = os.environ.get("SSL_CERT_DIR", defaults.openssl_capath).split(os.pathsep)
    found: dict[str, set[bytes]] = {}
    for path in filter(None, [defaults.cafile, *folders]):
        with suppress(OSError):
            found[path] = _read(Path(path))
    if name := next(filter(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")), None):
        path = os.environ[name]
        try:
            found[path] = found.get(path) or _read(Path(path))
            if not (found[path] or Path(path).is_dir()):
                raise OSError("it holds none")
        except OSError as error:
            raise UsageError(f"{name}: cannot read certificates from {path}: {error}") from None
    trusted = set[bytes]().union(*found.values())
    if not (trusted and _openssl_has_system_store(defaults)):
        import wassima

        trusted.update(pem.strip().encode() for pem in wassima.root_pem_certificates())
    if complete := [path for path in found if found[path] == trusted and Path(path).is_file()]:
        return complete[0]
    from tempfile import TemporaryDirectory

    bundle = Path(cleanup.enter_context(TemporaryDirectory(prefix="sitefold-")), "authorities.pem")
    bundle.write_bytes(b"\n".join(trusted) + b"\n")
    return str(bundle)


def trust_only(curl: pycurl.Curl, bundle: str) -> None:
    for file, folder, options in (
        (pycurl.CAINFO, pycurl.CAPATH, pycurl.SSL_OPTIONS),
        (pycurl.PROXY_CAINFO, pycurl.PROXY_CAPATH, pycurl.PROXY_SSL_OPTIONS),
    ):
        curl.setopt(file, os.fsencode(bundle))
        with suppress(pycurl.error):  # Schannel, on Windows, knows no folders
            curl.setopt(folder, None)
        # Schannel alone looks for revocation lists: a company's authority may have none, and a certificate could
        # name any address for them, past the guard and the proxy.
        curl.setopt(options, pycurl.SSLOPT_NO_REVOKE)


def _openssl_has_system_store(paths: ssl.DefaultVerifyPaths) -> bool:
    """That of macOS or Windows is not a file, and a Python that was built elsewhere may look in the wrong place."""
    is_there = Path(paths.openssl_cafile).is_file() or Path(paths.openssl_capath).is_dir()
    return is_there and sys.platform not in ("darwin", "win32")


def _read(path: Path) -> set[bytes]:
    """In a folder, OpenSSL trusts only the files that are named by their hash."""
    files = filter(Path.is_file, path.glob("[0-9a-f]" * 8 + ".[0-9]*")) if path.is_dir() else [path]
    return {certificate for file in files for certificate in _CERTIFICATE.findall(file.read_bytes())}
