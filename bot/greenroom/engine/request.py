"""What goes into the engine and what comes out. These cross the process boundary, so they are plain data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MAX_ROWS = 16  # beams or candidates in one request

FinishReason = Literal["eos", "stop", "length"]


class RequestError(Exception):
    """This request cannot go on. Others are not affected."""


@dataclass(frozen=True)
class SamplingParams:
    """How to decode. Names and meanings are those of transformers' GenerationConfig; each default is "off"."""

    max_new_tokens: int = 60
    min_new_tokens: int = 0
    do_sample: bool = False
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    typical_p: float = 1.0
    num_beams: int = 1
    early_stopping: bool | Literal["never"] = False
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    repetition_penalty: float = 1.0
    eos_token_id: tuple[int, ...] | None = None  # None: the model's own
    stop_strings: tuple[str, ...] = ()
    word_bias: tuple[tuple[str, float], ...] = ()  # minus infinity bans a word
    best_of: int = 1
    banned_tokens: tuple[int, ...] = ()
    reply_only: bool = False  # penalties and stop strings do not look at the prompt
    is_continuation: bool = False  # the first token may be neither an EOS nor hold a stop string

    @property
    def rows(self) -> int:
        return max(self.num_beams, self.best_of)


@dataclass(frozen=True)
class Request:
    prompt: tuple[int, ...]
    params: SamplingParams
    seed: int = 0
    logprobs: bool = False
    server: str = ""  # these two only decide whose turn it is
    channel: str = ""
    model: str = ""  # if it is not the bot's own
    adapter: str = ""  # an absolute folder, or the name of a shipped adapter
    explain: int = 0  # how many of the likeliest first tokens to report


@dataclass(frozen=True)
class Candidate:
    tokens: tuple[int, ...]  # with the EOS, or the token that completed a stop string
    text: str  # without either
    finish_reason: FinishReason
    logprobs: tuple[float, ...]  # the model's own; empty unless the request needed them


@dataclass(frozen=True)
class Token:
    """One more token of a single sample. Beams and candidates have nothing to show until they are done."""

    id: int
    token: int


class Odds(NamedTuple):
    """A token's probability at each stage of decoding."""

    token: int | None
    own: float  # the model's
    shaped: float  # after penalties and temperature
    final: float  # after the cuts; 0 if it was cut


@dataclass(frozen=True)
class Done:
    id: int
    candidates: tuple[Candidate, ...]  # best first
    cached_tokens: int
    first_odds: tuple[Odds, ...] = ()


@dataclass(frozen=True)
class Failed:
    id: int
    reason: str


Event = Token | Done | Failed
