"""`python -m benchmarks.ray_workers LOG`: what Ray adds to a reply, and how often a channel finds its cache."""

import argparse
import asyncio
import json
import random
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.common import milliseconds, read_log
from benchmarks.replay import REPLY_TOKENS, sampled
from greenroom.app import open_app
from greenroom.config.settings import Config, ModelSettings
from greenroom.domain import ChannelRef
from greenroom.engine.request import Request
from greenroom.replies.frontend import Reply
from greenroom.tuning.comparing import finish
from greenroom.worker.local import LocalWorker
from tests.local_ray import local_ray
from tests.talking import updates

CHANNELS, ROUNDS, PAIRS = 8, 12, 100


async def added_time(on_ray):
    """The same request in turn on a local worker and through Ray, one thread each."""
    async with LocalWorker(ModelSettings(name="openai-community/gpt2", threads=1)) as local:
        for tokens in (1, REPLY_TOKENS):
            request = Request(tuple(range(400)), sampled(tokens), channel="timing")
            pairs = [[await milliseconds(finish(each, request)) for each in (local, on_ray)] for _ in range(PAIRS)][5:]
            added = [there - here for here, there in pairs]
            print(
                f"{tokens} tokens: {median(here for here, _ in pairs):.1f} ms locally; "
                f"Ray adds {median(added):.1f} ms (p95 {quantiles(added, n=20)[-1]:.1f})"
            )


async def busy_channels(chat, log):
    chance, done = random.Random(0), []

    async def talk(channel, lines):
        for number, (speaker, text) in enumerate(lines):
            await asyncio.sleep(chance.random() / 5)
            *_, last = await updates(chat, text, ChannelRef(f"c{channel}"), speaker)
            if number and isinstance(last, Reply):
                done.append((last.completion.cached_tokens, len(last.completion.request.prompt), before[channel]))
            before[channel] = last.completion.cached_tokens if isinstance(last, Reply) else 0

    before = {}
    talks = (talk(channel, log[channel * ROUNDS :][:ROUNDS]) for channel in range(CHANNELS))
    seconds = await milliseconds(asyncio.gather(*talks)) / 1000
    kept = sum(cached > earlier for cached, _, earlier in done)
    share = sum(cached for cached, *_ in done) / sum(size for _, size, _ in done)
    print(f"{kept} of {len(done)} replies found their channel's cache; {share:.0%} of prompt tokens were cached")
    print(f"{CHANNELS * ROUNDS / seconds:.1f} replies a second")


async def main(log):
    with local_ray() as address, TemporaryDirectory() as folder:
        config = Path(folder) / "config.yaml"
        config.write_text(
            json.dumps(
                {"model": {"name": "openai-community/gpt2", "threads": 1, "ray": {"address": address, "workers": 2}}}
            )
        )
        async with open_app(Config.load(config)) as app:
            await app.ready()
            while app.worker.status().workers < 2:
                await asyncio.sleep(0.1)
            await added_time(app.worker)
            await busy_channels(app.chat, log)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    asyncio.run(main(read_log(parser.parse_args().log)))
