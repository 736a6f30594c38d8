"""Turning other programs' character cards and presets into ours."""
