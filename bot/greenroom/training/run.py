"""One run of `greenroom train`, from the files to a persona that the bot can use."""

import hashlib
import math
import shutil
import time
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from greenroom import packaged
from greenroom.config.catalog import Catalog
from greenroom.config.document import as_yaml
from greenroom.config.persona import DEFAULT_PRESET, Persona
from greenroom.config.role import Role
from greenroom.engine.model_files import SMALL_FILES, locate
from greenroom.errors import UserError
from greenroom.importing.saving import id_from
from greenroom.prompt.text import one_line, speaker_name
from greenroom.training.examples import Rows, prepare, whose_lines
from greenroom.training.installing import install
from greenroom.training.material import ASSISTANT, Material, read_material

LORA_RATE, FULL_RATE = 1e-3, 5e-5
SAMPLES = 5
OPENERS = ("Hello! Who are you?", "What do you know a lot about?", "Tell me something.", "How does it work?", "Why?")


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
    _fit_and_save(catalog, order, role, rows, work, _messages(material, speakers), material)

    folder = work.with_name(f"{role.id}-{time.strftime('%Y%m%d-%H%M%S')}")
    (work / "result").rename(folder)
    about = {"name": role.persona.name, "description": role.persona.description}
    install(path, as_yaml(about), "model" if order.full else "adapter", folder)
    shutil.rmtree(work)
    print(f"\nThe weights and loss.png are in {folder}, and {path} now uses them.")
    print(f"Try it with `greenroom chat --persona {role.id}`, or `/persona use` in a running bot.")


def _role(catalog: Catalog, order: Order) -> tuple[Role, Path]:
    """The persona and its file, which a new one gets only when training has succeeded."""
    if known := next((id for id in (order.id, id_from(order.id)) if id in catalog.files), None):
        return catalog.roles[known], catalog.files[known]
    named = order.speaker if order.speaker and order.speaker.casefold() != ASSISTANT else order.id.title()
    id, name = id_from(order.id), speaker_name(named) or "Someone"
    persona = Persona(name=name, description=f"{name} likes to talk.")
    role = Role(id, persona, DEFAULT_PRESET, catalog.presets[DEFAULT_PRESET], None, catalog.layout)
    return role, catalog.folder / f"{id}.yaml"


def _fingerprint(rows: Rows, order: Order, base: str) -> str:
    """A run goes on from another's checkpoint only if it would have been the same run. Its budget may differ."""
    digest = hashlib.sha256(repr((replace(order, files=[], minutes=None), base)).encode())
    for example in (example for row in rows.train for example in row):
        digest.update(example.tokens.tobytes() + example.labelled.tobytes())
    return digest.hexdigest()[:8]


def _messages(material: Material, speakers: set[str]) -> list[str]:
    """Some from the material itself, which are the likeliest to bring out copying."""
    asked = [
        turn.text
        for conversation in material.conversations[:1000]
        for turn, answer in pairwise(conversation)
        if answer.speaker in speakers and turn.speaker not in speakers
    ]
    return [*OPENERS[:1], *asked[:: max(1, len(asked) // SAMPLES)][1:], *OPENERS[1:]][:SAMPLES]


def _fit_and_save(
    catalog: Catalog, order: Order, role: Role, rows: Rows, work: Path, messages: list[str], material: Material
) -> None:
    # Imported only now, so that a fault in the files is reported at once.
    import transformers

    from greenroom.engine.devices import choose_device
    from greenroom.training import report
    from greenroom.training.fitting import Plan, fit, last_checkpoint
    from greenroom.training.model import load_for_training

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    transformers.set_seed(order.seed)
    base, device = role.model or catalog.model.name, choose_device(catalog.model.device)
    source = locate(base, weights=True)
    model = load_for_training(source, base, full=order.full)
    rate = order.learning_rate or (FULL_RATE if order.full else LORA_RATE)
    plan = Plan(order.minutes, order.epochs, rate, order.seed, order.keep_last)
    print(f"{'Going on with' if last_checkpoint(work) else 'Training'} {base} on {device}.", flush=True)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=1, speed_estimate_period=120) as bar:
        task = bar.add_task("", total=1)
        course = fit(model, rows, plan, work, device, lambda share: bar.update(task, completed=share))

    before, after = course.held_out[0], course.held_out[course.kept]
    if not math.isfinite(after):
        raise UserError("The loss went out of bounds, so nothing was kept. Use a lower --learning-rate.")
    model.save_pretrained(work / "result")
    for file in (file for pattern in SMALL_FILES[2:] for file in source.glob(pattern) if order.full):
        shutil.copyfile(file, work / "result" / file.name)
    report.plot_losses(course, work / "result" / "loss.png")

    print(f"Held-out perplexity: {math.exp(before):.1f} before, {math.exp(min(after, 50)):.1f} after.")
    print(f"{len(course.train):,} steps, at {course.tokens_a_second:,.0f} tokens a second.\n")
    replies = [report.sample_reply(model, role, message) for message in messages]
    for message, reply in zip(messages, replies, strict=True):
        print(f"Friend: {one_line(message)[:200]}\n{speaker_name(role.persona.name)}: {one_line(reply)}")
    texts = chain(material.documents, (turn.text for each in material.conversations for turn in each))
    if copied := report.copies(replies, texts):
        print(
            f"\nWarning: {copied} of these replies copy {report.COPIED_WORDS} or more words in a row from the files. "
            "Members may get to read your text. If it is private, add more of it or use fewer --epochs."
        )
    if after >= before and not order.keep_last:
        print("\nWarning: training did not help on the held-out text. Add more, or use a lower --learning-rate.")
