"""Statistics of GIF pictures."""

import io
import struct
from dataclasses import dataclass
from importlib.util import find_spec

from sitefold.documents.base import Document
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_PIXELS = 50_000_000  # of one frame; a few bytes can claim billions
MAX_PIXELS_IN_ALL = 2_000_000_000


@dataclass(frozen=True, slots=True)
class GifInfo:
    size: int  # bytes
    width: int
    height: int
    frames: int
    colours: int  # the distinct ones that show in any frame; transparency is none


class GifStats:
    """The size, frames and colours of a GIF. It needs the extra `images`."""

    def __init__(self) -> None:
        if find_spec("PIL") is None:
            raise ModuleNotFoundError("GifStats needs Pillow: pip install 'sitefold[images]'", name="PIL")

    def process(self, document: Document) -> GifInfo:
        try:
            return _measure(document.body)
        except (OSError, SyntaxError, EOFError, IndexError, ValueError, struct.error) as error:  # Pillow's ways
            raise DocumentError(Reason.DAMAGED_DOCUMENT, "it is not a whole GIF") from error


def _measure(body: bytes) -> GifInfo:
    from PIL import GifImagePlugin, ImageSequence

    colours: set[tuple[int, ...]] = set()
    frames = 0
    with GifImagePlugin.GifImageFile(io.BytesIO(body)) as picture:
        for frames, frame in enumerate(ImageSequence.Iterator(picture), 1):
            pixels = frame.width * frame.height
            if pixels > MAX_PIXELS or pixels * frames > MAX_PIXELS_IN_ALL:
                raise DocumentError(Reason.TOO_LARGE, f"too many pixels, {frame.width} by {frame.height} a frame")
            shown = frame.convert("RGBA").getcolors(min(pixels, 256 * (frames + 1))) or []
            colours.update(colour for _, colour in shown if isinstance(colour, tuple) and colour[3])
        return GifInfo(len(body), picture.width, picture.height, frames, len(colours))
