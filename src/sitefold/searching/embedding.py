"""Turn texts into vectors, and compare them. Only this module needs the extra `meaning`."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

from sitefold.model.errors import UsageError
from sitefold.searching.models import POOLING, PROMPTS, TOKENIZER, EmbeddingModel
from sitefold.workers.process import worker_count

# Unless it finds this when it is loaded, onnxruntime stores an id for the machine and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

_PASSAGE_TOKENS = 72  # few summaries have more
_QUERY_TOKENS = 128
_SCALE = 127  # a vector of length 1 is stored in signed bytes
_UNRELATED = [
    "Whisk the eggs with sugar until they are pale.",
    "The treaty was signed after nine years of war.",
    "A compiler turns source code into machine instructions.",
    "Which team won the cup last season?",
    "Glaciers carve deep valleys as they move.",
    "How do I apply for a mortgage?",
]


class Embedder:
    """It loads on threads of its own, so the caller can look up the words meanwhile."""

    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model
        folder = Path(model.folder)
        try:
            self._takes_first_token = bool(_json(folder / POOLING).get("pooling_mode_cls_token"))
            prompts = _json(folder / PROMPTS).get("prompts") or {}
            self._before_query = prompts.get("query", "")
            self._before_passage = prompts.get("document") or prompts.get("passage", "")
        except (OSError, ValueError, AttributeError) as error:
            raise self._cannot_run(error) from None
        loaders = ThreadPoolExecutor(2)
        self._session = loaders.submit(_session_of, folder / model.weights)
        self._tokenizer = loaders.submit(lambda: Tokenizer.from_file(str(folder / TOKENIZER)).compile())
        loaders.shutdown(wait=False)
        self.query_vector = lru_cache(4)(lambda query: self._vector(self._before_query + query, _QUERY_TOKENS))

    def vectors_of(self, texts: Iterable[str]) -> list[bytes]:
        def embed(text: str) -> bytes:
            vector = self._vector(self._before_passage + text, _PASSAGE_TOKENS)
            return bytes(numpy.rint(vector * _SCALE).astype(numpy.int8))

        with ThreadPoolExecutor(worker_count(None)) as pool:
            return list(pool.map(embed, texts))

    def similarity(self, query: str, text: str) -> float:
        """0 for a text that is unrelated, and 1 for the same text."""
        product = float(self.query_vector(query) @ self._vector(self._before_passage + text, _PASSAGE_TOKENS))
        return (product - self._model.unrelated) / (1 - self._model.unrelated)

    def nearest(self, query: Any, blocks: Iterable[tuple[bytes, bytes]], limit: int) -> dict[int, float]:
        """The hash and `similarity` of the texts whose vectors are nearest."""
        hashes = [numpy.empty(0, numpy.int64)]
        products = [numpy.empty(0, numpy.float32)]
        for block_hashes, vectors in blocks:
            hashes.append(numpy.frombuffer(block_hashes, numpy.int64))
            products.append(numpy.einsum("ij,j", numpy.frombuffer(vectors, numpy.int8).reshape(-1, len(query)), query))
        unrelated = self._model.unrelated
        similarities = (numpy.concatenate(products) / _SCALE - unrelated) / (1 - unrelated)
        best = numpy.argpartition(-similarities, limit)[:limit] if limit < len(similarities) else slice(None)
        return dict(zip(numpy.concatenate(hashes)[best].tolist(), similarities[best].tolist(), strict=True))

    def similarity_of_unrelated_texts(self) -> float:
        """Near 0 for some models, and over 0.7 for others."""
        vectors = numpy.array([self.query_vector(text) for text in _UNRELATED])
        return min(float((vectors @ vectors.T)[numpy.triu_indices(len(vectors), 1)].mean()), 0.99)

    def _vector(self, text: str, tokens: int) -> Any:
        """One text at a time: in a batch, a model with 8-bit weights gives a vector that depends on the other texts."""
        text = text[: tokens * 20].encode(errors="replace").decode()
        try:
            session, tokenizer = self._session.result(), self._tokenizer.result()
            ids = numpy.array([tokenizer.encode(text, padding=None, truncation=Truncation(tokens)).ids], numpy.int64)
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vector = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0][0]
        except Exception as error:  # onnxruntime's errors have no common class
            raise self._cannot_run(error) from None
        if vector.ndim == 2:  # one for each token
            vector = vector[0] if self._takes_first_token else vector.mean(axis=0)
        return vector.astype(numpy.float32) / (numpy.linalg.norm(vector) or 1)

    def _cannot_run(self, error: Exception) -> UsageError:
        return UsageError(f"--model: cannot run {self._model.name}: {' '.join(str(error).split()):.200}")


shared_embedder = lru_cache(1)(Embedder)


def _session_of(weights: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core takes texts of its own, which is quicker
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def _json(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}
