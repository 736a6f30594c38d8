"""Where the shipped config, personas and migrations are: inside the wheel, or at the top of a checkout."""

from pathlib import Path

_here = Path(__file__).parent
ROOT = _here / "_packaged" if (_here / "_packaged").is_dir() else _here.parents[1]

CONFIG = ROOT / "config.yaml"
ENV_EXAMPLE = ROOT / ".env.example"
PERSONAS = ROOT / "personas"
SCHEMAS = ROOT / "schemas"
MIGRATIONS = ROOT / "migrations"
