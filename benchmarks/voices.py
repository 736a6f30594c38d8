"""Whether a blind judge can tell personas by their replies alone, in runs of `greenroom eval --save`.

python -m benchmarks.voices sheet SUITE FILE RUN.jsonl...
python -m benchmarks.voices score FILE

The judge writes FILE.marks, with a line such as `3: brine` for each set of replies. Answers to questions of fact are
left out, since they would give the persona away.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from random import Random

from benchmarks.judging import read_run
from greenroom.config.settings import Config
from greenroom.evaluation.output import key_path, save_sheet
from greenroom.evaluation.running import Evaluation
from greenroom.evaluation.sheets import Sheet
from greenroom.prompt.text import one_line


def write_sheet(suite, path, runs):
    evaluation = Evaluation(Config.load(), suite, (), 1024)
    personas = evaluation.personas
    sets = defaultdict(list)
    for run in runs:
        for exchange in read_run(run, evaluation.conversations):
            conversation = exchange.conversation
            if exchange.step.kind == "talk":
                name = "|".join(map(re.escape, personas[conversation.persona].name.split()))
                reply = re.sub(rf"\b(?:{name})\b", "NAME", one_line(exchange.reply))
                sets[run.stem, conversation.name, conversation.persona].append(reply)

    parts = ["Which of these personas wrote each set of replies?"]
    parts += [one_line(f"{id}: {persona.description} {persona.examples}") for id, persona in personas.items()]
    key = {}
    for number, (run, name, persona) in enumerate(Random(0).sample([*sets], len(sets)), 1):
        parts.append("\n".join([f"=== Set {number} ===", *sets[run, name, persona]]))
        key[number] = run, persona
    save_sheet(Sheet("\n\n".join(parts) + "\n", key), path)


def score(path):
    marks = dict(line.split(": ") for line in path.with_name(f"{path.name}.marks").read_text().strip().splitlines())
    matched = defaultdict(list)
    for number, (run, persona) in json.loads(key_path(path).read_bytes()).items():
        matched[run].append(marks[number].strip() == persona)
    for run, outcomes in sorted(matched.items()):
        print(f"{run}: {sum(outcomes)} of {len(outcomes)} matched")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    sheet = commands.add_parser("sheet")
    sheet.add_argument("suite")
    sheet.add_argument("file", type=Path)
    sheet.add_argument("runs", type=Path, nargs="+")
    commands.add_parser("score").add_argument("file", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "sheet":
        write_sheet(arguments.suite, arguments.file, arguments.runs)
    else:
        score(arguments.file)


if __name__ == "__main__":
    main()
