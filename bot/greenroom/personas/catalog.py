"""The presets and personas in force. A broken edit is reported, and its last good version stays."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from greenroom import packaged
from greenroom.config.decoding import Preset
from greenroom.config.document import Document
from greenroom.config.files import read_text
from greenroom.config.persona import Persona
from greenroom.config.settings import NEED_RESTART, Config, ModelSettings, Settings
from greenroom.config.writing import as_yaml
from greenroom.errors import UserError, suggest
from greenroom.personas.loading import check_limits, idle_keys, resolve_persona
from greenroom.personas.resolved import ResolvedPersona

log = logging.getLogger(__name__)

SUFFIXES = (".yaml", ".yml")
FAVOURITE = "brine"


@dataclass
class Report:
    """What a reload found wrong."""

    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @contextmanager
    def catching(self, source: Path | str) -> Iterator[None]:
        """No file, however odd, may keep the others from loading."""
        try:
            yield
        except UserError as error:
            self.errors.append(str(error))
        except Exception as error:
            log.exception("Reading %s failed.", source)
            self.errors.append(f"{source}: cannot be used ({type(error).__name__}: {error}).")


def all_presets(settings: Settings) -> dict[str, Preset]:
    built_in = Path(__file__).with_name("presets.yaml")
    return Document(str(built_in), built_in.read_text("utf-8")).parse(Settings).presets | settings.presets


class Catalog:
    """The config, presets and personas as they last loaded without an error."""

    def __init__(self, config: Config, model: ModelSettings | None = None) -> None:
        """Raises UserError if any file is broken, since there is no good version yet to fall back on."""
        self.config = self._started_with = config
        self.folder = config.personas
        self.presets: dict[str, Preset] = {}
        self.roles: dict[str, ResolvedPersona] = {}
        self.files: dict[str, Path] = {}
        self.default = ""
        self._defined: dict[str, Document] = {}
        self.model = model or config.model
        self.layout = self.model.layout()
        self._parsed: dict[Path, tuple[str, Document]] = {}
        report = self.reload()
        if report.errors:
            raise UserError("\n".join(report.errors))
        self.warnings = report.warnings

    def role(self, name: str) -> ResolvedPersona:
        """By id or, since people type what they see, by name."""
        roles = self.roles
        if name in roles:
            return roles[name]
        for role in roles.values():
            if name.strip().casefold() in (role.id.casefold(), role.persona.name.casefold()):
                return role
        raise UserError(f"There is no persona '{name[:100]}'. {suggest(name[:100], roles)}")

    def preset_id(self, name: str) -> str:
        presets = self.presets
        if name in presets:
            return name
        for id in presets:
            if id.casefold() == name.strip().casefold():
                return id
        raise UserError(f"There is no preset '{name[:100]}'. {suggest(name[:100], presets)}")

    def define(self, id: str, persona: Persona) -> None:
        """A persona that has no file. Its paths are relative to the personas folder."""
        if not 0 < len(id) <= 100:
            raise UserError("A persona's id needs from 1 to 100 characters.")
        document = Document(f"persona {id}", as_yaml(persona.model_dump(mode="json", exclude_unset=True)))
        self.roles = self.roles | {id: resolve_persona(id, document, self.folder, self.presets, self.model)}
        self._defined = self._defined | {id: document}

    def reload(self) -> Report:
        report = Report()
        with report.catching(self.config.path):
            self._load_config(report)
        with report.catching(self.folder):
            self._load_personas(report)
        return report

    def _load_config(self, report: Report) -> None:
        config = self.config if self.config.path is packaged.CONFIG else Config.load(self.config.path)
        if config.document.data is None and self.config.document.data is not None:
            # A full disk or a crashing editor leaves a file like this, and the defaults would lift every block list.
            raise UserError(f"{config.path}: the file is empty. To go back to the defaults, write {{}} in it.")
        presets = all_presets(config.settings)
        # At start-up, this lets the personas be checked even if a preset is wrong.
        self.presets = self.presets or presets
        for name, preset in config.settings.presets.items():
            check_limits(preset, self.layout, config.document, ("presets", name))
            report.warnings += idle_keys(preset, config.document, ("presets", name))
        for key in NEED_RESTART:
            if attrgetter(key)(config.settings) != attrgetter(key)(self._started_with.settings):
                report.warnings.append(
                    config.document.at((*key.split("."),), "this change takes effect after a restart.")
                )
        self.config = config
        self.presets = presets

    def _load_personas(self, report: Report) -> None:
        roles: dict[str, ResolvedPersona] = {}
        self.files = files = self._persona_files(report)
        for name in files | self._defined:
            with report.catching(files.get(name, name)):
                document = self._defined.get(name) or self._document(files[name])
                roles[name] = resolve_persona(name, document, self.folder, self.presets, self.model)
                report.warnings += idle_keys(roles[name].persona.decoding, document, ("decoding",))
            if name not in roles and name in self.roles:
                roles[name] = self.roles[name]
        if not roles:
            return
        wanted = self.config.settings.default_persona
        if wanted and wanted not in files | self._defined:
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

    def _document(self, path: Path) -> Document:
        text = read_text(path)
        if path not in self._parsed or self._parsed[path][0] != text:
            self._parsed[path] = text, Document(str(path), text)
        return self._parsed[path][1]
