"""The terminal front end."""

import sys
from collections.abc import AsyncIterator
from contextlib import suppress

from greenroom.domain import ChannelRef, Message
from greenroom.errors import UserError, suggest
from greenroom.frontends.terminal.display import TerminalDisplay, tell
from greenroom.prompt.text import one_line
from greenroom.replies.frontend import ReplyRequest
from greenroom.replies.service import ChatService
from greenroom.stdin import input_lines

AUTHOR = "terminal"
COMMANDS = ("/persona", "/preset", "/reset", "/help", "/quit")
HELP = "/persona [ID] and /preset [ID] list or switch, /reset starts afresh, and /quit or Ctrl-D leaves."


class Terminal:
    """Reads lines, and hands each to the service as a message or a command."""

    def __init__(self, chat: ChatService, *, channel: str, name: str, seed: int | None, as_json: bool) -> None:
        self._chat = chat
        self._channel = ChannelRef(one_line(channel))
        self._name = one_line(name)
        self._seed = seed
        self._as_json = as_json
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty()

    def display(self, _request: ReplyRequest) -> TerminalDisplay:
        if self._as_json:
            return TerminalDisplay("json")
        return TerminalDisplay("stream" if self._interactive else "line")

    async def start_as(self, persona: str) -> None:
        """Naming the channel's present persona is no switch, so its preset stays."""
        current = await self._chat.current_persona(self._channel)
        if self._chat.catalog.role(persona).id != current.id:
            await self._chat.use_persona(self._channel, persona)

    async def run(self) -> None:
        if self._interactive:
            role = await self._chat.current_persona(self._channel)
            tell(f"You are talking to {role.persona.name}. {HELP}")
        async for line in self._typed_lines() if self._interactive else input_lines():
            command, _, argument = line.strip().partition(" ")
            if command == "/quit":
                return
            # A path such as /etc/fstab is a message, and so is any unknown word in a pipe.
            if command in COMMANDS or (self._interactive and command[:1] == "/" and command[1:].isalpha()):
                try:
                    await self._command(command, argument.strip())
                except UserError as error:
                    tell(str(error))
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
        chat = self._chat
        channel = self._channel
        # The words of Discord's subcommands work here too.
        argument = "" if argument in ("list", "show") else argument.removeprefix("use ")
        role = await chat.current_persona(channel)
        if command == "/persona" and argument:
            await self._switch(argument)
        elif command == "/persona":
            _list({id: other.persona.name for id, other in chat.catalog.roles.items()}, role.id)
        elif command == "/preset" and argument:
            tell(f"Now using the preset {await chat.use_preset(channel, argument)}.")
        elif command == "/preset":
            _list({id: other.description for id, other in chat.catalog.presets.items()}, role.preset)
        elif command == "/reset":
            await chat.reset(channel)
            tell("Starting afresh.")
        else:
            tell(HELP if command == "/help" else f"There is no {command}. {suggest(command, COMMANDS)}")

    async def _switch(self, name: str) -> None:
        """The greeting is stored as in Discord, so that the persona knows what it said."""
        role = await self._chat.use_persona(self._channel, name)
        tell(f"{role.persona.name} is here.")
        job = await self._chat.greet(self._channel, role, self, asker=AUTHOR)
        if job:
            await job.wait()

    async def _say(self, text: str) -> None:
        message = Message(self._channel, author=AUTHOR, speaker=self._name, text=text)
        job = await self._chat.intake.hear(message, self, seed=self._seed)
        if job:
            await job.wait()


def _list(about: dict[str, str], current: str) -> None:
    width = max(map(len, about))
    tell("\n".join(f"{'*' if id == current else ' '} {id:{width}}  {one_line(text)}" for id, text in about.items()))
