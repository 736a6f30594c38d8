"""Greenroom: a self-hosted Discord bot whose personas talk through a local language model."""
