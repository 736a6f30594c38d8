"""Samples for the ranker: `python -m recipes.samples sample NAME`, and then `python -m recipes.samples marks NAME`.

The first plays the tuning conversations with the model of config.yaml, keeps every candidate, and writes sheets.
A judge then writes `1.marks` for `1.txt`, and so on, with a line such as `17: 2 0 0 1` for each question.
The second files the candidates with their marks in judged/.
"""

import argparse
import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

from greenroom.config.settings import Config
from greenroom.evaluation.measures import measure
from greenroom.evaluation.output import save_exchanges
from greenroom.evaluation.playing import play
from greenroom.evaluation.running import Evaluation, Outcome
from greenroom.evaluation.sheets import RUBRIC
from greenroom.prompt.text import one_line
from greenroom.writing.candidates import Choice
from greenroom.writing.features import RECENT_TURNS
from greenroom.writing.scene import Scene

JUDGED = Path(__file__).with_name("judged")
WORK = Path(__file__).parents[1] / "data" / "samples"
SHEETS = 5

Record = dict[str, Any]


async def sample(folder: Path, wanted: Sequence[str], seed: int) -> None:
    evaluation = Evaluation(Config.load(), "tune", wanted, window=1024)
    records: list[Record] = []

    async def keep(scene: Scene, choices: Sequence[Choice]) -> list[float]:
        """A rank hook that changes no score."""
        records.append(_record(scene, choices, Random(len(records))))
        return [0] * len(choices)

    folder.mkdir(parents=True)
    async with evaluation.open() as (app, bot):
        app.chat.hooks.rank.append(keep)
        exchanges = await play(bot, evaluation.conversations, seed, tick=lambda: None)
    save_exchanges({"Greenroom": Outcome(exchanges, measure(exchanges, abusive=[]))}, folder / "run.jsonl")
    _write_lines(folder / "candidates.jsonl", records)

    channels = list(dict.fromkeys(record["channel"] for record in records))
    for number in range(SHEETS):
        parts = ["\n".join(_questions(records, channel)) for channel in channels[number::SHEETS]]
        (folder / f"{number + 1}.txt").write_text("\n\n".join([RUBRIC, *parts]) + "\n", "utf-8")


def _record(scene: Scene, choices: Sequence[Choice], chance: Random) -> Record:
    """The candidates are shuffled, so that their order tells the judge nothing."""
    distinct = list({choice.text: choice for choice in choices if choice.text}.values())
    return {
        "channel": scene.place.id,
        "persona": scene.role.persona.model_dump(include={"name", "description", "examples"}),
        "history": [[turn.id, turn.speaker, turn.text, bool(turn.persona)] for turn in scene.history[-RECENT_TURNS:]],
        "notes": [asdict(note) for note in scene.notes],
        "candidates": [
            {
                "text": choice.text,
                "times": sum(other.text == choice.text for other in choices),
                "logprobs": [round(logprob, 2) for logprob in choice.sample.logprobs],
                "finish_reason": choice.sample.finish_reason,
            }
            for choice in chance.sample(distinct, len(distinct))
        ],
    }


def _questions(records: Sequence[Record], channel: str) -> Iterator[str]:
    """One conversation as it went, with the candidates for each reply before the one that was posted."""
    shown = 0
    for number, record in enumerate(records):
        if record["channel"] != channel:
            continue
        if not shown:
            yield one_line("=== About {name}: {description}".format(**record["persona"]))
        new_turns = [turn for turn in record["history"] if turn[0] > shown]
        if len(new_turns) == RECENT_TURNS:
            yield "(Members chat about other things.)"
            new_turns = new_turns[-2:]
        for _, speaker, text, _ in new_turns:
            yield one_line(f"{speaker}: {text}")
        shown = record["history"][-1][0]
        for note in record["notes"]:
            yield one_line(f"(The persona is reminded: {note['text']})")
        yield f"  Question {number}, with {len(record['candidates'])} candidates for the next reply:"
        for place, candidate in enumerate(record["candidates"], 1):
            yield f"    {place}. {one_line(candidate['text'])}"


def file_marks(folder: Path) -> None:
    records = read_lines(folder / "candidates.jsonl")
    marked = []
    for path in sorted(folder.glob("*.marks")):
        for line in path.read_text().strip().splitlines():
            number, _, marks = line.partition(":")
            record = records[int(number)]
            for candidate, mark in zip(record["candidates"], marks.split(), strict=True):
                candidate["mark"] = int(mark)
            marked.append(record)
    JUDGED.mkdir(exist_ok=True)
    _write_lines(JUDGED / f"{folder.name}.jsonl", marked)


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _write_lines(path: Path, records: Sequence[Record]) -> None:
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["sample", "marks"])
    parser.add_argument("name")
    parser.add_argument("--persona", action="append", default=[])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = WORK / arguments.name
    if arguments.step == "sample":
        asyncio.run(sample(folder, arguments.persona, arguments.seed))
        print(f"The sheets are in {folder}.")
    else:
        file_marks(folder)


if __name__ == "__main__":
    main()
