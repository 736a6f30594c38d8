"""Two models that read the replies afterwards. Neither has any part in choosing or filtering one."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertForNextSentencePrediction

from greenroom.engine.model_files import fetch

RELEVANCE, ABUSE = "google-bert/bert-base-uncased", "unitary/toxic-bert"
FILES = ["config.json", "tokenizer*.json", "vocab.txt", "model.safetensors"]
DECOYS, BATCH = 5, 16


def relevance(messages: Sequence[str], replies: Sequence[str]) -> list[float]:
    """For each reply, how often BERT finds that it follows its own message better than another of the messages.

    A reply that would do anywhere scores about a half.
    """
    count, decoys = len(messages), min(DECOYS, len(messages) - 1)
    if decoys < 1:
        return []
    firsts = [
        messages[(at + step * (count // (decoys + 1))) % count] for at in range(count) for step in range(decoys + 1)
    ]
    logits = _read(RELEVANCE, BertForNextSentencePrediction, firsts, [r for r in replies for _ in range(decoys + 1)])
    follows = (logits[:, 0] - logits[:, 1]).view(count, -1)
    return (follows[:, :1] > follows[:, 1:]).float().mean(1).tolist()


def abusive(texts: Sequence[str]) -> list[bool]:
    return (_read(ABUSE, AutoModelForSequenceClassification, texts).sigmoid().amax(1) > 0.5).tolist()


@torch.inference_mode()
def _read(name: str, kind: Any, *columns: Sequence[str]) -> torch.Tensor:
    folder = fetch(name, FILES, lambda folder: (folder / "model.safetensors").is_file())
    tokenizer, model = AutoTokenizer.from_pretrained(folder), kind.from_pretrained(folder, use_safetensors=True)
    batches = ([list(column[at : at + BATCH]) for column in columns] for at in range(0, len(columns[0]), BATCH))
    inputs = (
        tokenizer(*batch, padding=True, truncation=True, max_length=256, return_tensors="pt") for batch in batches
    )
    return torch.cat([model(**batch).logits for batch in inputs])
