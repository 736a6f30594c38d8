"""Finding a channel's older messages by their words. Triggers keep the FTS5 index in step with `turns`."""

from collections.abc import Sequence

from sqlalchemy import text

from greenroom.domain import Turn
from greenroom.store.channels import ONE_CHANNEL
from greenroom.store.queue import Queries, reads

NEWEST_TURNS = 1000  # that are looked through for one person's messages
NEWEST_MATCHES = 500  # that are ranked, so that a common word costs little in a long history

# The index holds the channel in hex, to make it one word. It only narrows the search: the join decides.
SEARCH = text(f"""
    SELECT turns.id, turns.channel, speaker, turns.text, persona, quote FROM (
        SELECT rowid AS id, bm25(turn_words, 1, 0) AS score FROM turn_words
        WHERE turn_words MATCH :query AND rowid < :before AND rowid > :reset
        ORDER BY rowid DESC LIMIT {NEWEST_MATCHES}
    ) AS found JOIN turns USING (id)
    WHERE turns.channel = :channel AND only_quoted IS NULL
    ORDER BY score, id DESC LIMIT :limit
""")
SAID_BY = text(f"""
    SELECT id, channel, speaker, text, persona, quote FROM (
        SELECT * FROM turns WHERE channel = :channel AND id < :before AND id > :reset
        ORDER BY id DESC LIMIT {NEWEST_TURNS}
    )
    WHERE speaker = :speaker AND persona IS NULL AND only_quoted IS NULL
    ORDER BY id DESC LIMIT :limit
""")


class Searching(Queries):
    @reads
    def messages(self, channel: str, words: Sequence[str], before: int, limit: int) -> list[Turn]:
        """People's messages since the last reset that have any of the words, best first."""
        if not (words and (known := self.db.execute(ONE_CHANNEL, {"id": channel}).first())):
            return []
        any_word = " OR ".join('"{}"'.format(word.replace('"', '""')) for word in words)
        query = f'channel: "{channel.encode().hex()}" AND text: ({any_word})'
        values = {"query": query, "channel": channel, "before": before, "reset": known.reset_after, "limit": limit}
        return [*map(Turn._make, self.db.execute(SEARCH, values))]

    @reads
    def said_by(self, channel: str, speaker: str, before: int, limit: int) -> list[Turn]:
        """One person's newest messages since the last reset."""
        if not (known := self.db.execute(ONE_CHANNEL, {"id": channel}).first()):
            return []
        values = {"speaker": speaker, "channel": channel, "before": before, "reset": known.reset_after, "limit": limit}
        return [*map(Turn._make, self.db.execute(SAID_BY, values))]
