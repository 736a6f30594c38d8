"""A real Ray cluster of one node, on loopback, that reports to nobody."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from huggingface_hub.constants import HF_HOME
from platformdirs import user_cache_path

# The second keeps Ray on loopback, whatever its name suggests.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def local_ray():
    """Yields its address. Ray must not have been imported yet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with TemporaryDirectory(prefix="ray") as home, patch.dict(os.environ, QUIET | token):
        # Without this file Ray asks the clouds' metadata addresses where it is, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        env = os.environ | {"HOME": home, "HF_HOME": HF_HOME, "XDG_CACHE_HOME": str(user_cache_path())}
        options = ["--head", "--block", "--node-ip-address=127.0.0.1", f"--port={port}", "--num-cpus=2", "--num-gpus=0"]
        options += [
            "--include-dashboard=false",
            "--disable-usage-stats",
            f"--temp-dir={home}",
            "--object-store-memory=80000000",
        ]
        with Path(home, "log").open("w") as log:
            command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options]
            head = psutil.Popen(command, env=env, stdout=log, stderr=subprocess.STDOUT)
        try:
            while "runtime started" not in (said := Path(home, "log").read_text()):
                assert head.poll() is None, said
                time.sleep(0.1)
            yield f"127.0.0.1:{port}"
        finally:
            processes = [head, *head.children(recursive=True)] if head.poll() is None else []
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()
