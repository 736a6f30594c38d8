"""The adapters that come with Greenroom, and teach their models to chat. recipes/ makes them."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from greenroom.engine.model_files import SHIPPED_ADAPTERS, weight_files
from greenroom.prompt.layout import Layout, ReplyLength

ORIGIN_FILE = "origin.json"
DIGESTED_BYTES = 16 * 2**20
GPT2_OWNER = "openai-community"  # The hub also knows these models by their names alone.


class Origin(NamedTuple):
    """What an adapter was trained on: a model's id, the digest of its weights, and the class of its layout."""

    model: str
    digest: str
    layout: str


def chat_adapter(model: str, layout: Layout, reply_length: ReplyLength) -> str:
    """The name of the shipped adapter for a model's id or folder. It is empty if there is none."""
    if layout.instructed and reply_length != "short":
        # The adapters teach short replies, and would overrule the request for longer ones.
        return ""
    for name, origin in _origins().items():
        if Path(model).is_dir():
            is_its_model = weights_digest(Path(model)) == origin.digest
        else:
            is_its_model = origin.model in (model, f"{GPT2_OWNER}/{model}")
        if is_its_model and type(layout).__name__ == origin.layout:
            return name
    return ""


@cache
def weights_digest(folder: Path) -> str:
    """The start of the weights is enough to tell a copy of a model from one that was trained further."""
    try:
        with weight_files(folder)[0].open("rb") as file:
            return hashlib.sha256(file.read(DIGESTED_BYTES)).hexdigest()
    except (OSError, ValueError, KeyError):
        # Loading the model will say what is wrong with the folder.
        return ""


@cache
def _origins() -> dict[str, Origin]:
    files = SHIPPED_ADAPTERS.glob(f"*/{ORIGIN_FILE}")
    return {file.parent.name: Origin(**json.loads(file.read_bytes())) for file in files}
