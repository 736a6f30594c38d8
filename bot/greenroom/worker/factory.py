"""Starting the kind of worker that the settings call for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from greenroom.config.credentials import API_KEY, find_secret
from greenroom.config.settings import Config, ModelSettings
from greenroom.extras import require_extra
from greenroom.worker.interface import Worker
from greenroom.worker.local import LocalWorker
from greenroom.worker.pool import Pool


@asynccontextmanager
async def open_worker(config: Config, model: ModelSettings) -> AsyncIterator[Worker]:
    if model.ray:
        require_extra("ray", "model.ray")
        from greenroom.worker.ray_cluster import RayWorkers

        async with RayWorkers(model) as workers:
            yield workers
    elif model.url:
        from greenroom.worker.remote import RemoteWorker

        key = find_secret(API_KEY, config.path.parent)
        async with RemoteWorker(model, model.layout(), key) as remote, Pool(remote, model) as pool:
            yield pool
    else:
        async with LocalWorker(model) as own, Pool(own, model) as pool:
            yield pool
