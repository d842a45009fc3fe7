"""What a page says about itself to search engines and to the sites that it may be shared on."""

from enum import IntEnum

from turbohtml import Document

from sitefold.extract.schema_types import noted_schema_types

ARTICLE_TYPES = ("Article", "BlogPosting", "NewsArticle")
THREAD_TYPES = ("DiscussionForumPosting", "QAPage")
_MAX_LENGTH = 300


class OpenGraphType(IntEnum):
    UNSTATED = 0
    ARTICLE = 1
    OTHER = 2
    PRODUCT = 3


class PageHead:
    def __init__(self, document: Document) -> None:
        metas = {
            (meta.attr("property") or meta.attr("name") or "").lower(): meta.attr("content") or ""
            for meta in document.select("meta")
        }
        self.title = _line(title.text) if (title := document.find("title")) else ""
        self.description = _line(metas.get("og:description") or metas.get("description") or "")
        self.site_name = _line(metas.get("og:site_name") or "")
        self.og_type = _og_type(metas)
        self.is_dated = "article:published_time" in metas
        microdata = {(item.attr("itemtype") or "").rpartition("/")[2] for item in document.select("[itemtype]")}
        self.schema_types = noted_schema_types(document) | microdata

    @property
    def is_article(self) -> bool:
        return self.og_type is OpenGraphType.ARTICLE or not self.schema_types.isdisjoint(ARTICLE_TYPES)


def _line(text: str) -> str:
    return " ".join(text.split())[:_MAX_LENGTH]


def _og_type(metas: dict[str, str]) -> OpenGraphType:
    kind = metas.get("og:type", "").lower()
    if kind == "article":
        return OpenGraphType.ARTICLE
    if "product" in kind:
        return OpenGraphType.PRODUCT
    is_stated = kind or "og:title" in metas or "og:image" in metas
    return OpenGraphType.OTHER if is_stated else OpenGraphType.UNSTATED
