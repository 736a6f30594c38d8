"""Reading training files. Each holds conversations, or plain text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from greenroom.config.files import as_text, read_bytes
from greenroom.errors import UserError

MAX_BYTES = 200_000_000
ASSISTANT = "assistant"  # the speaker that stands for the persona, unless another is named
ROLES = {"gpt": ASSISTANT, "bot": ASSISTANT, "model": ASSISTANT, "user": "User", "human": "User"}
SPEAKER_COLUMNS = {"speaker", "name", "character", "author", "from", "role", "who", "user", "username", "sender"}
TEXT_COLUMNS = {"text", "line", "message", "content", "dialogue", "dialog", "utterance", "value", "speech"}
CONVERSATION_COLUMNS = {"conversation", "conversation_id", "conversation id", "scene", "episode", "chat"}
# A time in brackets may come first, and Markdown may make the name bold.
SPOKEN = re.compile(r"(?:\[[^\]]{1,30}\] *)?(?:\*\*)?(\w[^:*\n]{0,39}?)(?:\*\*)?(?::(?:\*\*)?\s|：)\s*(\S.*)")


class Said(NamedTuple):
    speaker: str
    text: str


@dataclass
class Material:
    conversations: list[list[Said]] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)


def read_material(paths: list[Path]) -> Material:
    """Raises UserError at the first malformed row, naming its file and line."""
    material = Material()
    for path in paths:
        text = re.sub(r"\r\n?", "\n", as_text(path, read_bytes(path, MAX_BYTES)))
        suffix = path.suffix.lower()
        if "\0" in text:
            raise UserError(f"{path}: this is not a text file. Give plain text, JSON Lines or CSV.")
        if not text.strip():
            raise UserError(f"{path}: the file is empty.")
        if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
            _add_json(material, path, text)
        elif suffix in (".csv", ".tsv"):
            material.conversations += _table(path, text)
        elif conversations := _transcript(text):
            material.conversations += conversations
        else:
            material.documents.append(text)
    return material


def _transcript(text: str) -> list[list[Said]]:
    """Empty unless most lines name a speaker, and speakers recur, as the terms of a glossary do not."""
    lines = [line.strip() for line in text.split("\n")]
    names = Counter(match[1] for line in lines if (match := SPOKEN.fullmatch(line)))
    if 2 * names.total() < sum(map(bool, lines)) or 2 * len(names) > max(names.total(), 4):
        return []
    blocks: list[list[Said]] = []
    for filled, block in groupby(lines, bool):
        turns: list[Said] = []
        for line in block if filled else ():
            if match := SPOKEN.fullmatch(line):
                turns.append(Said(match[1].strip(), match[2]))
            elif turns:
                turns[-1] = Said(turns[-1].speaker, f"{turns[-1].text}\n{line}")
        blocks += [turns] if turns else []
    # A blank line ends a conversation, unless there is one after nearly every turn.
    return blocks if 2 * len(blocks) <= names.total() else [[turn for block in blocks for turn in block]]


def _add_json(material: Material, path: Path, text: str) -> None:
    for where, row in _json_rows(path, text):
        turns = row.get("messages", row.get("conversations")) if isinstance(row, dict) else None
        if isinstance(turns, list) and turns:
            said = [_json_turn(f"{where}: turn {number}", turn) for number, turn in enumerate(turns, 1)]
            material.conversations.append([each for each in said if each.speaker != "system" and each.text.strip()])
        elif isinstance(row, dict) and isinstance(row.get("text"), str):
            material.documents.append(row["text"])
        else:
            raise UserError(f'{where}: a row needs "text", or a list of turns in "messages" or "conversations".')


def _json_rows(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """One value after another, so a row may also span lines, or the file may be one list."""
    decoder, space = json.JSONDecoder(), re.compile(r"[\s\ufeff]*")
    at, line = 0, 1
    while (start := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise UserError(f"{path}:{line}: this row is not valid JSON ({cause}). Mend or remove it.") from None
        if isinstance(value, list):
            yield from ((f"{path}:{line}: row {number}", row) for number, row in enumerate(value, 1))
        else:
            yield f"{path}:{line}", value
        line += text.count("\n", start, at)


def _json_turn(where: str, turn: Any) -> Said:
    turn = turn if isinstance(turn, dict) else {}
    role, content = turn.get("role", turn.get("from")), turn.get("content", turn.get("value"))
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        content = "\n".join(str(part.get("text", "")) for part in content)
    if not (isinstance(role, str) and role.strip() and isinstance(content, str)):
        raise UserError(f'{where} needs "role" and "content", or "from" and "value", as text.')
    speaker = speaker_for(role)
    return Said(str(turn.get("name") or speaker) if speaker == "User" else speaker, content)


def speaker_for(name: str) -> str:
    folded = name.strip().casefold()
    return folded if folded in ("system", ASSISTANT) else ROLES.get(folded, name.strip())


def _table(path: Path, text: str) -> list[list[Said]]:
    csv.field_size_limit(MAX_BYTES)
    delimiter, skip, header = _find_header(path, text)
    speaker, said, group = (_column(header, names) for names in (SPEAKER_COLUMNS, TEXT_COLUMNS, CONVERSATION_COLUMNS))
    assert speaker is not None and said is not None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    conversations: list[list[Said]] = [[]]
    line, last_group = 1, None
    try:
        for number, row in enumerate(reader):
            cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
            if number < skip or not any(cells):
                pass
            elif any(cells[len(header) :]):
                raise csv.Error(f"there are more cells than columns; put quotes around text that holds '{delimiter}'")
            elif not (cells[speaker] and cells[said]):
                raise csv.Error(f"the {'text' if cells[speaker] else 'speaker'} is missing")
            else:
                if group is not None and cells[group] and cells[group] != last_group:
                    last_group = cells[group]
                    conversations.append([])
                conversations[-1].append(Said(speaker_for(cells[speaker]), cells[said]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}:{line}: {error}. Mend or remove this row.") from None
    return [conversation for conversation in conversations if conversation]


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the number of rows before the data, and the columns. A title may come above them."""
    for delimiter in ",;\t":
        for number, row in enumerate(islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), 10), 1):
            header = [cell.strip().casefold() for cell in row]
            if SPEAKER_COLUMNS & {*header} and TEXT_COLUMNS & {*header}:
                return delimiter, number, header
    raise UserError(f"{path}:1: no row names the columns. Head one of them `speaker` and another `text`.")


def _column(header: list[str], names: set[str]) -> int | None:
    """The plain names win, should a file have both `name` and `speaker`."""
    found = [at for at, name in enumerate(header) if name in names]
    return min(found, key=lambda at: header[at] not in ("speaker", "text"), default=None)
