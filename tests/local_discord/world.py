"""One server with its members, channels and messages, in the shapes that Discord's API gives them."""

import re
import time
from datetime import UTC, datetime

from tests.local_discord.rules import HISTORY, SEND, SEND_IN_THREADS, VIEW, Refusal

EPOCH_MS = 1420070400000


def now():
    return datetime.now(UTC).isoformat()


class World:
    def __init__(self):
        self._last_id = 0
        self.users, self.nicks, self.channels, self.messages = {}, {}, {}, {}
        self.guild_id, self.bot_role = self.new_id(), self.new_id()
        self.granted = VIEW | SEND | HISTORY | SEND_IN_THREADS
        self.bot = self.add_user("Greenroom", bot=True)
        self.owner, self.mira, self.omar = (self.add_user(name) for name in ("Olive", "Mira", "Omar"))
        self.general, self.garden = self.add_channel("general"), self.add_channel("garden")

    def new_id(self):
        self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - EPOCH_MS) << 22)
        return str(self._last_id)

    def add_user(self, name, bot=False):
        user = {"id": self.new_id(), "username": name.lower(), "global_name": name, "discriminator": "0"}
        self.users[user["id"]] = user = user | {"avatar": None, "bot": bot}
        return user

    def add_channel(self, name, **fields):
        channel = {"id": self.new_id(), "type": 0, "name": name, "guild_id": self.guild_id, "position": 0}
        self.channels[channel["id"]] = channel = channel | {"permission_overwrites": [], **fields}
        return channel

    def add_dm(self, user):
        channel = {"id": self.new_id(), "type": 1, "recipients": [user]}
        self.channels[channel["id"]] = channel
        return channel

    def channel(self, id):
        if id not in self.channels:
            raise Refusal(404, 10003, "Unknown Channel")
        return self.channels[id]

    def bot_permissions(self, channel):
        denied = sum(int(overwrite["deny"]) for overwrite in channel.get("permission_overwrites", ()))
        return self.granted & ~denied

    def member(self, user):
        roles = [self.bot_role] if user is self.bot else []
        return {"roles": roles, "nick": self.nicks.get(user["id"]), "joined_at": now(), "flags": 0}

    def guild(self):
        role = {"color": 0, "colors": {"primary_color": 0}, "hoist": False, "mentionable": True, "flags": 0}
        roles = [
            role | {"id": self.guild_id, "name": "@everyone", "position": 0, "permissions": "0", "managed": False},
            role
            | {"id": self.bot_role, "name": "Greenroom", "position": 1, "permissions": str(self.granted)}
            | {"managed": True, "tags": {"bot_id": self.bot["id"]}},
        ]
        return {
            "id": self.guild_id,
            "name": "The Harbour",
            "unavailable": False,
            "owner_id": self.owner["id"],
            "member_count": len(self.users),
            "roles": roles,
            "channels": [channel for channel in self.channels.values() if channel["type"] == 0],
            "members": [self.member(self.bot) | {"user": self.bot}],
        }

    def add_message(self, channel, author, content, reply_to=None, **fields):
        in_guild = "guild_id" in channel
        mentioned = [self.users[id] for id in dict.fromkeys(re.findall(r"<@!?(\d+)>", content)) if id in self.users]
        message = {
            "id": self.new_id(),
            "channel_id": channel["id"],
            "type": 19 if reply_to else 0,
            "author": author,
            "content": content,
            "timestamp": now(),
            "edited_timestamp": None,
            "mentions": [user | ({"member": self.member(user)} if in_guild else {}) for user in mentioned],
            "mention_roles": re.findall(r"<@&(\d+)>", content),
            "mention_everyone": "@everyone" in content,
            **{"tts": False, "pinned": False, "attachments": [], "embeds": []},
        }
        if in_guild:
            message |= {"guild_id": self.guild_id, "member": self.member(author)}
        if reply_to:
            reference = {"type": 0, "message_id": reply_to["id"], "channel_id": channel["id"]}
            message |= {"message_reference": reference, "referenced_message": self.messages.get(reply_to["id"])}
        self.messages[message["id"]] = message = message | fields
        return message
