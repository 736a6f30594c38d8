"""`greenroom check`"""

import sys

import typer


def check(context: typer.Context) -> None:
    """Check the config and personas, and show each persona's token budget. Loads no weights."""
    from rich.console import Console
    from rich.table import Column, Table

    from greenroom.config.settings import Config
    from greenroom.personas.catalog import Catalog
    from greenroom.prompt.text import one_line

    config = Config.load(context.obj)
    catalog = Catalog(config)
    counts = (Column(name, justify="right") for name in ("Persona", "Examples", "History", "Notes", "Reply"))
    table = Table(Column("Id", overflow="fold"), "Name", "Preset", *counts, box=None, pad_edge=False)
    warnings, others = list(catalog.warnings), []
    for id, role in catalog.roles.items():
        frame = role.frame()
        budget = (len(frame.opening) + len(frame.cue), frame.example_tokens, frame.room - frame.example_tokens)
        label = f"{id} (default)" if id == catalog.default else id
        table.add_row(
            label, one_line(role.persona.name), role.preset, *map(str, (*budget, frame.notes_room, frame.reply_room))
        )
        if role.model:
            others.append(f"{id} uses {role.persona.model}, with a window of {role.layout.vocabulary.window}.\n")
        warnings += role.overflows()
    if config.model.url:
        owners = {id: role.persona.decoding for id, role in catalog.roles.items() if not role.model}
        owners |= {f"preset {id}": preset for id, preset in catalog.presets.items()}
        unsent = {owner: decoding.beyond(config.model.extra_keys) for owner, decoding in owners.items()}
        warnings += [f"{owner}: the server cannot honour {', '.join(keys)}." for owner, keys in unsent.items() if keys]
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{config.model.name} has a window of {catalog.layout.vocabulary.window} tokens:\n", table, sep="\n")
    print(f"\n{''.join(others)}{len(catalog.roles)} personas and {len(catalog.presets)} presets are valid.")
    for warning in warnings:
        print(warning, file=sys.stderr)
