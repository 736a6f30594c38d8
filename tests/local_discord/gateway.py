"""The gateway websocket."""

import json

from aiohttp import WSMsgType, web

from tests.local_discord.rules import DIRECT_MESSAGES, GUILD_MESSAGES, MESSAGE_CONTENT

HEARTBEAT_MS = 250


class Gateway:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self.content_intent_allowed = True
        self.socket = None
        self.intents = self.heartbeats = self.sessions = self._sequence = 0
        self.close_codes = []

    async def handle(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": HEARTBEAT_MS}})
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                break
            payload = json.loads(frame.data)
            if payload["op"] == 1:
                self.heartbeats += 1
                await socket.send_json({"op": 11})
            elif payload["op"] == 2:
                await self._identify(socket, payload["d"])
        self.close_codes.append(socket.close_code)
        if self.socket is socket:
            self.socket = None
        return socket

    async def _identify(self, socket, identity):
        if identity["token"] != self.server.token:
            await socket.close(code=4004)
        elif identity["intents"] & MESSAGE_CONTENT and not self.content_intent_allowed:
            await socket.close(code=4014)
        else:
            self.socket, self.intents, self._sequence = socket, identity["intents"], 0
            ready = {
                "v": 10,
                "user": self.world.bot,
                "session_id": f"session-{self.sessions}",
                "resume_gateway_url": self.server.gateway_url,
                "guilds": [{"id": self.world.guild_id, "unavailable": True}],
                "application": {"id": self.world.bot["id"], "flags": 0},
            }
            await self.dispatch("READY", ready)
            await self.dispatch("GUILD_CREATE", self.world.guild())
            self.sessions += 1

    async def dispatch(self, event, data):
        if event.startswith("MESSAGE_") and not self.intents & (
            GUILD_MESSAGES if "guild_id" in data else DIRECT_MESSAGES
        ):
            return
        if self.socket is not None and not self.socket.closed:
            self._sequence += 1
            await self.socket.send_json({"op": 0, "t": event, "s": self._sequence, "d": data})
