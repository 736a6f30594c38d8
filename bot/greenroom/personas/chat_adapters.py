"""The adapters that come with Greenroom, and teach their models to chat. recipes/ makes them."""

import hashlib
import json
from functools import cache
from pathlib import Path

from greenroom.engine.model_files import ADAPTER_CONFIG, SHIPPED_ADAPTERS, weight_files
from greenroom.prompt.layout import Layout
from greenroom.prompt.loading import load_layout

DIGEST_FILE = "base_digest.txt"
DIGESTED_BYTES = 16 * 2**20
GPT2_OWNER = "openai-community"  # The hub also knows these models by their names alone.


def chat_adapter(model: str, layout: Layout) -> str:
    """The name of the shipped adapter for a model's id or folder. It is empty if there is none."""
    name = _adapter_for_folder(Path(model)) if Path(model).is_dir() else _adapter_for_id(model)
    # An adapter has only learnt the layout that its model gets by default.
    if name and type(layout) is type(load_layout(model)):
        return name
    return ""


def weights_digest(folder: Path) -> str:
    """The start of the weights is enough to tell a copy of a model from one that was trained further."""
    with weight_files(folder)[0].open("rb") as file:
        return hashlib.sha256(file.read(DIGESTED_BYTES)).hexdigest()


@cache
def _adapter_for_id(model: str) -> str:
    for file in SHIPPED_ADAPTERS.glob(f"*/{ADAPTER_CONFIG}"):
        if json.loads(file.read_bytes())["base_model_name_or_path"] in (model, f"{GPT2_OWNER}/{model}"):
            return file.parent.name
    return ""


@cache
def _adapter_for_folder(folder: Path) -> str:
    try:
        digest = weights_digest(folder)
    except (OSError, ValueError, KeyError):
        # Loading the model will say what is wrong with the folder.
        return ""
    for file in SHIPPED_ADAPTERS.glob(f"*/{DIGEST_FILE}"):
        if file.read_text().strip() == digest:
            return file.parent.name
    return ""
