"""The boundary between the bot and the process that holds the model."""
