"""The checks that keep a text from being posted."""
