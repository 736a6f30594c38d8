"""The `discord` section of config.yaml: who may use the bot, and where."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom.config.base import OneOrMore, Section


def _discord_id(value: object) -> int:
    if not str(value).strip().isdecimal():
        raise ValueError(f"'{value}' is not an id. In Discord, switch on Developer Mode, right-click and Copy ID.")
    return int(str(value))


def _who(value: object) -> object:
    if not isinstance(value, str) or value.isdecimal():
        return [*map(_discord_id, value if isinstance(value, list) else [value])]
    if value.lower() not in ("everyone", "moderators"):
        raise ValueError("should be everyone, moderators, or a list of role ids.")
    return value.lower()


DiscordId = Annotated[
    int, BeforeValidator(_discord_id, json_schema_input_type=int | Annotated[str, Field(pattern="^[0-9]+$")])
]
Ids = OneOrMore[DiscordId]
Who = Annotated[Literal["everyone", "moderators"] | tuple[int, ...], BeforeValidator(_who)]


class Lists(Section):
    servers: Ids = ()
    channels: Ids = ()
    roles: Ids = ()
    users: Ids = ()


class DiscordSettings(Section):
    message_content: bool = True
    direct_messages: bool = True
    allow: Lists = Lists()
    block: Lists = Lists()
    may_switch: Who = "everyone"
    may_reset: Who = "everyone"
    relay_bots: Ids = ()
    out_of_character: OneOrMore[str] = ("((",)
    privacy_policy: str = ""

    def allows_place(self, server: int | None, channels: Collection[int]) -> bool:
        """`channels` are the channel, and the parent and category that it is in."""
        if server is None:
            return self.direct_messages
        return _passes([server], self.allow.servers, self.block.servers) and _passes(
            channels, self.allow.channels, self.block.channels
        )

    def allows_person(self, user: int, roles: Collection[int]) -> bool:
        return _passes([user, *roles], self.allow.users + self.allow.roles, self.block.users + self.block.roles)


def _passes(ids: Collection[int], allowed: Collection[int], blocked: Collection[int]) -> bool:
    return not any(id in blocked for id in ids) and (not allowed or any(id in allowed for id in ids))
