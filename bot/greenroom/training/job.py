"""From rows of tokens to saved weights. `greenroom train` and the recipe for the shipped adapters both use this."""

import hashlib
import math
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from greenroom.engine.model_files import ADAPTER_WEIGHTS, SMALL_FILES, locate
from greenroom.errors import UserError
from greenroom.training.options import RANK, TrainOptions
from greenroom.training.rows import Rows

if TYPE_CHECKING:
    from greenroom.training.fitting import TrainResult


@dataclass(frozen=True)
class TrainJob:
    """A model, the adapter to go on from if there is one, and what it is to learn."""

    base: str
    start_from: Path | None
    rows: Rows
    options: TrainOptions
    rank: int = RANK  # of a new adapter

    def fingerprint(self) -> str:
        """A run goes on from another's checkpoint only if it would have been the same run. Its budget may differ."""
        digest = hashlib.sha256(repr((replace(self.options, minutes=None), self.base)).encode())
        if self.start_from:
            digest.update((self.start_from / ADAPTER_WEIGHTS).read_bytes())
        for row in self.rows.train:
            for example in row:
                digest.update(example.tokens.tobytes() + example.labelled.tobytes())
        return digest.hexdigest()[:8]

    def run(self, wanted_device: str, work: Path) -> tuple[Any, "TrainResult"]:
        """Keeps checkpoints in `work`, and saves the weights in `work / "result"`."""
        # The heavy libraries are imported only now, so that a fault in the files is reported at once.
        import transformers

        from greenroom.engine.devices import choose_device
        from greenroom.training.fitting import fit, last_checkpoint
        from greenroom.training.model import load_for_training

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        transformers.set_seed(self.options.seed)
        device = choose_device(wanted_device)
        source = locate(self.base, weights=True)
        model = load_for_training(source, self.base, full=self.options.full, start_from=self.start_from, rank=self.rank)

        verb = "Going on with" if last_checkpoint(work) else "Training"
        print(f"{verb} {self.base} on {device}.", flush=True)
        columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=1, speed_estimate_period=120) as bar:
            task = bar.add_task("", total=1)
            result = fit(model, self.rows, self.options, work, device, lambda share: bar.update(task, completed=share))
        if not math.isfinite(result.held_out[result.kept]):
            raise UserError("The loss went out of bounds, so nothing was kept. Use a lower --learning-rate.")

        model.save_pretrained(work / "result")
        if self.options.full:
            for pattern in SMALL_FILES[2:]:
                for file in source.glob(pattern):
                    shutil.copyfile(file, work / "result" / file.name)
        return model, result
