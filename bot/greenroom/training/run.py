"""One run of `greenroom train`, from the files to a persona that the bot can use."""

import shutil
import time
from pathlib import Path

from greenroom import packaged
from greenroom.config.persona import DEFAULT_PRESET, Persona
from greenroom.config.writing import as_yaml
from greenroom.engine.model_files import SHIPPED_ADAPTERS
from greenroom.errors import UserError
from greenroom.importing.saving import id_from
from greenroom.personas.catalog import Catalog
from greenroom.personas.chat_adapters import chat_adapter
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import speaker_name
from greenroom.training.examples import prepare, whose_lines
from greenroom.training.installing import install
from greenroom.training.job import TrainJob
from greenroom.training.material import ASSISTANT, read_material
from greenroom.training.options import TrainOptions


def train(catalog: Catalog, persona_id: str, files: list[Path], speaker: str | None, options: TrainOptions) -> None:
    if catalog.folder is packaged.PERSONAS:
        raise UserError("There is no personas folder to train into. Run `greenroom init` first.")
    role, path = _role(catalog, persona_id, speaker)
    if catalog.model.url and not role.model:
        raise UserError("A model at model.url cannot be trained from here. Give the persona a `model` of its own.")
    material = read_material(files)
    speakers = whose_lines(material, speaker, role.persona.name)
    rows = prepare(material, role, speakers, options.seed)
    tokens = [sum(len(example.tokens) for row in part for example in row) for part in (rows.train, rows.held_out)]
    print(
        f"{len(material.conversations):,} conversations and {len(material.documents):,} texts: "
        f"{tokens[0]:,} tokens to learn from, and {tokens[1]:,} held out.",
        flush=True,
    )
    base = role.model or catalog.model.name
    shipped_adapter = chat_adapter(base, role.layout, role.persona.reply_length)
    start_from = SHIPPED_ADAPTERS / shipped_adapter if shipped_adapter else None
    job = TrainJob(base=base, start_from=start_from, rows=rows, options=options)
    work = catalog.folder.absolute() / "trained" / f".{role.id}-{job.fingerprint()}"
    # This imports torch, so it comes after the files are read, and a fault in them is reported at once.
    from greenroom.training import report

    model, result = job.run(catalog.model.device, work)
    report.plot_losses(result, work / "result" / "loss.png")
    report.print_figures(result, warn=not options.keep_last)
    report.print_samples(model, role, material, speakers)

    folder = work.with_name(f"{role.id}-{time.strftime('%Y%m%d-%H%M%S')}")
    (work / "result").rename(folder)
    about = {"name": role.persona.name, "description": role.persona.description}
    install(path, as_yaml(about), "model" if options.full else "adapter", folder)
    shutil.rmtree(work)
    print(f"\nThe weights and loss.png are in {folder}, and {path} now uses them.")
    print(f"Try it with `greenroom chat --persona {role.id}`, or `/persona use` in a running bot.")


def _role(catalog: Catalog, persona_id: str, speaker: str | None) -> tuple[ResolvedPersona, Path]:
    """The persona and its file, which a new one gets only when training has succeeded."""
    if known := next((id for id in (persona_id, id_from(persona_id)) if id in catalog.files), None):
        return catalog.roles[known], catalog.files[known]
    named = speaker if speaker and speaker.casefold() != ASSISTANT else persona_id.title()
    id, name = id_from(persona_id), speaker_name(named) or "Someone"
    persona = Persona(name=name, description=f"{name} likes to talk.")
    role = ResolvedPersona(id, persona, DEFAULT_PRESET, catalog.presets[DEFAULT_PRESET], None, catalog.layout)
    return role, catalog.folder / f"{id}.yaml"
