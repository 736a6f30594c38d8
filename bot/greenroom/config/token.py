"""Finding the Discord token."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from greenroom.config.files import read_text
from greenroom.errors import UserError

VARIABLE = "DISCORD_TOKEN"
WHERE = "the Discord Developer Portal (your application > Bot > Reset Token)"
HOW_TO_SET = f"No Discord token is set: copy one from {WHERE} into a file named .env, as {VARIABLE}=your-token."


def find_token(config_folder: Path) -> str | None:
    """From the environment, else `.env` beside the config file, else `.env` in the current folder."""
    token = os.environ.get(VARIABLE, "").strip()
    for path in (config_folder / ".env", Path(".env")):
        if not token and path.is_file():
            token = (dotenv_values(stream=io.StringIO(read_text(path))).get(VARIABLE) or "").strip()
    token = token.strip("\"'").removeprefix("Bot ")
    if not token.isascii() or not token.isprintable() or " " in token:
        raise UserError(f"{VARIABLE} holds a space or a character that no token has: copy it again from {WHERE}.")
    return token or None
