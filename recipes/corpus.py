"""Reading the corpus. Its format is described in corpus/README.md."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("corpus")
OPENING = "A chat with "


@dataclass(frozen=True)
class Message:
    """A line of a member, a narrator or another character, and the notes that stand before it."""

    speaker: str
    text: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    """A line of the conversation's own character. One that is not `learnt` is only read."""

    text: str
    learnt: bool = True


@dataclass
class Conversation:
    """A character, and a chat with it."""

    name: str
    description: str
    lines: list[Message | Reply]

    @property
    def messages(self) -> list[Message]:
        return [line for line in self.lines if isinstance(line, Message)]


def read_corpus(*patterns: str) -> list[Conversation]:
    """The conversations of the files that match. Raises ValueError at a line that breaks the format."""
    paths = sorted({path for pattern in patterns for path in FOLDER.glob(pattern)})
    return [_parse(path, block) for path in paths for block in path.read_text("utf-8").strip().split("\n\n")]


def _parse(path: Path, block: str) -> Conversation:
    opening, *rows = block.strip().splitlines()
    speakers = [row.partition(": ")[0].removeprefix("~") for row in rows]
    name = next((speaker for speaker in speakers if opening.startswith(f"{OPENING}{speaker}. ")), None)
    if name is None:
        raise ValueError(f"{path}: the character of this conversation never speaks: {opening[:60]}")

    lines: list[Message | Reply] = []
    notes: list[str] = []
    for row in rows:
        if row.startswith("[") and row.endswith("]"):
            notes.append(row[1:-1])
            continue
        speaker, _, text = row.partition(": ")
        if not text:
            raise ValueError(f"{path}: this line is neither a message nor a note: {row[:60]}")
        if speaker.removeprefix("~") == name:
            lines.append(Reply(text, learnt=speaker == name))
        else:
            lines.append(Message(speaker.removeprefix("~"), text, tuple(notes)))
            notes = []
    return Conversation(name, opening.removeprefix(f"{OPENING}{name}. "), lines)
