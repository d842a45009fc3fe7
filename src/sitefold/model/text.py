"""Bytes to text, for all but HTML, which its parser decodes."""

import codecs

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def decode(data: bytes, charset: str | None) -> str:
    """As Unicode if the bytes plainly are that, else as `charset`. Without a known one, the encoding is detected."""
    # UTF-8 is not left to chardet: one bad byte would garble all the text, and its import costs a tenth of a second.
    text = data.decode("utf-8-sig", "replace")
    is_utf8 = 10 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))
    if is_utf8 and "\0" not in text and "\x1b$" not in text:  # those are the marks of UTF-16 and of ISO-2022
        return text
    import chardet

    codec = browser_codec(charset)
    found = chardet.detect(
        data.replace(b"<", b" "),  # a <meta charset> that the text only quotes is no label
        max_bytes=len(data) + 1,
        prefer_superset=True,
        include_encodings=_UNICODE if codec else None,
        exclude_encodings=("utf-7", "hz"),  # plain ASCII can look like these
        no_match_encoding=None,
    )
    return data.decode(found["encoding"] or codec or "utf-8", "replace")


def decode_text(data: bytes, charset: str = "windows-1252") -> str:
    """For lists and settings, which have too few words to detect an encoding by.

    Lines end in a line feed. Byte-order marks go, since files that were joined have them in the middle too.
    """
    return decode(data, charset).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def browser_codec(charset: str | None) -> str | None:
    """The codec that browsers take that label to mean, if any."""
    import turbohtml.detect  # noqa: F401 (it registers these codecs)

    try:
        return codecs.lookup(f"whatwg-{charset}").name
    except LookupError:
        return None
