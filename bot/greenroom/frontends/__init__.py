"""The ways to talk to a persona. Each turns its events into messages, and shows replies."""
