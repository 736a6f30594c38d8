"""How a model is to be trained."""

from dataclasses import dataclass

RANK = 16
LORA_RATE = 1e-3
FULL_RATE = 5e-5


@dataclass(frozen=True)
class TrainOptions:
    """The options of `greenroom train` that bear on the weights."""

    full: bool = False
    minutes: float | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    keep_last: bool = False

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or (FULL_RATE if self.full else LORA_RATE)
