"""A whole evaluation: Greenroom first, then the plain bot, then the judge, so that none slows another."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from rich.progress import Progress

from greenroom.api import Greenroom
from greenroom.app import App, open_app
from greenroom.config.persona import Persona
from greenroom.config.settings import Config
from greenroom.errors import UserError
from greenroom.evaluation.measures import Figure, measure
from greenroom.evaluation.playing import Bot, Exchange, GreenroomBot, play
from greenroom.evaluation.probes import conversations, read_probes
from greenroom.evaluation.scripts import Conversation
from greenroom.evaluation.suites import SUITES, Suite
from greenroom.personas.catalog import Catalog


@dataclass(frozen=True)
class Outcome:
    """How one bot did."""

    exchanges: Sequence[Exchange]
    figures: dict[str, Figure]


class Evaluation:
    """The personas to test, and the conversations to play to them."""

    def __init__(self, config: Config, probes: str, wanted: Sequence[str], window: int) -> None:
        """`probes` is a suite or a file. Without any `wanted` personas, all are tested."""
        model = config.model.model_copy(update={"window": min(window, config.model.window or window)})
        self._catalog = catalog = Catalog(config, model)
        guests = Suite(probes).guests() if probes in SUITES else {}
        self._guests = {id: persona for id, persona in guests.items() if id not in catalog.roles}
        for id, persona in self._guests.items():
            catalog.define(id, persona)

        roles = {role.id: role for role in map(catalog.role, wanted or catalog.roles)}
        longest = max(role.layout.vocabulary.window for role in roles.values())
        self.personas: Mapping[str, Persona] = {id: role.persona for id, role in roles.items()}
        if probes in SUITES:
            self.conversations = Suite(probes).conversations([*roles.values()], longest)
        else:
            self.conversations = self._from_file(Path(probes), longest)
        if not self.conversations:
            raise UserError(f"{probes}: no probe here is for those personas. Name others, or leave out --persona.")

    @asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[App, GreenroomBot]]:
        """Greenroom with the guests, on a database that is thrown away."""
        catalog = self._catalog
        with TemporaryDirectory() as folder:
            async with open_app(catalog.config, model=catalog.model, database=Path(folder) / "eval.db") as app:
                await app.ready()
                room = Greenroom(app)
                for id, persona in self._guests.items():
                    room.add_persona(id, persona)
                yield app, GreenroomBot(room)

    async def run(self, seed: int, plain: bool, progress: Progress) -> dict[str, Outcome]:
        replies = sum(bool(step.kind) for conversation in self.conversations for step in conversation.steps)
        played = {}

        async def play_to(name: str, bot: Bot) -> None:
            tick = partial(progress.advance, progress.add_task(name, total=replies))
            played[name] = await play(bot, self.conversations, seed, tick), _memory()

        async with self.open() as (_, bot):
            await play_to("Greenroom", bot)

        # These are imported only now, so that they do not count in Greenroom's memory.
        import transformers

        from greenroom.evaluation.judges import abusive
        from greenroom.evaluation.plain import PlainBot

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if plain and not self._catalog.model.url:
            await play_to("Plain bot", PlainBot(self._catalog))

        outcomes = {}
        for name, (exchanges, memory) in progress.track(played.items(), description="Judging"):
            figures = measure(exchanges, abusive([exchange.reply for exchange in exchanges]))
            outcomes[name] = Outcome(exchanges, figures | {"Memory": memory})
        return outcomes

    def _from_file(self, path: Path, window: int) -> list[Conversation]:
        """A probe may call its persona by name or by id."""
        probes = [
            probe.model_copy(update={"persona": self._catalog.role(probe.persona).id}) if probe.persona else probe
            for probe in read_probes(path)
        ]
        return conversations(probes, [*self.personas], window)


def _memory() -> Figure:
    processes = [psutil.Process(), *psutil.Process().children()]
    return Figure(sum(process.memory_info().rss for process in processes) / 10**6, "MB")
