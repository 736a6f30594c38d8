"""The small models that read replies and messages. They run in a worker's process, and need no torch."""
