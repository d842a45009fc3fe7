"""Fit boosted oblivious trees with CatBoost, and pack them as a `TreeEnsemble`."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from catboost import CatBoost  # type: ignore[import-untyped]
from corpus import Example

from sitefold.extract.single_page.model import LEAF_ZERO, Columns, Tree, TreeEnsemble

Sample = tuple[Example, Columns]

LIGHT_BLOCK = 0.006  # lighter blocks are many and alike, so a sample of them stands for all
SETTINGS = {
    "loss_function": "CrossEntropy",
    "boost_from_average": False,
    "bootstrap_type": "No",
    "l2_leaf_reg": 8,
    "random_strength": 0,
    "rsm": 0.1,
    "border_count": 15,
    "leaf_estimation_iterations": 1,
    "thread_count": 1,
    "random_seed": 1,
    "logging_level": "Silent",
    "allow_writing_files": False,
}


@dataclass(frozen=True)
class Shape:
    """The time to run an ensemble grows with its trees times their depth."""

    trees: int  # at most 257, for the sum of their leaves to fit two bytes
    depth: int  # at most 8, for a leaf's number to fit a byte
    learning_rate: float


def fit_trees(samples: list[Sample], shape: Shape) -> TreeEnsemble:
    names = list(samples[0][1])
    features = np.stack(
        [np.frombuffer(b"".join(columns[name] for _, columns in samples), np.uint8) for name in names], axis=1
    )
    labels = np.concatenate([example.labels for example, _ in samples])
    weights = np.concatenate([example.weights for example, _ in samples])
    chosen = np.random.default_rng(1).random(len(weights)) * LIGHT_BLOCK < weights
    booster = CatBoost(SETTINGS | {"iterations": shape.trees, "depth": shape.depth, "eta": shape.learning_rate})
    booster.fit(features[chosen], labels[chosen], sample_weight=np.maximum(weights[chosen], LIGHT_BLOCK))
    with TemporaryDirectory() as folder:
        dump = Path(folder, "trees.json")
        booster.save_model(str(dump), format="json")
        return _packed(json.loads(dump.read_bytes())["oblivious_trees"], names)


def _packed(trees: list[dict[str, Any]], names: list[str]) -> TreeEnsemble:
    unit = round(max(abs(leaf) for tree in trees for leaf in tree["leaf_values"]) / (LEAF_ZERO - 2), 6)
    questions: dict[tuple[str, int], int] = {}

    def number(split: dict[str, Any]) -> int:
        return questions.setdefault((names[split["float_feature_index"]], int(split["border"])), len(questions))

    packed = [
        Tree(
            [number(split) for split in reversed(tree["splits"])],  # CatBoost's first answer is the lowest digit
            bytes(LEAF_ZERO + round(leaf / unit) for leaf in tree["leaf_values"]),
        )
        for tree in trees
    ]
    return TreeEnsemble(list(questions), packed, unit)
