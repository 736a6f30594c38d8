"""llama.cpp's server as a peer, on loopback."""

import asyncio
import socket
import subprocess
from contextlib import asynccontextmanager, suppress

import aiohttp

from benchmarks.common import SAMPLING


@asynccontextmanager
async def llama_server(program, gguf, threads, flash_attention, slots=1):
    """Yields `complete(prompt, tokens, slot)`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"-m": gguf, "-t": threads, "-np": slots, "-c": 1024 * slots, "-fa": flash_attention}
    options |= {"--host": "127.0.0.1", "--port": port, "--cache-ram": 0}
    arguments = [str(part) for option in options.items() for part in option]
    process = await asyncio.create_subprocess_exec(
        program, *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", raise_for_status=True) as http:
            await _healthy(http)

            async def complete(prompt, tokens, slot=0):
                body = {
                    "prompt": prompt,
                    "n_predict": tokens,
                    "ignore_eos": True,
                    "cache_prompt": True,
                    "id_slot": slot,
                }
                body |= SAMPLING | {"samplers": ["top_k", "temperature", "top_p"], "seed": 1}
                async with http.post("/completion", json=body) as response:
                    assert (await response.json())["tokens_predicted"] == tokens

            yield complete
    finally:
        process.kill()
        await process.wait()


async def _healthy(http):
    async with asyncio.timeout(120):
        while True:
            with suppress(aiohttp.ClientError):
                async with http.get("/health"):
                    return
            await asyncio.sleep(0.1)
