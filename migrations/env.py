"""Alembic's entry point. The bot passes its own connection; `alembic -x db=FILE ...` is for writing migrations."""

from alembic import context
from sqlalchemy import create_engine

from greenroom.store.models import Base, is_ours

connection = context.config.attributes.get("connection")
if connection is None:
    connection = create_engine(f"sqlite:///{context.get_x_argument(as_dictionary=True)['db']}").connect()

context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True, include_name=is_ours)
with context.begin_transaction():
    context.run_migrations()
