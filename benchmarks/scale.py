"""`python -m benchmarks.scale LOG`: each feature on inputs ten times the usual, or more."""

import argparse
import asyncio
import json
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import greenroom
from benchmarks.common import milliseconds, print_table, read_log
from greenroom.config.settings import Config
from greenroom.personas.catalog import Catalog
from greenroom.store.database import connect
from greenroom.training.examples import prepare
from greenroom.training.material import read_material
from tests.processes import greenroom as command

PERSONAS, MESSAGES, LORE, TRAINING_MB = 500, 1_000_000, 2000, 50


def furnish(home, log, chance):
    command(home, "init")
    (home / "config.yaml").write_text("model: {name: openai-community/gpt2}")
    for number in range(PERSONAS):
        text = (home / "personas/brine.yaml").read_text().replace("Captain Brine", f"Captain {number}")
        (home / f"personas/captain-{number}.yaml").write_text(text)
    lore = "".join(f"  - {{keys: [place{n}, the town of {n}], text: Place {n} has {n} wells.}}\n" for n in range(LORE))
    (home / "personas/sage.yaml").write_text(f"name: Sage\ndescription: A scholar.\nlore:\n{lore}")
    connect(home / "data/greenroom.db").close()
    with closing(sqlite3.connect(home / "data/greenroom.db")) as db, db:
        db.execute("INSERT INTO channels (id, reset_after) VALUES ('api:old', 0)")
        rows = ((speaker, speaker, text) for speaker, text in chance.choices(log, k=MESSAGES))
        db.executemany(
            "INSERT INTO turns (channel, author, speaker, text, created_at) VALUES ('api:old', ?, ?, ?, 1)", rows
        )
    with (home / "big.jsonl").open("w") as file:
        while file.tell() < TRAINING_MB * 10**6:
            turns = [{"role": role, "content": chance.choice(log)[1]} for role in ("user", "assistant") * 8]
            print(json.dumps({"messages": turns}), file=file)


def seconds(work):
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.1f} s"


async def through_the_api(home, log):
    questions = [text for _, text in log if text.endswith("?")][:12]
    async with greenroom.open(home / "config.yaml") as room:

        async def replies(channel, texts, persona=None):
            times = [await milliseconds(room.ask(channel, text, persona=persona)) for text in texts]
            return f"{median(times):.0f} ms, worst {max(times):.0f}"

        pastes = [" ".join(text for _, text in log[at:][:200])[:4000] for at in range(0, 1200, 100)]
        return [
            ("A reply in a new channel", await replies("new", questions)),
            (f"A reply after {MESSAGES:,} messages in its channel", await replies("old", questions)),
            (f"A reply with {LORE:,} lore entries", await replies("lore", [f"{q} place7" for q in questions], "sage")),
            ("A reply to 4,000 characters", await replies("long", pastes)),
            ("Reloading every persona", f"{await milliseconds(room._app.watcher.reload()):.0f} ms"),
            (
                "`/forget me` there",
                f"{await milliseconds(room._chat.privacy.forget_person(log[0][0], 2)) / 1000:.1f} s",
            ),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    log = read_log(parser.parse_args().log)
    with TemporaryDirectory() as folder:
        home = Path(folder)
        furnish(home, log, random.Random(0))
        role = Catalog(Config.load(home / "config.yaml")).roles["brine"]
        rows = [
            (f"`check`, {PERSONAS} personas", seconds(lambda: command(home, "check").check_returncode())),
            (
                "`chat`, from start to first reply",
                seconds(lambda: command(home, "chat", stdin="Hi").check_returncode()),
            ),
            ("`db backup`", seconds(lambda: command(home, "db", "backup", "copy.db").check_returncode())),
            *asyncio.run(through_the_api(home, log)),
            (
                f"`train`, reading {TRAINING_MB} MB",
                seconds(lambda: prepare(read_material([home / "big.jsonl"]), role, {"assistant"}, 0)),
            ),
        ]
    print_table(("Work", "Time"), rows)
