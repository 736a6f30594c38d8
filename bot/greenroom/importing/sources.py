"""Opening a card or a preset in whatever it came wrapped in: JSON, YAML, a PNG or a CHARX archive."""

import base64
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from greenroom.config.document import Document
from greenroom.config.files import MAX_BYTES, as_text, read_bytes
from greenroom.errors import UserError

FILE_BYTES = 50_000_000
MOST_PIXELS = 40_000_000
AVATAR_SIDE = 512
DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
    Image.DecompressionBombError,
)


@dataclass(frozen=True)
class Source:
    fields: dict[str, Any]
    picture: bytes | None = None  # a small PNG, without the card inside it


def open_source(path: Path) -> Source:
    data = read_bytes(path, FILE_BYTES)
    try:
        if data.startswith(b"\x89PNG"):
            return _from_png(path, data)
        if zipfile.is_zipfile(io.BytesIO(data)):
            return _from_charx(path, data)
        return Source(_fields(path, data, is_json=path.suffix.lower() not in (".yaml", ".yml")))
    except json.JSONDecodeError as error:
        raise UserError(f"{path}:{error.lineno}: not valid JSON ({error.msg}). Export the card again.") from None
    except DAMAGE as error:
        raise UserError(f"{path}: the file is damaged ({error}). Download or export it again.") from None


def _fields(path: Path, data: bytes, *, is_json: bool) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: its text is over the limit of {MAX_BYTES // 10**6} MB. Shorten the lorebook.")
    text = as_text(path, data)
    fields = json.loads(text, strict=False) if is_json else Document(str(path), text).data
    if not isinstance(fields, dict):
        raise UserError(f"{path}: this is neither a character card nor a preset.")
    return fields


def _from_png(path: Path, data: bytes) -> Source:
    image = _load_image(data)  # the card usually follows the pixels, so it shows only once they are read
    chunks = {str(key).lower(): value for key, value in image.info.items()}
    if not (card := chunks.get("ccv3") or chunks.get("chara")):
        raise UserError(f"{path}: this is only a picture. Discord and other sites strip cards, so get the original.")
    return Source(_fields(path, base64.b64decode(card + "=="), is_json=True), _as_avatar(image))


def _from_charx(path: Path, data: bytes) -> Source:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:

        def member(name: str, limit: int) -> bytes:
            with archive.open(name) as file:
                return file.read(limit + 1)  # whatever size the archive claims

        names = set(archive.namelist())
        if "card.json" not in names:
            raise UserError(f"{path}: this archive has no card.json at its top, so it is not a CHARX card.")
        fields = _fields(path, member("card.json", MAX_BYTES), is_json=True)
        icon = next((name for name in _icons(fields) if name in names), None)
        return Source(fields, _as_avatar(_load_image(member(icon, FILE_BYTES))) if icon else None)


def _icons(fields: dict[str, Any]) -> list[str]:
    """Paths inside the archive, the main icon first. The specification spells the scheme `embeded`."""
    match fields:
        case {"data": {"assets": list(assets)}}:
            icons = [asset for asset in assets if isinstance(asset, dict) and asset.get("type") == "icon"]
            icons.sort(key=lambda icon: icon.get("name") != "main")
            return [str(icon.get("uri")).partition("://")[2] for icon in icons]
    return []


def _load_image(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "GIF"])
    if image.width * image.height > MOST_PIXELS:
        raise ValueError(f"its picture has over {MOST_PIXELS // 10**6} million pixels")
    image.load()
    return image


def _as_avatar(image: Image.Image) -> bytes:
    """The top square of a portrait, where the face is, or the middle of a landscape."""
    side = min(image.size)
    left = (image.width - side) // 2
    square = image.crop((left, 0, left + side, side)).convert("RGBA")
    square.thumbnail((AVATAR_SIDE, AVATAR_SIDE))
    square.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
