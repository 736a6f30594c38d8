"""The front end of `greenroom chat`."""
