"""Channel history in SQLite: the only code that imports SQLAlchemy."""
