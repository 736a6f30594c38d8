"""Slash commands and buttons, one cog for each subject."""
