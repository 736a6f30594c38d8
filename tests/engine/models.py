"""Small random models of each family."""

import json

import torch
import transformers as hf
from tokenizers import Tokenizer, models

from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.cpu.runner import CpuRunner
from greenroom.engine.gpu.runner import TensorRunner
from greenroom.engine.runner import Feed
from greenroom.engine.shape import shape_of
from greenroom.engine.vocabulary import Vocabulary

SIZE = 300
COMMON = {"vocab_size": SIZE, "bos_token_id": 0, "eos_token_id": 0, "initializer_range": 0.08}
LLAMA = COMMON | {"hidden_size": 256, "intermediate_size": 192, "num_hidden_layers": 2, "num_attention_heads": 4}
LLAMA |= {"num_key_value_heads": 2, "max_position_embeddings": 512}
LLAMA3_ROPE = {"rope_type": "llama3", "rope_theta": 5e4, "factor": 8.0, "original_max_position_embeddings": 64}
CONFIGS = {
    "gpt2": hf.GPT2Config(n_embd=128, n_layer=2, n_head=2, n_positions=512, **COMMON),
    "llama": hf.LlamaConfig(tie_word_embeddings=True, **LLAMA),
    "llama3": hf.LlamaConfig(rope_parameters=LLAMA3_ROPE | {"low_freq_factor": 1.0, "high_freq_factor": 4.0}, **LLAMA),
    "qwen2": hf.Qwen2Config(**LLAMA),
    "qwen3": hf.Qwen3Config(head_dim=128, **LLAMA),
    "neox": hf.GPTNeoXConfig(
        hidden_size=64, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2, **COMMON
    ),
}


def save_model(family, folder, seed=0):
    torch.manual_seed(seed)
    model = hf.AutoModelForCausalLM.from_config(CONFIGS[family]).eval().requires_grad_(False)
    for parameter in model.parameters():
        if parameter.ndim == 1:  # norms start at 1 and biases at 0, which would hide a mix-up
            parameter += torch.randn_like(parameter) * 0.2
    model.save_pretrained(folder, max_shard_size="1MB")
    Tokenizer(models.BPE({chr(n): n for n in range(SIZE)}, [])).save(str(folder / "tokenizer.json"))
    return model


def checkpoint(folder):
    return Checkpoint(folder, shape_of(json.loads((folder / "config.json").read_text())))


def int8_runner(folder, saved, pages=40, threads=2):
    return CpuRunner(checkpoint(folder), Vocabulary(folder), pages, threads, saved)


def tensor_runner(folder, pages=40, dtype=torch.float32, capture=None):
    return TensorRunner(checkpoint(folder), Vocabulary(folder).window, pages, torch.device("cpu"), dtype, capture)


def random_tokens(count, seed=0):
    return tuple(torch.randint(1, SIZE, (count,), generator=torch.Generator().manual_seed(seed)).tolist())


@torch.inference_mode()
def read_in_pieces(runner, tokens, sizes, adapter=""):
    """The logits after each piece, and the position of each."""
    sequence, logits, ends = runner.open(tokens[:1], 1, len(tokens), adapter), [], []
    for size in sizes:
        piece = tokens[sequence.length : sequence.length + size]
        logits.append(runner.forward([Feed(sequence, [list(piece)], True)]).clone())
        ends.append(sequence.length - 1)
    sequence.free()
    return torch.cat(logits), ends


def divergence(exact, approximate):
    return (exact.softmax(1) * (exact.log_softmax(1) - approximate.log_softmax(1))).sum(1).mean().item()
