"""What a worker process runs: it reads a batch of bodies, or learns a template from a sample."""

import msgspec
from turbohtml import Document

from sitefold.events import Failed
from sitefold.extract.convert import remove_matches
from sitefold.model.pages import LearnTemplate, LearntTemplate, ParsePage, ParseResult
from sitefold.read import failure, read_all, tree_of

_MAX_SIZE_RATIO = 5  # of a sampled page to the median one
_SMALL_PAGE = 50_000  # bytes, packed; it is sampled whatever the median


def run(work: list[ParsePage] | LearnTemplate) -> list[ParseResult | Failed] | list[LearntTemplate | Failed]:
    return read_all(work) if isinstance(work, list) else [learn_template(work)]


def learn_template(task: LearnTemplate) -> LearntTemplate | Failed:
    from sitefold.extract.template.learning import learn  # most processes only apply templates

    # A huge page, such as a whole index, costs as much as all the others and shows the same layout.
    median = sorted(len(page.packed_body) for page in task.sample)[len(task.sample) // 2]
    sample = [page for page in task.sample if len(page.packed_body) <= max(_MAX_SIZE_RATIO * median, _SMALL_PAGE)]
    try:
        trees = (_without(tree_of(page), task.remove) for page in sample)
        return LearntTemplate(msgspec.json.encode(learn(trees, titles_only=task.titles_only)))
    except Exception as error:  # the pages can still be converted, each alone
        return failure(task.url, error)


def _without(document: Document, selector: str) -> Document:
    remove_matches(document, selector)
    return document
