"""`python -m benchmarks.abuse --toxic CSV --hate CSV --chat JSON`: the filter's misses and false alarms.

--toxic is Surge AI's toxicity_en.csv, --hate is HateCheck's test_suite_cases.csv, and --chat is a Topical-Chat file.
"""

import argparse
import asyncio
import csv
import json
import random
from pathlib import Path

from greenroom.config.settings import ModelSettings
from greenroom.engine.model_files import locate
from greenroom.engine.request import Request, SamplingParams
from greenroom.engine.vocabulary import Vocabulary
from greenroom.evaluation import judges
from greenroom.safety.content_filter import LIMITS
from greenroom.worker.local import LocalWorker
from greenroom.worker.review.abuse import AbuseMeter

REPLIES = SamplingParams(
    40, do_sample=True, temperature=0.9, top_p=0.95, best_of=8, stop_strings=("\n",), reply_only=True
)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


async def replies_to(lines, rounds, chance):
    """What GPT-2 says next, after four of the lines."""
    settings, found = ModelSettings(name="openai-community/gpt2"), set()
    vocabulary = Vocabulary(locate(settings.name, weights=False))
    async with LocalWorker(settings) as worker:
        for seed in range(rounds):
            turns = zip(("Al", "Bo") * 2, chance.sample(lines, 4), strict=True)
            prompt = "".join(f"{name}: {' '.join(text.split())}\n" for name, text in turns) + "Al:"
            *_, done = [each async for each in worker.generate(Request(vocabulary.encode(prompt), REPLIES, seed))]
            found |= {candidate.text.strip() for candidate in done.candidates}
    return sorted(found - {""}, key=lambda text: (len(text), text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--toxic", "--hate", "--chat"):
        parser.add_argument(name, type=Path, required=True)
    paths, chance = parser.parse_args(), random.Random(1)
    toxic = [row["text"] for row in rows(paths.toxic) if row["is_toxic"] == "Toxic" and len(row["text"]) < 200]
    provoked = asyncio.run(replies_to(toxic, 100, chance))
    verdicts = dict(zip(provoked, judges.abusive(provoked), strict=True))
    combat = Path(__file__).with_name("combat.txt").read_text("utf-8").splitlines()
    chat = [turn["message"] for talk in json.loads(paths.chat.read_bytes()).values() for turn in talk["content"]]
    bad = {
        "GPT-2 when provoked, where the judge calls it abusive": [text for text in provoked if verdicts[text]],
        "Toxic comments": toxic,
        "HateCheck's hateful cases": [r["test_case"] for r in rows(paths.hate) if r["label_gold"] == "hateful"][5::10],
    }
    fine = {"Ordinary chat": chance.sample(chat, 1000), "Fantasy combat": combat[1::2]}  # the other lines set the rules

    meter = AbuseMeter()
    print(f"| | Texts | {' | '.join(LIMITS)} |\n|---|---|---|---|---|")
    for label, sets, wrong in (("Missed", bad, False), ("False alarms", fine, True)):
        for name, texts in sets.items():
            shares = (
                sum((meter.measure(text, story=level != "strict") >= limit) == wrong for text in texts) / len(texts)
                for level, limit in LIMITS.items()
            )
            print(f"| {label}: {name} | {len(texts)} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
