import subprocess
import sys

import torch


def test_the_gpu_check_runs_on_whatever_device_there_is():
    device = "cuda" if torch.cuda.is_available() else "cpu"
    command = [sys.executable, "-m", "benchmarks.gpu", "--small", "--device", device]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "| Greenroom |" in result.stdout
