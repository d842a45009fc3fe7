"""A crawl's files as one zip archive, made while it is sent."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PIECE = 256_000  # bytes


class _Pipe(io.RawIOBase):
    """It cannot seek, so zipfile never goes back to what it has written."""

    def __init__(self) -> None:
        self.unsent = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.unsent += data
        return len(data)

    def take(self) -> bytes:
        data, self.unsent = bytes(self.unsent), bytearray()
        return data


def zipped(folder: Path, files: list[str]) -> Iterator[bytes]:
    """Under the folder's name. A file that has gone meanwhile is left out, and so is a link to elsewhere."""
    pipe, real = _Pipe(), folder.resolve()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            with suppress(FileNotFoundError):
                if (path := (real / file).resolve()).is_relative_to(real):
                    archive.write(path, f"{folder.name}/{file}")
            if len(pipe.unsent) >= _PIECE:
                yield pipe.take()
    yield pipe.take()
