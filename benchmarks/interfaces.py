"""What reaches the user: the same work through `generate`, `chat` and Discord, timed from outside the process."""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.common import SAMPLING, as_text, memory_mb, milliseconds, print_table, processor, read_log
from greenroom.engine.model_files import locate
from greenroom.engine.vocabulary import Vocabulary
from tests.local_discord.members import labels
from tests.local_discord.server import LocalDiscord
from tests.processes import running_bot
from tests.waiting import until

TOKENS, ROUNDS = 20, 15
# Line breaks do not end these replies, so nearly all have the same length.
PERSONA = {"name": "Bot", "description": "Bot helps people.", "multiline": True, "preset": "greedy"}
DECODING = SAMPLING | {"min_new_tokens": TOKENS, "max_new_tokens": TOKENS, "banned_words": [":"]}


@contextmanager
def piped(home, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", "greenroom", *arguments], cwd=home, encoding="utf-8", **pipes
    ) as process:

        def ask(line):
            time.sleep(0.3)
            start = time.perf_counter()
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline()
            return (time.perf_counter() - start) * 1000

        yield ask


def through_generate(home, vocabulary, log):
    tokens = vocabulary.encode(as_text(log))
    with piped(home, "generate", "--json") as ask:

        def timed(length, number):
            prompt = vocabulary.decode(tokens[length + 500 * number :][:length])
            return ask(json.dumps({"prompt": prompt, "decoding": DECODING}))

        return [median(timed(length, number) for number in range(ROUNDS)) for length in (16, 896)]


def through_chat(home, log):
    with piped(home, "chat", "--json") as ask:
        short = [ask(f"/reset\n{text}") for _, text in log[:ROUNDS]]
        for at in range(100, 160, 10):
            ask(" ".join(text for _, text in log[at : at + 10]))
        return median(short), median(ask(text) for _, text in log[200 : 200 + ROUNDS])


async def through_discord(home, log):
    server = LocalDiscord()
    channels = [server.world.add_channel(f"room-{number}") for number in range(ROUNDS + 10)]

    async def whole_reply(text, channel):
        post = await server.ask(f"@bot {text}", channel)
        await until(lambda: labels(post) != ["Stop"])

    async def ask(text, channel):
        await asyncio.sleep(0.3)
        return await milliseconds(whole_reply(text, channel))

    async with server, running_bot(server, home, "run") as bot:
        short = [await ask(text, channel) for (_, text), channel in zip(log, channels, strict=False)]
        for number, channel in enumerate(channels):  # more full windows than the cache holds
            for _, text in log[number * 40 :][:80]:
                await server.say(text, channel)
            await ask("well?", channel)
        full = [await ask(text, channels[-1]) for _, text in log[200 : 200 + ROUNDS]]
        return median(short), median(full), memory_mb(bot.pid)


def measure(name, log, home):
    (home / "config.yaml").write_text(
        json.dumps({"model": {"name": name, "device": "cpu", "window": 1024}, "chat": {"replies_per_minute": 0}})
    )
    (home / "personas").mkdir()
    (home / "personas/bot.yaml").write_text(json.dumps(PERSONA | {"decoding": DECODING}))
    vocabulary = Vocabulary(locate(name, weights=True))
    times = (*through_generate(home, vocabulary, log), *through_chat(home, log))
    *posts, memory = asyncio.run(through_discord(home, log))  # last, so that it starts with warm caches
    return name, *(f"{value:.0f} ms" for value in (*times, *posts)), f"{memory:,.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="a chat log, as for benchmarks.engine")
    parser.add_argument("models", nargs="*", default=["openai-community/gpt2"])
    options, rows = parser.parse_args(), []
    for model in options.models:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(model, read_log(options.log), Path(scratch)))
    print(f"A reply of {TOKENS} tokens on {processor()}\n")
    kinds = ("generate, 16", "generate, cold 896", "chat, new", "chat, full", "Discord, new", "Discord, full")
    print_table(("Model", *kinds, "Memory of `run`"), rows)
