"""The one service behind every front end."""

import asyncio
import logging
import secrets
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from greenroom.chat.foresight import Foresight
from greenroom.chat.types import Hooks, Message, Notice, Reply, Scene, Update
from greenroom.chat.view import View
from greenroom.chat.writer import Writer
from greenroom.config.catalog import Catalog, Role
from greenroom.engine.request import Request
from greenroom.engine.vocabulary import Vocabulary
from greenroom.errors import UserError, suggest
from greenroom.prompt.text import INVISIBLE
from greenroom.prompt.transcript import Transcript
from greenroom.store.records import Turn
from greenroom.store.store import Store, StoreError
from greenroom.worker.completion import Stopwatch
from greenroom.worker.interface import Busy, Worker, WorkerError

log = logging.getLogger(__name__)

LOST_FOR_WORDS = "I couldn't think of a reply. Try putting it another way."
TOO_BUSY = "I'm too busy just now. Please ask again in a moment."
BROKEN = "Something went wrong with that reply. Please try again."
WAITING_PER_CHANNEL = 16

Show = Callable[[Update], None]


class _Queue:
    """A channel's replies are written one after another, so that each sees the one before."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.tasks: set[asyncio.Task[None]] = set()


class Chat:
    def __init__(self, catalog: Catalog, vocabulary: Vocabulary, store: Store, worker: Worker) -> None:
        self.catalog = catalog
        self.vocabulary = vocabulary
        self.store = store
        self.hooks = Hooks()
        self._worker = worker
        self._transcript = Transcript(vocabulary)
        self._queues: WeakValueDictionary[str, _Queue] = WeakValueDictionary()
        self._foresight = Foresight(self._read_ahead)

    async def close(self) -> None:
        await self._foresight.close()

    async def hear(self, message: Message) -> Turn | None:
        """Stores the message, and returns its turn if it calls for an answer."""
        speaker, text = (INVISIBLE.sub("", part).strip() for part in (message.speaker, message.text))
        if not text:
            return None
        turn = await self.store.add_message(
            message.channel, message.author, speaker, text, message.post, opens=message.addressed
        )
        if turn and not message.addressed:
            self._foresight.heard(turn)
            return None
        return turn

    async def answer(self, trigger: Turn, seed: int | None = None, server: str = "") -> AsyncGenerator[Update, None]:
        """Drafts, then a Reply or a Notice of failure. It just ends if a reset or a persona switch cancels it.

        When the model is busy, each `server` gets an equal share of it.
        """
        queue = self._queues.setdefault(trigger.channel, _Queue())
        if len(queue.tasks) >= WAITING_PER_CHANNEL:
            yield Notice(TOO_BUSY)
            return
        updates: asyncio.Queue[Update | None] = asyncio.Queue()
        task = asyncio.create_task(self._answer_in_turn(queue, trigger, seed, server, updates.put_nowait))
        task.add_done_callback(lambda _: updates.put_nowait(None))
        task.add_done_callback(queue.tasks.discard)
        queue.tasks.add(task)
        try:
            while update := await updates.get():
                yield update
        finally:
            task.cancel()

    async def cast(self, channel: str) -> tuple[Role, str]:
        """Who speaks in a channel, and the id of the preset in force."""
        chosen = await self.store.channel(channel)
        roles, presets = self.catalog.roles, self.catalog.presets
        role = roles.get(chosen.persona or "") or roles[self.catalog.default]
        if chosen.preset in presets and chosen.persona in (None, role.id):
            return replace(role, decoding=presets[chosen.preset]), chosen.preset
        return role, role.persona.preset

    def role(self, name: str) -> Role:
        """By id or, since people type what they see, by name."""
        roles = self.catalog.roles
        wanted = name.strip().casefold()
        alike = (role for role in roles.values() if wanted in (role.id.casefold(), role.persona.name.casefold()))
        if role := roles.get(name) or next(alike, None):
            return role
        raise UserError(f"There is no persona '{name[:100]}'. {suggest(name[:100], roles)}")

    def preset_id(self, name: str) -> str:
        presets = self.catalog.presets
        alike = (id for id in presets if id.casefold() == name.strip().casefold())
        if found := name if name in presets else next(alike, None):
            return found
        raise UserError(f"There is no preset '{name[:100]}'. {suggest(name[:100], presets)}")

    async def use_persona(self, channel: str, name: str) -> Role:
        role = self.role(name)
        self._cancel(channel)
        await self.store.configure(channel, persona=role.id, preset=None)
        return role

    async def use_preset(self, channel: str, name: str) -> str:
        preset = self.preset_id(name)
        await self.store.configure(channel, preset=preset)
        return preset

    async def reset(self, channel: str) -> None:
        self._cancel(channel)
        await self.store.reset(channel)

    def _cancel(self, channel: str) -> None:
        if queue := self._queues.get(channel):
            for task in queue.tasks:
                task.cancel()

    async def _answer_in_turn(self, queue: _Queue, trigger: Turn, seed: int | None, server: str, show: Show) -> None:
        watch = Stopwatch()
        try:
            async with queue.lock:
                await self._drop_lost_choices(trigger.channel, show)
                await self._answer(trigger, secrets.randbits(31) if seed is None else seed, server, watch, show)
        except Busy:
            show(Notice(TOO_BUSY))
        except Exception as error:
            expected = isinstance(error, WorkerError | StoreError)
            log.error("No reply in channel %s: %s", trigger.channel, error, exc_info=not expected)
            show(Notice(BROKEN))

    async def _drop_lost_choices(self, channel: str, show: Show) -> None:
        chosen = await self.store.channel(channel)
        if chosen.persona and chosen.persona not in self.catalog.roles:
            await self.store.configure(channel, persona=None, preset=None)
            name = self.catalog.roles[self.catalog.default].persona.name
            show(Notice(f"The persona '{chosen.persona}' is gone, so {name} takes over.", failed=False))
        elif chosen.preset and chosen.preset not in self.catalog.presets:
            await self.store.configure(channel, preset=None)
            show(Notice(f"The preset '{chosen.preset}' is gone, so the persona's own is back.", failed=False))

    async def _answer(self, trigger: Turn, seed: int, server: str, watch: Stopwatch, show: Show) -> None:
        role, _ = await self.cast(trigger.channel)
        if not (view := await View.ending_with(trigger, role, self.store, self._transcript, self.hooks)):
            return
        prompt = await view.prompt(await self._notes(view.scene))
        request = Request(
            prompt, role.decoding.strategy(), seed, server=server or trigger.channel, channel=trigger.channel
        )
        written = await Writer(self._worker, self.vocabulary, self.hooks, view.scene, show).write(request, watch)
        if written is None:
            show(Notice(LOST_FOR_WORDS))
            return
        text, completion = written
        turn = await self.store.add_reply(trigger.channel, role.id, role.persona.name, text)
        show(Reply(role, turn, completion))
        self._foresight.replied(turn)

    async def _read_ahead(self, newest: Turn) -> None:
        if (queue := self._queues.get(newest.channel)) and queue.lock.locked():
            return
        role, _ = await self.cast(newest.channel)
        if view := await View.ending_with(newest, role, self.store, self._transcript, self.hooks):
            self._worker.read_ahead(newest.channel, await view.foresee())

    async def _notes(self, scene: Scene) -> list[str]:
        notes: list[str] = []
        for hook in self.hooks.context:
            try:
                notes += await hook(scene)
            except Exception:
                log.exception("A context hook failed, so the reply goes without its notes.")
        return notes
