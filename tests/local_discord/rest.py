"""The REST routes for logging in, and for channels and their messages."""

import asyncio

from aiohttp import web

from tests.local_discord import rules
from tests.local_discord.rules import Refusal
from tests.local_discord.world import THREAD, VOICE, age, now


class Rest:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self.commands = []
        self.typing = []  # channel ids
        self.edits = []  # the new content of each
        self.page_seconds = 0  # that reading a page of history takes
        self._by_nonce = {}

    def routes(self):
        return [
            web.get("/users/@me", self.me),
            web.get("/users/@me/guilds", self.guilds),
            web.get("/gateway/bot", self.gateway),
            web.get("/oauth2/applications/@me", self.application),
            web.put("/applications/{application}/commands", self.sync),
            web.get("/guilds/{guild}/members/{user}", self.member),
            web.get("/channels/{channel}", self.channel),
            web.post("/channels/{channel}/typing", self.start_typing),
            web.get("/channels/{channel}/messages", self.history),
            web.get("/channels/{channel}/messages/{message}", self.message),
            web.post("/channels/{channel}/messages", self.send),
            web.patch("/channels/{channel}/messages/{message}", self.edit),
            web.delete("/channels/{channel}/messages/{message}", self.delete),
        ]

    async def gateway(self, request):
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        return {"url": self.server.gateway_url, "shards": 1, "session_start_limit": limit}

    async def me(self, request):
        return self.world.bot

    async def guilds(self, request):
        return [{"id": id, "name": "The Harbour"} for id in self.world.guilds]

    async def application(self, request):
        about = {"id": self.world.bot["id"], "name": "Greenroom", "description": "", "icon": None, "verify_key": ""}
        return about | {"bot_public": self.world.public_bot, "bot_require_code_grant": False, "owner": self.world.owner}

    async def sync(self, request):
        commands = await request.json()
        rules.check_commands(commands)
        identity = {"application_id": self.world.bot["id"], "version": "1"}
        self.commands = [command | identity | {"id": self.world.new_id()} for command in commands]
        return self.commands

    async def member(self, request):
        user = self.world.users[request.match_info["user"]]
        if user["id"] in self.world.strangers:
            raise Refusal(404, 10007, "Unknown Member")
        return self.world.member(user) | {"user": user}

    async def channel(self, request):
        return self.world.channel(request.match_info["channel"])

    async def start_typing(self, request):
        self.typing.append(self._writable(request)["id"])

    async def history(self, request):
        """Newest first. Without the permission there is no error, only an empty list."""
        channel, query = await self.channel(request), request.query
        if channel["type"] == VOICE and not self.world.bot_permissions(channel):
            raise Refusal(403, 50001, "Missing Access")
        rules.require(1 <= (limit := int(query.get("limit", 50))) <= 100, "limit")
        ids = sorted(map(int, self.world.by_channel[channel["id"]]))
        if "after" in query:
            ids = [id for id in ids if id > int(query["after"])][:limit]
        else:
            ids = [id for id in ids if id < int(query.get("before", 1 << 64))][-limit:]
        if not self.world.bot_permissions(channel) & rules.HISTORY:
            ids = []
        page = [self.world.as_sent(self.world.messages[str(id)], self.server.gateway.with_content) for id in ids[::-1]]
        await asyncio.sleep(self.page_seconds)
        return page

    async def message(self, request):
        if not self.world.bot_permissions(await self.channel(request)) & rules.HISTORY:
            raise Refusal(403, 50001, "Missing Access")
        return self.world.as_sent(self.world.message(request.match_info["message"]), self.server.gateway.with_content)

    async def send(self, request):
        channel, body = self._writable(request), await request.json()
        if body.get("enforce_nonce") and body["nonce"] in self._by_nonce:
            return self.world.message(self._by_nonce[body["nonce"]])
        target = None
        if reference := body.get("message_reference"):
            if not self.world.bot_permissions(channel) & rules.HISTORY:
                raise Refusal(400, 160002, "Cannot reply without permission to read message history")
            target = self.world.messages.get(str(reference["message_id"]))
            rules.require(target or reference.get("fail_if_not_exists") is False, "message_reference is unknown")
        self.server.pings += rules.pings(body, target)
        message = await self.post(channel, self.world.bot, body, reply_to=target)
        self._by_nonce[body.get("nonce")] = message["id"]
        return message

    async def edit(self, request):
        message = self.world.message(request.match_info["message"])
        if message["author"] is not self.world.bot:
            raise Refusal(403, 50005, "Cannot edit a message authored by another user")
        return await self.change(message, await request.json())

    async def delete(self, request):
        channel, message = await self.channel(request), self.world.message(request.match_info["message"])
        if message["author"] is not self.world.bot and not self.world.bot_permissions(channel) & rules.MANAGE_MESSAGES:
            raise Refusal(403, 50013, "Missing Permissions")
        await self.server.delete(message)

    async def post(self, channel, author, body, **fields):
        """What sending as the bot and through a webhook have in common."""
        rules.check_content(body)
        if state := channel.get("thread_metadata"):
            if state["locked"]:
                raise Refusal(403, 160005, "Thread is locked")
            if state["archived"]:
                await self.server.set_thread(channel, archived=False)
        fields |= {"flags": body.get("flags", 0), "components": body.get("components") or []}
        message = self.world.add_message(channel, author, body["content"], **fields)
        self.server.posts.append(message)
        await self.server.gateway.announce("MESSAGE_CREATE", message)
        return message

    async def change(self, message, body):
        rules.check_content(body, editing=True)
        if self.world.channel(message["channel_id"]).get("thread_metadata", {}).get("archived"):
            raise Refusal(400, 50083, "Thread is archived")
        if age(message) > 3600:
            self.server.limits.take_old_edit(self.world.channel(message["channel_id"]))
        if "flags" in body:
            message["flags"] = body["flags"]
        if "content" in body:  # each such edit works out the pings afresh
            self.server.pings += rules.pings(body)
            self.world.set_content(message, body["content"])
            self.edits.append(body["content"])
        if "components" in body:
            message["components"] = body["components"]
        message["edited_timestamp"] = now()
        await self.server.gateway.announce("MESSAGE_UPDATE", message)
        return message

    def _writable(self, request):
        channel = self.world.channel(request.match_info["channel"])
        if not self.world.bot_permissions(channel) & (
            rules.SEND_IN_THREADS if channel["type"] == THREAD else rules.SEND
        ):
            raise Refusal(403, 50013, "Missing Permissions")
        return channel
