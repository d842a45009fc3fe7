"""Fit the lexicon, the cues and both passes of the model to labelled pages."""

from boosting import Sample, Shape, fit_trees
from corpus import Example
from lexicon import learn_cues, learn_lexicon, name_votes, text_votes

from sitefold.extract.single_page.context import context_features
from sitefold.extract.single_page.features import block_features
from sitefold.extract.single_page.model import Model
from sitefold.extract.single_page.wording import Cues

CREDIT = (
    "Trained on WCXB, the Web Content Extraction Benchmark, by Murrough Foley (CC-BY-4.0), and on the evaluation set "
    "of trafilatura, by Adrien Barbaresi and others (Apache-2.0)."
)
FIRST_PASS = Shape(trees=120, depth=4, learning_rate=0.2)
SECOND_PASS = Shape(trees=140, depth=5, learning_rate=0.09)


def fit_model(examples: list[Example]) -> Model:
    """Each stage learns from what the stage before it says of domains it has not seen, as it will in use."""
    examples = [example for example in examples if example.page.blocks]
    folds = sorted({example.fold for example in examples})
    votes = [(each.fold, each.domain, name_votes(each), text_votes(each)) for each in examples]

    def words_without(left_out: int | None) -> tuple[dict[str, int], Cues]:
        return (
            learn_lexicon((domain, names) for fold, domain, names, _ in votes if fold != left_out),
            learn_cues((domain, text) for fold, domain, _, text in votes if fold != left_out),
        )

    words = {fold: words_without(fold) for fold in folds}
    first: list[Sample] = [(example, block_features(example.page, *words[example.fold])) for example in examples]
    ensembles = {fold: fit_trees([each for each in first if each[0].fold != fold], FIRST_PASS) for fold in folds}
    second: list[Sample] = [
        (example, {**columns, **context_features(example.page, ensembles[example.fold].log_odds(columns))})
        for example, columns in first
    ]
    return Model(CREDIT, *words_without(None), fit_trees(first, FIRST_PASS), fit_trees(second, SECOND_PASS))
