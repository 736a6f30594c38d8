"""Applying saved edits while the bot runs."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path
from typing import Self

from watchfiles import Change, awatch

from greenroom.personas.catalog import SUFFIXES, Catalog, Report
from greenroom.tasks import start_task

log = logging.getLogger(__name__)

WATCHED = (*SUFFIXES, ".png", ".jpg", ".jpeg", ".gif")  # a picture can be what a persona was missing
RETRY_SECONDS = 30


class Watcher:
    """Reloads the catalog whenever one of its files is saved."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lock = asyncio.Lock()
        self._stop = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._watching = start_task(self._keep_watching(), "Watching the settings")
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop.set()  # cancelling would leave the library's thread running for seconds
        await self._watching

    async def reload(self) -> Report:
        async with self._lock:
            report = await asyncio.to_thread(self._catalog.reload)
        for warning in report.warnings:
            log.warning("%s", warning)
        for error in report.errors:
            log.error("%s The last good version stays in use.", error)
        if not report.errors:
            log.info("Reloaded %d personas and %d presets.", len(self._catalog.roles), len(self._catalog.presets))
        return report

    async def _keep_watching(self) -> None:
        while not self._stop.is_set():
            try:
                await self._watch()
            except Exception:  # A folder can vanish, or the system can run out of watches.
                log.exception("Saved edits go unnoticed for %d seconds. /reload still works.", RETRY_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stop.wait(), RETRY_SECONDS)

    async def _watch(self) -> None:
        """Watches folders rather than files, because many editors save by replacing the file."""
        config = self._catalog.config.path.resolve()
        personas = self._catalog.folder.resolve()

        def matters(_change: Change, name: str) -> bool:
            path = Path(name)
            return path in (config, personas) or (path.parent == personas and path.suffix.lower() in WATCHED)

        folders = filter(Path.is_dir, {config.parent, personas.parent, personas})
        async for changes in awatch(
            *folders, watch_filter=matters, recursive=False, debounce=500, stop_event=self._stop
        ):
            await self.reload()
            if any(Path(name) == personas for _, name in changes):
                return  # The folder itself was replaced, so the new one has to be watched.
