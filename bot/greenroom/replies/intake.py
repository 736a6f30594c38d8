"""The way in for what people say: through the gate, into the store, and on to a reply if one is called for."""

from dataclasses import replace

from greenroom.domain import ChannelRef, ChannelSettings, Identity, Message, Turn
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolver import persona_in
from greenroom.prompt.text import INVISIBLE
from greenroom.replies.frontend import Frontend, ReplyRequest
from greenroom.replies.gate import Gate, Refused
from greenroom.replies.job import ReplyJob
from greenroom.replies.lifecycle import ReplyLifecycle
from greenroom.replies.prefetch import Prefetcher
from greenroom.replies.privacy import Privacy
from greenroom.replies.queue import ReplyQueue
from greenroom.replies.triggers import Triggers
from greenroom.store.store import Store


class Intake:
    """Takes messages and edits from every front end."""

    def __init__(
        self,
        *,
        catalog: Catalog,
        store: Store,
        gate: Gate,
        queue: ReplyQueue,
        privacy: Privacy,
        lifecycle: ReplyLifecycle,
        prefetcher: Prefetcher,
    ) -> None:
        self._catalog = catalog
        self._store = store
        self._gate = gate
        self._queue = queue
        self._privacy = privacy
        self._lifecycle = lifecycle
        self._prefetcher = prefetcher
        self._triggers = Triggers(catalog)

    async def check(self, message: Message) -> None:
        """Raises Refused if the gate would turn the message away."""
        await self._admit(message)

    async def check_command(self, place: ChannelRef, identity: Identity) -> None:
        """Raises Refused unless this person could be answered here just now."""
        await self._admit(Message(place, author=str(identity.user), speaker="", text="", identity=identity))

    async def hear(
        self, message: Message, frontend: Frontend, *, seed: int | None = None, rate_limited: bool = False
    ) -> ReplyJob | None:
        """Stores a message, and starts the reply to it if it calls for one. Raises Refused."""
        message, channel = await self._admit(message)
        if not message.text or self._privacy.was_deleted(message.post):
            return None
        role = persona_in(self._catalog, channel, message.persona)
        answers = self._triggers.should_answer(message, channel, role, self._queue.active_in(message.place.id))
        stored = await self._store.turns.add(message, role.id if answers else None, self._gate.admits)
        if not stored:
            return None
        turn, record = stored
        self._triggers.count(message, answered=bool(record))
        if not record:
            self._prefetcher.heard(message.place, turn)
            return None
        request = ReplyRequest(record, speaker=message.speaker, delay=self._triggers.delay(message))
        return self._lifecycle.start(ReplyJob(request, frontend, seed=seed, rate_limit_charged=not rate_limited))

    async def record(self, message: Message) -> Turn:
        """Stores a program's message, and nobody answers."""
        message = _cleaned(message)
        stored = await self._store.turns.add(message, None, self._gate.admits) if message.text else None
        if not stored:
            raise UserError("There is no text to record.")
        turn, _ = stored
        self._prefetcher.heard(message.place, turn)
        return turn

    async def edit(self, message: Message, frontend: Frontend) -> None:
        """Applies an edit of a stored message. Raises Refused if it would bring an erased one back, and may not."""
        assert message.post
        status = await self._store.posts.status(message.post)
        if status.stored:
            await self._privacy.edit(message)
        elif status.erased_by_edit:
            await self.hear(replace(message, late=True), frontend, rate_limited=True)

    async def author_of(self, post: str) -> str | None:
        """Whose message a stored post is. A proxy bot's repost is its sender's."""
        return (await self._store.posts.status(post)).author

    async def start_listening(self, question: Message) -> None:
        """Opens the channel's history ahead of a question, so that the messages that led up to it can be stored."""
        await self._store.channels.start_listening(question, self._gate.admits)

    async def unread_after(self, place: ChannelRef) -> str:
        """The post after which messages may have been missed. It is "0" if the channel has none stored."""
        return await self._store.posts.unread_after(place.id)

    async def note_gap(self, place: ChannelRef) -> None:
        """Keeps `unread_after` where it is, even across a restart, while newer messages are stored."""
        await self._store.posts.note_gap(place)

    async def close_gap(self, place: ChannelRef) -> None:
        await self._store.posts.close_gap(place.id)

    async def _admit(self, message: Message) -> tuple[Message, ChannelSettings]:
        """Returns the message as it would be stored, and its channel's settings."""
        message = _cleaned(message)
        quoted = await self._store.turns.of_post(message.quote.post) if message.quote and message.quote.post else None
        if quoted and quoted.persona:  # A reply to a persona asks that persona.
            message = replace(message, addressed=True, persona=message.persona or quoted.persona)
        standing = await self._store.channels.standing(message.place, message.author)
        refusal = self._gate.refusal(message, standing)
        if refusal:
            raise Refused(refusal)
        if message.quote and self._privacy.was_deleted(message.quote.post):
            message = replace(message, quote=None)
        return message, standing.channel


def _cleaned(message: Message) -> Message:
    return replace(
        message,
        speaker=INVISIBLE.sub("", message.speaker).strip(),
        text=INVISIBLE.sub("", message.text).strip(),
        quote=message.quote and _cleaned(message.quote),
    )
