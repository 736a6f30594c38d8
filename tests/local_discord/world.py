"""Servers with their members, channels and messages, in the shapes that Discord's API gives them."""

import re
import time
from collections import defaultdict
from datetime import UTC, datetime

from tests.local_discord.rules import CONNECT, HISTORY, MANAGE_WEBHOOKS, SEND, SEND_IN_THREADS, VIEW, Refusal

EPOCH_MS = 1420070400000
TEXT, DM, VOICE, THREAD, FORUM = 0, 1, 2, 11, 15


def age(message):
    """In seconds."""
    return time.time() - ((int(message["id"]) >> 22) + EPOCH_MS) / 1000


def now():
    return datetime.now(UTC).isoformat()


class World:
    def __init__(self):
        self._last_id = 0
        self.users, self.nicks, self.roles, self.channels, self.webhooks = {}, {}, {}, {}, {}
        self.messages, self.by_channel = {}, defaultdict(dict)
        self.guild_id, self.bot_role, self.crew_role = self.new_id(), self.new_id(), self.new_id()
        self.guilds = [self.guild_id]  # that the bot is in
        self.granted = VIEW | SEND | HISTORY | SEND_IN_THREADS | MANAGE_WEBHOOKS
        self.public_bot = False
        self.requires_2fa = False  # of the bot's owner, who has not set it up
        self.most_webhooks = 1000
        self.strangers = set()  # the users who are in none of the servers
        self.bot = self.add_user("Greenroom", bot=True)
        self.owner, self.mira, self.omar = (self.add_user(name) for name in ("Olive", "Mira", "Omar"))
        self.general, self.garden = self.add_channel("general"), self.add_channel("garden")

    def new_id(self, seconds_ago=0):
        id = (int((time.time() - seconds_ago) * 1000) - EPOCH_MS) << 22
        self._last_id = max(self._last_id + 1, id)
        return str(id + self._last_id % 4096 if seconds_ago else self._last_id)

    def add_user(self, name, bot=False):
        user = {"id": self.new_id(), "username": name.lower(), "global_name": name, "discriminator": "0"}
        self.users[user["id"]] = user = user | {"avatar": None, "bot": bot}
        return user

    def add_channel(self, name, **fields):
        channel = {"id": self.new_id(), "type": TEXT, "name": name, "guild_id": self.guild_id, "position": 0}
        self.channels[channel["id"]] = channel = channel | {"permission_overwrites": [], **fields}
        return channel

    def add_thread(self, parent):
        state = {"archived": False, "locked": False, "auto_archive_duration": 60, "archive_timestamp": now()}
        counts = {"message_count": 0, "member_count": 1, "owner_id": self.mira["id"]}
        return self.add_channel("a thread", type=THREAD, parent_id=parent["id"], thread_metadata=state, **counts)

    def add_dm(self, user):
        channel = {"id": self.new_id(), "type": DM, "recipients": [user]}
        self.channels[channel["id"]] = channel
        return channel

    def channel(self, id):
        if id not in self.channels:
            raise Refusal(404, 10003, "Unknown Channel")
        return self.channels[id]

    def message(self, id):
        if id not in self.messages:
            raise Refusal(404, 10008, "Unknown Message")
        return self.messages[id]

    def bot_permissions(self, channel):
        if channel["type"] == THREAD:
            channel = self.channels[channel["parent_id"]]
        denied = sum(int(overwrite["deny"]) for overwrite in channel.get("permission_overwrites", ()))
        if channel["type"] == VOICE and not self.granted & ~denied & CONNECT:
            return 0
        return self.granted & ~denied

    def member(self, user):
        roles = [self.bot_role] if user is self.bot else self.roles.get(user["id"], [])
        return {"roles": roles, "nick": self.nicks.get(user["id"]), "joined_at": now(), "flags": 0}

    def guild(self, id):
        def role(id, name, permissions=0, **fields):
            plain = {"colors": {"primary_color": 0}, "hoist": False, "mentionable": True, "managed": False, "flags": 0}
            return plain | {"id": id, "name": name, "position": 0, "permissions": str(permissions), **fields}

        own_role = role(self.bot_role, "Greenroom", self.granted, managed=True, tags={"bot_id": self.bot["id"]})
        channels = [channel for channel in self.channels.values() if channel.get("guild_id") == id]
        return {
            "id": id,
            "name": "The Harbour",
            "unavailable": False,
            "owner_id": self.owner["id"],
            "member_count": len(self.users),
            "roles": [role(id, "@everyone"), role(self.crew_role, "Crew"), own_role],
            "channels": [channel for channel in channels if channel["type"] != THREAD],
            "threads": [
                channel for channel in channels if not channel.get("thread_metadata", {"archived": 1})["archived"]
            ],
            "members": [self.member(self.bot) | {"user": self.bot}],
        }

    def add_message(self, channel, author, content, reply_to=None, seconds_ago=0, **fields):
        message = {
            "id": self.new_id(seconds_ago),
            "channel_id": channel["id"],
            "type": 19 if reply_to else 0,
            "author": author,
            "timestamp": now(),
            "edited_timestamp": None,
            **{"tts": False, "pinned": False, "attachments": [], "embeds": [], "components": []},
        }
        if "guild_id" in channel:
            message["guild_id"] = channel["guild_id"]
        if reply_to:
            message["message_reference"] = {"type": 0, "message_id": reply_to["id"], "channel_id": channel["id"]}
        self.set_content(message, content)
        self.messages[message["id"]] = message = message | fields
        if not message.get("flags", 0) & 64:
            self.by_channel[channel["id"]][message["id"]] = message
            channel["last_message_id"] = message["id"]
        return message

    def set_content(self, message, content):
        mentioned = [self.users[id] for id in dict.fromkeys(re.findall(r"<@!?(\d+)>", content)) if id in self.users]
        message["content"] = content.strip()
        message["mentions"] = [
            user | ({"member": self.member(user)} if "guild_id" in message else {}) for user in mentioned
        ]
        message["mention_roles"], message["mention_everyone"] = (
            re.findall(r"<@&(\d+)>", content),
            "@everyone" in content,
        )

    def remove_message(self, message):
        del self.messages[message["id"]], self.by_channel[message["channel_id"]][message["id"]]

    def as_sent(self, message, with_content, with_member=False, nested=False):
        """Only gateway events have the member. Without the intent, what is not for the bot is blanked."""
        sent = dict(message)
        if with_member and "guild_id" in message and "webhook_id" not in message:
            sent["member"] = self.member(message["author"])
        if message["type"] == 19 and not nested:
            target = self.messages.get(message["message_reference"]["message_id"])
            sent["referenced_message"] = target and self.as_sent(target, with_content, nested=True)
            if target and target["author"] is self.bot:  # a reply pings by default
                sent["mentions"] = [*message["mentions"], self.bot]
        mentions_bot = any(user["id"] == self.bot["id"] for user in sent["mentions"])
        if not (with_content or mentions_bot or message["author"] is self.bot or "guild_id" not in message):
            sent |= {"content": "", "attachments": [], "embeds": [], "components": []}
        return sent
