"""Writing what was imported, without overwriting anything."""

import re
import textwrap
import unicodedata
from pathlib import Path
from typing import Any

from greenroom.config.document import Document
from greenroom.config.files import read_text, replace_text
from greenroom.config.settings import Config
from greenroom.config.writing import as_yaml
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
    """Adds lines to config.yaml and changes none, so that its comments and layout stay."""
    document, lines = config.document, read_text(config.path).splitlines(keepends=True)
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    lines = [line if line.endswith("\n") else line + newline for line in lines]
    if not (at := document.line_of(("presets",))):
        lines.append(f"presets:{newline}")
        at = len(lines)
    sibling = document.line_of(("presets", next(iter(config.settings.presets), "")))
    indent = lines[sibling - 1].removesuffix(lines[sibling - 1].lstrip()) if sibling else "  "
    entry = as_yaml({id: values})
    text = "".join([*lines[:at], textwrap.indent(entry, indent.expandtabs(2)).replace("\n", newline), *lines[at:]])

    before = document.data or {}
    expected = before | {"presets": (before.get("presets") or {}) | (Document("", entry).data or {})}
    try:
        fits = Document("", text).data == expected
    except UserError:
        fits = False
    if not fits:
        raise UserError(f"{config.path}: `presets` is written on one line, so add this to it yourself:\n{entry}")
    replace_text(config.path, text)
