"""Finding the Discord token, and the other secrets."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from greenroom.config.files import read_text
from greenroom.errors import UserError

SECRETS = VARIABLE, API_KEY, DATABASE_KEY = "DISCORD_TOKEN", "GREENROOM_API_KEY", "GREENROOM_DB_KEY"
WHERE = "the Discord Developer Portal (your application > Bot > Reset Token)"
HOW_TO_SET = f"No Discord token is set: copy one from {WHERE} into a file named .env, as {VARIABLE}=your-token."


def find_secret(name: str, config_folder: Path) -> str | None:
    """From the environment, else `.env` beside the config file, else `.env` in the current folder."""
    secret = os.environ.get(name, "").strip()
    for path in (config_folder / ".env", Path(".env")):
        if not secret and path.is_file():
            secret = (dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False).get(name) or "").strip()
    return secret or None


def find_token(config_folder: Path) -> str | None:
    token = (find_secret(VARIABLE, config_folder) or "").strip("\"'").removeprefix("Bot ")
    if not token.isascii() or not token.isprintable() or " " in token:
        raise UserError(f"{VARIABLE} holds a space or a character that no token has: copy it again from {WHERE}.")
    return token or None
