from greenroom.domain import ChannelRef, Message

A, B = ChannelRef("a"), ChannelRef("b")


async def updates(chat, text="hello", channel=A, speaker="Mira", **options):
    ask = await chat.hear(Message(channel, speaker, speaker, text))
    return [update async for update in chat.answer(ask, **options)]


async def reply(chat, text="hello", **options):
    return (await updates(chat, text, **options))[-1].turn.text
