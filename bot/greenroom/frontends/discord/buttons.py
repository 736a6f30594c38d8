"""Buttons carry all that they need in their ids, so they work after a restart and nothing is kept in memory."""

import discord

PREFIX = "greenroom"
DANGEROUS = ("stop", "forget-me", "forget-channel")


def buttons(labels: dict[str, str], subject: int = 0) -> discord.ui.View:
    """`labels` maps each action to its label."""
    view = discord.ui.View(timeout=None)
    for action, label in labels.items():
        style = discord.ButtonStyle.danger if action in DANGEROUS else discord.ButtonStyle.secondary
        view.add_item(discord.ui.Button(label=label, style=style, custom_id=f"{PREFIX}:{action}:{subject}"))
    view.stop()  # or discord.py would hold on to it; presses arrive through on_interaction instead
    return view


def pressed(interaction: discord.Interaction) -> tuple[str, int] | None:
    """The action and the subject, if this is a press of one of our buttons."""
    match str(dict(interaction.data or {}).get("custom_id")).split(":"):
        case [prefix, action, subject] if prefix == PREFIX and subject.isdecimal():
            return action, int(subject)
    return None
