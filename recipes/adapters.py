"""Rebuilds the shipped adapters: `python -m recipes.adapters`. After an interruption, the same command goes on."""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

from safetensors.numpy import load_file, save

from greenroom.engine.model_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, SHIPPED_ADAPTERS, locate
from greenroom.personas.chat_adapters import DIGEST_FILE, weights_digest
from greenroom.prompt.layout import Layout, Line
from greenroom.prompt.loading import load_layout
from greenroom.training.job import TrainJob
from greenroom.training.options import TrainOptions
from greenroom.training.rows import Example, Rows
from recipes.clutter import Clutter
from recipes.corpus import Conversation, Reply, read_corpus
from recipes.episodes import generate

WORK = Path(__file__).parents[1] / "data" / "recipes"
MODELS = ("openai-community/gpt2", "openai-community/gpt2-medium")
HELD_OUT = 4  # These few conversations of a stage only show that its loss is falling.


@dataclass(frozen=True)
class Stage:
    """One pass over some of the corpus. Each stage goes on from the one before."""

    files: tuple[str, ...]
    episodes: int  # generated conversations on hard facts
    learning_rate: float


STAGES = (
    Stage(files=("*-00.txt",), episodes=0, learning_rate=1e-3),
    Stage(files=("*-0[1-9].txt", "*-1[0-2].txt"), episodes=350, learning_rate=7e-4),
)


def conversations_for(stage: Stage, chance: Random) -> list[Conversation]:
    conversations = read_corpus(*stage.files)
    clutter = Clutter(conversations, chance)
    for conversation in conversations:
        clutter.add_to(conversation)
    conversations += [generate(character, chance) for character in chance.choices(conversations, k=stage.episodes)]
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


def ship(model: str, adapter: Path) -> None:
    """Copies an adapter into the package, in half precision."""
    folder = SHIPPED_ADAPTERS / Path(model).name
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: values.astype("float16") for name, values in load_file(adapter / ADAPTER_WEIGHTS).items()}
    (folder / ADAPTER_WEIGHTS).write_bytes(save(weights, metadata={"format": "pt"}))
    # Settings that are off are left out, so that an older peft can read the file too.
    config = {key: value for key, value in json.loads((adapter / ADAPTER_CONFIG).read_bytes()).items() if value}
    config["target_modules"].sort()
    (folder / ADAPTER_CONFIG).write_text(json.dumps(config, indent=2) + "\n", "utf-8")
    (folder / DIGEST_FILE).write_text(weights_digest(locate(model, weights=True)) + "\n", "utf-8")
    print(f"Wrote {folder}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"Default: {', '.join(MODELS)}.")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    for model in arguments.models or MODELS:
        ship(model, train(model, arguments.device))


if __name__ == "__main__":
    main()
