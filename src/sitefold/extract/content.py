"""Choose the part of a page that becomes Markdown. What a manual does not need is imported late."""

from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING

from turbohtml import Element, Node

from sitefold.extract.facts import Facts
from sitefold.extract.template.clutter import find_pagers, is_cluttered, is_index
from sitefold.extract.template.matching import cut, find_boilerplate
from sitefold.extract.template.model import Template
from sitefold.model.pages import NO_TEMPLATE

if TYPE_CHECKING:
    from sitefold.extract.comments import Post


class ContentChoice:
    """Each public method is a pass, and does nothing once `root` is chosen."""

    def __init__(self, facts: Facts, templates: Sequence[Template]) -> None:
        self.facts = facts
        self.templates = templates
        self.root = facts.body
        self.is_chosen = False
        self.fit: int | None = NO_TEMPLATE  # the first template that the page fits; None if none did
        self.boilerplate: list[Node] = []
        self._posts: list[Post] = []
        self._is_discussion = False

    def cut_manual(self) -> None:
        """A page of a manual is not searched for comments."""
        if self.templates and all(each.is_manual for each in self.templates) and not self.facts.says_forum:
            self.cut_template()

    def drop_comments(self) -> None:
        if not self.is_chosen:
            from sitefold.extract.comments import drop_comments, find_posts

            self._posts = find_posts(self.facts, drop_comments(self.facts))
            self._is_discussion = bool(self._posts) or self.facts.is_forum

    def cut_template(self) -> None:
        """Any other page than a manual's is left whole for now, since the single-page extractor may have to see it."""
        if self.is_chosen or self.fit is None:
            return
        self.fit = None
        for index, template in enumerate(self.templates):
            if (boilerplate := find_boilerplate(self.root, template)) is not None:
                self.fit, self.boilerplate = index, boilerplate
                if template.is_manual:
                    self._cut(boilerplate)
                return

    def cut_shop(self) -> None:
        if not self.is_chosen and self.fit is not None:
            from sitefold.extract.shops import find_shop_extras

            if (extras := find_shop_extras(self.facts, self.boilerplate)) is not None:
                self._cut(self.boilerplate + extras)

    def extract(self) -> None:
        if self.is_chosen:
            return
        is_whole = self.facts.is_ticket and not self._posts  # the model would take its state and replies for clutter
        if self.fit is None:
            offers = _other_offers(self.facts)  # cut afterwards, since the model learnt from whole pages
            self.root = _main_content(self.facts, is_whole=is_whole)
            cut(offers)
        elif not is_whole and is_cluttered(self.facts, self.boilerplate, self.templates[self.fit]):
            self.root = self._kept_by_both(self.templates[self.fit])
        else:
            self._cut(self.boilerplate)

    def put_posts(self) -> None:
        if self._posts:
            from sitefold.extract.comments import with_posts

            self.root = with_posts(self.root, self._posts)

    def shorten_quotes(self) -> None:
        if self._is_discussion:
            from sitefold.extract.quotes import shorten_quotes

            shorten_quotes(self.root)

    def _cut(self, nodes: list[Node]) -> None:
        cut(nodes)
        self.is_chosen = True

    def _kept_by_both(self, template: Template) -> Element:
        """The extractor sees the whole page, as it would alone, so the template can only make its choice cleaner."""
        original = deepcopy(self.facts.document)
        self.boilerplate = self.boilerplate + find_pagers(self.root)
        root = _main_content(self.facts)
        chosen = len(root.text)
        is_in_boilerplate = not {root, *root.ancestors}.isdisjoint(self.boilerplate)
        cut(self.boilerplate)
        kept = 0 if is_in_boilerplate else len(root.text)

        body = original.find("body") or Element("body")
        cut(find_boilerplate(body, template) or ())
        if 2 * kept < len(body.text) and is_index(body) and not self.facts.is_dated:  # it took an index for a menu
            return body
        if 2 * kept < chosen:  # it took the boilerplate for the content, such as a long notice under a short post
            facts = Facts(original)
            facts.json_ld = self.facts.json_ld  # its scripts are gone
            return _main_content(facts)
        return root


def _other_offers(facts: Facts) -> list[Node]:
    """What a page that calls itself a product's would lose if it had a template."""
    if not facts.says_product:
        return []
    from sitefold.extract.shops import find_shop_extras

    return find_shop_extras(facts, []) or []


def _main_content(facts: Facts, *, is_whole: bool = False) -> Element:
    from sitefold.extract.single_page import main_content, whole_content

    return whole_content(facts) if is_whole else main_content(facts)
