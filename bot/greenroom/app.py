"""Putting the parts together, and taking them apart in the right order."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from greenroom.config.catalog import Catalog
from greenroom.config.settings import Config
from greenroom.engine.model_files import locate
from greenroom.engine.vocabulary import Vocabulary
from greenroom.worker.local import LocalWorker

if TYPE_CHECKING:
    from greenroom.chat.service import Chat
    from greenroom.config.watch import Watcher

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class App:
    chat: "Chat"
    worker: LocalWorker
    watcher: "Watcher"


def load_vocabulary(config: Config) -> Vocabulary:
    return Vocabulary(locate(config.model.name, weights=False), config.model.window)


@asynccontextmanager
async def open_app(config: Config) -> AsyncIterator[App]:
    """The model may still be loading when this yields: `app.worker.ready()` waits for it."""
    async with LocalWorker(config.model) as worker:
        # Imported only now, so that it happens while the worker loads.
        from greenroom.chat.links import invents_a_link
        from greenroom.chat.lore import lore_notes
        from greenroom.chat.service import Chat
        from greenroom.config.watch import Watcher
        from greenroom.store.store import Store

        vocabulary = load_vocabulary(config)
        catalog = Catalog(config, vocabulary)
        for warning in catalog.warnings:
            log.warning("%s", warning)
        async with Watcher(catalog) as watcher, Store(config.database) as store:
            chat = Chat(catalog, vocabulary, store, worker)
            chat.hooks.context.append(lore_notes)
            chat.hooks.veto.append(invents_a_link)
            sweeping = asyncio.create_task(chat.privacy.keep_sweeping())
            try:
                yield App(chat, worker, watcher)
            finally:
                sweeping.cancel()
                await chat.close()
