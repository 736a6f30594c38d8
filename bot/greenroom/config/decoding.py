"""Presets: how the next token is chosen."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, ValidationError, ValidationInfo, field_validator, model_validator

from greenroom.config.base import OneOrMore, Section, Text
from greenroom.engine.request import MAX_ROWS, SamplingParams

SAMPLING_KEYS = ("temperature", "top_k", "top_p", "min_p", "typical_p")
Word = Annotated[Text, StringConstraints(max_length=100)]


class Decoding(Section):
    """A key left out is off. Only the keys that were set take part when one mapping is laid over another."""

    do_sample: bool | None = None
    temperature: float = Field(1.0, ge=0)
    top_k: int = Field(0, ge=0)
    top_p: float = Field(1.0, ge=0, le=1)
    min_p: float = Field(0.0, ge=0, le=1)
    typical_p: float = Field(1.0, gt=0, le=1)
    num_beams: int = Field(1, ge=1, le=MAX_ROWS)
    early_stopping: bool | Literal["never"] = False
    length_penalty: float = Field(1.0, ge=-20, le=20)
    no_repeat_ngram_size: int = Field(0, ge=0)
    repetition_penalty: float = Field(1.0, gt=0)
    max_new_tokens: int = Field(SamplingParams.max_new_tokens, ge=1)
    min_new_tokens: int = Field(0, ge=0)
    eos_token_id: OneOrMore[Annotated[int, Field(ge=0)]] | None = None
    stop_strings: OneOrMore[Annotated[str, StringConstraints(min_length=1, max_length=100)]] = ()
    word_bias: dict[Word, Annotated[float, Field(ge=-1000, le=1000)]] = Field(default_factory=dict)
    banned_words: OneOrMore[Word] = ()
    best_of: Annotated[int, Field(ge=1, le=MAX_ROWS)] | Literal["auto"] = 1
    max_length: int | None = Field(None, ge=2)

    @field_validator("early_stopping", "best_of", mode="wrap")
    @classmethod
    def _one_complaint(cls, value: object, validate: Callable[[object], object], info: ValidationInfo) -> object:
        try:
            return validate(value)
        except ValidationError:
            choices = f"auto, or from 1 to {MAX_ROWS}" if info.field_name == "best_of" else "true, false or never"
            raise ValueError(f"should be {choices}.") from None

    @field_validator("max_length")
    @classmethod
    def _length_is_for_raw_text(cls, value: int) -> int:
        if cls is not RawDecoding:
            raise ValueError("this counts the prompt too, which grows with the chat. Use max_new_tokens.")
        return value

    @model_validator(mode="after")
    def _one_kind_of_search(self) -> "Decoding":
        if self.candidates > 1 and self.num_beams > 1:
            raise ValueError("best_of and num_beams are two ways to search. Set one of them to 1.")
        return self

    def over(self, base: "Decoding") -> "Decoding":
        """These settings, with those of `base` wherever these have none."""
        below = base.given()
        if self.max_length:  # A length given on top replaces the one below, whichever way each counts.
            below.pop("max_new_tokens", None)
        return type(self).model_validate(below | self.given())

    def given(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in Decoding.model_fields if key in self.model_fields_set}

    @property
    def candidates(self) -> int:
        """`auto` is for the chat service to raise."""
        return 1 if self.best_of == "auto" else self.best_of

    @property
    def sampling_keys(self) -> list[str]:
        return [key for key in SAMPLING_KEYS if key in self.model_fields_set and (key != "top_k" or self.top_k)]

    @property
    def samples(self) -> bool:
        if self.do_sample is False or self.temperature == 0:
            return False
        return bool(self.do_sample or self.sampling_keys or self.candidates > 1)

    @property
    def idle_keys(self) -> list[str]:
        """Sampling keys that `do_sample: false` overrules."""
        return self.sampling_keys if self.do_sample is False else []

    def beyond(self, extra_keys: Collection[str]) -> list[str]:
        """The keys in use that an OpenAI-compatible server is not sent, and so cannot honour."""
        sent = {"do_sample", "temperature", "top_p", "max_new_tokens", "stop_strings", *extra_keys}
        off = Decoding()
        return [key for key, value in self.given().items() if key not in sent and value != getattr(off, key)]

    def sampling_params(self) -> SamplingParams:
        keys = self.given()
        keys.pop("max_length", None)
        keys.pop("banned_words", None)
        keys["word_bias"] = tuple((self.word_bias | dict.fromkeys(self.banned_words, float("-inf"))).items())
        keys.update(do_sample=self.samples, best_of=self.candidates if self.samples else 1)
        return SamplingParams(**keys)


class RawDecoding(Decoding):
    """What `greenroom generate` takes: a preset's keys, and `max_length`."""


class Preset(Decoding):
    description: str = ""
