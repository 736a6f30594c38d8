import asyncio


async def until(condition, seconds=120):
    """The limit only ends a test that would hang; it is not a claim about speed."""
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.002)
