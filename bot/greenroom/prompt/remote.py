"""Layouts for a model that is served elsewhere. The server applies its own chat template, if it has one."""

import logging
import re
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from greenroom.engine.model_files import ModelError
from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.layout import Layout, Tokens
from greenroom.prompt.loading import Format, load_layout
from greenroom.prompt.template import Markup, Templated
from greenroom.prompt.text import CONTROL_MARKER
from greenroom.prompt.transcript import Transcript

log = logging.getLogger(__name__)

USUAL_WINDOW = 2048
ROLE = re.compile(r"<\|(system|user|assistant)\|>")
# Tokens set aside for the server's markup: around each turn, and for what it adds to the first, such as a date.
FOR_A_TURN, FOR_THE_FIRST = 10, 50


class Messages(Templated):
    """Its tokens only count and carry the turns, until `messages` makes them text again."""

    labels_own_turns = False  # Not every server lets a reply be begun for its model.

    def __init__(self, vocabulary: Vocabulary) -> None:
        system, user, assistant = (f"<|{role}|>" + "<|spare|>" * FOR_A_TURN for role in ("system", "user", "assistant"))
        vocabulary = vocabulary.with_markers(["<|system|>", "<|user|>", "<|assistant|>", "<|spare|>"])
        markup = Markup(system + "<|spare|>" * FOR_THE_FIRST, user, assistant, user, assistant)
        super().__init__(vocabulary, markup)
        vocabulary.added[self._cue[-1]] = ""  # so that the spare tokens show as nothing
        self.stop_strings = ()

    def messages(self, prompt: Tokens) -> list[dict[str, str]]:
        """Not every server can go on with a reply, so one that has begun is followed by a request to."""
        _, *parts = ROLE.split(self.vocabulary.decode(prompt))
        turns = [
            {"role": role, "content": text.strip() or "…"} for role, text in zip(parts[::2], parts[1::2], strict=True)
        ]
        return [*turns, {"role": "user", "content": "[Go on from where you stopped.]"}] if parts[-1] else turns[:-1]

    def _encode(self, text: str) -> Tokens:
        """The server's markers are unknown, so whatever looks like one is broken."""
        return super()._encode(CONTROL_MARKER.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", text))


@cache
def remote_layout(name: str, tokenizer: str | None, window: int | None, format: Format) -> Layout:
    known = load_layout(tokenizer, window, format) if tokenizer else _by_name(name, window, format)
    if known is None:
        vocabulary = Vocabulary.of(_bytes(), window or USUAL_WINDOW)
        return Transcript(vocabulary) if format == "transcript" else Messages(vocabulary)
    return Messages(known.vocabulary) if known.instructed else known


def _by_name(name: str, window: int | None, format: Format) -> Layout | None:
    if Path(name).is_dir() or re.fullmatch(r"[\w.-]+/[\w.-]+", name):  # what vLLM calls its models
        try:
            return load_layout(name, window or USUAL_WINDOW, format)
        except ModelError:
            log.warning("No tokenizer was found for %s, so each byte counts as a token. Set model.tokenizer.", name)
    return None


def _bytes() -> Tokenizer:
    """No model takes more tokens than a text has bytes, so counting those never overruns its window."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer
