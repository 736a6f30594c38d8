"""A full-text index of people's messages. It holds their words, and no copy of their text."""

from alembic import op

revision = "0003"
down_revision = "0002"

ADD = "INSERT INTO turn_words (rowid, text, channel) VALUES (new.id, new.text, hex(new.channel));"
REMOVE = (
    "INSERT INTO turn_words (turn_words, rowid, text, channel) VALUES ('delete', old.id, old.text, hex(old.channel));"
)


def upgrade() -> None:
    op.execute("CREATE VIRTUAL TABLE turn_words USING fts5(text, channel, content='', tokenize='porter unicode61')")
    op.execute(
        "INSERT INTO turn_words (rowid, text, channel) SELECT id, text, hex(channel) FROM turns WHERE persona IS NULL"
    )
    op.execute(f"CREATE TRIGGER index_turn AFTER INSERT ON turns WHEN new.persona IS NULL BEGIN {ADD} END")
    op.execute(f"CREATE TRIGGER unindex_turn AFTER DELETE ON turns WHEN old.persona IS NULL BEGIN {REMOVE} END")
    op.execute(
        "CREATE TRIGGER reindex_turn AFTER UPDATE OF text ON turns WHEN old.persona IS NULL AND old.text != new.text "
        f"BEGIN {REMOVE} {ADD} END"
    )
