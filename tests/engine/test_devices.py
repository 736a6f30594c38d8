import pytest
import torch

from greenroom.engine.devices import choose_device, unused_card_advice
from greenroom.engine.model_files import ModelError


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: int(cuda))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto").type == chosen


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(ModelError, match="no cuda:99"):
        choose_device("cuda:99")


def test_a_card_beside_a_cpu_only_torch_gets_the_command_that_fixes_it(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert unused_card_advice() is None
    for name in ("nvidia-smi", "nvidia-smi.exe"):
        (tmp_path / name).touch(0o755)
    assert "--torch-backend=auto" in unused_card_advice()
