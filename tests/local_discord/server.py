"""The server itself, and what members can do on it."""

import json

from aiohttp import web

from tests.local_discord.gateway import Gateway
from tests.local_discord.interactions import Interactions
from tests.local_discord.rest import Rest
from tests.local_discord.rules import Refusal
from tests.local_discord.world import World
from tests.waiting import until


class LocalDiscord:
    token = "local.test-token.0123456789"

    def __init__(self):
        self.world = World()
        self.gateway, self.rest, self.interactions = Gateway(self), Rest(self), Interactions(self)
        self.posts = []  # what the bot sent to channels
        self.pings = []
        self.refusals = []

    async def __aenter__(self):
        api = web.Application(middlewares=[self._as_discord])
        api.add_routes([*self.rest.routes(), *self.interactions.routes()])
        app = web.Application()
        app.add_routes([web.get("/gw", self.gateway.handle)])
        app.add_subapp("/api/v10", api)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.gateway_url = f"ws://127.0.0.1:{self.port}/gw"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @web.middleware
    async def _as_discord(self, request, handler):
        try:
            if "token" not in request.match_info and request.headers.get("Authorization") != f"Bot {self.token}":
                raise Refusal(401, 0, "401: Unauthorized")
            status, body = 200, await handler(request)
        except Refusal as refusal:
            self.refusals.append(refusal)
            status, body = refusal.status, {"code": refusal.code, "message": refusal.message}
        if body is None:
            return web.Response(status=204)
        # discord.py parses a body only if its type has no charset.
        return web.Response(status=status, body=json.dumps(body).encode(), headers={"Content-Type": "application/json"})

    async def say(self, content, channel=None, author=None, **fields):
        """`@bot` in the content stands for a mention of the bot."""
        world = self.world
        content = content.replace("@bot", f"<@{world.bot['id']}>")
        message = world.add_message(channel or world.general, author or world.mira, content, **fields)
        await self.gateway.dispatch("MESSAGE_CREATE", message)
        return message

    async def ask(self, content, channel=None, author=None, **fields):
        """Says something, and returns the bot's next post."""
        count = len(self.posts)
        await self.say(content, channel, author, **fields)
        await until(lambda: len(self.posts) > count)
        return self.posts[count]

    async def command(self, path, channel=None, user=None, permissions=0, **values):
        data = self.interactions.command_data(path, values)
        world = self.world
        interaction = await self.interactions.start(2, channel or world.general, user or world.mira, permissions, data)
        await until(lambda: interaction.messages)
        return interaction

    async def complete(self, path, **typed):
        data = self.interactions.command_data(path, typed, focused=[*typed][-1])
        interaction = await self.interactions.start(4, self.world.general, self.world.mira, 0, data)
        await until(lambda: interaction.choices is not None)
        return interaction.choices

    async def deny(self, channel, permissions):
        channel["permission_overwrites"] = [
            {"id": self.world.bot["id"], "type": 1, "allow": "0", "deny": str(permissions)}
        ]
        await self.gateway.dispatch("CHANNEL_UPDATE", channel)
