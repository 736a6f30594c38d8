"""Discord's errors, and what each means for the service."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from greenroom.replies.frontend import ChannelGone, FrontendError, PermanentError

API_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

# See https://discord.com/developers/docs/topics/opcodes-and-status-codes#json.
UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
UNKNOWN_WEBHOOK = 10015
TOO_MANY_WEBHOOKS_IN_CHANNEL = 30007
TOO_MANY_WEBHOOKS_IN_SERVER = 30058
INVALID_WEBHOOK_TOKEN = 50027
THREAD_ARCHIVED = 50083
TWO_FACTOR_REQUIRED = 60003


def code_of(error: BaseException) -> int | None:
    return error.code if isinstance(error, discord.HTTPException) else None


def is_refusal(error: BaseException) -> bool:
    """Whether Discord understood the request and said no. After any other error it may or may not have taken effect."""
    return isinstance(error, discord.HTTPException) and error.status in (400, 401, 403, 404)


@contextmanager
def as_frontend_errors() -> Iterator[None]:
    try:
        yield
    except API_ERRORS as error:
        if code_of(error) == UNKNOWN_CHANNEL:
            raise ChannelGone(str(error)) from None
        if is_refusal(error):
            raise PermanentError(str(error)) from None
        raise FrontendError(str(error) or type(error).__name__) from None
