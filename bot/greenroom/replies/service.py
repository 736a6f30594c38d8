"""The one service behind every front end."""

import time
from collections import deque
from collections.abc import Callable, Collection

from greenroom.domain import ChannelRef, ChannelSettings, Message, Mode, ReplyRecord
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.personas.resolver import persona_in
from greenroom.prompt.text import INVISIBLE
from greenroom.replies.composing import Composer
from greenroom.replies.context import ContextBuilder
from greenroom.replies.frontend import Frontend, RemoteFrontend, ReplyRequest
from greenroom.replies.gate import Gate
from greenroom.replies.history import read_window
from greenroom.replies.inspection import Inspection, inspect
from greenroom.replies.intake import Intake
from greenroom.replies.job import ReplyJob
from greenroom.replies.lifecycle import ReplyLifecycle
from greenroom.replies.prefetch import Prefetcher
from greenroom.replies.privacy import Privacy
from greenroom.replies.queue import ReplyQueue
from greenroom.replies.reconciling import Reconciler
from greenroom.safety.content_filter import ContentFilter
from greenroom.safety.links import LINK
from greenroom.store.store import Store
from greenroom.tasks import Periodic
from greenroom.worker.interface import Worker
from greenroom.writing.hooks import Hooks

RECOVERY_SECONDS = 30
NOT_YOURS = "Only the person who asked, or a moderator, can do that."

# Says whether the person who gave a command may change the replies of this asker.
MayChange = Callable[[str], bool]


