"""A model that writes what it is told to, under the real engine, so that stop strings and EOS are the real ones."""

import asyncio
from collections import deque

import torch

from greenroom.engine.engine import Engine
from greenroom.engine.request import Done, Failed, Token
from greenroom.engine.sampler import Sampler
from greenroom.worker.interface import Status, WorkerError


class ScriptedSequence:
    variant = None

    def __init__(self, prompt, script):
        self.prompt, self.script, self.length = prompt, script, 0

    def reorder(self, parents):
        pass

    def free(self):
        pass


class ScriptedRunner:
    sampler = Sampler()
    remembers = False
    shared_chunk = 256

    def __init__(self, vocabulary, script):
        """`script` maps a prompt's text to the text that follows it. An EOS comes after that."""
        self.vocabulary, self.script = vocabulary, script

    def open(self, prompt, rows, new_tokens, adapter):
        text = self.script(self.vocabulary.decode(prompt))
        return ScriptedSequence(prompt, self.vocabulary.encode(text) + self.vocabulary.eos)

    def forward(self, feeds):
        wanted = []
        for feed in feeds:
            sequence = feed.sequence
            sequence.length += len(feed.tokens[0])
            if feed.scored:
                wanted += [
                    sequence.script[min(sequence.length - len(sequence.prompt), len(sequence.script) - 1)]
                ] * len(feed.tokens)
        logits = torch.full((len(wanted), self.vocabulary.size), -1e4)
        logits[range(len(wanted)), wanted] = 0
        return logits


class ScriptedWorker:
    """Says the queued replies in order, and then numbered ones."""

    def __init__(self, vocabulary):
        self.vocabulary = vocabulary
        self.replies = deque()
        self.requests = []
        self.read = []
        self.running = self.seconds_a_token = 0
        self.pause_after = None  # tokens
        self.may_speak = asyncio.Event()
        self.may_speak.set()

    @property
    def prompts(self):
        return [self.vocabulary.decode(request.prompt) for request in self.requests]

    def status(self):
        return Status("scripted", "a script", self.running, 64)

    def read_ahead(self, ahead):
        self.read += ahead.prompts

    def will_say(self, *replies):
        self.replies.extend(replies)

    async def generate(self, request):
        self.requests.append(request)
        reply = self.replies.popleft() if self.replies else f" Reply {len(self.requests)}."
        if isinstance(reply, Exception):
            raise reply
        engine = Engine(ScriptedRunner(self.vocabulary, lambda _: reply), self.vocabulary)
        engine.submit(0, request)
        tokens = ()
        self.running += 1
        try:
            if self.pause_after is None:
                await self.may_speak.wait()
            while engine.busy:
                await asyncio.sleep(self.seconds_a_token)
                for event in engine.step():
                    match event:
                        case Token(_, token):
                            yield (tokens := (*tokens, token))
                            if len(tokens) == self.pause_after:
                                self.may_speak.clear()
                                await self.may_speak.wait()
                                self.pause_after = None
                        case Done():
                            yield event
                        case Failed(_, reason):
                            raise WorkerError(reason)
        finally:
            self.running -= 1
