"""Settings, presets and personas: their models, loading and reloading."""
