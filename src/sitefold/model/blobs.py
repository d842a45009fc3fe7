"""Digest and compress bytes, the same way wherever they are stored or sent."""

import threading
import zlib

import zstandard
from blake3 import blake3

from sitefold.events import Failed, Reason
from sitefold.model.errors import CrawlError


class DamagedError(CrawlError):
    """Stored bytes are not those that were stored."""

    def __init__(self, url: str = "") -> None:
        super().__init__(f"the stored copy of {url or 'a page'} is damaged; the next crawl fetches it again")
        self.url = url

    def as_event(self) -> Failed:
        """Passing, so that the page keeps its file, and a resumed crawl asks for it too."""
        return Failed(self.url, Reason.CONVERSION_FAILED, "its stored copy is damaged", passing=True)


def digest(data: bytes) -> bytes:
    return blake3(data).digest(16)


def content_hash(data: bytes) -> str:
    """The name of a body in the fleet's bucket."""
    return blake3(data).hexdigest()


def url_hash(url: str) -> str:
    """Stands for a URL where only equality matters."""
    return blake3(url.encode()).hexdigest(8)


def pack(data: bytes) -> bytes:
    return _ZSTD.compress(data)


def unpack(data: bytes) -> bytes:
    """Raises DamagedError. What release 0.1.0 packed has no checksum, so it takes a digest to be sure of that."""
    try:
        return _ZSTD.decompress(data)
    except (zstandard.ZstdError, MemoryError, OverflowError, TypeError):  # a damaged header may state any size
        raise DamagedError from None


def checksum(packed: bytes, content: bytes) -> int:
    """Of packed bytes and of what they are checked against. While it holds, they need no unpacking to be trusted."""
    return zlib.crc32(packed, zlib.crc32(content))


def pack_against(data: bytes, base: bytes) -> bytes:
    """Little more than how `data` differs from `base`, which `unpack_against` then needs."""
    reach = max(len(data) + len(base), 1 << 10).bit_length()  # the usual tables forget the start of a long base
    parameters = zstandard.ZstdCompressionParameters.from_level(
        3, window_log=min(reach, 27), hash_log=min(reach - 1, 22), chain_log=min(reach - 2, 22)
    )
    return zstandard.ZstdCompressor(dict_data=_as_dictionary(base), compression_params=parameters).compress(data)


def unpack_against(data: bytes, base: bytes) -> bytes:
    """Raises DamagedError. It has no checksum."""
    try:
        return zstandard.ZstdDecompressor(_as_dictionary(base)).decompress(data)
    except (zstandard.ZstdError, MemoryError, OverflowError, TypeError):
        raise DamagedError from None


def _as_dictionary(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT)


def unpacked_size(data: bytes) -> int:
    """0 if it is damaged, which is for `unpack` to report."""
    try:
        return zstandard.frame_content_size(data)
    except zstandard.ZstdError:
        return 0


class _Contexts(threading.local):
    """Making one costs as much as packing a small page, and threads cannot share one."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(1, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_ZSTD = _Contexts()
