"""The bot under load, on the tests' local Discord with its rate limits in force. Loopback only, and bounded in time.

`busy`: 200 channels and 100 messages a second, with a model that takes no time.
`overload`: real GPT-2, asked ten times as much as it can serve.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

from benchmarks.common import p95, print_table, processor, read_log
from tests.local_discord.server import LocalDiscord


class TimedPosts(list):
    def append(self, post):
        post["arrived"] = time.perf_counter()
        super().append(post)


@asynccontextmanager
async def bot_under_test(server, model, seen):
    server.posts = TimedPosts()
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "config.yaml").write_text("model: {name: openai-community/gpt2, device: cpu}")
        command = (sys.executable, "-m", "benchmarks.load_bot", home, str(server.port), server.token, model)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(*command, **pipes)
        try:
            assert await process.stdout.readline()
            yield
        finally:
            seen |= json.loads((await process.communicate(b""))[0])


async def ticks(rate, seconds):
    start = time.perf_counter()
    for tick in range(int(rate * seconds)):
        await asyncio.sleep(start + tick / rate - time.perf_counter())
        yield tick


async def start_command(server, name, channel):
    return await server.interactions.start(2, channel, server.world.mira, 0, server.interactions.command_data(name, {}))


async def say(server, text, channel, author):
    sent = time.perf_counter()
    return await server.say(text, channel, author) | {"sent": sent}


def slowest_command(commands):
    late = sum(command.acknowledged_after is None for command in commands)
    slowest = max(command.acknowledged_after or 0 for command in commands)
    return f"{slowest * 1000:.0f} ms; {late} of {len(commands)} missed"


def spread(values, unit="ms"):
    return f"median {median(values):.1f}, p95 {p95(values):.1f}, worst {max(values):.1f} {unit}"


async def busy(log, seconds):
    server, seen, chance = LocalDiscord(time_scale=1), {}, random.Random(0)
    channels = [server.world.add_channel(f"room-{number}") for number in range(200)]
    people = [server.world.add_user(f"User{number}") for number in range(200)]
    questions, commands = [], []
    async with server, bot_under_test(server, "instant", seen):
        async for tick in ticks(8, len(channels) / 8):  # every channel gets its history and its webhook
            await server.say("@bot hello", channels[tick], people[tick])
        await asyncio.sleep(1)
        async for tick in ticks(100, seconds):
            text = f"{tick} {chance.choice(log)[1]}"
            if tick % 5:
                await server.say(text, chance.choice(channels), chance.choice(people))
            else:  # in rotation, so that each answer can be matched to its question
                questions.append(await say(server, f"@bot {text}", channels[tick // 5 % 200], chance.choice(people)))
            if tick % 50 == 2:
                commands.append(
                    await start_command(server, chance.choice(["status", "persona list"]), chance.choice(channels))
                )
        await asyncio.sleep(1)
    answers = [post for post in server.posts[len(channels) :] if "webhook_id" in post]  # a notice is no answer
    by_channel = {
        channel["id"]: [post for post in answers if post["channel_id"] == channel["id"]] for channel in channels
    }
    times = [(by_channel[asked["channel_id"]].pop(0)["arrived"] - asked["sent"]) * 1000 for asked in questions]
    memory = seen["memory"]
    return [
        ("Questions answered", f"{len(answers)} of {len(questions)}, among {100 * seconds} messages"),
        ("From a question's event to its answer's arrival", spread(times)),
        ("Event-loop lag", spread(seen["lags"])),
        ("Slowest acknowledgement of a command", slowest_command(commands)),
        (
            "Memory at each quarter of the run",
            ", ".join(f"{memory[len(memory) * n // 4 - 1]:.0f}" for n in (1, 2, 3, 4)) + " MB",
        ),
    ]


async def overload(log, seconds, rate):
    """One server sends four fifths of the questions, and four small ones share the rest."""
    server, seen, chance = LocalDiscord(time_scale=1), {}, random.Random(0)
    world = server.world
    world.guilds += [world.new_id() for _ in range(4)]
    homes = [world.guild_id] * 160 + world.guilds[1:] * 10
    channels = [world.add_channel(f"room-{number}", guild_id=guild) for number, guild in enumerate(homes)]
    people = [world.add_user(f"User{number}") for number in range(int(rate * seconds))]
    questions, commands = {}, []
    async with server, bot_under_test(server, "real", seen):
        async for tick in ticks(6, len(channels) / 6):
            await server.say("@bot hello", channels[tick], people[tick])
        await asyncio.sleep(2)
        server.posts.clear()
        async for tick in ticks(rate, seconds):
            asked = await say(server, f"@bot {chance.choice(log)[1]}", chance.choice(channels), people[tick])
            questions.setdefault(asked["channel_id"], []).append(asked)
            if tick % rate == 0:
                commands.append(await start_command(server, "status", chance.choice(channels)))
        ended = time.perf_counter()
        await asyncio.sleep(90)

    def question_of(post):
        """An answer names its asker, unless it comes right after the question."""
        earlier = [asked for asked in questions[post["channel_id"]] if asked["id"] < post["id"]]
        named = (asked for asked in earlier if post["content"].startswith(f"-# ↪ {asked['author']['global_name']}\n"))
        return next(named, earlier[-1])

    answers = [post for post in server.posts if "webhook_id" in post]
    asked = Counter(message["guild_id"] for messages in questions.values() for message in messages)
    served = Counter(post["guild_id"] for post in answers if post["arrived"] < ended)
    return [
        ("Asked, and served while it lasted", f"{rate} and {served.total() / seconds:.1f} a second"),
        ("Served of asked, by server", ", ".join(f"{served[guild]} of {asked[guild]}" for guild in world.guilds)),
        ("Age of an answer", spread([post["arrived"] - question_of(post)["sent"] for post in answers], "s")),
        ("Last post after the load ended", f"{server.posts[-1]['arrived'] - ended:.0f} s"),
        ('"Busy" signs', sum("too busy" in post["content"] for post in server.posts)),
        ("Event-loop lag", spread(seen["lags"])),
        ("Slowest acknowledgement of a command", slowest_command(commands)),
        ("Responses of 429", server.limits.exceeded),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["busy", "overload"])
    parser.add_argument("log", help="a chat log, as for benchmarks.engine")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--rate", type=int, default=150, help="questions a second, for overload")
    options = parser.parse_args()
    chat = read_log(options.log)
    work = busy(chat, options.seconds) if options.kind == "busy" else overload(chat, options.seconds, options.rate)
    print_table((f"{options.kind}, on {processor()}", "Result"), asyncio.run(work))
