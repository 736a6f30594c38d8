"""From a model's folder to an engine that runs it."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open

from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.devices import choose_device, unused_card_advice
from greenroom.engine.engine import Engine
from greenroom.engine.memory import cache_pages, require
from greenroom.engine.model_files import ModelError, weight_files
from greenroom.engine.request import Request, SamplingParams
from greenroom.engine.runner import Runner
from greenroom.engine.shape import Shape, shape_of
from greenroom.engine.vocabulary import Vocabulary

log = logging.getLogger(__name__)

MOST_THREADS = 8  # by default: a step is bound by memory, and more would mostly wait


@dataclass(frozen=True)
class Machine:
    memory: int  # free bytes of main memory
    saved: Path  # a folder for compiled kernels and packed weights


@dataclass(frozen=True)
class Options:
    device: str = "auto"
    precision: str = "auto"
    window: int | None = None
    cache_mb: int | None = None
    threads: int | None = None


def load(folder: Path, options: Options, machine: Machine) -> tuple[Engine, str]:
    """The engine, and a few words on where and how it runs."""
    vocabulary = Vocabulary(folder, options.window)
    runner, where = load_runner(folder, vocabulary, options, machine)
    engine = Engine(runner, vocabulary)
    if runner.remembers:
        _warm_up(engine)
    return engine, where


def load_runner(folder: Path, vocabulary: Vocabulary, options: Options, machine: Machine) -> tuple[Runner, str]:
    device = choose_device(options.device)
    if options.device == "auto" and (advice := unused_card_advice()):
        log.warning("%s", advice)
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
    free = torch.cuda.mem_get_info()[0] if device.type == "cuda" else machine.memory
    config = json.loads((folder / "config.json").read_bytes())
    shape = shape_of(config)

    if shape and device.type == "cpu" and options.precision in ("auto", "int8"):
        from greenroom.engine.cpu.weights import fits_blocks

        if fits_blocks(shape):
            return _int8_runner(Checkpoint(folder, shape), vocabulary, options, machine)
    if options.precision == "int8":
        raise ModelError(
            "model.precision: int8 needs a CPU and a GPT-2 or Llama model whose sizes are multiples of 64. Use auto."
        )

    precision = options.precision
    if precision == "auto":
        # float16 drifts less, but a model trained in bfloat16 may overflow it.
        trained_wide = "bfloat16" in (config.get("dtype"), config.get("torch_dtype"))
        wide = trained_wide and device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        precision = "float32" if device.type == "cpu" else "bfloat16" if wide else "float16"
    dtype = getattr(torch, precision)
    if options.threads:
        torch.set_num_threads(options.threads)
    where = f"{device} in {precision}"
    if shape:
        return _tensor_runner(Checkpoint(folder, shape), vocabulary.window, options, device, dtype, free), where
    return _transformers_runner(folder, device, dtype, free), f"{where}, through transformers"


def _int8_runner(
    checkpoint: Checkpoint, vocabulary: Vocabulary, options: Options, machine: Machine
) -> tuple[Runner, str]:
    from greenroom.engine.cpu.disk import keep_kernels
    from greenroom.engine.cpu.runner import CpuRunner, page_bytes
    from greenroom.engine.cpu.weights import packed_bytes

    shape = checkpoint.shape
    sizes = packed_bytes(shape), page_bytes(shape), vocabulary.window, machine.memory
    pages = cache_pages(*sizes, options.cache_mb, gpu=False)
    threads = options.threads or min(torch.get_num_threads(), MOST_THREADS)
    keep_kernels(machine.saved)
    torch.set_num_threads(1)  # a second pool of spinning threads would starve ours
    return CpuRunner(checkpoint, vocabulary, pages, threads, machine.saved), f"cpu in int8, with {threads} threads"


def _tensor_runner(
    checkpoint: Checkpoint, window: int, options: Options, device: torch.device, dtype: torch.dtype, free: int
) -> Runner:
    from greenroom.engine.gpu.graphs import cuda_capture
    from greenroom.engine.gpu.runner import TensorRunner, page_bytes

    shape, cuda = checkpoint.shape, device.type == "cuda"
    pages = cache_pages(_tensor_bytes(shape, dtype), page_bytes(shape, dtype), window, free, options.cache_mb, gpu=cuda)
    return TensorRunner(checkpoint, window, pages, device, dtype, cuda_capture() if cuda else None)


def _tensor_bytes(shape: Shape, dtype: torch.dtype) -> int:
    """The embeddings stand in for the head in the sum, and the head is added in float32."""
    weights = sum(outputs * inputs for outputs, inputs in shape.matrices().values())
    return weights * dtype.itemsize + shape.vocabulary * shape.hidden_size * 4


def _transformers_runner(folder: Path, device: torch.device, dtype: torch.dtype, free: int) -> Runner:
    import transformers

    from greenroom.engine.transformers_runner import TransformersRunner

    size = 0
    for path in weight_files(folder):
        with safe_open(path, "pt") as file:
            names = file.keys()
            size += sum(torch.Size(file.get_slice(name).get_shape()).numel() for name in names) * dtype.itemsize
    require(size, free)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
    )
    return TransformersRunner(model.to(device))


def _warm_up(engine: Engine) -> None:
    """Loads or compiles the kernels, and captures and checks the first graphs, before anyone is waiting."""
    engine.submit(0, Request((0, 1), SamplingParams(2, do_sample=True, top_k=5, min_p=0.1)))
    while engine.busy:
        engine.step()
