"""How close two texts are in meaning, by a small sentence-embedding model."""

import logging
import os
from hashlib import blake2b
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from tokenizers import Tokenizer

from greenroom.engine.model_files import ModelError, fetch
from greenroom.prompt.words import key_words

log = logging.getLogger(__name__)

FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
LONGEST = 64  # tokens


class Embeddings:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; without it the library reports to its maker
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._model = onnxruntime.InferenceSession(folder / FILES[1], options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._model.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST)
        self._known: LRUCache[bytes, NDArray[np.float32]] = LRUCache(4096)  # by digest, so that it keeps no text

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def _vector(self, text: str) -> NDArray[np.float32]:
        """One text at a time: the model rounds by batch, so neighbours would change a result."""
        key = blake2b(text.encode(), digest_size=16).digest()
        if key not in self._known:
            ids = np.array([self._tokenizer.encode(text).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vector = self._model.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(0)
            self._known[key] = vector / np.linalg.norm(vector)
        return self._known[key]


class SharedWords:
    """For a machine that has its language model in a folder, and no network."""

    def similarity(self, one: str, other: str) -> float:
        first, second = key_words(one).keys(), key_words(other).keys()
        return float(len(first & second) / max(1, len(first) * len(second)) ** 0.5)


def load_meaning(name: str) -> Embeddings | SharedWords:
    try:
        return Embeddings(fetch(name, FILES, lambda folder: all((folder / file).is_file() for file in FILES)))
    except Exception as error:  # the runtime and the tokenizer raise plain ones
        cause = error if isinstance(error, ModelError) else f"'{name}' needs sound copies of {' and '.join(FILES)}."
        log.warning("model.ranker: %s Until then, texts are matched by their words alone.", cause)
        return SharedWords()
