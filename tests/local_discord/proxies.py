"""Proxy bots, which post a member's message again under a character's name and delete the original.

They follow PluralKit's ProxyTagParser and ProxyService, and the proxy module of Tupperbox's published version.
Today's Tupperbox is closed, so its reply header is as other bots imitate it.
"""

import re


class ProxyBot:
    def __init__(self, server, name, characters):
        """`characters` maps each prefix to a character's name."""
        self.server, self.characters = server, characters
        self.webhook = server.webhooks.add(server.world.general, name, server.world.add_user(name, bot=True))

    async def proxy(self, original, *, deletes_first=False):
        """Both bots post first, but Discord does not promise to deliver the two events in that order."""
        if deletes_first:
            await self.server.delete(original)
        reposts = [
            await self.server.say_through(self.webhook, name, content, attachments=original["attachments"])
            for name, content in self.rewrite(original)
        ]
        if not deletes_first:
            await self.server.delete(original)
        return reposts

    def untag(self, text):
        (prefix,) = (prefix for prefix in self.characters if text.startswith(prefix))
        return self.characters[prefix], text.removeprefix(prefix).strip()


class PluralKit(ProxyBot):
    def rewrite(self, original):
        """The tag may follow a leading mention, which stays in front."""
        mention, text = re.fullmatch(r"(<@!?\d+>)?\s*(.*)", original["content"], re.DOTALL).groups("")
        name, text = self.untag(text)
        return [(name, f"{mention} {text}".strip())]


class Tupperbox(ProxyBot):
    def rewrite(self, original):
        """Each line with a tag becomes a post of its own, and a reply starts with a quote."""
        posts = [self.untag(line) for line in original["content"].splitlines()]
        if reference := original.get("message_reference"):
            quoted = self.server.world.messages[reference["message_id"]]
            link = f"https://discord.com/channels/{quoted['guild_id']}/{quoted['channel_id']}/{quoted['id']}"
            name, text = posts[0]
            posts[0] = name, f"> [Reply to](<{link}>): @{quoted['author']['username']}\n> {quoted['content']}\n{text}"
        return posts
