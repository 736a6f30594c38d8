"""Webhooks."""

from aiohttp import web

from tests.local_discord import rules
from tests.local_discord.rules import Refusal
from tests.local_discord.world import FORUM, TEXT, VOICE


class Webhooks:
    def __init__(self, server):
        self.server, self.world = server, server.world

    def routes(self):
        own = "/webhooks/{webhook}/{token:hook-[0-9]+}"
        return [
            web.get("/channels/{channel}/webhooks", self.list),
            web.post("/channels/{channel}/webhooks", self.create),
            web.patch("/webhooks/{webhook}", self.modify),
            web.post(own, self.execute),
            web.patch(own + "/messages/{message}", self.edit),
            web.delete(own + "/messages/{message}", self.delete),
        ]

    def add(self, channel, name, owner, avatar=None):
        id = self.world.new_id()
        webhook = {"id": id, "type": 1, "token": f"hook-{id}", "name": name, "avatar": avatar, "user": owner}
        webhook |= {"channel_id": channel["id"], "guild_id": channel["guild_id"], "application_id": owner["id"]}
        self.world.webhooks[id] = webhook
        return webhook

    def author(self, webhook, name):
        return {"id": webhook["id"], "username": name, "discriminator": "0000", "avatar": None, "bot": True}

    async def announce(self, webhook):
        await self.server.gateway.dispatch("WEBHOOKS_UPDATE", {key: webhook[key] for key in ("guild_id", "channel_id")})

    async def move(self, webhook, channel):
        """Discord does not say which of the two channels it announces, so this names only the less helpful one."""
        webhook["channel_id"] = channel["id"]
        await self.announce(webhook)

    async def list(self, request):
        channel = self._managed(request.match_info["channel"])
        return [webhook for webhook in self.world.webhooks.values() if webhook["channel_id"] == channel["id"]]

    async def create(self, request):
        channel, body = self._managed(request.match_info["channel"]), await request.json()
        rules.check_webhook_name(body["name"])
        rules.check_avatar(body.get("avatar"))
        if len(await self.list(request)) >= 15:
            raise Refusal(400, 30007, "Maximum number of webhooks reached (15)")
        if len(self.world.webhooks) >= self.world.most_webhooks:
            raise Refusal(400, 30058, "Maximum number of webhooks per guild reached")
        webhook = self.add(channel, body["name"], self.world.bot, body.get("avatar"))
        await self.announce(webhook)
        return webhook

    async def modify(self, request):
        webhook, body = self._webhook(request), await request.json()
        self._managed(webhook["channel_id"])
        rules.check_webhook_name(body["name"])
        rules.check_avatar(body.get("avatar"))
        webhook.update(body)
        await self.announce(webhook)
        return webhook

    async def execute(self, request):
        """A webhook speaks whatever the bot's own permissions are, and has neither replies nor nonces."""
        webhook, body = self._webhook(request), await request.json()
        rules.check_webhook_name(name := body.get("username", webhook["name"]))
        rules.require(len(body.get("avatar_url", "")) <= 2048, "avatar_url")
        self.server.limits.take_webhook_post(self.world.channel(webhook["channel_id"]))
        self.server.pings += rules.pings(body, default=("users",))
        fields = {"webhook_id": webhook["id"], "application_id": webhook["application_id"]}
        fields["picture"] = body.get("avatar_url") or webhook["avatar"]
        message = await self.server.rest.post(self._target(request), self.author(webhook, name), body, **fields)
        return message if request.query.get("wait") in ("1", "true", "True") else None

    async def edit(self, request):
        return await self.server.rest.change(self._own_message(request), await request.json())

    async def delete(self, request):
        await self.server.delete(self._own_message(request))

    def _own_message(self, request):
        webhook, message = self._webhook(request), self.world.message(request.match_info["message"])
        if (message.get("webhook_id"), message["channel_id"]) != (webhook["id"], self._target(request)["id"]):
            raise Refusal(404, 10008, "Unknown Message")
        return message

    def _target(self, request):
        home = self.world.channel(self._webhook(request)["channel_id"])
        if "thread_id" in request.query:
            thread = self.world.channel(request.query["thread_id"])
            rules.require(thread["parent_id"] == home["id"], "thread_id")
            return thread
        if home["type"] == FORUM:
            raise Refusal(400, 220001, "Webhooks posted to forum channels must have a thread_name or thread_id")
        return home

    def _webhook(self, request):
        if request.match_info["webhook"] not in self.world.webhooks:
            raise Refusal(404, 10015, "Unknown Webhook")
        return self.world.webhooks[request.match_info["webhook"]]

    def _managed(self, id):
        channel = self.world.channel(id)
        rules.require(channel["type"] in (TEXT, VOICE, FORUM), "this kind of channel has no webhooks")
        if not self.world.bot_permissions(channel) & rules.MANAGE_WEBHOOKS:
            raise Refusal(403, 50013, "Missing Permissions")
        if self.world.requires_2fa:
            raise Refusal(403, 60003, "Two factor is required for this operation")
        return channel
