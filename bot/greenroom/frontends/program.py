"""The front end of the Python API: a reply as an asynchronous stream of texts."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from greenroom.domain import Post
from greenroom.replies.frontend import Display, Publication, Reply, ReplyRequest
from greenroom.replies.notices import Notice
from greenroom.writing.scene import Draft


class ReplyStream(Display):
    """Collects one reply for a program. It buffers the drafts, so that a slow reader does not hold up the channel."""

    def __init__(self) -> None:
        self.reply: Reply | None = None
        self.problem = "The reply was cancelled."  # This is why there is no reply, if there is none.
        self._drafts: asyncio.Queue[str | None] = asyncio.Queue()

    def display(self, _request: ReplyRequest) -> Display:
        """It serves a single reply, and so is its own front end."""
        return self

    async def drafts(self) -> AsyncIterator[str]:
        """Yields the approved text so far, until the reply has ended."""
        while (text := await self._drafts.get()) is not None:
            yield text

    def draft(self, draft: Draft) -> None:
        self._drafts.put_nowait(draft.text)

    async def publish(self, reply: Reply) -> Publication:
        self.reply = reply
        return Publication()

    async def notice(self, notice: Notice) -> None:
        if notice.failed:
            self.problem = notice.text

    async def close(self, previous: Sequence[Post]) -> None:
        self._drafts.put_nowait(None)
