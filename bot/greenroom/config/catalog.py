"""The presets and personas in force. A broken edit is reported, and its last good version stays."""

from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from pydantic import ValidationError

from greenroom import packaged
from greenroom.config.decoding import Decoding, Preset
from greenroom.config.document import Document, Key, explain
from greenroom.config.files import read_text
from greenroom.config.persona import Persona, find_picture
from greenroom.config.settings import NEED_RESTART, Config, Settings
from greenroom.engine.vocabulary import Vocabulary
from greenroom.errors import UserError, suggest
from greenroom.prompt.transcript import Transcript
from greenroom.prompt.window import Frame, frame

SUFFIXES = (".yaml", ".yml")
FAVOURITE = "brine"


@dataclass(frozen=True)
class Role:
    """A persona, ready to speak: its preset and its own `decoding` are merged."""

    id: str
    persona: Persona
    preset: str
    decoding: Decoding
    picture: Path | None  # its avatar, if that is a file

    def frame(self, transcript: Transcript) -> Frame:
        name, description, examples = self.persona.name, self.persona.description, self.persona.examples
        return frame(transcript, name, description, examples, self.decoding.max_new_tokens, bool(self.persona.lore))

    def overflows(self, transcript: Transcript) -> list[str]:
        """Warnings about what the window cannot hold."""
        frame, found = self.frame(transcript), []
        if frame.was_cut:
            found.append(
                "the description leaves too little room for a conversation, so it is cut at the last sentence end "
                f"within {len(frame.opening)} tokens. Shorten it, move parts to `lore`, or lower max_new_tokens."
            )
        if len(frame.examples) < sum(map(len, transcript.examples(self.persona.examples))):
            found.append(f"only the first {len(frame.examples)} tokens of the examples fit. Shorten them.")
        room = frame.notes_room
        if long := sum(len(transcript.note(entry.text, 2 * room)) > room for entry in self.persona.lore):
            found.append(f"{long} lore entries are over the {room} tokens that all lore shares, and will be cut.")
        return [f"{self.id}: {text}" for text in found]


@dataclass
class Report:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def all_presets(settings: Settings) -> dict[str, Preset]:
    built_in = Path(__file__).with_name("presets.yaml")
    return Document(str(built_in), built_in.read_text("utf-8")).parse(Settings).presets | settings.presets


class Catalog:
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        """Raises UserError if any file is broken, since there is no good version yet to fall back on."""
        self.config = self._started_with = config
        self.folder = config.personas
        self.presets: dict[str, Preset] = {}
        self.roles: dict[str, Role] = {}
        self.default = ""
        self._vocabulary = vocabulary
        self._parsed: dict[Path, tuple[str, Document]] = {}
        report = self.reload()
        if report.errors:
            raise UserError("\n".join(report.errors))
        self.warnings = report.warnings

    def reload(self) -> Report:
        report = Report()
        try:
            self._load_config(report)
        except UserError as error:
            report.errors.append(str(error))
        try:
            self._load_personas(report)
        except UserError as error:
            report.errors.append(str(error))
        return report

    def _load_config(self, report: Report) -> None:
        config = self.config if self.config.path is packaged.CONFIG else Config.load(self.config.path)
        presets = all_presets(config.settings)
        self.presets = self.presets or presets  # at start-up, lets the personas be checked even if a preset is wrong
        for name, preset in config.settings.presets.items():
            self._check(preset, config.document, ("presets", name))
            report.warnings += _idle_keys(preset, config.document, ("presets", name))
        for key in NEED_RESTART:
            if attrgetter(key)(config.settings) != attrgetter(key)(self._started_with.settings):
                report.warnings.append(
                    config.document.at((*key.split("."),), "this change takes effect after a restart.")
                )
        self.config, self.presets = config, presets

    def _load_personas(self, report: Report) -> None:
        roles: dict[str, Role] = {}
        files = self._persona_files(report)
        for name, path in files.items():
            try:
                roles[name] = self._role(name, path, report)
            except UserError as error:
                report.errors.append(str(error))
                if name in self.roles:
                    roles[name] = self.roles[name]
        if not roles:
            return
        wanted = self.config.settings.default_persona
        if wanted and wanted not in files:
            problem = f"there is no persona '{wanted}'. {suggest(wanted, files)}"
            report.errors.append(self.config.document.at(("default_persona",), problem))
            wanted = self.default
        self.default = next(name for name in (wanted, FAVOURITE, min(roles)) if name and name in roles)
        self.roles = roles

    def _persona_files(self, report: Report) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for path in sorted(self.folder.glob("*")):
            # Editors and macOS leave hidden companions such as .#brine.yaml and ._brine.yaml.
            if path.suffix.lower() not in SUFFIXES or path.name.startswith((".", "~")):
                continue
            if len(path.stem) > 100:
                report.errors.append(f"{path}: an id can have 100 characters at most. Shorten the file's name.")
            elif files.setdefault(path.stem, path) != path:
                report.errors.append(f"{path}: {files[path.stem].name} has the same id. Rename or remove one.")
        if not files:
            problem = f"no persona files in {self.folder}. Add one, or run `greenroom init` for the shipped ones."
            raise UserError(self.config.document.at(("personas",), problem))
        return files

    def _role(self, name: str, path: Path, report: Report) -> Role:
        text = read_text(path)
        if path not in self._parsed or self._parsed[path][0] != text:
            self._parsed[path] = text, Document(str(path), text)
        document = self._parsed[path][1]
        persona = document.parse(Persona)
        if persona.preset not in self.presets:
            problem = f"there is no preset '{persona.preset}'. {suggest(persona.preset, self.presets)}"
            raise UserError(document.at(("preset",), problem))
        self._check(persona.decoding, document, ("decoding",))
        try:
            decoding = persona.decoding.over(self.presets[persona.preset])
        except ValidationError as error:
            problem = f"with preset '{persona.preset}': {explain(Decoding, error)[0][1]}"
            raise UserError(document.at(("decoding",), problem)) from None
        report.warnings += _idle_keys(persona.decoding, document, ("decoding",))
        try:
            picture = find_picture(persona.avatar, path.parent)
        except UserError as error:
            raise UserError(document.at(("avatar",), str(error))) from None
        return Role(name, persona, persona.preset, decoding, picture)

    def _check(self, decoding: Decoding, document: Document, key: Key) -> None:
        """The limits that depend on the model."""
        window, size = self._vocabulary.window, self._vocabulary.size
        if decoding.max_new_tokens > window // 2:
            problem = f"this leaves too little of the {window}-token window for the chat. Use {window // 2} or less."
            raise UserError(document.at((*key, "max_new_tokens"), problem))
        if any(token >= size for token in decoding.eos_token_id or ()):
            problem = f"this model's token ids end at {size - 1}. Leave the key out to use the model's own."
            raise UserError(document.at((*key, "eos_token_id"), problem))


def _idle_keys(decoding: Decoding, document: Document, key: Key) -> list[str]:
    problem = "has no effect, because do_sample is false. Remove one of the two."
    return [document.at((*key, name), problem) for name in decoding.idle_keys]
