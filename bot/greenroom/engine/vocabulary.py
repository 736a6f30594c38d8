"""A model's tokenizer and limits, without its weights."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import ByteLevelBPETokenizer, Tokenizer

from greenroom.engine.model_files import ModelError

# Byte-level vocabularies write each byte as one printable character: itself if it is one, else the next from U+0100.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {256 + n: byte for n, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))}
_RAW_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


class Vocabulary:
    def __init__(self, folder: Path, window: int | None = None) -> None:
        try:
            config = _read_json(folder / "config.json")
            generation = _read_json(folder / "generation_config.json")
            tokenizer = _load_tokenizer(folder)
        except Exception as error:  # tokenizers raises plain Exception
            raise ModelError(f"{folder}: the model's files are damaged ({error}). Fetch them again.") from None
        self._use(tokenizer)
        config = config.get("text_config", config)
        longest = config.get("n_positions") or config.get("max_position_embeddings") or window or 2048
        self.window: int = min(longest, window or longest)
        self.size: int = config.get("vocab_size") or self._tokenizer.get_vocab_size()
        eos = generation.get("eos_token_id", config.get("eos_token_id"))
        self.eos: tuple[int, ...] = (eos,) if isinstance(eos, int) else tuple(eos or ())

    @classmethod
    def of(cls, tokenizer: Tokenizer, window: int) -> "Vocabulary":
        """For a model whose files are elsewhere."""
        vocabulary = cls.__new__(cls)
        vocabulary._use(tokenizer)
        vocabulary.window, vocabulary.size, vocabulary.eos = window, tokenizer.get_vocab_size(), ()
        return vocabulary

    def with_markers(self, markers: list[str]) -> "Vocabulary":
        tokenizer = Tokenizer.from_str(self._tokenizer.to_str())
        tokenizer.add_special_tokens(markers)
        return self.of(tokenizer, self.window)

    def _use(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # so "<|endoftext|>" in a message stays text
        # What the tokenizer puts before any text: nothing for GPT-2, BOS for Llama.
        self.start: tuple[int, ...] = tuple(self._tokenizer.encode("").ids[:1])

        self.added = {token: added.content for token, added in self._tokenizer.get_added_tokens_decoder().items()}
        self._byte_level = self._tokenizer.token_to_id("Ġ") is not None and self._tokenizer.token_to_id("Ċ") is not None
        self._pieces: dict[int, bytes] = {}
        self._holding: dict[bytes, list[int]] = {}

    def encode(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode_markup(self, text: str) -> tuple[int, ...]:
        """For a template's own text, in which special tokens count."""
        special = {spelling: token for token, spelling in self.added.items()}
        parts = re.split(f"({'|'.join(map(re.escape, sorted(special, key=len, reverse=True))) or '(?!)'})", text)
        return tuple(token for part in parts for token in ((special[part],) if part in special else self.encode(part)))

    def decode(self, tokens: Iterable[int]) -> str:
        """Part of a character is left out, never shown as a replacement mark."""
        return b"".join(map(self.piece, tokens)).decode(errors="ignore")

    def piece(self, token: int) -> bytes:
        if token not in self._pieces:
            self._pieces[token] = self._spell(token)
        return self._pieces[token]

    @cached_property
    def pieces(self) -> list[bytes]:
        return [self._spell(token) for token in range(self.size)]

    def holding(self, text: bytes) -> list[int]:
        if text not in self._holding:
            self._holding[text] = [token for token, piece in enumerate(self.pieces) if text in piece]
        return self._holding[text]

    def _spell(self, token: int) -> bytes:
        if token in self.added:
            return str(self.added[token]).encode()
        name: str = self._tokenizer.id_to_token(token) or ""
        if self._byte_level:
            return name.translate(_BYTE_OF).encode("latin-1", errors="ignore")
        if raw := _RAW_BYTE.fullmatch(name):
            return bytes.fromhex(raw[1])
        return name.replace("▁", " ").encode()


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _load_tokenizer(folder: Path) -> Any:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    # Older GPT-2 relatives, such as DialoGPT, ship only these two files.
    return Tokenizer.from_str(ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt")).to_str())
