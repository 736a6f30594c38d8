"""A seeded mix of members' doings and faults, against the bot as a process.

The seed fixes the steps and not the timing, so the invariants must hold however the two interleave.
`RANDOM_SEEDS=50 pytest tests/discord/test_random.py` tries more.
"""

import asyncio
import itertools
import json
import os
import random
import sys
from contextlib import suppress

import pytest

from tests.discord.connecting import on_disk, query
from tests.local_discord import rules
from tests.local_discord.members import labels
from tests.waiting import until

# A reply is given up after three restarts, so there are two kills.
STEPS = {"mention": 14, "chat": 5, "edit": 6, "delete": 4, "retry": 4, "reset": 1, "block": 2, "fail": 8, "drop": 3}
STEPS |= {"kill": 2}
ROUTES = [
    r".* /(channels|webhooks|guilds|interactions|users/@me/guilds).*",
    r"GET /channels/.*",
    r"POST /(channels/\d+/messages|webhooks/\d+/hook-\d+)",
    r"(PATCH|DELETE) .*",
]


class Scenario:
    def __init__(self, server, home, seed):
        self.server, self.world, self.home = server, server.world, home
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.channels = [self.world.general, self.world.garden]
        self.messages = []  # that members have not deleted
        self.questions = {}  # each message, by the word that its answer will have
        self.excused = set()  # the ids of questions that need no answer
        self.out_of_character = set()  # the ids of messages that were so for a moment
        self.gone = []  # words that were deleted or edited away
        self.blocked = []

    async def start(self):
        sessions = self.server.gateway.sessions
        command = (sys.executable, "-m", "tests.discord.random_bot", self.home, str(self.server.port))
        with (self.home / "bot.log").open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(*command, self.server.token, stderr=log)
        await until(lambda: self.server.gateway.sessions > sessions)

    async def stop(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()

    def word(self, author):
        """A word that is said only once, and shows whether the gate should let it in."""
        return f"{'refused' if author['id'] in self.blocked else 'word'}-{next(self.numbers)}x"

    def author(self):
        """Someone new, since one person's burst gets one answer; or else someone who is blocked."""
        if self.blocked and self.random.random() < 0.2:
            return self.world.users[self.random.choice(self.blocked)]
        return self.world.add_user(f"Member{next(self.numbers)}")

    async def mention(self):
        author, name = self.author(), f"question-{next(self.numbers):03}"
        message = await self.server.say(f"@bot {name} {self.word(author)}", self.random.choice(self.channels), author)
        self.questions[name] = message
        self.messages.append(message)
        if author["id"] in self.blocked:
            self.excused.add(message["id"])

    async def chat(self):
        author = self.author()
        self.messages.append(await self.server.say(self.word(author), self.random.choice(self.channels), author))

    async def edit(self):
        if self.messages:
            await self.edit_message(self.random.choice(self.messages))

    async def edit_message(self, message):
        *start, old = message["content"].split()
        if self.random.random() < 0.4:
            await self.server.edit(message, "(( oops")
            self.out_of_character.add(message["id"])
            await self.pause()
        await self.server.edit(message, " ".join([*start, self.word(message["author"])]))
        self.gone.append(old)

    async def delete(self):
        if self.messages:
            message = self.messages.pop(self.random.randrange(len(self.messages)))
            await self.server.delete(message)
            self.excused.add(message["id"])
            self.gone.append(message["content"].split()[-1])

    async def command(self, name, channel):
        data = self.server.interactions.command_data(name, {})
        return await self.server.interactions.start(2, channel, self.world.owner, rules.MANAGE_MESSAGES, data)

    async def retry(self):
        await self.command("retry", self.random.choice(self.channels))

    async def reset(self):
        channel = self.random.choice(self.channels)
        self.excused |= set(self.world.by_channel[channel["id"]])
        await self.command("reset", channel)
        await until(lambda: query(self.home, "SELECT 1 FROM channels WHERE id = ? AND closed_until", channel["id"]))

    async def block(self):
        """Someone is blocked, and then edits what they said before."""
        if not self.messages:
            return
        message = self.random.choice(self.messages)
        self.blocked.append(message["author"]["id"])
        self.excused.add(message["id"])
        (self.home / "config.yaml").write_text(json.dumps({"discord": {"block": {"users": self.blocked}}}))
        reloads = self.log().count("Reloaded")
        await self.command("reload", self.world.general)
        await until(lambda: self.log().count("Reloaded") > reloads)
        await self.edit_message(message)

    async def fail(self):
        status, applied = self.random.choice([500, 502, 503, 503]), self.random.random() < 0.5
        self.server.fail_next(self.random.choice(ROUTES), status, applied)

    async def drop(self):
        gateway = self.server.gateway
        connections = gateway.sessions + gateway.resumes
        disconnect = gateway.go_quiet()
        await self.meanwhile()
        await disconnect(resumable=self.random.random() < 0.4)
        await until(lambda: gateway.sessions + gateway.resumes > connections)

    async def kill(self):
        await self.mention()
        await self.pause()
        await self.stop()
        await self.meanwhile()
        await self.start()

    async def meanwhile(self):
        for step in self.random.choices([self.mention, self.chat, self.edit, self.delete], k=2):
            await step()

    async def pause(self):
        await asyncio.sleep(self.random.choice([0, 0.005, 0.02, 0.06, 0.15]))

    def log(self):
        return (self.home / "bot.log").read_text()

    def violations(self):
        posts = [post for channel in self.channels for post in self.server.showing(channel)]
        found = [f"{post['content']} is unfinished" for post in posts if labels(post) == ["Stop"]]
        for name, question in self.questions.items():
            answers = [post for post in posts if name in post["content"]]
            if len(answers) > 1:
                found.append(f"{name} is answered {len(answers)} times")
            if not answers and question["id"] not in self.excused:
                found.append(f"{name} is not answered")
            found += [
                f"{name} is answered elsewhere" for post in answers if post["channel_id"] != question["channel_id"]
            ]

        replies = dict(
            query(self.home, "SELECT posts.id, text FROM turns JOIN posts ON turn = turns.id AND persona NOT NULL")
        )
        found += [
            f"{post['content']} is not what is stored"
            for post in posts
            if not post["content"].endswith(replies.get(post["id"], "nothing"))
        ]
        stored = " ".join(text for (text,) in query(self.home, "SELECT text FROM turns"))
        found += [f"{word} is still stored" for word in self.gone if word in stored]
        answered = {post["channel_id"] for post in posts}
        may_be_missing = self.excused | self.out_of_character
        for message in self.messages:
            is_wanted = message["channel_id"] in answered and message["author"]["id"] not in self.blocked
            if is_wanted and message["id"] not in may_be_missing and message["content"].split()[-1] not in stored:
                found.append(f"{message['content']} is lost")
        return found + [f"{row} is pending" for row in query(self.home, "SELECT * FROM replies WHERE pending")]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_SEEDS", "2"))))
async def test_nothing_is_lost_doubled_or_wrongly_stored(local_discord, home, seed):
    server = local_discord
    await server.deny(server.world.garden, rules.MANAGE_WEBHOOKS)
    scenario = Scenario(server, home, seed)
    steps = [name for name, count in STEPS.items() for _ in range(count)]
    scenario.random.shuffle(steps)
    await scenario.start()
    try:
        for step in steps:
            await getattr(scenario, step)()
            assert query(home, "SELECT text FROM turns WHERE text LIKE '%refused-%'") == []
            await scenario.pause()
        server.faults.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(60):
                while scenario.violations():
                    await asyncio.sleep(0.1)
                await asyncio.sleep(1.2)  # a round of recovery must find nothing to do again
                await until(lambda: not scenario.violations())
        assert scenario.violations() == [], scenario.log()
    finally:
        await scenario.stop()
    assert (b"refused-" in on_disk(home), "Traceback" in scenario.log(), server.pings) == (False, False, [])
