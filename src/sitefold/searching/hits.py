"""What a search answers with."""

from dataclasses import dataclass, field
from urllib.parse import quote


@dataclass(frozen=True, slots=True)
class Hit:
    """A section of a page, or a part of a long one."""

    url: str  # of the page
    title: str
    headings: list[str]  # outermost first, as plain text
    anchor: str | None  # the page's own id for the section
    markdown: str = field(repr=False)
    id: str = field(default="", repr=False)  # that of the exported chunk; it changes only with the section
    crawl: str = ""  # the name of the folder

    @property
    def link(self) -> str:
        """The URL that opens at this section, or else at the top of the page."""
        if not self.anchor or "#" in self.url:  # a hash route has used up the fragment
            return self.url
        return f"{self.url}#{quote(self.anchor, safe='/?:@!$&*+,;=')}"


def breadcrumb(hit: Hit) -> str:
    return " > ".join([hit.title, *hit.headings])
