"""Files that a power cut or a full disk has cut short are noticed, and made or fetched again."""

import os
import shutil
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from greenroom.engine.model_files import ModelError, locate

COMMIT = "0" * 40
USE_A_KERNEL = """
import sys, torch
from pathlib import Path
from greenroom.engine.cpu.disk import keep_kernels
from greenroom.engine.cpu.sampler import CpuSampler
keep_kernels(Path(sys.argv[1]))
print(CpuSampler().draw(torch.tensor([[0.0, 1.0]]), torch.tensor([[0.5]])).item())
"""


def python(code, *arguments, **env):
    result = subprocess.run([sys.executable, "-c", code, *arguments], env=os.environ | env, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode().strip()


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.fixture
def hub(tiny):
    """A model hub on loopback that serves the tiny model's files."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            data = (tiny / self.path.rpartition("/")[2]).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_that_was_cut_short_is_fetched_again(tiny, tmp_path, hub):
    repository = tmp_path / "models--someone--tiny"
    snapshot = shutil.copytree(tiny, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    names = ("model.safetensors", "tokenizer.json")
    for name in names:
        cut_short(snapshot / name)
    code = "from greenroom.engine.model_files import locate; locate('someone/tiny', weights=True)"
    python(code, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="0", HF_HUB_DISABLE_TELEMETRY="1")
    assert all((snapshot / name).read_bytes() == (tiny / name).read_bytes() for name in names)


def test_a_file_that_is_cut_short_in_the_owners_folder_is_named(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "model")
    cut_short(folder / "model.safetensors")
    with pytest.raises(ModelError, match=r"model\.safetensors is cut short"):
        locate(str(folder), weights=True)


def test_a_kernel_whose_files_were_cut_short_is_compiled_again(tmp_path):
    assert python(USE_A_KERNEL, tmp_path) == "1"
    for pattern in ("*.nbi", "*.nbc"):
        (path,) = tmp_path.rglob(pattern)
        cut_short(path)
        assert python(USE_A_KERNEL, tmp_path) == "1"
    saved_at = path.stat().st_mtime_ns
    python(USE_A_KERNEL, tmp_path)
    assert path.stat().st_mtime_ns == saved_at  # whole files are left alone
