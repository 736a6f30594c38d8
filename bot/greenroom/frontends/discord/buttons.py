"""Buttons carry all that they need in their ids, so they work after a restart and nothing is kept in memory."""

import re
from typing import Any, Self

import discord

DANGEROUS = ("stop", "forget-me", "forget-channel")


class ActionButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]], template=r"greenroom:(?P<action>[a-z-]+):(?P<subject>\d+)"
):
    """A button whose id names an action and its subject, which is a reply or a user."""

    def __init__(self, action: str, subject: int, label: str | None = None) -> None:
        style = discord.ButtonStyle.danger if action in DANGEROUS else discord.ButtonStyle.secondary
        super().__init__(discord.ui.Button(label=label, style=style, custom_id=f"greenroom:{action}:{subject}"))
        self.action = action
        self.subject = subject

    @classmethod
    async def from_custom_id(
        cls, _interaction: discord.Interaction[Any], _item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(match["action"], int(match["subject"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        """Each cog listens for this event, and handles its own actions."""
        interaction.client.dispatch("greenroom_button", interaction, self.action, self.subject)


def buttons(labels: dict[str, str], subject: int) -> discord.ui.View:
    """`labels` maps each action to its label."""
    view = discord.ui.View(timeout=None)
    for action, label in labels.items():
        view.add_item(ActionButton(action, subject, label))
    # discord.py times out a live view on a private message, and would unregister the whole button class with it.
    view.stop()
    return view


def subjects_of(message: discord.Message) -> set[int]:
    """The subjects of our buttons under a message."""
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    matches = [
        ActionButton.__discord_ui_compiled_template__.fullmatch(item.custom_id or "")
        for row in rows
        for item in row.children
    ]
    return {int(match["subject"]) for match in matches if match}
