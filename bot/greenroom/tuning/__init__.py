"""`greenroom compare`: one message under several presets, side by side."""
