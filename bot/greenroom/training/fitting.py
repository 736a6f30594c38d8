"""The training run: transformers' Trainer, paced by the clock as well as by steps."""

import json
import math
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from greenroom.errors import UserError
from greenroom.training.loss import SummedLoss
from greenroom.training.model import fast_layers, has_bfloat16
from greenroom.training.options import TrainOptions
from greenroom.training.rows import UNLABELLED, Row, Rows, collate

CHECKS, LONGEST_GAP = 8, 600  # held-out checks in a run, each with a checkpoint; and seconds between two
WARM_UP = 0.03
ENOUGH_STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 100, 2, 15


@dataclass(frozen=True)
class TrainResult:
    """How a run went. Losses are by step, and the held-out ones begin before the first."""

    train: dict[int, float]
    held_out: dict[int, float]
    kept: int
    tokens_a_second: float


class LabelledTrainer(Trainer):
    """A Trainer whose loss is the mean over the labelled tokens."""

    @cached_property
    def summed_loss(self) -> SummedLoss:
        return SummedLoss(self.model)

    def compute_loss(self, model: Any, inputs: dict[str, Tensor], *_: Any, **__: Any) -> Tensor:
        return self.summed_loss(inputs) / (inputs["labels"] != UNLABELLED).sum().clamp(min=1)

    @torch.no_grad()
    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        """The mean over tokens, where Trainer's own would be over rows."""
        model: Any = self.model
        batches = [self._prepare_inputs(_batch([row])) for row in cast(list[Row], self.eval_dataset)]
        model.eval()
        with self.accelerator.autocast():
            loss = sum(self.summed_loss(batch).item() for batch in batches)
        metrics = {"eval_loss": loss / max(1, sum(int((batch["labels"] != UNLABELLED).sum()) for batch in batches))}
        self.log(metrics)
        return metrics


class Pace(TrainerCallback):
    """A run's progress is its share of the steps or of the minutes, whichever is greater."""

    def __init__(self, minutes: float | None, show: Callable[[float], None]) -> None:
        self._budget, self._show = 60 * minutes if minutes else math.inf, show
        self.progress = self.working = 0.0
        self.interrupted = False

    def rate(self, step: int) -> float:
        return max(0.02, min(self.progress / WARM_UP, step / 5, 1 - self.progress))

    def on_train_begin(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        spent = max((entry.get("seconds", 0) for entry in state.log_history), default=0)  # before an interruption
        self._began = time.monotonic() - spent
        self._checked_at, self._checks = time.monotonic(), int(CHECKS * self._advance(state))

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self.working -= time.monotonic()

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.working += time.monotonic()
        checks = int(CHECKS * self._advance(state))
        control.should_training_stop |= self.progress >= 1 or self.interrupted
        if checks > self._checks or control.should_training_stop or time.monotonic() - self._checked_at > LONGEST_GAP:
            control.should_evaluate = control.should_save = True
            self._checks, self._checked_at = checks, time.monotonic()
            state.log_history.append({"seconds": time.monotonic() - self._began})

    def _advance(self, state: TrainerState) -> float:
        self.progress = min(
            1, max(state.global_step / state.max_steps, (time.monotonic() - self._began) / self._budget)
        )
        self._show(self.progress)
        return self.progress


def fit(
    model: Any, rows: Rows, options: TrainOptions, work: Path, device: torch.device, show: Callable[[float], None]
) -> TrainResult:
    """Goes on from the last checkpoint in `work`, and leaves the model as it is to be kept."""
    at_once = 1 if device.type == "cpu" else max(1, min(8, len(rows.train) // 100))
    epochs = options.epochs or min(max(FEWEST_EPOCHS, math.ceil(ENOUGH_STEPS * at_once / len(rows.train))), MOST_EPOCHS)
    arguments = TrainingArguments(
        output_dir=str(work),
        per_device_train_batch_size=at_once,
        num_train_epochs=epochs,
        seed=options.seed,
        use_cpu=device.type == "cpu",
        bf16=has_bfloat16(device),
        # Pace says when to check and save.
        eval_strategy="steps",
        eval_steps=10**9,
        save_steps=10**9,
        save_total_limit=2,
        load_best_model_at_end=not options.keep_last,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )
    pace, seen = Pace(options.minutes, show), []

    def count_and_batch(chosen: list[Row]) -> dict[str, Tensor]:
        seen.append(sum(len(example.tokens) for row in chosen for example in row))
        return _batch(chosen)

    learning = [parameter for parameter in model.to(device).parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learning, options.peak_rate, weight_decay=0, fused=True)
    trainer = LabelledTrainer(
        model,
        arguments,
        data_collator=count_and_batch,
        train_dataset=rows.train,
        eval_dataset=rows.held_out,
        callbacks=[pace],
        optimizers=(optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, pace.rate)),
    )
    trainer.remove_callback(PrinterCallback)

    def stop(number: int, _: object) -> None:
        pace.interrupted = True
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait for the checkpoint

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with fast_layers(model, device):
            before = trainer.evaluate()["eval_loss"]
            trainer.train(resume_from_checkpoint=last_checkpoint(work))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if pace.interrupted and pace.progress < 1:
        raise UserError(f"Stopped at {pace.progress:.0%}. Run the same command to go on from there.")

    history = trainer.state.log_history
    train, held_out = (
        {int(each["step"]): each[key] for each in history if key in each} for key in ("loss", "eval_loss")
    )
    kept = max(held_out) if options.keep_last else min(held_out, key=held_out.__getitem__)
    return TrainResult(train, {0: before} | held_out, kept, sum(seen) / pace.working if pace.working else 0)


def last_checkpoint(work: Path) -> str | None:
    """Trainer writes its state last, so a checkpoint whose state is whole is whole."""
    steps = {}
    for state in work.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
    return steps[max(steps)] if steps else None


def _batch(rows: list[Row]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in collate(rows).items()}
