"""The REST routes for logging in and for channels."""

from aiohttp import web

from tests.local_discord import rules
from tests.local_discord.rules import Refusal


class Rest:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self.commands = []
        self.typing = []  # channel ids

    def routes(self):
        return [
            web.get("/users/@me", self.me),
            web.get("/oauth2/applications/@me", self.application),
            web.put("/applications/{application}/commands", self.sync),
            web.post("/channels/{channel}/typing", self.start_typing),
            web.post("/channels/{channel}/messages", self.send),
        ]

    async def me(self, request):
        return self.world.bot

    async def application(self, request):
        about = {"id": self.world.bot["id"], "name": "Greenroom", "description": "", "icon": None, "verify_key": ""}
        return about | {"bot_public": False, "bot_require_code_grant": False, "owner": self.world.owner}

    async def sync(self, request):
        commands = await request.json()
        rules.check_commands(commands)
        identity = {"application_id": self.world.bot["id"], "version": "1"}
        self.commands = [command | identity | {"id": self.world.new_id()} for command in commands]
        return self.commands

    async def start_typing(self, request):
        self.typing.append(self._writable(request)["id"])

    async def send(self, request):
        channel, body = self._writable(request), await request.json()
        rules.check_content(body)
        target = None
        if reference := body.get("message_reference"):
            if not self.world.bot_permissions(channel) & rules.HISTORY:
                raise Refusal(400, 160002, "Cannot reply without permission to read message history")
            target = self.world.messages.get(str(reference["message_id"]))
            rules.require(target or reference.get("fail_if_not_exists") is False, "message_reference is unknown")
        self.server.pings += rules.pings(body, target)
        message = self.world.add_message(channel, self.world.bot, body["content"], target, flags=body.get("flags", 0))
        self.server.posts.append(message)
        await self.server.gateway.dispatch("MESSAGE_CREATE", message)
        return message

    def _writable(self, request):
        channel = self.world.channel(request.match_info["channel"])
        if not self.world.bot_permissions(channel) & rules.SEND:
            raise Refusal(403, 50013, "Missing Permissions")
        return channel
