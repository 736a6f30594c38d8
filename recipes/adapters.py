"""Rebuilds the shipped adapters: `python -m recipes.adapters`. After an interruption, the same command goes on."""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

from greenroom.engine.model_files import ADAPTER_WEIGHTS
from greenroom.prompt.layout import Layout, Line
from greenroom.prompt.loading import load_layout
from greenroom.training.job import TrainJob
from greenroom.training.options import TrainOptions
from greenroom.training.rows import Example, Rows
from recipes.clutter import Clutter
from recipes.corpus import Conversation, Reply, read_corpus

WORK = Path(__file__).parents[1] / "data" / "recipes"
HELD_OUT = 4  # These few conversations of a stage only show that its loss is falling.


@dataclass(frozen=True)
class Stage:
    """One pass over some of the corpus. Each stage goes on from the one before."""

    files: tuple[str, ...]
    learning_rate: float


STAGES = (Stage(files=("*-00.txt",), learning_rate=1e-3),)


def conversations_for(stage: Stage, chance: Random) -> list[Conversation]:
    conversations = read_corpus(*stage.files)
    clutter = Clutter(conversations, chance)
    for conversation in conversations:
        clutter.add_to(conversation)
    chance.shuffle(conversations)
    return conversations


def as_example(conversation: Conversation, layout: Layout) -> Example:
    """The conversation as the bot's prompts lay it out, up to the last reply that fits the window."""
    window = layout.vocabulary.window
    name = conversation.name
    tokens, _ = layout.opening(name, conversation.description, window)
    spans = []
    for line in conversation.lines:
        if isinstance(line, Reply):
            start = len(tokens) + len(layout.cue(name))
            tokens += layout.turn(Line(0, name, line.text, own=True), name, window)
            if line.learnt and len(tokens) <= window:
                spans.append((start, len(tokens)))
        else:
            for note in line.notes:
                tokens += layout.note(note, window)
            tokens += layout.turn(Line(0, line.speaker, line.text), name, window)
    return Example.of(tokens[: spans[-1][1]], spans)


def train(model: str, device: str) -> Path:
    """Returns the folder of the last stage's adapter. A stage that is finished already is not run again."""
    layout = load_layout(model)
    adapter = None
    for number, stage in enumerate(STAGES, 1):
        rows = [[as_example(conversation, layout)] for conversation in conversations_for(stage, Random(number))]
        options = TrainOptions(epochs=1, learning_rate=stage.learning_rate, keep_last=True)
        job = TrainJob(base=model, start_from=adapter, rows=Rows(rows[HELD_OUT:], rows[:HELD_OUT]), options=options)
        work = WORK / f"{Path(model).name}-{number}-{job.fingerprint()}"
        adapter = work / "result"
        print(f"Stage {number}: {sum(len(example.tokens) for (example,) in rows):,} tokens, into {work}.")
        if not (adapter / ADAPTER_WEIGHTS).exists():
            _, result = job.run(device, work)
            before = math.exp(result.held_out[0])
            after = math.exp(result.held_out[result.kept])
            print(f"Held-out perplexity: {before:.1f} before, {after:.1f} after.")
            print(f"Speed: {result.tokens_a_second:.0f} tokens a second.")
    assert adapter
    return adapter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="Default: both.")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    for model in arguments.models:
        train(model, arguments.device)


if __name__ == "__main__":
    main()
