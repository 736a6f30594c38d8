from greenroom.domain import ChannelRef, Message
from greenroom.replies.frontend import Display, Publication

A, B = ChannelRef("a"), ChannelRef("b")


class Recorder(Display):
    """A front end that lists the drafts, notices and replies that it is given."""

    def __init__(self):
        self.updates = []

    def display(self, request):
        return self

    def draft(self, draft):
        self.updates.append(draft)

    async def publish(self, reply):
        self.updates.append(reply)
        return Publication()

    async def notice(self, notice):
        self.updates.append(notice)


async def updates(chat, text="hello", channel=A, speaker="Mira", **options):
    recorder = Recorder()
    job = await chat.intake.hear(Message(channel, speaker, speaker, text), recorder, **options)
    await job.task
    return recorder.updates


async def reply(chat, text="hello", **options):
    return (await updates(chat, text, **options))[-1].turn.text
