"""What people can do on the local server."""

from tests.local_discord.world import now
from tests.waiting import until


def labels(message):
    return [button["label"] for row in message["components"] for button in row["components"]]


class Members:
    async def say(self, content, channel=None, author=None, **fields):
        """`@bot` in the content stands for a mention of the bot."""
        message = self.unseen(content, channel, author, **fields)
        await self.gateway.announce("MESSAGE_CREATE", message)
        return message

    def unseen(self, content, channel=None, author=None, **fields):
        """A message of which the bot gets no event."""
        world = self.world
        return world.add_message(channel or world.general, author or world.mira, self._mentioning(content), **fields)

    async def ask(self, content, channel=None, author=None, **fields):
        """Says something, and returns the bot's next post."""
        count = len(self.posts)
        await self.say(content, channel, author, **fields)
        await until(lambda: len(self.posts) > count)
        return self.posts[count]

    async def say_through(self, webhook, name, content, **fields):
        author, channel = self.webhooks.author(webhook, name), self.world.channels[webhook["channel_id"]]
        fields |= {"webhook_id": webhook["id"], "application_id": webhook["application_id"]}
        return await self.say(content, channel, author, **fields)

    async def edit(self, message, content):
        self.world.set_content(message, self._mentioning(content))
        message["edited_timestamp"] = now()
        await self.gateway.announce("MESSAGE_UPDATE", message)

    async def delete(self, *messages):
        for message in messages:
            self.world.remove_message(message)
        where = {key: messages[0][key] for key in ("channel_id", "guild_id") if key in messages[0]}
        if len(messages) > 1:
            await self.gateway.dispatch("MESSAGE_DELETE_BULK", where | {"ids": [message["id"] for message in messages]})
        else:
            await self.gateway.dispatch("MESSAGE_DELETE", where | {"id": messages[0]["id"]})

    def showing(self, channel=None):
        """The bot's posts that are still there."""
        channel = channel or self.world.general
        return [post for post in self.posts if post["id"] in self.world.by_channel[channel["id"]]]

    async def command(self, path, channel=None, user=None, permissions=0, **values):
        data = self.interactions.command_data(path, values)
        world = self.world
        interaction = await self.interactions.start(2, channel or world.general, user or world.mira, permissions, data)
        await until(lambda: interaction.messages)
        return interaction

    async def press(self, message, label, user=None, permissions=0):
        (button,) = (
            button for row in message["components"] for button in row["components"] if button["label"] == label
        )
        data, channel = (
            {"custom_id": button["custom_id"], "component_type": 2},
            self.world.channels[message["channel_id"]],
        )
        interaction = await self.interactions.start(3, channel, user or self.world.mira, permissions, data, message)
        await until(lambda: interaction.acknowledged_after is not None)
        return interaction

    async def complete(self, path, **typed):
        data = self.interactions.command_data(path, typed, focused=[*typed][-1])
        interaction = await self.interactions.start(4, self.world.general, self.world.mira, 0, data)
        await until(lambda: interaction.choices is not None)
        return interaction.choices

    async def deny(self, channel, permissions):
        overwrite = {"id": self.world.bot["id"], "type": 1, "allow": "0", "deny": str(permissions)}
        channel["permission_overwrites"] = [overwrite]
        await self.gateway.dispatch("CHANNEL_UPDATE", channel)

    async def open_channel(self, name, **fields):
        channel = self.world.add_channel(name, **fields)
        await self.gateway.dispatch("CHANNEL_CREATE", channel)
        return channel

    async def open_thread(self, parent):
        thread = self.world.add_thread(parent)
        await self.gateway.dispatch("THREAD_CREATE", thread)
        return thread

    async def set_thread(self, thread, **state):
        thread["thread_metadata"].update(state)
        await self.gateway.dispatch("THREAD_UPDATE", thread)

    async def remove_channel(self, channel):
        del self.world.channels[channel["id"]]
        await self.gateway.dispatch("THREAD_DELETE" if "thread_metadata" in channel else "CHANNEL_DELETE", channel)

    def _mentioning(self, content):
        return content.replace("@bot", f"<@{self.world.bot['id']}>")
