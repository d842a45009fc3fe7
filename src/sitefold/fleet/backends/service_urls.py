"""The URLs of the services may hold a password, which no message may repeat."""

from urllib.parse import parse_qs, urlsplit


def check_url(url: str) -> None:
    """Raise ValueError if a /, ? or # in the password makes its start look like the host or the port."""
    parts = urlsplit(url)
    after_host = (parts.path, parts.fragment, *parse_qs(parts.query, keep_blank_values=True))
    # Reading a port that is no number raises it too.
    if parts.scheme != "unix" and (parts.port == 0 or any("@" in part for part in after_host)):
        raise ValueError("malformed URL")
