"""Persona and history in, token ids within the window out. Pure functions."""
