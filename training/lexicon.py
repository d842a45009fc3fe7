"""Learn which words speak for a block's being content and which against: in the names of boxes, and in the text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from pathlib import Path
from statistics import fmean

from corpus import Example

from sitefold.extract.single_page.features import NEUTRAL
from sitefold.extract.single_page.names import BOILERPLATE, Role
from sitefold.extract.single_page.wording import Cues

Votes = Iterable[tuple[str, dict[str, float]]]  # each page's domain, and its share of content for each word

MIN_DOMAINS = 6  # a rarer name belongs to one site
MIN_CUE_DOMAINS = 15  # a rarer word of the text belongs to one subject
SMOOTHING = 4  # as if so many more domains had used the word both ways
CUE_BELOW = 28  # the score from which a word is no cue
SEED_CUE = 32


def name_votes(example: Example) -> dict[str, float]:
    """For each word that names boxes of the page, the share of content in them, as far as that is known."""
    page = example.page
    sizes = [size * (weight > 0) for size, weight in zip(page.sizes, example.weights, strict=True)]
    known = list(accumulate(sizes, initial=0))
    content = list(accumulate((size * label for size, label in zip(sizes, example.labels, strict=True)), initial=0))
    inside: defaultdict[str, float] = defaultdict(float)
    total = Counter[str]()
    for box, name, wraps in zip(page.boxes, page.names, page.wrappers, strict=True):
        if not wraps and known[box.end] > known[box.start]:
            for word in page.words[name]:
                inside[word] += content[box.end] - content[box.start]
                total[word] += known[box.end] - known[box.start]
    return {word: inside[word] / total[word] for word in total}


def text_votes(example: Example) -> dict[str, float]:
    """For each word that opens blocks, the share of them that is content. Menus and footers are known without it."""
    page = example.page
    labels = defaultdict(list)
    for index, words in enumerate(page.openings):
        ignored = BOILERPLATE | Role.COMMENT if page.prose[index] else BOILERPLATE  # readers use everyday words
        if example.weights[index] > 0 and not page.block_roles[index] & ignored:
            for word in words:
                labels[word].append(example.labels[index])
    return {word: fmean(values) for word, values in labels.items()}


def learn_lexicon(votes: Votes, min_domains: int = MIN_DOMAINS) -> dict[str, int]:
    """A domain has one vote, however many pages it has."""
    by_word: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for domain, page_votes in votes:
        for word, share in page_votes.items():
            by_word[word][domain].append(share)
    return {
        word: round(
            (2 * NEUTRAL * sum(map(fmean, domains.values())) + SMOOTHING * NEUTRAL) / (len(domains) + SMOOTHING)
        )
        for word, domains in sorted(by_word.items())
        if len(domains) >= min_domains
    }


def learn_cues(votes: Votes) -> Cues:
    scores = learn_lexicon(votes, MIN_CUE_DOMAINS)
    learnt = {word: 64 * (CUE_BELOW - score) // CUE_BELOW for word, score in scores.items() if score < CUE_BELOW}
    return learnt | {word: max(SEED_CUE, learnt.get(word, 0)) for word in _seed_cues()}


@cache
def _seed_cues() -> list[str]:
    lines = Path(__file__).with_name("seed_cues.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()[1:]]
