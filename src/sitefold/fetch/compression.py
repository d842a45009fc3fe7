"""Undo a body's compression. No function gives more than one byte past its `max_size`."""

import zlib

ENCODINGS = ("gzip", "x-gzip", "deflate", "x-deflate", "br", "zstd")

_GZIP = b"\x1f\x8b"
_ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_PIECE = 128  # bytes, which give at most 4 MB: its stream has no other bound on the output


def decompress(data: bytes, encoding: str, max_size: int) -> bytes:
    """Raises EOFError if `data` is cut short, and ValueError if it is damaged.

    A cache may decompress a body and leave its header, so one that lacks its format's signature is taken as it is.
    """
    if not data:
        return data
    if encoding == "br":
        return _unbrotli(data, max_size)
    if encoding == "zstd":
        return _unzstd(data, max_size) if _is_zstd(data) else data
    try:
        return inflate(data, max_size) if "deflate" in encoding or data.startswith((_GZIP, *_ZLIB)) else data
    except zlib.error:
        raise ValueError from None


def inflate(data: bytes, max_size: int) -> bytes:
    """Undo gzip or deflate. Raises EOFError if it is cut short, else zlib.error."""
    # Some servers send "deflate" without its zlib wrapper.
    wrapped = data.startswith(_GZIP) or (data[:1] != b"" and data[0] & 0x0F == 8)
    parts = []
    room = max_size + 1
    position = 0
    stream = zlib.decompressobj(zlib.MAX_WBITS + 32 if wrapped else -zlib.MAX_WBITS)
    while room and position < len(data):
        if stream.eof:  # a gzip file may have several members, and anything else after one is padding
            if not data.startswith(_GZIP, position):
                break
            stream = zlib.decompressobj(zlib.MAX_WBITS + 32)
        piece = data[position : position + 16_384]  # in pieces, or each member would copy all that follows it
        parts.append(stream.decompress(piece, room))
        room -= len(parts[-1])
        position += len(piece) - len(stream.unused_data)
    if room and data and not stream.eof:
        raise EOFError
    return b"".join(parts)


def _unbrotli(data: bytes, max_size: int) -> bytes:
    import brotli  # type: ignore[import-untyped]

    stream = brotli.Decompressor()
    try:
        body: bytes = stream.process(data, output_buffer_limit=max_size + 1)
    except brotli.error:
        raise ValueError from None
    if len(body) <= max_size and not stream.is_finished():
        raise EOFError
    return body[: max_size + 1]


def _is_zstd(data: bytes) -> bool:
    """Does it begin with a frame, or with one of those that readers skip (RFC 8878 §3.1)?"""
    return data.startswith(_ZSTD) or data[1:4] == b"\x2a\x4d\x18"


def _unzstd(data: bytes, max_size: int) -> bytes:
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    stream = decompressor.decompressobj()
    body = bytearray()
    position = 0
    while len(body) <= max_size and position < len(data):
        piece = data[position : position + _ZSTD_PIECE]
        if stream.eof:
            if not _is_zstd(piece):  # padding
                break
            stream = decompressor.decompressobj()
        try:
            body += stream.decompress(piece)
        except zstandard.ZstdError:
            raise ValueError from None
        position += len(piece) - len(stream.unused_data)
    if len(body) <= max_size and not stream.eof:
        raise EOFError
    return bytes(memoryview(body)[: max_size + 1])
