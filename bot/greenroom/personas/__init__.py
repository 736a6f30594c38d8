"""The catalog of personas and presets, and which of them a channel uses."""
