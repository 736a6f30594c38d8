"""What a finished run has to show: its losses, and some replies."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from greenroom.chat.cleaning import Cleaner
from greenroom.config.role import Role
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.prompt.words import runs
from greenroom.training.fitting import Course

COPIED_WORDS = 12


def plot_losses(course: Course, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    steps, losses = np.array([*course.train.items()]).T
    span = max(1, len(steps) // 25)
    smooth = np.convolve(losses, np.ones(span) / span, "valid")
    axes.plot(steps[span // 2 :][: len(smooth)], smooth, label=f"Training (mean of {span} steps)")
    axes.plot([*course.held_out], [*course.held_out.values()], "o-", label="Held out")
    axes.plot(course.kept, course.held_out[course.kept], "k*", markersize=14, label="Kept")
    axes.set(xlabel="Step", ylabel="Loss")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


@torch.no_grad()
def sample_reply(model: Any, role: Role, message: str) -> str:
    """One plain sample, with none of the bot's choosing or filtering."""
    layout, name = role.layout, role.persona.name
    prompt = window.build(layout, role.frame(), [Line(1, "Friend", message)]).tokens
    tokens = torch.tensor([prompt], device=model.device)
    options = {"do_sample": True, "temperature": 0.7, "top_p": 0.9, "max_new_tokens": min(role.reply_room, 60)}
    ends = [*layout.vocabulary.eos, *([] if role.multiline else layout.vocabulary.holding(b"\n"))]
    new = model.eval().generate(input_ids=tokens, eos_token_id=ends, **options)[0, len(prompt) :].tolist()
    return Cleaner(name, ["Friend"], role.multiline, ()).final(layout.vocabulary.decode(new))


def copies(replies: list[str], texts: Iterable[str]) -> int:
    """How many of the replies share a long run of words with the texts."""
    wanted = {run: at for at, reply in enumerate(replies) for run in runs(reply, COPIED_WORDS)}
    starts, found = {run[0] for run in wanted}, set()
    for text in texts if wanted else ():
        words = [word for (word,) in runs(text, 1)]
        found |= {
            tuple(words[at : at + COPIED_WORDS]) for at, word in enumerate(words) if word in starts
        } & wanted.keys()
    return sum(bool(found.intersection(runs(reply, COPIED_WORDS))) for reply in replies)
