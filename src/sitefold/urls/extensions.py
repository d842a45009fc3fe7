"""File extensions that promise something other than a page."""

import re
from collections.abc import Collection

from sitefold.urls.parts import path_of, target_of

# Extension by extension, with the MIME type that lets it in when a processor is registered for that type.
_BY_TYPE = {
    "image/png": "png apng",
    "image/jpeg": "jpg jpeg jpe jfif",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "image/svg+xml": "svg svgz",
    "image/bmp": "bmp",
    "image/tiff": "tif tiff",
    "image/x-icon": "ico cur",
    "image/heic": "heic heif",
    "image/jxl": "jxl",
    "image/vnd.adobe.photoshop": "psd",
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a aac",
    "audio/ogg": "ogg oga opus",
    "audio/wav": "wav",
    "audio/flac": "flac",
    "audio/midi": "mid midi",
    "audio/x-ms-wma": "wma",
    "video/mp4": "mp4 m4v",
    "video/webm": "webm",
    "video/ogg": "ogv",
    "video/quicktime": "mov",
    "video/x-msvideo": "avi",
    "video/x-matroska": "mkv",
    "video/mpeg": "mpg mpeg",
    "video/x-flv": "flv swf",
    "video/x-ms-wmv": "wmv",
    "font/woff": "woff",
    "font/woff2": "woff2",
    "font/ttf": "ttf eot",
    "font/otf": "otf",
    "text/css": "css",
    "text/javascript": "js mjs",
    "application/javascript": "js mjs",
    "application/wasm": "wasm",
    "application/zip": "zip jar whl apk",
    "application/gzip": "gz tgz",
    "application/x-tar": "tar",
    "application/x-bzip2": "bz2",
    "application/x-xz": "xz",
    "application/zstd": "zst",
    "application/x-7z-compressed": "7z",
    "application/vnd.rar": "rar",
    "application/octet-stream": "exe msi dmg pkg deb rpm iso bin",
    "application/pdf": "pdf",
    "application/epub+zip": "epub",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
}
_CODE = ("js", "mjs", "css")
_DATA = "json jsonl geojson xml rss atom rdf ttl csv tsv ics vcf yaml yml bib ris patch diff"
DATA_EXTENSIONS = frozenset(_DATA.split())
_ASSET = r"""(?x) ^/[^A-Z/][^/]*$ | [?;] | [.-](?:min|bundle|chunk|v?\d+\.\d+|(?=[a-z]*\d)[0-9a-z]{6,})\.\w+$
    | /_?(?:assets?|static|js|css|scripts?|styles?|dist|build|lib|vendor|node_modules|themes?|cdn|_next)/"""
_PROGRAMS_AND_ARCHIVES = frozenset(["exe", "bin", "pkg", "jar", "zip", "tar", "wasm", "doc", "iso", "deb", "rpm"])
_WIKI_PAGE = r"/wiki/[^/:%]+"  # File:Mill.png is about a file


def extension_of(url: str) -> str:
    """Read from the path alone, in any case: /a.PNG?v=3 has one, and /view?name=a.png has none."""
    _, dot, extension = path_of(url).rpartition("/")[2].partition(";")[0].rpartition(".")
    return extension.lower() if dot else ""


def looks_like_file(url: str) -> bool:
    """As /docs/index.html does, but neither /docs nor /docs/v1.2."""
    return bool(re.search(r"\.[A-Za-z]\w*$", path_of(url)))


def may_end_a_name(url: str, extension: str) -> bool:
    """As in /tags/vue.js and /wiki/Cmd.exe. Only a reply can tell these from files."""
    if extension in _CODE:
        return not re.search(_ASSET, target_of(url))
    return extension in _PROGRAMS_AND_ARCHIVES and bool(re.fullmatch(_WIKI_PAGE, target_of(url)))


def type_matches(mime_type: str, patterns: Collection[str]) -> bool:
    """A pattern is a type, `image/*` or `*/*`."""
    return mime_type in patterns or f"{mime_type.partition('/')[0]}/*" in patterns or "*/*" in patterns


def unwanted_extensions(wanted_types: Collection[str]) -> frozenset[str]:
    every, wanted = set(), set()
    for mime_type, extensions in _BY_TYPE.items():
        every.update(extensions.split())
        if type_matches(mime_type, wanted_types):
            wanted.update(extensions.split())
    return frozenset(every - wanted)
