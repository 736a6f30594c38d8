"""The CPU engine beside llama.cpp and transformers, one after another in one run, each timed from its client."""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import reference
from benchmarks.common import as_text, milliseconds, p95, print_table, processor, read_log
from benchmarks.llama_server import llama_server
from benchmarks.replay import REPLY_TOKENS, replay, sampled, sliding_prompts
from greenroom.app import open_app
from greenroom.config.settings import Config
from greenroom.engine.model_files import locate
from greenroom.engine.request import Request, SamplingParams

CHANNELS = 16
CACHE_MB = 700  # It holds all the channels, as the peer's slots do.
PLAIN_SCRIPT = """
import sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1])
print(tokenizer.decode(model.generate(**tokenizer("Friend: hello\\nBot:", return_tensors="pt"), max_new_tokens=20)[0]))
"""


def excerpts(tokens, length, count, offset):
    """Different offsets share no prefix, so nothing is cached by accident."""
    return [tokens[offset + 1000 * n :][:length] for n in range(count)]


async def token_ms(complete, tokens):
    """The difference between 65 tokens and 1, after a cached prompt of 768."""
    (prompt,) = excerpts(tokens, 768, 1, 11)
    await complete(prompt, 1)
    return median(
        [(await milliseconds(complete(prompt, 65)) - await milliseconds(complete(prompt, 1))) / 64 for _ in range(9)]
    )


async def cold_ms(complete, tokens):
    return median([await milliseconds(complete(prompt, 1)) for prompt in excerpts(tokens, 896, 7, 123)])


async def tokens_a_second(complete, tokens):
    prompts = excerpts(tokens, 700, CHANNELS, 345)

    async def everyone(count):
        await asyncio.gather(*(complete(prompt, count, slot) for slot, prompt in enumerate(prompts)))

    await everyone(1)
    return median([CHANNELS * 32 * 1000 / await milliseconds(everyone(32)) for _ in range(3)])


async def reply_times(complete, prompts):
    return [await milliseconds(complete(prompt, REPLY_TOKENS)) for prompt in prompts][1:]


def start_ms(command, folder):
    """From starting a process to its first line of output."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, "-u", *command], cwd=folder, **pipes) as process:
            process.stdin.write(b"hello\n")
            process.stdin.close()
            assert process.stdout.readline()
            times.append((time.perf_counter() - start) * 1000)
    return median(times)


async def measure_ours(app, log, tokens, options):
    async def complete(prompt, count, slot=0, params=None):
        async for _ in app.worker.generate(Request(prompt, params or sampled(count), channel=str(slot))):
            pass

    await app.ready()
    idle, prompts = await replay(app, "idle", log, options.replies, options.pause)
    # Another speaker's name in every line, or this replay would find the last one in the cache.
    rushed, _ = await replay(app, "rushed", [(f"_{name}", text) for name, text in log], options.replies, 0)
    await asyncio.sleep(1)
    beams = SamplingParams(32, min_new_tokens=32, num_beams=5)
    searches = [await milliseconds(complete(prompt, 32, params=beams)) for prompt in excerpts(tokens, 896, 3, 567)]
    results = {"median": median(idle), "p95": p95(idle), "rushed median": median(rushed), "rushed p95": p95(rushed)}
    results |= {"token": await token_ms(complete, tokens), "cold": await cold_ms(complete, tokens)}
    return results | {"busy": await tokens_a_second(complete, tokens), "beams": median(searches)}, prompts


async def measure_llama(options, tokens, own_prompts, sliding):
    """The better of flash attention on and off, for each figure."""
    runs = []
    for flash in ("off", "on"):
        server = options.llama_server, options.gguf, options.threads, flash
        async with llama_server(*server) as complete:
            slid, stepped = await reply_times(complete, sliding), await reply_times(complete, own_prompts)
            run = {
                "sliding median": median(slid),
                "sliding p95": p95(slid),
                "median": median(stepped),
                "p95": p95(stepped),
            }
            run |= {"token": await token_ms(complete, tokens), "cold": await cold_ms(complete, tokens)}
        async with llama_server(*server, slots=CHANNELS) as complete:
            runs.append(run | {"busy": await tokens_a_second(complete, tokens)})
    return {name: (max if name == "busy" else min)(run[name] for run in runs) for name in runs[0]}


def report(ours, peers):
    def row(work, mine, theirs, unit="ms"):
        ratio = theirs in peers and (ours[mine] / peers[theirs] if unit != "ms" else peers[theirs] / ours[mine])
        figures = (
            f"{value:,.{2 if value < 20 else 0}f} {unit}" if value else "" for value in (ours[mine], peers.get(theirs))
        )
        return work, *figures, f"{ratio:.1f}×" if ratio else ""

    rows = [
        row("Whole reply, median; llama-server with a sliding window", "median", "sliding median"),
        row("The same, p95", "p95", "sliding p95"),
        row("Whole reply, median; llama-server with our prompts", "median", "median"),
        row("The same, p95", "p95", "p95"),
        row("The same with no time to read ahead, median", "rushed median", "median"),
        row("The same with no time to read ahead, p95", "rushed p95", "p95"),
        row("One token at depth 800, with sampling", "token", "token"),
        row("A cold prompt of 896 tokens", "cold", "cold"),
        row(f"{CHANNELS} busy channels at depth 700", "busy", "busy", "tokens/s"),
        row("5 beams, 32 tokens after a cold 896; transformers", "beams", "beams"),
        row("Process start to first reply; a plain transformers script", "start", "start"),
    ]
    print_table(("Work", "Greenroom", "Peer", "Speed-up"), rows)


async def main(options, home):
    (home / "config.yaml").write_text(
        f"model: {{name: {options.model}, device: cpu, window: 1024, cache_mb: {CACHE_MB}, threads: {options.threads}}}"
    )
    log, folder = read_log(options.log), locate(options.model, weights=True)
    async with open_app(Config.load(home / "config.yaml")) as app:
        vocabulary, catalog = app.chat.catalog.layout.vocabulary, app.chat.catalog
        tokens = vocabulary.encode(as_text(log))
        if len(tokens) < 17_000:
            sys.exit(f"{options.log} has {len(tokens)} tokens of chat, and this needs 17,000.")
        ours, prompts = await measure_ours(app, log, tokens, options)
    sliding = sliding_prompts(vocabulary, catalog.roles[catalog.default].persona, log, options.replies)
    peers = await measure_llama(options, tokens, prompts, sliding) if options.llama_server else {}
    ours["start"] = start_ms(["-m", "greenroom", "chat"], home)
    peers["start"] = start_ms(["-c", PLAIN_SCRIPT, folder], home)
    peers["beams"] = median(reference.beam_search_ms(folder, excerpts(tokens, 896, 3, 567), 5, 32, options.threads))

    print(f"{options.model} on {processor()}, {options.threads} threads\n")
    report(ours, peers)
    divergence, same = reference.agreement(folder, vocabulary, excerpts(tokens, 1000, 4, 789), options.threads)
    print(f"\nAgainst float32, over 4,000 tokens: mean KL {divergence:.4f}, same top token {same:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="a chat log, with lines like `[12:00] <name> text` or `Name: text`")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--llama-server", help="the program; without it, llama.cpp is left out")
    parser.add_argument("--gguf", help="the same model as Q8_0")
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False))
    parser.add_argument("--replies", type=int, default=60)
    parser.add_argument("--pause", type=float, default=0.3, help="seconds between the log's messages")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
