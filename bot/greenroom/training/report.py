"""What a finished run has to show: its losses, and some replies."""

import math
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.prompt.text import one_line, speaker_name
from greenroom.prompt.words import runs
from greenroom.training.fitting import TrainResult
from greenroom.training.material import Material
from greenroom.writing.cleaning import Cleaner

COPIED_WORDS = 12
SAMPLES = 5
OPENERS = ("Hello! Who are you?", "What do you know a lot about?", "Tell me something.", "How does it work?", "Why?")


def print_figures(result: TrainResult, *, warn: bool) -> None:
    before, after = result.held_out[0], result.held_out[result.kept]
    print(f"Held-out perplexity: {math.exp(before):.1f} before, {math.exp(min(after, 50)):.1f} after.")
    print(f"{len(result.train):,} steps, at {result.tokens_a_second:,.0f} tokens a second.\n")
    if warn and after >= before:
        print("Warning: training did not help on the held-out text. Add more, or use a lower --learning-rate.\n")


def print_samples(model: Any, role: ResolvedPersona, material: Material, speakers: set[str]) -> None:
    messages = _messages(material, speakers)
    replies = [sample_reply(model, role, message) for message in messages]
    for message, reply in zip(messages, replies, strict=True):
        print(f"Friend: {one_line(message)[:200]}\n{speaker_name(role.persona.name)}: {one_line(reply)}")
    texts = chain(material.documents, (turn.text for each in material.conversations for turn in each))
    if copied := copies(replies, texts):
        print(
            f"\nWarning: {copied} of these replies copy {COPIED_WORDS} or more words in a row from the files. "
            "Members may get to read your text. If it is private, add more of it or use fewer --epochs."
        )


def _messages(material: Material, speakers: set[str]) -> list[str]:
    """Some from the material itself, which are the likeliest to bring out copying."""
    asked = [
        turn.text
        for conversation in material.conversations[:1000]
        for turn, answer in pairwise(conversation)
        if answer.speaker in speakers and turn.speaker not in speakers
    ]
    return [*OPENERS[:1], *asked[:: max(1, len(asked) // SAMPLES)][1:], *OPENERS[1:]][:SAMPLES]


def plot_losses(result: TrainResult, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    steps, losses = np.array([*result.train.items()]).T
    span = max(1, len(steps) // 25)
    smooth = np.convolve(losses, np.ones(span) / span, "valid")
    axes.plot(steps[span // 2 :][: len(smooth)], smooth, label=f"Training (mean of {span} steps)")
    axes.plot([*result.held_out], [*result.held_out.values()], "o-", label="Held out")
    axes.plot(result.kept, result.held_out[result.kept], "k*", markersize=14, label="Kept")
    axes.set(xlabel="Step", ylabel="Loss")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


@torch.no_grad()
def sample_reply(model: Any, role: ResolvedPersona, message: str) -> str:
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
