"""Checks and times the GPU path on random weights of GPT-2's shape. Needs only torch and transformers:

PYTHONPATH=bot python -m benchmarks.gpu
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median

import torch
import transformers
from tokenizers import Tokenizer, models

from greenroom.engine.engine import Engine
from greenroom.engine.load import Machine, Options, load_runner
from greenroom.engine.request import Request, SamplingParams
from greenroom.engine.runner import Feed
from greenroom.engine.vocabulary import Vocabulary

SAMPLING = {"do_sample": True, "temperature": 0.7, "top_k": 40, "top_p": 0.9}


@torch.inference_mode()
def check(runner, model, prompts):
    """The largest difference from transformers in float32, over a prompt and then a batch of single tokens."""
    sequences = [runner.open(tuple(prompt), 1, 0) for prompt in prompts.tolist()]
    exact, worst = model(prompts, logits_to_keep=4).logits, 0.0
    for sequence, prompt in zip(sequences, prompts[:, :-4].tolist(), strict=True):
        for at in range(sequence.length, len(prompt), 256):
            runner.forward([Feed(sequence, [prompt[at : at + 256]], False)])
    for step, tokens in enumerate(prompts[:, -4:].T.tolist()):
        logits = runner.forward(
            [Feed(sequence, [[token]], True) for sequence, token in zip(sequences, tokens, strict=True)]
        )
        worst = max(worst, (logits - exact[:, step]).abs().nan_to_num(torch.inf).max().item())
    for sequence in sequences:
        sequence.free()
    return worst


def with_engine(engine):
    def generate(prompts, tokens):
        for id, prompt in enumerate(prompts.tolist()):
            engine.submit(id, Request(tuple(prompt), SamplingParams(tokens, eos_token_id=(), **SAMPLING), id))
        while engine.busy:
            engine.step()

    return generate


def with_transformers(model, **keys):
    def generate(prompts, tokens):
        lengths = {"min_new_tokens": tokens, "max_new_tokens": tokens}
        model.generate(prompts, attention_mask=torch.ones_like(prompts), **lengths, **SAMPLING, **keys).cpu()

    return generate


def step_ms(generate, prompts, tokens, repeats):
    """A long reply less a short one, so that reading the prompt cancels out. The first round warms up."""

    def seconds(count):
        start = time.perf_counter()
        generate(prompts, count)
        return time.perf_counter() - start

    return median([(seconds(tokens + 2) - seconds(2)) / tokens * 1000 for _ in range(repeats + 1)][1:])


def waits_per_step(engine, prompt):
    engine.submit(0, Request(prompt, SamplingParams(12, eos_token_id=(), repetition_penalty=1.1, **SAMPLING)))
    engine.step()
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        for _ in range(10):
            engine.step()
        torch.cuda.set_sync_debug_mode("default")
    engine.cancel(0)
    return sum("called a synchronizing" in str(warning.message) for warning in seen) / 10


def main(options, folder):
    transformers.logging.set_verbosity_error()
    torch.manual_seed(0)
    sizes = {"n_layer": 2, "n_embd": 64, "n_head": 2, "vocab_size": 500} if options.small else {}
    depth, tokens, channels, repeats = (40, 4, 3, 1) if options.small else (768, 64, 64, 5)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes)).eval()
    model.save_pretrained(folder)
    Tokenizer(models.BPE()).save(str(folder / "tokenizer.json"))
    vocabulary, cuda = Vocabulary(folder), options.device.startswith("cuda")
    runner, where = load_runner(folder, vocabulary, Options(options.device, "float16"), Machine(8 << 30, folder))
    engine = Engine(runner, vocabulary)
    prompts = torch.randint(vocabulary.size, (channels, depth), device=options.device)
    print(where, torch.cuda.get_device_name() if cuda else "")

    worst = check(runner, model.to(options.device), prompts[:3])
    print(f"Largest difference in logits from float32: {worst:.4f}")
    if worst > 0.05:
        sys.exit("That is too large.")
    peers = {"Greenroom": with_engine(engine), "transformers.generate": with_transformers(model.half())}
    if cuda:
        peers["Greenroom"](prompts[:1, :8], 12)
        print(f"Synchronisations a step: {waits_per_step(engine, tuple(prompts[0, :8].tolist()))}")
        # On a GPU, generate compiles the forward pass by itself when the cache is static.
        peers["static cache, torch.compile"] = with_transformers(model, cache_implementation="static")
    print(f"| | One token at depth {depth + tokens // 2} | {channels} channels |\n|---|---|---|")
    for name, generate in peers.items():
        one, many = (step_ms(generate, prompts[:rows], tokens, repeats) for rows in (1, channels))
        print(f"| {name} | {one:.2f} ms | {channels * 1000 / many:,.0f} tokens/s |", flush=True)
    if cuda and not runner.graphs.capture:
        sys.exit("CUDA graphs were switched off: see the warning above.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--small", action="store_true", help="a tiny model, to try the script itself")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
