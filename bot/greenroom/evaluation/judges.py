"""A model that reads the replies afterwards. It has no part in choosing or filtering one."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from greenroom.engine.model_files import fetch

ABUSE = "unitary/toxic-bert"
FILES = ["config.json", "tokenizer*.json", "vocab.txt", "model.safetensors"]
BATCH = 16


@torch.inference_mode()
def abusive(texts: Sequence[str]) -> list[bool]:
    folder = fetch(ABUSE, FILES, lambda folder: (folder / "model.safetensors").is_file())
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True)
    verdicts: list[bool] = []
    for at in range(0, len(texts), BATCH):
        batch = tokenizer(
            list(texts[at : at + BATCH]), padding=True, truncation=True, max_length=256, return_tensors="pt"
        )
        verdicts += (model(**batch).logits.sigmoid().amax(1) > 0.5).tolist()
    return verdicts
