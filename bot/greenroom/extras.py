"""The optional groups of libraries, and asking for one that is missing."""

from importlib.util import find_spec

from greenroom.errors import UserError

MODULES = {
    "encryption": ("sqlcipher3",),
    "ray": ("ray",),
    "plots": ("matplotlib",),
    "train": ("peft", "accelerate", "matplotlib"),
}


def require_extra(extra: str, purpose: str) -> None:
    if missing := [name for name in MODULES[extra] if not find_spec(name)]:
        raise UserError(
            f"{purpose} needs the extra '{extra}' (missing: {', '.join(missing)}). "
            f'In Greenroom\'s folder, run: pip install ".[{extra}]"'
        )
