"""The store, and its groups of queries."""

from pathlib import Path
from typing import Self

from greenroom.store.channels import Channels
from greenroom.store.database import connect
from greenroom.store.erasing import Erasing
from greenroom.store.posts import Posts
from greenroom.store.queue import Queue
from greenroom.store.replies import Replies
from greenroom.store.searching import Searching
from greenroom.store.turns import Turns
from greenroom.store.wiping import Wiping


class Store:
    """The open database."""

    def __init__(self, path: Path, key: str | None = None) -> None:
        self._key = key
        self.queue = queue = Queue(path)
        self.channels = Channels(queue)
        self.turns = Turns(queue)
        self.posts = Posts(queue)
        self.replies = Replies(queue)
        self.searching = Searching(queue)
        self.erasing = Erasing(queue)
        self.wiping = Wiping(queue)

    async def __aenter__(self) -> Self:
        self.queue.db = await self.queue.run(lambda: connect(self.queue.path, self._key))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.queue.run(self.queue.db.close)
        self.queue.thread.shutdown()
