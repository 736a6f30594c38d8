"""A chat log through the real chat service, with every reply the same length."""

import asyncio
from dataclasses import replace

from benchmarks.common import SAMPLING, milliseconds
from greenroom.domain import ChannelRef, Message
from greenroom.engine.request import Done, SamplingParams
from greenroom.replies.frontend import Reply
from greenroom.replies.service import ChatService
from tests.talking import updates

REPLY_TOKENS = 20
FILL = 90  # messages heard before the timing starts
ROUND = 4  # messages: two are overheard, one asks, and the last is taken as the bot's answer


def sampled(tokens):
    return SamplingParams(tokens, do_sample=True, eos_token_id=(), **SAMPLING)


class _EqualReplies:
    """The model does the full work, but the log's own line enters the history, so every peer sees the same chat.

    The chat adapter is left out, since the peers run the raw model.
    """

    def __init__(self, worker):
        self._worker, self.status = worker, worker.status
        self.answer, self.prompt = "", ()

    def read_ahead(self, ahead):
        self._worker.read_ahead(replace(ahead, adapter=""))

    async def generate(self, request):
        self.prompt = request.prompt
        async for update in self._worker.generate(replace(request, params=sampled(REPLY_TOKENS), adapter="")):
            if isinstance(update, Done):
                update = replace(update, candidates=(replace(update.candidates[0], text=self.answer),))
            yield update


def _rounds(log, replies):
    return [log[at : at + ROUND] for at in range(FILL, FILL + ROUND * replies, ROUND)]


async def replay(app, channel, log, replies, pause):
    """Milliseconds from each question to its stored reply, and the prompts. `pause` seconds pass between messages."""
    worker = _EqualReplies(app.worker)
    chat = ChatService(app.chat.catalog, app.chat._store, worker)

    async def ask(speaker, text):
        *_, last = await updates(chat, text, ChannelRef(channel), speaker)
        assert isinstance(last, Reply)

    for speaker, text in log[:FILL]:
        await chat.intake.record(Message(ChannelRef(channel), speaker, speaker, text, addressed=False))
    times, prompts = [], []
    for number, (*overheard, question, (_, answer)) in enumerate(_rounds(log, replies + 1)):
        for speaker, text in overheard:
            await chat.intake.record(Message(ChannelRef(channel), speaker, speaker, text, addressed=False))
            await asyncio.sleep(pause)
        worker.answer = f"{number}, {answer}"  # numbered, so that it is never taken for a repeat
        times.append(await milliseconds(ask(*question)))
        prompts.append(worker.prompt)
        await asyncio.sleep(pause)
    await chat.close()
    return times[1:], prompts  # the first reply finds nothing cached, for any peer


def sliding_prompts(vocabulary, persona, log, replies):
    """What bots usually send: the persona, and as many of the newest messages as fit."""
    opening, cue = vocabulary.encode(f"{persona.description}\n"), vocabulary.encode(f"{persona.name}:")
    room = vocabulary.window - SamplingParams.max_new_tokens - len(opening) - len(cue)
    history, prompts = log[:FILL], []
    for *heard, (_, answer) in _rounds(log, replies + 1):
        history, recent = [*history, *heard], ()
        for speaker, text in reversed(history):
            if len(longer := vocabulary.encode(f"{speaker}: {text}\n") + recent) > room:
                break
            recent = longer
        prompts.append(opening + recent + cue)
        history.append((persona.name, answer))
    return prompts