class ChatService:
    """What front ends call. Messages go to `intake` and deletions to `privacy`; the commands are methods here."""

    def __init__(self, catalog: Catalog, store: Store, worker: Worker) -> None:
        self.catalog = catalog
        self.hooks = Hooks()
        self.content_filter: ContentFilter | None = None
        self.gate = Gate(catalog)
        self._store = store
        self._queue = ReplyQueue()
        self._remote: RemoteFrontend | None = None
        self._recovery = Periodic(self.recover, name="Resuming replies", seconds=RECOVERY_SECONDS)

        self.privacy = Privacy(store, self.gate, self._queue)
        self.reconciler = Reconciler(store, self.privacy)
        self._contexts = ContextBuilder(store, self.hooks, self.privacy, self.reconciler)
        self._composer = Composer(store, worker, self.hooks, self._contexts)
        self._prefetcher = Prefetcher(catalog, store, worker, self._queue)
        self._lifecycle = ReplyLifecycle(
            catalog=catalog,
            store=store,
            worker=worker,
            queue=self._queue,
            privacy=self.privacy,
            contexts=self._contexts,
            composer=self._composer,
            prefetcher=self._prefetcher,
            on_postponed=self._recovery.retry_soon,
        )
        self.intake = Intake(
            catalog=catalog,
            store=store,
            gate=self.gate,
            queue=self._queue,
            privacy=self.privacy,
            lifecycle=self._lifecycle,
            prefetcher=self._prefetcher,
        )

    @property
    def recent_ms(self) -> deque[float]:
        """How long the latest replies took."""
        return self._composer.recent_ms

    async def close(self) -> None:
        await self.detach()
        await self._lifecycle.close()
        await self._prefetcher.close()
        await self.privacy.sweeper.stop()

    # A remote front end's connection

    def attach(self, frontend: RemoteFrontend) -> None:
        self._remote = frontend
        self.reconciler.attach(frontend)

    def connected(self) -> None:
        """The attached front end can now be used, so its unfinished replies resume and its old posts are checked."""
        self._recovery.run_now()
        self.reconciler.start_sweeping()

    async def detach(self) -> None:
        """Its replies that are under way stay pending, for the next time that it connects."""
        frontend = self._remote
        self._remote = None
        await self._recovery.stop()
        if frontend:
            await self._lifecycle.suspend(frontend)
        await self.reconciler.detach()

    async def recover(self) -> None:
        """Takes up whatever a restart or a fault has left unfinished."""
        await self.privacy.retry_postponed()
        # A job can end or start while the records are read, so those of either moment count as running.
        running = {job.record.id for job in self._queue}
        records = await self._store.replies.pending()
        running |= {job.record.id for job in self._queue}
        for record in records:
            if record.id not in running and self._remote and self._remote.owns(record.place):
                self._lifecycle.resume(record, self._remote)

    async def known_channels(self) -> list[tuple[ChannelRef, float | None]]:
        """Every channel of which anything is stored, with the time of its newest turn."""
        return await self._store.channels.known()

    async def recorded_posts(self, posts: Collection[str]) -> set[str]:
        return await self._store.posts.stored(posts)

    # Asking for a reply, and changing one

    async def ask(
        self,
        place: ChannelRef,
        frontend: Frontend,
        *,
        asker: str,
        persona: str | None,
        message: Message | None,
        seed: int | None = None,
    ) -> ReplyJob:
        """Has a persona answer a program's message or, without one, the channel's newest."""
        trigger = (await self.intake.record(message)).id if message else None
        role = persona_in(self.catalog, await self.settings_of(place), persona)
        record = await self._store.replies.add(place, persona=role.id, asker=asker, trigger=trigger)
        if not record:
            raise UserError("Nothing has been said in that channel. Give a text, or record one first.")
        return self._lifecycle.start(ReplyJob(ReplyRequest(record), frontend, seed=seed))

    async def greet(
        self, place: ChannelRef, role: ResolvedPersona, frontend: Frontend, *, asker: str, after: str | None = None
    ) -> ReplyJob | None:
        text = INVISIBLE.sub("", role.persona.greeting).strip()
        if not text or (await self.settings_of(place)).mode == "off":
            return None
        record = await self._store.replies.add_greeting(
            place, persona=role.id, speaker=role.persona.name, text=text, asker=asker, after=after
        )
        return self._lifecycle.start(ReplyJob(ReplyRequest(record), frontend))

    async def redo(
        self, place: ChannelRef, frontend: Frontend, *, reply: int | None, is_continuation: bool, may_change: MayChange
    ) -> ReplyJob:
        """Writes a reply again, or continues it. Without a `reply`, it is the one to the channel's latest question."""
        record = await self._find_reply(place, reply)
        if not may_change(record.asker):
            raise UserError(NOT_YOURS)
        role = self.catalog.roles.get(record.persona)
        if not (role and await read_window(self._store, role, record.trigger)):
            raise UserError("That reply's question or persona is gone, or the channel was reset since.")
        reopened = await self._store.replies.reopen(record.id)
        if not reopened:
            raise UserError("That reply is still being written.")
        request = ReplyRequest(reopened, is_redo=True)
        return self._lifecycle.start(
            ReplyJob(request, frontend, is_continuation=is_continuation, rate_limit_charged=False)
        )

    def stop(self, place: ChannelRef, *, reply: int | None, may_change: MayChange) -> None:
        jobs = [job for job in self._queue.active_in(place.id) if reply in (None, job.record.id)]
        if not jobs:
            raise UserError("Nothing is being written here.")
        permitted = [job for job in jobs if may_change(job.record.asker)]
        if not permitted:
            raise UserError(NOT_YOURS)
        for job in permitted:
            job.stop()

    async def inspect(self, channel: str) -> Inspection | None:
        return await inspect(channel, self.catalog, self._store, self._contexts)

    async def _find_reply(self, place: ChannelRef, reply: int | None) -> ReplyRecord:
        if reply is None:
            record = await self._store.replies.newest(place.id)
        else:
            record = await self._store.replies.get(place.id, reply)
        if not record:
            raise UserError("I have no such reply stored here.")
        # Its answer may have been deleted while no events came. A new one must then be posted, not edited in.
        if record.turn and await self.reconciler.check_turns(place, [record.turn], patience=RECOVERY_SECONDS):
            return await self._store.replies.get(place.id, record.id) or record
        return record

    # What a command posts for a member

    def charge(self, author: str) -> None:
        """Counts a command that posts against its author's rate limit."""
        if not self._lifecycle.charge(author):
            raise UserError("That's a lot of commands. Give me a minute.")

    async def check_echo(self, place: ChannelRef, text: str) -> None:
        """Raises UserError if the bot may not repeat a member's text. A server's AutoMod may not see what bots post."""
        if LINK.search(text):
            raise UserError("I don't post links or invites for members. Mention me in a message of your own instead.")
        if self.content_filter and await self.content_filter.rejects(place, text):
            raise UserError("This channel's filter does not let me post that.")

    # A channel's settings

    async def settings_of(self, place: ChannelRef) -> ChannelSettings:
        return await self._store.channels.get(place)

    async def current_persona(self, place: ChannelRef) -> ResolvedPersona:
        return persona_in(self.catalog, await self.settings_of(place))

    async def use_persona(self, place: ChannelRef, name: str) -> ResolvedPersona:
        role = self.catalog.role(name)
        self._queue.cancel(lambda record: record.place.id == place.id and not record.turn)
        await self._store.channels.configure(place, persona=role.id, preset=None)
        return role

    async def use_preset(self, place: ChannelRef, name: str) -> str:
        preset = self.catalog.preset_id(name)
        await self._store.channels.configure(place, preset=preset)
        return preset

    async def set_mode(self, place: ChannelRef, mode: Mode, *, chance: float, at: float) -> None:
        if mode == "off":
            self._queue.cancel(lambda record: place.id in (record.place.id, record.place.parent))
        changes: dict[str, str | float] = {"mode": mode, "chance": chance, "forgotten": False}
        if (await self.settings_of(place)).mode == "off":
            changes["closed_until"] = at  # What was said while it was off stays unread.
        await self._store.channels.configure(place, **changes)

    async def reset(self, place: ChannelRef, at: float | None = None) -> None:
        self._queue.cancel(lambda record: record.place.id == place.id)
        await self._store.channels.reset(place, at or time.time())
