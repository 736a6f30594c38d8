"""Writing what was imported, without overwriting anything."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from greenroom.config.document import Document
from greenroom.config.editing import with_entries
from greenroom.config.files import read_text, replace_text
from greenroom.config.settings import Config
from greenroom.errors import UserError
from greenroom.personas.catalog import SUFFIXES

WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def id_from(name: str) -> str:
    """Letters and digits only, so that no name can lead out of the folder."""
    id = "-".join(re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold()))[:50].strip("-")
    return f"{id}-1" if WINDOWS_DEVICES.fullmatch(id) else id or "imported"


def save_persona(folder: Path, id: str, text: str, picture: bytes | None) -> Path:
    path = folder / f"{id}.yaml"
    files = ({path.with_suffix(".png"): picture} if picture else {}) | {path: text.encode()}
    if taken := [file for file in (*files, *map(path.with_suffix, SUFFIXES)) if file.exists()]:
        raise UserError(f"{taken[0]} exists already, and was left as it is. Choose another id with --id.")
    for file, data in files.items():  # the picture first, since a running bot loads the persona at once
        with file.open("xb") as output:
            output.write(data)
    return path


def save_preset(config: Config, id: str, values: dict[str, Any]) -> None:
    document = Document(str(config.path), read_text(config.path))
    replace_text(config.path, with_entries(document, {id: values}, under="presets"))
