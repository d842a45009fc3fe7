"""Give a folder random vectors, to time a search by meaning without the wait for a large embedding."""

import sys

import numpy

import sitefold
from sitefold.searching.embedding import Embedder

_CHANCE = numpy.random.default_rng(0)


def random_vectors(embedder: Embedder, texts: list[str]) -> list[bytes]:
    size = len(embedder.query_vector(""))
    return [bytes(_CHANCE.normal(0, 127 / size**0.5, size).astype(numpy.int8)) for _ in texts]


if __name__ == "__main__":
    Embedder.vectors_of = random_vectors
    sitefold.search("", sys.argv[1], meaning=True)
