"""One run of `greenroom train`, from the files to a persona that the bot can use."""

import hashlib
import math
import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from greenroom import packaged
from greenroom.config.persona import DEFAULT_PRESET, Persona
from greenroom.config.writing import as_yaml
from greenroom.engine.model_files import SMALL_FILES, locate
from greenroom.errors import UserError
from greenroom.importing.saving import id_from
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import speaker_name
from greenroom.training.examples import prepare, whose_lines
from greenroom.training.installing import install
from greenroom.training.material import ASSISTANT, read_material
from greenroom.training.rows import Rows

if TYPE_CHECKING:
    from greenroom.training.fitting import Course

LORA_RATE, FULL_RATE = 1e-3, 5e-5


@dataclass(frozen=True)
class Order:
    id: str
    files: list[Path]
    speaker: str | None = None
    full: bool = False
    minutes: float | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    keep_last: bool = False


def train(catalog: Catalog, order: Order) -> None:
    if catalog.folder is packaged.PERSONAS:
        raise UserError("There is no personas folder to train into. Run `greenroom init` first.")
    role, path = _role(catalog, order)
    if catalog.model.url and not role.model:
        raise UserError("A model at model.url cannot be trained from here. Give the persona a `model` of its own.")
    material = read_material(order.files)
    speakers = whose_lines(material, order.speaker, role.persona.name)
    rows = prepare(material, role, speakers, order.seed)
    tokens = [sum(len(example.tokens) for row in part for example in row) for part in (rows.train, rows.held_out)]
    print(
        f"{len(material.conversations):,} conversations and {len(material.documents):,} texts: "
        f"{tokens[0]:,} tokens to learn from, and {tokens[1]:,} held out.",
        flush=True,
    )
    base = role.model or catalog.model.name
    work = catalog.folder.absolute() / "trained" / f".{role.id}-{_fingerprint(rows, order, base)}"
    # The heavy libraries are imported only from here on, so that a fault in the files is reported at once.
    from greenroom.training import report

    model, course = _fit_and_save(base, catalog.model.device, order, rows, work)
    report.plot_losses(course, work / "result" / "loss.png")
    report.print_figures(course, warn=not order.keep_last)
    report.print_samples(model, role, material, speakers)

    folder = work.with_name(f"{role.id}-{time.strftime('%Y%m%d-%H%M%S')}")
    (work / "result").rename(folder)
    about = {"name": role.persona.name, "description": role.persona.description}
    install(path, as_yaml(about), "model" if order.full else "adapter", folder)
    shutil.rmtree(work)
    print(f"\nThe weights and loss.png are in {folder}, and {path} now uses them.")
    print(f"Try it with `greenroom chat --persona {role.id}`, or `/persona use` in a running bot.")


def _role(catalog: Catalog, order: Order) -> tuple[ResolvedPersona, Path]:
    """The persona and its file, which a new one gets only when training has succeeded."""
    if known := next((id for id in (order.id, id_from(order.id)) if id in catalog.files), None):
        return catalog.roles[known], catalog.files[known]
    named = order.speaker if order.speaker and order.speaker.casefold() != ASSISTANT else order.id.title()
    id, name = id_from(order.id), speaker_name(named) or "Someone"
    persona = Persona(name=name, description=f"{name} likes to talk.")
    role = ResolvedPersona(id, persona, DEFAULT_PRESET, catalog.presets[DEFAULT_PRESET], None, catalog.layout)
    return role, catalog.folder / f"{id}.yaml"


def _fingerprint(rows: Rows, order: Order, base: str) -> str:
    """A run goes on from another's checkpoint only if it would have been the same run. Its budget may differ."""
    digest = hashlib.sha256(repr((replace(order, files=[], minutes=None), base)).encode())
    for example in (example for row in rows.train for example in row):
        digest.update(example.tokens.tobytes() + example.labelled.tobytes())
    return digest.hexdigest()[:8]


def _fit_and_save(base: str, wanted_device: str, order: Order, rows: Rows, work: Path) -> tuple[Any, "Course"]:
    import transformers

    from greenroom.engine.devices import choose_device
    from greenroom.training.fitting import Plan, fit, last_checkpoint
    from greenroom.training.model import load_for_training

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    transformers.set_seed(order.seed)
    device = choose_device(wanted_device)
    source = locate(base, weights=True)
    model = load_for_training(source, base, full=order.full)
    rate = order.learning_rate or (FULL_RATE if order.full else LORA_RATE)
    plan = Plan(order.minutes, order.epochs, rate, order.seed, order.keep_last)
    print(f"{'Going on with' if last_checkpoint(work) else 'Training'} {base} on {device}.", flush=True)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=1, speed_estimate_period=120) as bar:
        task = bar.add_task("", total=1)
        course = fit(model, rows, plan, work, device, lambda share: bar.update(task, completed=share))

    if not math.isfinite(course.held_out[course.kept]):
        raise UserError("The loss went out of bounds, so nothing was kept. Use a lower --learning-rate.")
    model.save_pretrained(work / "result")
    for file in (file for pattern in SMALL_FILES[2:] for file in source.glob(pattern) if order.full):
        shutil.copyfile(file, work / "result" / file.name)
    return model, course
