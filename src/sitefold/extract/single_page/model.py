"""The trained model: how likely each block is to be content. `training/train.py` writes its file.

Its boosted decision trees run on all of a page's blocks at once, without an array library. A feature is a column with
one byte for each block. Read as one long integer, a column is shifted and added in a single step, so the work done in
Python is per question and not per question and block.
"""

from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path
from struct import unpack

import msgspec

from sitefold.extract.single_page.context import context_features
from sitefold.extract.single_page.features import block_features
from sitefold.extract.single_page.page import SegmentedPage

Columns = Mapping[str, bytes]

LEAF_ZERO = 128  # a leaf is a byte, and this one adds nothing

MODEL_FILE = Path(__file__).with_name("model.json")


class Tree(msgspec.Struct, frozen=True, array_like=True):
    """Asks every block the same questions. The answers, first to last, are the binary digits of its leaf's number."""

    questions: list[int]
    leaves: bytes


class TreeEnsemble(msgspec.Struct, frozen=True):
    questions: list[tuple[str, int]]  # is that feature above that limit?
    trees: list[Tree]
    leaf_unit: float

    def log_odds(self, columns: Columns) -> list[float]:
        count = len(next(iter(columns.values())))
        number = int.from_bytes
        answers = [number(columns[name].translate(_above(limit))) for name, limit in self.questions]
        # Every other block is summed apart, which gives each sum two bytes: enough for 257 trees.
        pairs = (count + 1) // 2
        mask = number(b"\xff\0" * pairs, "little")
        both = even = 0
        for tree in self.trees:
            indexes = 0
            for question in tree.questions:
                indexes += indexes + answers[question]
            leaves = number(indexes.to_bytes(count).translate(tree.leaves.ljust(256)), "little")
            both += leaves
            even += leaves & mask
        sums = [0] * (2 * pairs)
        sums[0::2] = unpack(f"<{pairs}H", even.to_bytes(2 * pairs, "little"))
        sums[1::2] = unpack(f"<{pairs}H", ((both - even) >> 8).to_bytes(2 * pairs, "little"))
        zero = LEAF_ZERO * len(self.trees)
        return [(total - zero) * self.leaf_unit for total in sums[:count]]


@cache
def _above(limit: int) -> bytes:
    return b"\0" * (limit + 1) + b"\1" * (255 - limit)


class Model(msgspec.Struct, frozen=True):
    credit: str
    lexicon: dict[str, int]
    cues: dict[str, int]
    first_pass: TreeEnsemble
    second_pass: TreeEnsemble

    def scores(self, page: SegmentedPage) -> list[float]:
        columns = block_features(page, self.lexicon, self.cues)
        first = self.first_pass.log_odds(columns)
        second = self.second_pass.log_odds(columns | context_features(page, first))
        # The second pass alone is too sure of itself on a page that the first has misread.
        return [1 / (1 + exp(-(one + other) / 2)) for one, other in zip(first, second, strict=True)]


@cache
def shipped_model() -> Model:
    return msgspec.json.decode(MODEL_FILE.read_bytes(), type=Model)
