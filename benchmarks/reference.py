"""What needs transformers' float32 model: agreement with it, and its own beam search."""

import time

import psutil
import torch
import transformers
from platformdirs import user_cache_path

from greenroom.engine.load import Machine, Options, load_runner
from greenroom.engine.runner import Feed


@torch.inference_mode()
def agreement(folder, vocabulary, texts, threads):
    """Mean KL divergence from float32, and how often the top token is the same, at every position of the texts."""
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    machine = Machine(psutil.virtual_memory().available, user_cache_path("greenroom", False))
    runner, _ = load_runner(folder, vocabulary, Options("cpu", threads=threads), machine)
    divergences, same = [], []
    for tokens in texts:
        exact = model(torch.tensor([tokens])).logits[0].log_softmax(1)
        sequence = runner.open(tokens[:1], 1, len(tokens))
        ours = torch.cat([runner.forward([Feed(sequence, [[token]], True)]).log_softmax(1) for token in tokens])
        sequence.free()
        divergences.append((exact.exp() * (exact - ours)).sum(1))
        same.append(exact.argmax(1) == ours.argmax(1))
    return torch.cat(divergences).mean().item(), torch.cat(same).float().mean().item()


def beam_search_ms(folder, prompts, beams, tokens, threads):
    torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    model, times = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32), []
    for prompt in prompts:
        start = time.perf_counter()
        model.generate(torch.tensor([prompt]), num_beams=beams, min_new_tokens=tokens, max_new_tokens=tokens)
        times.append((time.perf_counter() - start) * 1000)
    return times
