"""Blind judging of several runs of `greenroom eval --save`, which may come from different models or commits.

python -m benchmarks.judging sheets SUITE FOLDER RUN.jsonl...   # Each run is named after its file.
python -m benchmarks.judging score FOLDER

Each sheet holds a few conversations as every run played them. For `1.txt`, a judge writes `1.marks`, with a line such
as `3: 2 0 1 2` for each conversation.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

from greenroom.config.settings import Config
from greenroom.evaluation.measures import Z
from greenroom.evaluation.output import key_path, save_sheet
from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.running import Evaluation
from greenroom.evaluation.sheets import blind_sheet

SHEETS = 4


def read_run(path, conversations):
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    exchanges = []
    for conversation in conversations:
        own = [row for row in rows if row["bot"] == "Greenroom" and row["conversation"] == conversation.name]
        steps = [step for step in conversation.steps if step.kind] if own else []
        exchanges += [Exchange(conversation, step, row["reply"], 0) for step, row in zip(steps, own, strict=True)]
    return exchanges


def write_sheets(suite, folder, runs):
    evaluation = Evaluation(Config.load(), suite, (), 1024)
    folder.mkdir(parents=True)
    for number in range(SHEETS):
        conversations = evaluation.conversations[number::SHEETS]
        played = {run.stem: read_run(run, conversations) for run in runs}
        save_sheet(blind_sheet(played, evaluation.personas, seed=number), folder / f"{number + 1}.txt")


def score(folder):
    """The interval is over conversations, since the replies of one are not independent."""
    marks = defaultdict(list)
    for sheet in sorted(folder.glob("*.txt")):
        key = json.loads(key_path(sheet).read_bytes())
        for line in sheet.with_suffix(".marks").read_text().strip().splitlines():
            number, _, given = line.partition(":")
            run, _ = key.pop(number.strip())
            marks[run].append([int(mark) for mark in given.split()])
        if key:
            raise SystemExit(f"{sheet}: conversations {', '.join(key)} have no marks.")
    for run, conversations in sorted(marks.items()):
        every = [mark for conversation in conversations for mark in conversation]
        half = Z * stdev(50 * fmean(each) for each in conversations) / len(conversations) ** 0.5
        print(
            f"{run}: SSA {50 * fmean(every):.0f} ± {half:.0f}; sensible {fmean(mark > 0 for mark in every):.0%}, "
            f"specific {fmean(mark == 2 for mark in every):.0%}, of {len(every)} replies"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    sheets = commands.add_parser("sheets")
    sheets.add_argument("suite")
    sheets.add_argument("folder", type=Path)
    sheets.add_argument("runs", type=Path, nargs="+")
    commands.add_parser("score").add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "sheets":
        write_sheets(arguments.suite, arguments.folder, arguments.runs)
    else:
        score(arguments.folder)


if __name__ == "__main__":
    main()
