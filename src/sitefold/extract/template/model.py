"""A template as it is stored.

On the way from <body> down to the content, each wrapper holds a few blocks. One of them leads on to the content;
of the others, some are boilerplate. A template has a level for each such wrapper.
"""

from enum import StrEnum

import msgspec


class Naming(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the blocks of one level are told apart, and known again on another page."""

    names: dict[str, int] = {}  # "div.menu", "nav#top": the lowest rank names a block that has several
    openings: dict[str, list[str]] = {}  # for blocks that share a name or have none: first words that recur


class Boilerplate(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a block must look like to be cut. Its position alone is not enough: an odd page may keep content there."""

    phrases: tuple[str, ...] = ()  # it holds one of these, if any are given
    max_prose: int = 0  # characters outside links
    max_size: int | None = None
    has_h1: bool = False
    takes_any_menu: bool = False  # its id or tag leaves no doubt, so a list of other links is cut as well


class Level(msgspec.Struct, frozen=True, omit_defaults=True):
    naming: Naming = Naming()
    boilerplate: dict[str, Boilerplate] = msgspec.field(default={}, name="chrome")
    mains: tuple[str, ...] = ()  # blocks that lead to the content
    kept: tuple[str, ...] | None = None  # all other known blocks; None where content is expected, and so anything
    inner: "Level | None" = None  # inside the main block
    heads: "dict[str, Level]" = {}  # inside blocks that hold the page's title, but not its body


class Clutter(StrEnum):
    """Which pages hold comments, teasers and the like once their boilerplate is cut."""

    NONE = "none"
    MARKED = "marked"  # those that plainly show it
    SUSPECT = "suspect"  # those that give any hint of it
    ALL = "all"


class Template(msgspec.Struct, frozen=True, omit_defaults=True):
    top: Level = Level()
    min_boilerplate: int = msgspec.field(default=1, name="min_chrome")  # a page that fits has this many such blocks...
    bare: tuple[str, ...] = ()  # ...or starts with one of these, as sampled pages without boilerplate did
    clutter: Clutter = Clutter.NONE
    has_markers: bool = False  # a sampled page shows clutter, even if too few do to set `clutter`
    affixes: tuple[str, ...] = ()  # the site's name as titles end or start with it, such as " | Harbour Society"
    shared_titles: dict[str, str] = {}  # each with the selector of a page's own name

    @property
    def is_manual(self) -> bool:
        """Is there nothing to look for in its pages but the boilerplate?"""
        return self.clutter is Clutter.NONE and not self.has_markers
