"""The Discord front end: the only code that imports discord.py."""
