"""Write an export to stdout, or to a file, whole or not at all."""

import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from sitefold.model.errors import CrawlError


def write_whole(path: Path | None, parts: Iterable[bytes], mode: int = 0o666) -> None:
    """`mode` is that of a new file, before the umask."""
    try:
        if path is None:
            sys.stdout.buffer.writelines(parts)
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced; a folder fails here
            _write(path, parts)
        else:
            _replace(Path(os.path.realpath(path)), parts, mode)
    except BrokenPipeError:
        raise
    except OSError as error:  # else it would pass for a fault of the crawl's folder
        raise CrawlError(f"cannot write {path or 'to stdout'}: {(error.strerror or str(error)).lower()}") from None


def gzipped(parts: Iterable[bytes]) -> Iterator[bytes]:
    stream = zlib.compressobj(wbits=zlib.MAX_WBITS + 16)
    yield from map(stream.compress, parts)
    yield stream.flush()


def _replace(target: Path, parts: Iterable[bytes], mode: int) -> None:
    draft = target.with_name(f".export-{os.urandom(6).hex()}.part")
    try:
        draft.touch(mode)
        _write(draft, parts)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, parts: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)
