import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.processes import greenroom

CHECKOUT = Path(__file__).parents[2]


def test_a_wheel_runs_outside_the_checkout_with_its_own_personas_and_migrations(tmp_path):
    clone = shutil.copytree(
        CHECKOUT, tmp_path / "clone", ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "data")
    )
    (clone / "personas/trained").mkdir(exist_ok=True)
    (clone / "personas/trained/private.safetensors").touch()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=clone, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "private" in name]
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (tmp_path / "site/greenroom/_packaged/personas/only-here.yaml").write_text("name: Wheel\ndescription: Round.")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/config.yaml").touch()

    env = {"PYTHONPATH": str(tmp_path / "site")}
    result = greenroom(tmp_path / "work", "chat", "--json", "--persona", "only-here", stdin="hello\n", env=env)
    assert json.loads(result.stdout)["prompt"].endswith("hello\nWheel:")
    assert "config.yaml" in greenroom(tmp_path, "init", "fresh", env=env).stdout
