"""The replies that are under way, by channel."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from greenroom.domain import ReplyRecord, ReplyState
from greenroom.replies.job import ReplyJob


@dataclass
class _ChannelQueue:
    """A channel's replies hold the lock one after another, so that each sees the one before."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    jobs: list[ReplyJob] = field(default_factory=list)


class ReplyQueue:
    """Every job that has started and not yet ended."""

    def __init__(self) -> None:
        self._channels: dict[str, _ChannelQueue] = {}

    def __iter__(self) -> Iterator[ReplyJob]:
        return (job for channel in self._channels.values() for job in channel.jobs)

    def lock(self, channel: str) -> asyncio.Lock:
        return self._channels[channel].lock

    def active_in(self, channel: str) -> list[ReplyJob]:
        jobs = self._channels[channel].jobs if channel in self._channels else []
        return [job for job in jobs if job.state not in (ReplyState.CANCELLED, ReplyState.FAILED)]

    def add(self, job: ReplyJob) -> None:
        """A burst gets one answer: the newest message takes over from the same person's unanswered ones."""
        for other in self.active_in(job.record.place.id):
            if other.is_replaceable and _who_asks_whom(other) == _who_asks_whom(job):
                job.rate_limit_charged |= other.rate_limit_charged
                other.cancel()
        self._channels.setdefault(job.record.place.id, _ChannelQueue()).jobs.append(job)

    def discard(self, job: ReplyJob) -> None:
        channel = self._channels.get(job.record.place.id)
        if channel and job in channel.jobs:
            channel.jobs.remove(job)
            if not channel.jobs:
                del self._channels[job.record.place.id]

    def cancel(self, which: Callable[[ReplyRecord], bool]) -> None:
        for job in self:
            if which(job.record):
                job.cancel()


def _who_asks_whom(job: ReplyJob) -> tuple[str, str, str]:
    return job.record.asker, job.request.speaker, job.record.persona
