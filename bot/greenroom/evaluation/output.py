"""Showing an evaluation's outcomes, and saving them."""

import json
from pathlib import Path

from rich.console import Console
from rich.table import Table

from greenroom.evaluation.measures import habits
from greenroom.evaluation.running import Outcome
from greenroom.evaluation.sheets import Sheet


def print_tables(outcomes: dict[str, Outcome]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    figures = Table(f"{len(outcomes['Greenroom'].exchanges)} replies", *outcomes, box=None, pad_edge=False)
    for name in outcomes["Greenroom"].figures:
        figures.add_row(name, *(str(outcome.figures[name]) for outcome in outcomes.values()))
    console.print(figures, "In brackets: 95% intervals.")

    for bot, outcome in outcomes.items():
        table = Table(bot, "Commonest word", "Commonest opening", box=None, pad_edge=False)
        for persona, (word, opening) in habits(outcome.exchanges).items():
            table.add_row(persona, str(word), str(opening))
        console.print("", table)
    console.print("\nNone of this shows whether replies make sense. To judge that, read them: --sheet FILE.")


def save_exchanges(outcomes: dict[str, Outcome], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for bot, outcome in outcomes.items():
            for exchange in outcome.exchanges:
                step = exchange.step
                row = {
                    "bot": bot,
                    "conversation": exchange.conversation.name,
                    "persona": exchange.conversation.persona,
                    "speaker": step.speaker,
                    "text": step.text,
                    "kind": step.kind,
                    "expect": step.expect,
                    "wrong": step.wrong,
                    "reply": exchange.reply,
                    "seconds": round(exchange.seconds, 3),
                }
                file.write(json.dumps(row) + "\n")


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.name}.key")


def save_sheet(sheet: Sheet, path: Path) -> None:
    path.write_text(sheet.text, "utf-8")
    key_path(path).write_text(json.dumps(sheet.key, indent=1) + "\n", "utf-8")
