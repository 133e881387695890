"""Alembic's entry point. `Database.prepare` hands it a connection that is already locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
