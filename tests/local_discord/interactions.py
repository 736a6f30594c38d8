"""Slash commands, autocomplete and button presses."""

import json
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.local_discord import rules
from tests.local_discord.rules import Refusal

DEADLINE_SECONDS = 3


@dataclass
class Interaction:
    channel: dict
    started: float = field(default_factory=time.monotonic)
    acknowledged_after: float | None = None  # seconds
    deferred_flags: int | None = None
    pressed: dict | None = None  # the message whose button it was
    files: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)
    choices: list | None = None

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.messages)

    @property
    def private(self):
        return all(message["flags"] & rules.EPHEMERAL for message in self.messages)


class Interactions:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self._by_token = {}

    def routes(self):
        return [
            web.post("/interactions/{id}/{token}/callback", self.callback),
            web.post("/webhooks/{application}/{token:interaction-[0-9]+}", self.follow_up),
            web.patch("/webhooks/{application}/{token:interaction-[0-9]+}/messages/@original", self.edit_original),
        ]

    async def start(self, kind, channel, user, permissions, data, pressed=None):
        id = self.world.new_id()
        self._by_token[f"interaction-{id}"] = interaction = Interaction(channel, pressed=pressed)
        payload = {"id": id, "type": kind, "token": f"interaction-{id}", "version": 1, "data": data}
        payload |= {"application_id": self.world.bot["id"], "attachment_size_limit": 10 << 20}
        payload |= {"channel": channel, "channel_id": channel["id"], "user": user}
        if pressed:
            payload["message"] = pressed
        if "guild_id" in channel:
            member = self.world.member(user) | {"user": user, "permissions": str(permissions)}
            payload |= {"guild_id": channel["guild_id"], "member": member}
        await self.server.gateway.dispatch("INTERACTION_CREATE", payload)
        return interaction

    def command_data(self, path, values, focused=None):
        """Like Discord's client, this offers only the commands and options that the bot has synced."""
        name, *inner = path.split()
        (command,) = (command for command in self.server.rest.commands if command["name"] == name)
        (leaf,) = (option for option in command["options"] if option["name"] == inner[0]) if inner else [command]
        known = {option["name"]: option for option in leaf["options"]}
        assert all(name in values for name, option in known.items() if option.get("required"))
        assert focused is None or known[focused]["autocomplete"]
        options = [
            {"name": name, "type": known[name]["type"], "value": value, "focused": name == focused}
            for name, value in values.items()
        ]
        if inner:
            options = [{"name": inner[0], "type": 1, "options": options}]
        return {"id": command["id"], "name": name, "type": 1, "options": options}

    async def callback(self, request):
        interaction, body = await self._read(request)
        if interaction.acknowledged_after is not None:
            raise Refusal(400, 40060, "Interaction has already been acknowledged")
        if time.monotonic() - interaction.started > DEADLINE_SECONDS:
            raise Refusal(404, 10062, "Unknown interaction")
        result = {"id": request.match_info["id"], "type": 2}
        if body["type"] == 4:
            result["response_message_id"] = (await self._post(interaction, body["data"]))["id"]
        elif body["type"] == 5:
            interaction.deferred_flags = body.get("data", {}).get("flags", 0)
        elif body["type"] == 8:
            rules.check_choices(body["data"]["choices"])
            interaction.choices = body["data"]["choices"]
        interaction.acknowledged_after = time.monotonic() - interaction.started
        return {"interaction": result}

    async def follow_up(self, request):
        interaction, body = await self._read(request)
        if interaction.acknowledged_after is None:
            raise Refusal(404, 10015, "Unknown Webhook")
        if interaction.deferred_flags is not None and not interaction.messages:  # it takes the placeholder's place
            body["flags"] = interaction.deferred_flags
        return await self._post(interaction, body)

    async def edit_original(self, request):
        interaction, body = await self._read(request)
        rules.check_content(body, editing=True)
        interaction.pressed.update(content=body["content"], components=body["components"])
        interaction.messages.append(interaction.pressed)
        return interaction.pressed

    async def _read(self, request):
        interaction = self._by_token[request.match_info["token"]]
        if request.content_type != "multipart/form-data":
            return interaction, await request.json()
        form = dict(await request.post())
        body = json.loads(form.pop("payload_json"))
        interaction.files |= {upload.filename: upload.file.read() for upload in form.values()}
        return interaction, body

    async def _post(self, interaction, body):
        rules.check_content(body)
        self.server.pings += rules.pings(body, default=("users",))
        bot = self.world.bot
        fields = {"type": 20, "flags": body.get("flags", 0), "components": body.get("components") or []}
        fields |= {"webhook_id": bot["id"], "application_id": bot["id"]}
        interaction.messages.append(
            message := self.world.add_message(interaction.channel, bot, body["content"], **fields)
        )
        if not message["flags"] & rules.EPHEMERAL:
            await self.server.gateway.announce("MESSAGE_CREATE", message)
        return message
