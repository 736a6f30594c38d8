"""What every worker's process does: loads something, and serves it over its pipes."""

import ctypes
import os
import pickle
import platform
import signal
import threading
import time
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, cast

from greenroom.engine.model_files import ModelError
from greenroom.engine.request import Event, Token
from greenroom.logs import start_logging
from greenroom.worker.messages import (
    HEADER,
    Cancel,
    CannotLoad,
    Command,
    ReadAhead,
    Ready,
    Scores,
    Submit,
    pack,
)

if TYPE_CHECKING:
    from greenroom.engine.engine import Engine

Send = Callable[[object], None]

# After its first, a reply's tokens travel a few at a time: each send wakes the bot, which takes a core from the model.
SEND_EVERY = 0.04  # seconds


class Server(Protocol):
    @property
    def busy(self) -> bool: ...

    def submit(self, id: int, request: Any) -> None: ...

    def cancel(self, id: int) -> None: ...

    def step(self) -> Sequence[Event | Scores]: ...


def main(load: Callable[[Send], tuple[Server, str]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the bot, which then stops us
    incoming, outgoing = _take_pipes()
    inbox: SimpleQueue[Command] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, inbox), daemon=True).start()
    start_logging()

    def send(message: object) -> None:
        try:
            outgoing.write(pack(message))
            outgoing.flush()
        except OSError:
            os._exit(0)

    try:
        engine, where = load(send)
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        advice = f"The model could not be loaded ({cause}). Check model.name, and that there is memory for it."
        send(CannotLoad(str(error) if isinstance(error, ModelError) else advice))
        os._exit(1)
    send(Ready(where))
    _serve(engine, inbox, send)


def _serve(engine: Server, inbox: SimpleQueue[Command], send: Send) -> None:
    """An error in a step, such as running out of memory, ends the process: a fresh one is the surest recovery."""
    events: list[Event | Scores] = []
    last_sent = 0.0
    has_answered = False
    while True:
        while not (engine.busy and inbox.empty()):
            match inbox.get():
                case Submit(id, request):
                    engine.submit(id, request)
                    last_sent = 0
                case Cancel(id):
                    engine.cancel(id)
                case ReadAhead(channel, prompts, _, adapter):
                    cast("Engine", engine).read_ahead(channel, prompts, adapter)
        events += engine.step()
        ended = any(not isinstance(event, Token) for event in events)
        if ended or time.monotonic() - last_sent > SEND_EVERY:
            send(events)  # even an empty list, as a sign of life
            if events:
                last_sent = time.monotonic()
            events = []
        if ended and not has_answered:
            has_answered = True
            _return_freed_memory()


def _return_freed_memory() -> None:
    """Loading a model and its adapter frees much memory, which glibc would otherwise keep for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off stdin and stdout, where a library's print would corrupt them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(pipe: BinaryIO, inbox: SimpleQueue[Command]) -> None:
    """The pipe closes however the bot ends, so the worker never outlives it."""
    try:
        while header := pipe.read(HEADER.size):
            inbox.put(pickle.loads(pipe.read(*HEADER.unpack(header))))
    finally:
        os._exit(0)
