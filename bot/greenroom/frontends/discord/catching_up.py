"""Reading what the bot has not seen in a channel: the lead-up to its first mention, and what was said in a gap."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import discord

from greenroom.domain import Message
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.converter import MessageConverter
from greenroom.frontends.discord.history import PAGE, read_page
from greenroom.frontends.discord.members import MemberDirectory, identity_in
from greenroom.replies.frontend import Frontend, FrontendError, PermanentError
from greenroom.replies.gate import Refused
from greenroom.replies.service import ChatService
from greenroom.replies.triggers import RECENT_SECONDS
from greenroom.tasks import BackgroundTasks

log = logging.getLogger(__name__)

LEAD_UP = 30  # This many messages before the first mention are stored with it.
MOST_PAGES = 20
PATIENCE_SECONDS = 2.0  # New messages wait this long for the missed ones, and then go ahead of them.
SCANS_AT_ONCE = 8


@dataclass
class _Scan:
    """The reading of one channel. It is kept until it has succeeded."""

    channel: DiscordChannel
    question: Message | None  # The new message that set it off, if one did.
    first_tried_at: float = field(default_factory=time.time)
    task: asyncio.Task[None] = field(init=False)

    async def wait(self) -> None:
        await asyncio.wait([self.task], timeout=max(0, self.first_tried_at + PATIENCE_SECONDS - time.time()))


class CatchUp:
    """Reads each channel once after every gap in events."""

    def __init__(
        self,
        *,
        chat: ChatService,
        frontend: Frontend,
        converter: MessageConverter,
        members: MemberDirectory,
        on_failure: Callable[[], None],
    ) -> None:
        self._chat = chat
        self._frontend = frontend
        self._converter = converter
        self._members = members
        self._on_failure = on_failure
        self._caught_up: set[int] = set()
        self._scans: dict[int, _Scan] = {}
        self._arriving: Counter[int] = Counter()
        self._reading = asyncio.Semaphore(SCANS_AT_ONCE)
        self._tasks = BackgroundTasks()

    async def close(self) -> None:
        await self._tasks.close()

    def note_gap(self, channels: set[int] | None = None) -> None:
        """Events may have been lost in these channels, or in all. A scan that began before cannot vouch for them."""
        for scan in list(self._scans.values()):
            if channels is None or scan.channel.id in channels:
                self._restart(scan)
        if channels is None:
            self._caught_up.clear()
        else:
            self._caught_up -= channels

    def look_at(self, channel: DiscordChannel) -> None:
        """Starts a scan in the background. A channel with no history gets one only if a question was missed there."""
        if self._needs_reading(channel) and channel.id not in self._scans:
            self._start(_Scan(channel, question=None))

    def fell_behind(self, channel: DiscordChannel) -> None:
        """A message could not be taken in, so the channel is read again shortly."""
        self.note_gap({channel.id})
        self.look_at(channel)

    def retry_failed(self) -> None:
        for scan in list(self._scans.values()):
            if scan.task.done():
                self._restart(scan)

    @contextmanager
    def arriving(self, post: int) -> Iterator[None]:
        """Marks a message whose event is being handled, so that a scan does not take it for a missed one."""
        self._arriving[post] += 1
        try:
            yield
        finally:
            self._arriving -= Counter([post])

    def running_scan(self, channel: DiscordChannel) -> asyncio.Task[None] | None:
        scan = self._scans.get(channel.id)
        return scan.task if scan and not scan.task.done() else None

    async def before_greeting(self, channel: DiscordChannel) -> None:
        self.look_at(channel)
        await self._wait_for(channel)

    async def before_message(self, message: Message, channel: DiscordChannel) -> None:
        """Gives the messages before this one a moment to be stored first. Raises Refused if it may not be stored."""
        if not self._needs_reading(channel):
            return
        await self._chat.intake.check(message)
        await self._wait_for(channel)
        if self._needs_reading(channel) and channel.id not in self._scans:
            self._start(_Scan(channel, question=message))
            await self._wait_for(channel)
        if self._needs_reading(channel):
            await self._chat.intake.note_gap(channel.place)

    def _needs_reading(self, channel: DiscordChannel) -> bool:
        return channel.id not in self._caught_up and channel.may_read_history

    async def _wait_for(self, channel: DiscordChannel) -> None:
        if channel.id in self._scans:
            await self._scans[channel.id].wait()

    def _start(self, scan: _Scan) -> None:
        scan.task = self._tasks.start(self._run(scan), "Catching up")
        self._scans[scan.channel.id] = scan

    def _restart(self, scan: _Scan) -> None:
        scan.task.cancel()
        self._start(_Scan(scan.channel, question=None, first_tried_at=scan.first_tried_at))

    async def _run(self, scan: _Scan) -> None:
        channel = scan.channel
        try:
            is_caught_up = await self._read_and_store(scan)
        except PermanentError as error:
            log.warning("Channel %s cannot be read: %s", channel.id, error)
            is_caught_up = True  # Asking again would only count towards Discord's ban on refused requests.
        except FrontendError as error:
            log.warning("Channel %s could not be read yet: %s", channel.id, error)
            self._on_failure()
            return
        except Exception:
            self._on_failure()
            raise
        del self._scans[channel.id]
        if is_caught_up:
            self._caught_up.add(channel.id)

    async def _read_and_store(self, scan: _Scan) -> bool:
        """Returns False for a channel that has no history, and no reason to start one."""
        intake = self._chat.intake
        place = scan.channel.place
        settings = await self._chat.settings_of(place)
        if settings.mode == "off" or self._is_blocked(scan.channel):
            return False
        after = int(await intake.unread_after(place))
        async with self._reading:
            missed = await self._read(scan, after)

        if not (settings.listening and after):
            position, question = await self._first_question(scan, missed)
            if question:
                await intake.start_listening(question)
            elif not (await self._chat.settings_of(place)).listening:
                return False
            missed = missed[max(0, position - LEAD_UP) :]

        missed = [message for message in missed if self._converter.is_conversation(message)]
        await self._restore_members(scan.channel, missed)
        for message in missed:
            if message.id in self._arriving:  # It has its own event, and so will all that follow it.
                break
            with suppress(Refused):
                await intake.hear(await self._as_late(scan, message), self._frontend, rate_limited=True)
        await intake.close_gap(place)
        return True

    async def _read(self, scan: _Scan, after: int) -> list[discord.Message]:
        """The newest page, and more for as long as they could hold a question to answer. Oldest first."""
        before = int(scan.question.post) if scan.question and scan.question.post else None
        messages: list[discord.Message] = []
        for _ in range(MOST_PAGES):
            page = await read_page(scan.channel, before)
            messages += [message for message in page if message.id > after]
            if len(page) < PAGE or page[-1].id <= after or not self._is_recent(scan, page[-1]):
                break
            before = page[-1].id
        return messages[::-1]

    async def _first_question(self, scan: _Scan, missed: list[discord.Message]) -> tuple[int, Message | None]:
        """The first message that addresses the bot and may be answered, with its position among the missed ones."""
        converter = self._converter
        for position, message in enumerate(missed):
            if (
                self._is_recent(scan, message)
                and converter.is_conversation(message)
                and converter.is_addressed(message)
            ):
                question = await self._as_late(scan, message)
                with suppress(Refused):
                    await self._chat.intake.check(question)
                    if question.text:
                        return position, question
        return len(missed), scan.question

    def _is_blocked(self, channel: DiscordChannel) -> bool:
        """A channel that the owner's lists keep out is not even read."""
        if not channel.guild:
            return False
        return not self._chat.gate.lists_allow_channel(channel.place, identity_in(channel, channel.guild.me))

    def _is_recent(self, scan: _Scan, message: discord.Message) -> bool:
        return scan.first_tried_at - message.created_at.timestamp() < RECENT_SECONDS

    async def _as_late(self, scan: _Scan, message: discord.Message) -> Message:
        converted = await self._converter.convert(message, scan.channel)
        return replace(converted, late=True, received_at=scan.first_tried_at)

    async def _restore_members(self, channel: DiscordChannel, messages: list[discord.Message]) -> None:
        """A fetched message names a user but not the member, whose nickname and roles are needed."""
        guild = channel.guild
        if not guild:
            return
        lacking = [message for message in messages if isinstance(message.author, discord.User)]
        ids = list({message.author.id for message in lacking if not message.author.bot})
        found = await asyncio.gather(*(self._members.member(guild, id) for id in ids))
        members = dict(zip(ids, found, strict=True))
        for message in lacking:
            message.author = members.get(message.author.id) or message.author
