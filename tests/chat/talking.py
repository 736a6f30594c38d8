from greenroom.chat.types import Message


async def updates(chat, text="hello", channel="a", speaker="Mira", **options):
    trigger = await chat.hear(Message(channel, speaker, speaker, text))
    return [update async for update in chat.answer(trigger, **options)]


async def reply(chat, text="hello", **options):
    return (await updates(chat, text, **options))[-1].turn.text
