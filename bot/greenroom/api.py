"""The public API, for programs and for extensions."""

import asyncio
import functools
import inspect
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from greenroom.app import App, open_app
from greenroom.config.persona import Persona
from greenroom.config.settings import Config
from greenroom.domain import ChannelRef, Message, Turn
from greenroom.errors import UserError
from greenroom.extensions import Extensions
from greenroom.frontends.program import ReplyStream
from greenroom.replies.frontend import Frontend
from greenroom.replies.job import ReplyJob
from greenroom.writing.scene import Note, Scene

if TYPE_CHECKING:
    import discord

    from greenroom.frontends.discord.frontend import DiscordFrontend

__all__ = ["Greenroom", "NoReply", "Note", "Persona", "Scene", "Turn", "UserError", "open"]

HOOK_SECONDS = 10  # A hook that takes longer counts as failed.
AUTHOR = "api"

Notes = str | Note | Sequence[str | Note] | None
ContextHook = TypeVar("ContextHook", bound=Callable[[Scene], Notes | Awaitable[Notes]])
VetoHook = TypeVar("VetoHook", bound=Callable[[Scene, str], bool | Awaitable[bool]])
RewriteHook = TypeVar("RewriteHook", bound=Callable[[Scene, str], str | Awaitable[str]])


class NoReply(UserError):
    """The model was too busy or failed, every attempt was rejected, or the channel was reset meanwhile."""


class Greenroom:
    """A running bot, from `greenroom.open`. A channel is any name, or a discord.py channel."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._chat = app.chat
        self._extensions = Extensions()
        self._frontend: DiscordFrontend | None = None
        self._closing = AsyncExitStack()

    @property
    def personas(self) -> dict[str, Persona]:
        return {id: role.persona for id, role in self._chat.catalog.roles.items()}

    def add_persona(self, id: str, persona: Persona) -> None:
        """Until the program ends. It takes the place of any other with that id."""
        self._chat.catalog.define(id, persona)

    async def record(self, channel: "str | discord.abc.Messageable", text: str, *, speaker: str = "Narrator") -> None:
        """Adds to the channel's history, and nobody answers."""
        await self._chat.intake.record(Message(_place(channel), AUTHOR, speaker, text, addressed=False))

    async def ask(
        self,
        channel: "str | discord.abc.Messageable",
        text: str | None = None,
        *,
        speaker: str = "Friend",
        persona: str | None = None,
        seed: int | None = None,
    ) -> str:
        """A persona's answer to `text` or, without one, to the channel as it stands. Raises NoReply."""
        return [each async for each in self.stream(channel, text, speaker=speaker, persona=persona, seed=seed)][-1]

    async def stream(
        self,
        channel: "str | discord.abc.Messageable",
        text: str | None = None,
        *,
        speaker: str = "Friend",
        persona: str | None = None,
        seed: int | None = None,
    ) -> AsyncIterator[str]:
        """Like `ask`, but yields the whole approved text so far. The last is the reply."""
        stream = ReplyStream()
        job = await self._ask(channel, stream, text=text, speaker=speaker, persona=persona, seed=seed)
        try:
            async for so_far in stream.drafts():
                yield so_far
        finally:
            job.cancel()  # This matters only if the caller has left the loop early.
        if not stream.reply:
            raise NoReply(stream.problem)
        yield stream.reply.turn.text

    async def post(
        self,
        channel: "discord.abc.Messageable",
        text: str | None = None,
        *,
        speaker: str = "Narrator",
        persona: str | None = None,
    ) -> None:
        """Like `ask`, but the persona posts its answer in the Discord channel. It returns without waiting for that."""
        if not self._frontend or isinstance(channel, str):
            raise UserError("`post` needs a discord.py channel, and a client given to `attach`.")
        await self._ask(channel, self._frontend, text=text, speaker=speaker, persona=persona)

    async def reset(self, channel: "str | discord.abc.Messageable") -> None:
        """Personas no longer see what was said there. Nothing is deleted."""
        await self._chat.reset(_place(channel))

    async def attach(self, client: "discord.Client", *, commands: bool = True) -> None:
        """Has the personas answer through your own client. A `commands.Bot` also gets the slash commands, to sync."""
        from greenroom.frontends.discord.frontend import DiscordFrontend

        if self._frontend:
            raise UserError("A client is attached already.")
        frontend = DiscordFrontend(client, self._app)
        self._frontend = frontend
        self._closing.push_async_callback(frontend.stop)
        await frontend.start(with_commands=commands)
        if commands:
            await self._extensions.add_commands(client, self._closing)

    async def detach(self) -> None:
        """Closing does this too. Replies that are under way are finished at the next `attach`."""
        await self._closing.aclose()
        self._frontend = None

    def add_context(self, hook: ContextHook) -> ContextHook:
        """`hook(scene)` returns notes for the prompt. They go before the built-in ones, in the same allowance."""
        self._chat.hooks.context.insert(0, _limited(hook))
        return hook

    def add_veto(self, hook: VetoHook) -> VetoHook:
        """`hook(scene, text)` returns true to reject a reply, or the part of one that is about to be shown."""
        self._chat.hooks.veto.append(_limited(hook))
        return hook

    def add_rewrite(self, hook: RewriteHook) -> RewriteHook:
        """`hook(scene, text)` returns the text to post instead. Vetoes see that, and replies no longer stream."""
        self._chat.hooks.rewrite.append(_limited(hook))
        return hook

    async def _ask(
        self,
        channel: Any,
        frontend: Frontend,
        *,
        text: str | None,
        speaker: str,
        persona: str | None,
        seed: int | None = None,
    ) -> ReplyJob:
        place = _place(channel)
        return await self._chat.ask(
            place,
            frontend,
            asker=AUTHOR,
            persona=self._chat.catalog.role(persona).id if persona else None,
            message=None if text is None else Message(place, AUTHOR, speaker, text),
            seed=seed,
        )


@asynccontextmanager
async def open(config: str | os.PathLike[str] | None = None) -> AsyncIterator[Greenroom]:
    """Loads the config, the model and the extensions. Raises UserError if a file is wrong or the model cannot load."""
    async with open_app(Config.load(None if config is None else Path(config))) as app, extended(app) as room:
        await app.ready()
        yield room


@asynccontextmanager
async def extended(app: App) -> AsyncIterator[Greenroom]:
    """The API over an open app, with the config's extensions loaded."""
    room = Greenroom(app)
    async with room._closing:
        await room._extensions.load(app.chat.catalog.config, room)
        yield room


def _place(channel: Any) -> ChannelRef:
    if isinstance(channel, str):
        return ChannelRef(f"api:{channel}")
    from greenroom.frontends.discord.channels import DiscordChannel

    return DiscordChannel(channel).place


def _limited(hook: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """Plain functions will do, too."""

    @functools.wraps(hook)
    async def limited(*arguments: Any) -> Any:
        async with asyncio.timeout(HOOK_SECONDS):
            result = hook(*arguments)
            return await result if inspect.isawaitable(result) else result

    return limited
