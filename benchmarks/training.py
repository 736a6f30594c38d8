"""`python -m benchmarks.training FILE`: training speed beside a plain Trainer and peft script, and serving an adapter.

FILE is JSON Lines of conversations. Both sides count the tokens of the same examples, and never padding.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
import transformers as hf
from peft import LoraConfig, get_peft_model
from platformdirs import user_cache_path

from greenroom.config.settings import Config
from greenroom.engine.load import Machine, Options, load
from greenroom.engine.model_files import locate
from greenroom.engine.request import Request, SamplingParams
from greenroom.personas.catalog import Catalog
from greenroom.training.examples import prepare
from greenroom.training.fitting import fit
from greenroom.training.material import ASSISTANT, read_material
from greenroom.training.model import load_for_training
from greenroom.training.options import RANK, TrainOptions
from greenroom.training.rows import Rows

ROWS = 24


def plain(folder, rows, work, batch_size, bfloat16):
    tokenizer = hf.AutoTokenizer.from_pretrained(folder, pad_token="<|endoftext|>")
    lora = LoraConfig(task_type="CAUSAL_LM", r=RANK, target_modules="all-linear", fan_in_fan_out=True)
    model = get_peft_model(hf.AutoModelForCausalLM.from_pretrained(folder), lora)
    data = [{"input_ids": example.tokens.tolist()} for row in rows for example in row]
    quiet = {"save_strategy": "no", "report_to": "none", "disable_tqdm": True, "use_cpu": True}
    arguments = hf.TrainingArguments(
        work, num_train_epochs=1, per_device_train_batch_size=batch_size, bf16=bfloat16, **quiet
    )
    trainer = hf.Trainer(model, arguments, hf.DataCollatorForLanguageModeling(tokenizer, mlm=False), data)
    trainer.remove_callback(hf.PrinterCallback)
    return sum(len(each["input_ids"]) for each in data) / trainer.train().metrics["train_runtime"]


def milliseconds_a_token(folder, adapter):
    engine, _ = load(folder, Options(), Machine(8 * 10**9, user_cache_path("greenroom", False)))
    times = {"": [], adapter: []}
    for name in [*times] * 8:
        engine.submit(
            0, Request(tuple(range(400)), SamplingParams(40, do_sample=True, top_k=40, eos_token_id=()), adapter=name)
        )
        while engine.busy:
            start = time.perf_counter()
            engine.step()
            times[name].append((time.perf_counter() - start) * 1000)
    return [*map(median, times.values())]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    hf.logging.set_verbosity_error()
    catalog = Catalog(Config.load())
    folder = locate(catalog.model.name, weights=True)
    rows = prepare(read_material([parser.parse_args().file]), catalog.roles[catalog.default], {ASSISTANT}, 0)
    rows = Rows(rows.train[:ROWS], rows.held_out[:1])
    with TemporaryDirectory() as work:
        model = load_for_training(folder, catalog.model.name, full=False)
        ours = fit(model, rows, TrainOptions(epochs=1), Path(work), torch.device("cpu"), lambda _: None).tokens_a_second
        model.save_pretrained(f"{work}/adapter")
        print(f"Greenroom: {ours:.0f} tokens/s")
        for batch_size, bfloat16 in ((8, False), (1, False), (1, True)):
            theirs = plain(folder, rows.train, work, batch_size, bfloat16)
            print(f"Plain, batches of {batch_size}, bf16={bfloat16}: {theirs:.0f} tokens/s ({ours / theirs:.1f}x)")
        base, adapted = milliseconds_a_token(folder, f"{work}/adapter")
        print(f"One token: {base:.2f} ms, and {adapted:.2f} ms with the adapter ({adapted / base - 1:+.0%})")


if __name__ == "__main__":
    main()
