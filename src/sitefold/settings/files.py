"""Read the text files that users hand us, however they were saved."""

import io
import re
from collections.abc import Collection
from pathlib import Path

from sitefold.model.errors import UsageError
from sitefold.model.text import decode_text


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def read_dotenv(path: Path, names: Collection[str]) -> dict[str, str]:
    """The values of `names` alone: the rest of the file may belong to another program."""
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    found = {}
    for entry in parse_stream(io.StringIO(read_text(path))):
        text = entry.original.string
        meant = re.match(r"\s*(?:export\s+|set\s+|\$env:)?(\w+)", text)
        if entry.key and entry.key in names and entry.value is not None:
            found[entry.key] = entry.value.strip("“”‘’")
        elif (entry.error or entry.key) and meant and meant[1] in names:
            number = entry.original.line + text[: meant.start(1)].count("\n")
            raise UsageError(f"{path}, line {number}: expected {meant[1]}=value, with any quotes closed")
    return found
