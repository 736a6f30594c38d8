"""The real worker process around a scripted model, which misbehaves when its prompt says so.

Its first argument is a folder of marker files, which outlast a restart.
"""

import os
import sys
import time
from pathlib import Path

from greenroom.engine.model_files import locate
from greenroom.engine.vocabulary import Vocabulary
from greenroom.worker import process
from greenroom.worker.local import LocalWorker
from greenroom.worker.messages import Loading


class FaultyWorker(LocalWorker):
    def __init__(self, settings, markers):
        self.command = (sys.executable, "-m", "tests.faulty_worker", str(markers))
        super().__init__(settings)
        self.markers = markers

    @property
    def starts(self):
        return len((self.markers / "starts").read_text())


def load(send):
    from greenroom.engine.engine import Engine
    from tests.scripted import ScriptedRunner

    markers = Path(sys.argv[1])
    with (markers / "starts").open("a") as starts:
        starts.write(".")
    while (markers / "downloading").exists():
        time.sleep(0.01)
    send(Loading())
    if (markers / "unloadable").exists():
        raise MemoryError("no room for the weights")

    def script(prompt):
        print("a library talks on stdout", flush=True)
        if "out of memory" in prompt:
            raise MemoryError
        if "crash" in prompt:
            os._exit(139)
        if "stall" in prompt and not (markers / "stalled").exists():
            (markers / "stalled").touch()
            while not (markers / "go on").exists():
                time.sleep(0.01)
        return " la" * 1000 if "sing" in prompt else " All is well."

    vocabulary = Vocabulary(locate(sys.argv[2], weights=False))
    return Engine(ScriptedRunner(vocabulary, script), vocabulary), "a script"


if __name__ == "__main__":
    process.main(load)
