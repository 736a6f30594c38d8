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
        self.intents = self.heartbeats = self.sessions = self.resumes = 0
        self.close_codes = []
        self._events = []  # of this session, for a resume

    @property
    def with_content(self):
        return bool(self.intents & MESSAGE_CONTENT)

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
            elif payload["op"] == 6:
                await self._resume(socket, payload["d"])
        self.close_codes.append(socket.close_code)
        if self.socket is socket:
            self.socket = None
        return socket

    def go_quiet(self):
        """Events stop reaching the bot. Returns what ends the connection, and says whether it can be resumed."""
        socket, self.socket = self.socket, None
        return lambda resumable: socket.send_json({"op": 7, "d": None} if resumable else {"op": 9, "d": False})

    async def _identify(self, socket, identity):
        if identity["token"] != self.server.token:
            await socket.close(code=4004)
        elif identity["intents"] & MESSAGE_CONTENT and not self.content_intent_allowed:
            await socket.close(code=4014)
        else:
            self.socket, self.intents, self._events = socket, identity["intents"], []
            ready = {
                "v": 10,
                "shard": identity.get("shard", [0, 1]),
                "user": self.world.bot,
                "session_id": f"session-{self.sessions + 1}",
                "resume_gateway_url": self.server.gateway_url,
                "guilds": [{"id": id, "unavailable": True} for id in self.world.guilds],
                "application": {"id": self.world.bot["id"], "flags": 0},
            }
            await self.dispatch("READY", ready)
            for id in self.world.guilds:
                await self.dispatch("GUILD_CREATE", self.world.guild(id))
            self.sessions += 1

    async def _resume(self, socket, session):
        if session["session_id"] != f"session-{self.sessions}":
            await socket.send_json({"op": 9, "d": False})
            return
        for event in self._events[session["seq"] :]:
            await socket.send_str(event)
        self.socket = socket
        await self.dispatch("RESUMED", {})
        self.resumes += 1

    async def announce(self, event, message):
        await self.dispatch(event, self.world.as_sent(message, self.with_content, with_member=True))

    async def dispatch(self, event, data):
        if event.startswith("MESSAGE_") and not self.intents & (
            GUILD_MESSAGES if "guild_id" in data else DIRECT_MESSAGES
        ):
            return
        self._events.append(json.dumps({"op": 0, "t": event, "s": len(self._events) + 1, "d": data}))
        if self.socket is not None and not self.socket.closed:
            try:
                await self.socket.send_str(self._events[-1])
            except ConnectionError:  # the bot was killed
                self.socket = None
