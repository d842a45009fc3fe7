"""Bytes to text. The `whatwg-` codecs, which turbohtml registers, read a label as browsers do."""

import codecs

import turbohtml.detect  # noqa: F401

from sitefold.extract.document import parse_html

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def decode_html(body: bytes, charset: str | None) -> str:
    """In the very encoding that the page's Markdown was made from."""
    return body.decode(f"whatwg-{parse_html(body, charset).encoding or 'utf-8'}").removeprefix("\ufeff")


def decode_plain(body: bytes, charset: str | None) -> str:
    """Servers label every text file alike, so a label counts only if it is not UTF-8, and the bytes are not Unicode."""
    import chardet  # it is better at prose than charset-normalizer, but takes a tenth of a second to load

    try:
        label = codecs.lookup(f"whatwg-{charset or 'utf-8'}").name
    except LookupError:  # a charset that does not exist says nothing
        return decode_plain(body, None)
    # To a detector, one bad byte rules UTF-8 out, and the whole text would be garbled for the sake of one character.
    text = body.decode(errors="replace")
    if 0 < 10 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        return text
    found = chardet.detect(
        body.replace(b"<", b" "),  # a <meta charset> that the text only quotes is no label
        max_bytes=len(body) + 1,
        prefer_superset=True,
        include_encodings=None if label.endswith(("utf_8", "utf8")) else _UNICODE,
        exclude_encodings=("utf-7", "hz"),  # plain ASCII can look like these
        no_match_encoding=None,
    )
    return body.decode(found["encoding"] or label, "replace")
