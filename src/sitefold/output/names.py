"""The names of files, relative to the output folder, with `/` between their parts."""

import re
import unicodedata
from hashlib import sha256
from urllib.parse import unquote

from sitefold.urls.parts import host_of, target_of

PAGE_SUFFIX = ".md"
_PICTURE_SUFFIXES = {
    "image/avif": ".avif",
    "image/bmp": ".bmp",
    "image/gif": ".gif",
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/svg+xml": ".svg",
    "image/tiff": ".tif",
    "image/webp": ".webp",
    "image/x-icon": ".ico",
}
_ANY_PICTURE = ".img"
SUFFIXES = (PAGE_SUFFIX, _ANY_PICTURE, *_PICTURE_SUFFIXES.values())

_MAX_PART = 80  # bytes
_MAX_FOLDER = 110  # with the last part and its mark, this leaves room within Windows' 260
_UNSAFE = r"[^\w.,=+@~-]+"
_RESERVED = r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³])(\..*)?"  # devices, on Windows
_OWN_SUFFIX = r"(?i)\.(x?html?|php|aspx?|jsp|md|markdown|jpe?g|tiff?|avif|bmp|gif|png|svg|webp|ico)$"


def suffix_for(kind: str, mime_type: str) -> str:
    return PAGE_SUFFIX if kind == "page" else _PICTURE_SUFFIXES.get(mime_type, _ANY_PICTURE)


def hash_name(url: str, suffix: str) -> str:
    return f"{'' if suffix == PAGE_SUFFIX else 'images/'}{sha256(url.encode()).hexdigest()}{suffix}"


def tree_names(url: str, suffix: str) -> tuple[str, str]:
    """The readable name, which other URLs may want too, and a marked one that is this URL's alone."""
    address, _, route = target_of(url).partition("#")
    path, _, query = address.partition("?")
    *folders, last = path.split("/")[1:]
    last = re.sub(_OWN_SUFFIX, "", last)
    if route:
        *folders, last = [*folders, *([last] if last not in ("", "index") else []), *route.lstrip("!/").split("/")]
    stem = _safe("_".join(filter(None, [last or "index", query])))
    folder = _safe_folder(host_of(url))
    for part in map(_safe_folder, filter(None, folders)):
        if len(f"{folder}/{part}".encode()) > _MAX_FOLDER:
            break
        folder += f"/{part}"
    return f"{folder}/{stem}{suffix}", f"{folder}/{stem}-{sha256(url.encode()).hexdigest()[:12]}{suffix}"


def same_name_key(name: str) -> str:
    """Equal for names that macOS or Windows take for one."""
    return unicodedata.normalize("NFD", name.upper().casefold())


def _safe(text: str) -> str:
    text = unicodedata.normalize("NFC", unquote(text))
    text = re.sub(_UNSAFE, _keep_marks, text).encode()[:_MAX_PART].decode(errors="ignore").strip(".") or "_"
    return f"_{text}" if re.fullmatch(_RESERVED, text) else text


def _keep_marks(run: re.Match[str]) -> str:
    """The vowel signs of many scripts are no letters to a regular expression."""
    return re.sub("_+", "_", "".join(char if unicodedata.category(char)[0] == "M" else "_" for char in run[0]))


def _safe_folder(text: str) -> str:
    """A folder never has the name of one of our files."""
    name = _safe(text)
    return f"{name}_" if name.lower().endswith((*SUFFIXES, ".jsonl")) else name
