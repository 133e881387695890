"""The database: tables, migrations, and the few statements that a turn needs."""
