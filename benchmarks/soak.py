"""`python -m benchmarks.soak LOG...`: a real chat log through `greenroom run`, with edits, deletes, switches and kills.

It uses real GPT-2 and the tests' local Discord, and then checks the database against what Discord shows.
"""

import argparse
import asyncio
import itertools
import random
import re
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import memory_mb, print_table, read_log
from tests.local_discord.server import LocalDiscord
from tests.processes import running_bot
from tests.waiting import until

PAUSE, CHANNELS = 0.25, 4
OVERTAKEN_SECONDS = 15  # about as long as a restart keeps a question waiting
PERSONAS = ("brine", "marigold", "slate", "unit7", "vesper", "zip")


class Soak:
    def __init__(self, log):
        self.server, self.chance, self.lines = LocalDiscord(time_scale=1), random.Random(0), itertools.cycle(log)
        self.channels = [self.server.world.add_channel(f"room-{number}") for number in range(CHANNELS)]
        self.people, self.alive, self.deleted, self.asked = {}, [], [], {}
        self.switches = []  # when, where and who, as for a question; but a switch is nobody's
        self.done, self.memory = Counter(), []

    async def say(self, channel, asks):
        name, text = next(self.lines)
        if name not in self.people:
            self.people[name] = self.server.world.add_user(name)
        message = await self.server.say(f"@bot {text}" if asks else text, channel, self.people[name])
        self.alive.append(message)
        if asks:
            self.asked[message["id"]] = time.monotonic(), channel["id"], name
        self.done["questions" if asks else "other messages"] += 1

    async def live(self, bot, seconds):
        server, chance, end = self.server, self.chance, time.monotonic() + seconds
        while time.monotonic() < end:
            channel, roll = chance.choice(self.channels), chance.random()
            await self.say(channel, asks=chance.random() < 0.2)
            if roll < 0.04:
                await server.edit(chance.choice(self.alive[-30:]), next(self.lines)[1])
                self.done["edits"] += 1
            elif roll < 0.08:
                self.deleted.append(self.alive.pop(-chance.randint(1, min(30, len(self.alive)))))
                await server.delete(self.deleted[-1])
                self.done["deletes"] += 1
            elif roll < 0.09:
                await server.command("persona use", channel, name=chance.choice(PERSONAS))
                self.switches.append((time.monotonic(), channel["id"], None))
                self.done["switches"] += 1
            elif roll < 0.093 and (workers := psutil.Process(bot.pid).children()):
                chance.choice(workers).kill()
                self.done["workers killed"] += 1
            self.memory.append(memory_mb(bot.pid))
            await asyncio.sleep(PAUSE)

    async def run(self, home, minutes, lives):
        for life in range(lives):
            async with running_bot(self.server, home, "run") as bot:
                await until(lambda: (home / "bot.log").read_text().count("is running on") > 0)
                for channel in self.channels if not life else ():
                    await self.say(channel, asks=True)
                await self.live(bot, 60 * minutes / lives)
                if life == lives - 1:
                    await asyncio.sleep(40)  # a round of recovery
                    return
                await self.say(self.chance.choice(self.channels), asks=True)
                await asyncio.sleep(self.chance.random() / 5)
            self.done["bots killed"] += 1
            for channel in self.channels:  # while it is down
                await self.say(channel, asks=True)

    def overtaken(self, question):
        """Its asker's next question takes its place, and a persona switch cancels it."""
        asked, channel, name = self.asked[question]
        return any(
            0 < when - asked < OVERTAKEN_SECONDS and where == channel and who in (name, None)
            for when, where, who in (*self.asked.values(), *self.switches)
        )

    def verdict(self, home):
        with closing(sqlite3.connect(home / "data/greenroom.db")) as db:
            stored = {post for (post,) in db.execute("SELECT id FROM posts")}
            answers = db.execute(
                "SELECT after, asked.speaker, asked.text, said.speaker, said.text FROM replies "
                "JOIN turns asked ON asked.id = trigger JOIN turns said ON said.id = turn"
            ).fetchall()
            pending = db.execute("SELECT count(*) FROM replies WHERE pending").fetchone()[0]
        showing = [post for post in self.server.posts if post["id"] in self.server.world.messages]
        notices = Counter(
            post["content"] for post in showing if "webhook_id" not in post and post["content"][:2] == "-#"
        )
        standing = {message["id"]: message["content"] for message in self.alive if message["id"] in self.asked}
        unanswered = standing.keys() - {after for after, *_ in answers}
        log = (home / "bot.log").read_text()
        tenth = len(self.memory) // 10
        for _, *exchange in answers[:: max(1, len(answers) // 25)]:
            print("{}: {}\n    {}: {}".format(*exchange))
        return [
            ("Done", ", ".join(f"{count} {deed}" for deed, count in self.done.items())),
            ("Messages lost", sum(message["id"] not in stored for message in self.alive)),
            ("Deleted, but still stored", sum(message["id"] in stored for message in self.deleted)),
            ("Answered", f"{len(answers)} of {len(standing)} left standing"),
            ("Overtaken by a newer question or a switch", sum(map(self.overtaken, unanswered))),
            ("Unanswered for another reason", [standing[id] for id in unanswered if not self.overtaken(id)]),
            ("Answered twice", len(answers) - len({after for after, *_ in answers})),
            ("Posts that no stored reply owns", sum(post["id"] not in stored for post in showing) - notices.total()),
            ("Still pending", pending),
            ("Notices", dict(notices)),
            ("Tracebacks", log.count("Traceback")),
            ("Warnings and errors", dict(Counter(re.findall(r"(?:WARNING|ERROR) +([^.\d\n]*)", log)))),
            ("Most memory in each tenth, MB", [round(max(self.memory[n * tenth :][:tenth])) for n in range(10)]),
        ]


async def main(log, minutes, lives):
    soak = Soak(log)
    with TemporaryDirectory() as folder:
        (Path(folder) / "config.yaml").write_text("model: {name: openai-community/gpt2, device: cpu}")
        async with soak.server:
            await soak.run(Path(folder), minutes, lives)
        print_table((f"{minutes:g} minutes", "Result"), soak.verdict(Path(folder)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--lives", type=int, default=4, help="the bot is killed between them")
    options = parser.parse_args()
    asyncio.run(main([line for path in options.logs for line in read_log(path)], options.minutes, options.lives))
