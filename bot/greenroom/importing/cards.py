"""A character card, in any of its versions, as a persona."""

import re
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field

from greenroom.config.base import OneOrMore, Section
from greenroom.config.persona import GREETING_LENGTH, NAME_LENGTH
from greenroom.importing.macros import Macros
from greenroom.prompt.text import INVISIBLE, one_line, speaker_name

NAME_KEYS = ("name", "char_name")
UNUSED = ("post_history_instructions", "alternate_greetings", "group_only_greetings", "extensions")


class Lenient(Section):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class Entry(Lenient):
    keys: OneOrMore[str] = ()
    secondary_keys: OneOrMore[str] = ()
    content: str = ""
    enabled: bool = True
    constant: bool = False
    selective: bool = False
    case_sensitive: bool = False
    priority: float = 0
    insertion_order: float = 0


class Book(Lenient):
    scan_depth: int = 0
    token_budget: int = 0
    entries: tuple[Entry, ...] = ()


class Card(Lenient):
    """Where a file mixes the names of two versions, the newer wins."""

    name: str = Field(validation_alias=AliasChoices(*NAME_KEYS))
    nickname: str = ""
    description: str = Field("", validation_alias=AliasChoices("description", "context", "char_persona"))
    personality: str = ""
    scenario: str = Field("", validation_alias=AliasChoices("scenario", "world_scenario"))
    greeting: str = Field("", validation_alias=AliasChoices("first_mes", "greeting", "char_greeting"))
    examples: str = Field("", validation_alias=AliasChoices("mes_example", "example_dialogue"))
    system_prompt: str = ""
    creator: str = ""
    character_book: Book = Book()


def card_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Versions 2 and 3 keep theirs under `data`, and may repeat some at the top."""
    inner = fields["data"] if isinstance(fields.get("data"), dict) else {}
    return {key: value for layer in (fields, inner) for key, value in layer.items() if value not in (None, "", [], {})}


def as_persona(card: Card, fields: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The persona's keys, and what was left out."""
    name = one_line(card.name)[:NAME_LENGTH].strip()
    macros = Macros(one_line(card.nickname)[:NAME_LENGTH] or name)
    left_out = [key for key in UNUSED if key in fields]

    def resolve(text: str, user: str = "the user") -> str:
        return macros.resolve(INVISIBLE.sub("", text), user)

    own_labels = "|".join(map(re.escape, filter(None, ("{{char}}", "<bot>", "<char>", card.name, card.nickname))))
    turn = re.compile(rf"^[ \t]*(?:({own_labels})|\{{\{{user\}}\}}|<user>|you|user):", re.IGNORECASE | re.MULTILINE)
    description, examples = card.description, card.examples
    if "context" in fields and (first := turn.search(description)):  # text-generation-webui keeps both in one field
        description, examples = description[: first.start()], f"{description[first.start() :]}\n{examples}"
    # Each turn becomes one line. The split alternates between a label's group and the text that follows it.
    preface, *parts = turn.split(examples)
    turns = [(speaker_name(name) if own else "Sam", text) for own, text in zip(parts[::2], parts[1::2], strict=True)]
    lines = [one_line(resolve(preface, "Sam")), *(f"{who}: {one_line(resolve(text, 'Sam'))}" for who, text in turns)]

    about = [description, card.personality and f"Personality: {card.personality}", card.scenario]
    greeting = resolve(card.greeting, "friend")
    if len(greeting) > GREETING_LENGTH:
        greeting = greeting[: GREETING_LENGTH - 1].rstrip() + "…"
        left_out.append(f"the greeting past {GREETING_LENGTH:,} characters")
    book = card.character_book
    entries = sorted(book.entries, key=lambda entry: (-entry.priority, entry.insertion_order))
    lore = [keys for entry in entries if (keys := _lore(entry, resolve(entry.content)))]
    if len(lore) < len(entries):
        left_out.append(f"{len(entries) - len(lore)} disabled or empty lorebook entries")
    if book.token_budget:
        left_out.append("the lorebook's token_budget")
    if isinstance(assets := fields.get("assets"), list) and len(assets) > 1:
        left_out.append("assets other than the icon")
    persona = {
        "name": name,
        "description": "\n".join(filter(None, map(resolve, about))) or f"{name} is chatting.",
        "greeting": greeting,
        "examples": "".join(f"{line}\n" for line in lines if line),
        "instructions": resolve(card.system_prompt),
        "lore_depth": max(0, min(book.scan_depth, 100)) if lore else 0,
        "lore": lore,
    }
    left_out += [f"the macro {{{{{macro}}}}}" for macro in sorted(macros.unknown)]
    return {key: value for key, value in persona.items() if value}, left_out


def _lore(entry: Entry, text: str) -> dict[str, Any] | None:
    keys, also = ([one_line(key) for key in words if one_line(key)] for words in (entry.keys, entry.secondary_keys))
    if not (entry.enabled and text and (keys or entry.constant)):
        return None
    values = {
        "keys": keys,
        "also": entry.selective and also,
        "always": entry.constant,
        "match_case": entry.case_sensitive,
    }
    return {key: value for key, value in (values | {"text": text}).items() if value}
