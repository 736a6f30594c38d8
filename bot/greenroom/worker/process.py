"""The worker's process: `python -m greenroom.worker.process MODEL DEVICE PRECISION`, spoken to over its pipes."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TYPE_CHECKING, BinaryIO

from greenroom.engine.model_files import ModelError, locate
from greenroom.logs import start_logging
from greenroom.worker.messages import HEADER, Cancel, CannotLoad, Loading, Ready, Submit, pack

if TYPE_CHECKING:
    from greenroom.engine.engine import Engine

Send = Callable[[object], None]


def main(load: Callable[[Send], tuple["Engine", str]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the bot, which then stops us
    incoming, outgoing = _take_pipes()
    inbox: SimpleQueue[Submit | Cancel] = SimpleQueue()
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
    # An error in a step, such as running out of memory, ends the process: a fresh one is the surest recovery.
    while True:
        while not (engine.busy and inbox.empty()):
            match inbox.get():
                case Submit(id, request):
                    engine.submit(id, request)
                case Cancel(id):
                    engine.cancel(id)
        send(engine.step())  # even an empty list, as a sign of life


def load_model(send: Send) -> tuple["Engine", str]:
    name, device, precision = sys.argv[1:]
    folder = locate(name, weights=True)
    send(Loading())
    from greenroom.engine.load import load

    return load(folder, device, precision)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off stdin and stdout, where a library's print would corrupt them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(pipe: BinaryIO, inbox: "SimpleQueue[Submit | Cancel]") -> None:
    """The pipe closes however the bot ends, so the worker never outlives it."""
    try:
        while header := pipe.read(HEADER.size):
            inbox.put(pickle.loads(pipe.read(*HEADER.unpack(header))))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(load_model)
