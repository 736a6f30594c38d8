"""Rebuilds the shipped adapters: `python -m recipes.adapters`. After an interruption, the same command goes on."""

import argparse
import json
import math
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from random import Random

from safetensors.numpy import load_file, save

from greenroom.engine.model_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, SHIPPED_ADAPTERS, locate
from greenroom.personas.chat_adapters import ORIGIN_FILE, Origin, weights_digest
from greenroom.prompt import window
from greenroom.prompt.layout import Layout, Line, Tokens
from greenroom.prompt.loading import load_layout
from greenroom.training.examples import dialogue_example
from greenroom.training.job import TrainJob
from greenroom.training.options import TrainOptions
from greenroom.training.rows import Example, Rows
from recipes.clutter import Clutter
from recipes.corpus import Conversation, Message, Reply, read_corpus
from recipes.episodes import ANSWERABLE_MIX, EVEN_MIX, generate

WORK = Path(__file__).parents[1] / "data" / "recipes"
WINDOW = 1024
HELD_OUT = 4  # These few conversations of a stage only show that its loss is falling.


@dataclass(frozen=True)
class Stage:
    """One pass over some of the corpus. Each stage goes on from the one before."""

    files: tuple[str, ...]
    learning_rate: float
    episodes: int = 0  # generated conversations on hard facts
    mix: dict[str, int] = field(default_factory=EVEN_MIX.copy)
    most: int | None = None  # conversations, drawn from the files at random


@dataclass(frozen=True)
class Recipe:
    """How one model's adapter is made. The rank keeps it under 15 MB."""

    rank: int
    stages: tuple[Stage, ...]


# The later files were written to mend what the earlier ones left wrong, so they are learnt later. The last
# stage is a short one, which restores the admission that something was never told.
GPT2 = Recipe(
    rank=16,
    stages=(
        Stage(files=("*-00.txt",), learning_rate=1e-3),
        Stage(files=("*-0[1-9].txt", "*-1?.txt"), learning_rate=7e-4, episodes=350),
        Stage(files=("*-2?.txt",), learning_rate=4e-4, episodes=120, mix=ANSWERABLE_MIX),
        Stage(files=("*-2?.txt",), learning_rate=1.5e-4, episodes=170, most=65),
    ),
)
# A chat model knows how to talk already, and needs only a few examples of the manner.
CHAT_MODEL = Recipe(
    rank=6,
    stages=(
        Stage(
            files=("*-2[12].txt", "recall-2[34].txt", "cards-0[12].txt", "banter-01.txt"),
            learning_rate=1e-3,
            episodes=30,
            most=55,
        ),
    ),
)
RECIPES = {
    "openai-community/gpt2": GPT2,
    "openai-community/gpt2-medium": GPT2,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": CHAT_MODEL,
}


def conversations_for(stage: Stage, chance: Random) -> list[Conversation]:
    conversations = read_corpus(*stage.files)
    clutter = Clutter(conversations, chance)
    if stage.most:
        conversations = chance.sample(conversations, stage.most)
    for conversation in conversations:
        clutter.add_to(conversation)
    characters = chance.choices(conversations, k=stage.episodes)
    conversations += [generate(character, stage.mix, chance) for character in characters]
    chance.shuffle(conversations)
    return conversations


def as_example(conversation: Conversation, layout: Layout) -> Example:
    """The conversation as the bot's prompts lay it out, up to the last reply that fits the window."""
    name = conversation.name
    examples, lines = _examples_apart(conversation) if layout.instructed else ("", conversation.lines)
    frame = window.frame(layout, name, conversation.description, examples, reply_room=0)
    opening = window.with_examples(layout, frame, frame.examples)
    pieces: list[Tokens] = []
    learnt: list[bool] = []
    for line in lines:
        if isinstance(line, Reply):
            pieces.append(layout.turn(Line(0, name, line.text, own=True), name, WINDOW))
            learnt.append(line.learnt)
        else:
            pieces += [layout.note(note, WINDOW) for note in line.notes]
            pieces.append(layout.turn(Line(0, line.speaker, line.text), name, WINDOW))
            learnt += [False] * (len(line.notes) + 1)
    fitting = sum(len(opening) + used <= WINDOW for used in accumulate(map(len, pieces)))
    return dialogue_example(layout, name, opening, pieces[:fitting], learnt[:fitting])


def _examples_apart(conversation: Conversation) -> tuple[str, list[Message | Reply]]:
    """The opening exchanges with Sam and Jo, which a chat model is shown in its system message, and the rest."""
    examples = ""
    lines = conversation.lines
    while len(lines) > 2 and isinstance(lines[0], Message) and lines[0].speaker in ("Sam", "Jo"):
        examples += f"Sam: {lines[0].text}\n{conversation.name}: {lines[1].text}\n"
        lines = lines[2:]
    return examples, lines


def train(model: str, device: str) -> Path:
    """Returns the folder of the last stage's adapter. A stage that is finished already is not run again."""
    layout = load_layout(model)
    recipe = RECIPES[model]
    adapter = None
    for number, stage in enumerate(recipe.stages, 1):
        rows = [[as_example(conversation, layout)] for conversation in conversations_for(stage, Random(number))]
        options = TrainOptions(epochs=1, learning_rate=stage.learning_rate, keep_last=True)
        job = TrainJob(
            base=model,
            start_from=adapter,
            rows=Rows(rows[HELD_OUT:], rows[:HELD_OUT]),
            options=options,
            rank=recipe.rank,
        )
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
    origin = Origin(model, weights_digest(locate(model, weights=True)), type(load_layout(model)).__name__)
    (folder / ORIGIN_FILE).write_text(json.dumps(origin._asdict(), indent=2) + "\n", "utf-8")
    print(f"Wrote {folder}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"Default: {', '.join(RECIPES)}.")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    for model in arguments.models or RECIPES:
        ship(model, train(model, arguments.device))


if __name__ == "__main__":
    main()
