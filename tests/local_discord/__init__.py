"""A Discord on loopback, for the unmodified discord.py client. It refuses what Discord refuses."""
