"""The terminal front end."""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from greenroom.cli.running import input_lines
from greenroom.domain import ChannelRef, Message
from greenroom.errors import UserError, suggest
from greenroom.prompt.text import INVISIBLE, one_line
from greenroom.replies.service import ChatService
from greenroom.replies.updates import Notice, Reply
from greenroom.writing.scene import Draft

COMMANDS = ("/persona", "/preset", "/reset", "/help", "/quit")
HELP = "/persona [ID] and /preset [ID] list or switch, /reset starts afresh, and /quit or Ctrl-D leaves."


class Terminal:
    """Replies go to stdout and everything else to stderr, so that a pipe gets one line for each message."""

    def __init__(self, chat: ChatService, channel: str, name: str, seed: int | None, as_json: bool) -> None:
        self._chat, self._name, self._seed, self._json = chat, one_line(name), seed, as_json
        self._channel = ChannelRef(one_line(channel))
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._shown = ""  # of the reply that is being streamed

    async def start_as(self, persona: str) -> None:
        """Naming the channel's present persona is no switch, so its preset stays."""
        current = await self._chat.resolver.current(self._channel)
        if self._chat.catalog.role(persona).id != current.id:
            await self._chat.use_persona(self._channel, persona)

    async def run(self) -> None:
        if self._interactive:
            role = await self._chat.resolver.current(self._channel)
            _tell(f"You are talking to {role.persona.name}. {HELP}")
        async for line in self._typed_lines() if self._interactive else input_lines():
            command, _, argument = line.strip().partition(" ")
            if command == "/quit":
                return
            # A path such as /etc/fstab is a message, and so is any unknown word in a pipe.
            if command in COMMANDS or (self._interactive and command[:1] == "/" and command[1:].isalpha()):
                try:
                    await self._command(command, argument.strip())
                except UserError as error:
                    _tell(str(error))
            else:
                await self._say(line)

    async def _typed_lines(self) -> AsyncIterator[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import DynamicCompleter, NestedCompleter
        from prompt_toolkit.patch_stdout import patch_stdout

        def completer() -> NestedCompleter:
            ids = {"/persona": set(self._chat.catalog.roles), "/preset": set(self._chat.catalog.presets)}
            return NestedCompleter.from_nested_dict(dict.fromkeys(COMMANDS) | ids)

        session = PromptSession[str](completer=DynamicCompleter(completer), complete_while_typing=False)
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                with patch_stdout():
                    line = await session.prompt_async([("bold", f"{self._name}: ")], handle_sigint=False)
                yield line

    async def _command(self, command: str, argument: str) -> None:
        chat, channel = self._chat, self._channel
        # The words of Discord's subcommands work here too.
        argument = "" if argument in ("list", "show") else argument.removeprefix("use ")
        role = await chat.resolver.current(channel)
        if command == "/persona" and argument:
            await self._switch(argument)
        elif command == "/persona":
            _list({id: other.persona.name for id, other in chat.catalog.roles.items()}, role.id)
        elif command == "/preset" and argument:
            _tell(f"Now using the preset {await chat.use_preset(channel, argument)}.")
        elif command == "/preset":
            _list({id: other.description for id, other in chat.catalog.presets.items()}, role.preset)
        elif command == "/reset":
            await chat.reset(channel)
            _tell("Starting afresh.")
        else:
            _tell(HELP if command == "/help" else f"There is no {command}. {suggest(command, COMMANDS)}")

    async def _switch(self, name: str) -> None:
        """The greeting is stored as in Discord, so that the persona knows what it said."""
        role = await self._chat.use_persona(self._channel, name)
        _tell(f"{role.persona.name} is here.")
        if ask := await self._chat.greet(self._channel, role, "terminal"):
            async for update in self._chat.answer(ask):
                if isinstance(update, Reply):
                    _tell(update.turn.text)
                    await self._chat.store.replies.shown(ask.owed.id, update.turn, [])

    async def _say(self, text: str) -> None:
        if not (ask := await self._chat.hear(Message(self._channel, "terminal", self._name, text))):
            return
        streams = self._interactive and not self._json
        async with aclosing(self._chat.answer(ask, self._seed)) as updates:
            async for update in updates:
                match update:
                    case Draft(role, text) if streams:
                        self._stream(f"{one_line(role.persona.name)}: {text}")
                    case Reply(role, turn) if streams:
                        self._stream(f"{one_line(role.persona.name)}: {turn.text}\n")
                    case Reply(role, turn, completion) if completion:
                        details = {"text": turn.text, "persona": role.id, **completion.details(role.layout.vocabulary)}
                        print(json.dumps(details) if self._json else one_line(turn.text), flush=True)
                    case Notice(text, failed=False):
                        _tell(text)
                    case Notice(text) if streams:
                        self._stream(f"({text})\n")
                    case Notice(text):
                        print(json.dumps({"error": text}) if self._json else f"({text})", flush=True)
                if isinstance(update, Reply):
                    await self._chat.store.replies.shown(ask.owed.id, update.turn, [])

    def _stream(self, line: str) -> None:
        """Prints what is new, or starts a fresh line if the draft was taken back."""
        print(line[len(self._shown) :] if line.startswith(self._shown) else f" [withdrawn]\n{line}", end="", flush=True)
        self._shown = "" if line.endswith("\n") else line


def _tell(text: str) -> None:
    print(INVISIBLE.sub("", text).strip("\n"), file=sys.stderr, flush=True)


def _list(about: dict[str, str], current: str) -> None:
    width = max(map(len, about))
    _tell("\n".join(f"{'*' if id == current else ' '} {id:{width}}  {one_line(text)}" for id, text in about.items()))
