"""Putting the parts together, and taking them apart in the right order."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom.config.settings import Config, ModelSettings
from greenroom.personas.catalog import Catalog
from greenroom.worker.factory import open_worker
from greenroom.worker.interface import Worker
from greenroom.worker.reviewer import Reviewer

if TYPE_CHECKING:
    from greenroom.personas.watch import Watcher
    from greenroom.replies.service import ChatService
    from greenroom.store.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class App:
    """The running parts of a bot, before any front end is attached."""

    chat: "ChatService"
    worker: Worker
    watcher: "Watcher"
    reviewer: Reviewer | None = None

    async def ready(self) -> None:
        """Raises UserError if a model cannot be loaded."""
        await self.worker.ready()
        if self.reviewer:
            await self.reviewer.ready()


@asynccontextmanager
async def open_app(
    config: Config, *, model: ModelSettings | None = None, database: Path | None = None
) -> AsyncIterator[App]:
    """The models may still be loading when this yields. `model` and `database` stand in for the config's."""
    model = model or config.model
    async with open_worker(config, model) as worker, Reviewer(model.ranker) as reviewer:
        # Imported only now, so that it happens while the workers load.
        from greenroom.personas.watch import Watcher
        from greenroom.replies.service import ChatService
        from greenroom.store.store import Store

        catalog = Catalog(config, model)
        for warning in catalog.warnings:
            log.warning("%s", warning)
        stored = (database, None) if database else (config.database, config.database_key)
        async with Watcher(catalog) as watcher, Store(*stored) as store:
            chat = ChatService(catalog, store, worker)
            add_built_in_hooks(chat, store, reviewer)
            chat.privacy.sweeper.run_now()
            try:
                yield App(chat, worker, watcher, reviewer)
            finally:
                await chat.close()


def add_built_in_hooks(chat: "ChatService", store: "Store", reviewer: Reviewer) -> None:
    from greenroom.memory.lore import lore_notes
    from greenroom.memory.recall import Recall
    from greenroom.safety.content_filter import ContentFilter
    from greenroom.safety.links import made_up_link
    from greenroom.writing.ranking import Reranker

    content_filter = ContentFilter(chat.catalog, reviewer)
    chat.content_filter = content_filter
    chat.hooks.context += [lore_notes, Recall(chat.catalog, store, reviewer)]
    if not chat.catalog.model.url:  # a server gives one sample
        chat.hooks.rank.append(Reranker(reviewer))
    chat.hooks.veto += [made_up_link, content_filter.listed_word, content_filter.abusive]
